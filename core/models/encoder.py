"""A fine-tuned sentence encoder. Its parts are in `core.finetuning`."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from intentlab.core.embedding import encoders
from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Progress, Report
from intentlab.core.models.base import Classifier, Fitted, Model
from intentlab.core.models.quick import Quick
from intentlab.core.options import option

if TYPE_CHECKING:
    from intentlab.core.finetuning.tagger import Shape
    from intentlab.core.training.dataset import Dataset

_NAMED_SPEAKERS = 8
_WIDE, _LAYERS_IF_WIDE, _LAYERS_IF_SLOW = 768, 8, 2
_FEW = 1_000  # labels, which even a slow processor gets through in minutes
_BLENDED = 50_000  # labels at most


@dataclass(frozen=True)
class Encoder(Model):
    """A pretrained encoder, fine-tuned: the most accurate, in minutes. Downloads it once."""

    name = "encoder"

    encoder: str = option(
        encoders.AUTO, "A Hugging Face name, a folder, or auto for one that suits the project."
    )
    epochs: int = option(0, "Passes over the labels. 0 suits their number.", low=0, high=100)
    layers: int = option(
        0, "Top layers to tune. 0 suits the encoder and computer.", low=0, high=99, advanced=True
    )
    depth: int = option(
        0, "Layers to keep, from the bottom. 0 suits them too.", low=0, high=99, advanced=True
    )
    context: bool = option(True, "In a sequence, use the neighbouring utterances and the speaker.")
    blend: bool = option(
        True, "Average with quick, as far as validation favours it.", advanced=True
    )
    rate: float = option(
        0.0, "Peak learning rate. 0 suits the encoder's size.", low=0, high=0.01, advanced=True
    )
    batch: int = option(
        0, "Utterances in a minibatch. 0 suits the data.", low=0, high=1_024, advanced=True
    )
    patience: int = option(
        5, "Stop after this many of ten checks without a better one.", low=0, high=10, advanced=True
    )

    def _pretrained(self, projects: str, language: str, *, ordered: bool) -> str:
        """The encoder to start from, given the project's and whether it has sequences."""
        if self.encoder not in (encoders.AUTO, encoders.NONE):
            return encoders.checked(self.encoder)
        name = encoders.or_default(projects, language)
        # Recordings and dialogues run to many more utterances, so they keep the faster one.
        return encoders.ENGLISH_TUNED if name == encoders.ENGLISH and not ordered else name

    def encoders_needed(self, projects: str, language: str, *, ordered: bool) -> set[str]:
        tuned = self._pretrained(projects, language, ordered=ordered)
        return {tuned, projects if self.blend else tuned} - {encoders.NONE}

    def fit(self, data: Dataset, report: Report) -> Fitted:
        name = self._pretrained(
            data.encoder, data.language, ordered=bool(data.rows.follows().any())
        )
        folder = encoders.obtain(name, report)
        report.progress(0, 0, "Loading the encoder")
        import numpy as np
        import torch

        from intentlab.core.finetuning.blend import Blend
        from intentlab.core.finetuning.tagger import Tagger
        from intentlab.core.finetuning.tuning import Schedule, tune
        from intentlab.core.training.rows import Rows

        shape = self._shape(data)
        if not shape.context:
            data = replace(data, rows=Rows.alone(data.rows.texts))
        torch.manual_seed(data.seed)
        tagger = Tagger(folder, shape)
        labels, config = len(data.train), tagger.encoder.config
        wide = config.hidden_size >= _WIDE  # slow, but quick to learn
        depth, layers = self._layers(tagger.encoder, labels)
        tagger.tune_only(layers, depth)
        schedule = Schedule(
            self.epochs or min(max(round((3 if wide else 5) * (5_000 / labels) ** 0.35), 1), 12),
            self.batch or (16 if labels < 1_000 else 32) * (3 if shape.context else 1),
            # Wider and deeper encoders need smaller steps.
            self.rate or 0.2 / config.hidden_size / layers**0.6,
            self.patience,
        )
        tune(tagger, data, data.train, schedule, report)
        facts: dict[str, object] = {"encoder": name, "depth": depth, "layers": layers}
        # Blending reads every utterance a second time, and gains little once labels are many.
        blending = self.blend and labels <= _BLENDED and not report.stopping()

        def fit_quick(data: Dataset, report: Report) -> Classifier:
            quietly = Report(lambda event: isinstance(event, Progress) and report.send(event))
            return Quick(context=self.context).fit(data, quietly).classifier

        blend = Blend.fit(tagger, fit_quick(data, report), data) if blending else None

        def resume(whole: Dataset, report: Report) -> Fitted:
            """Learn the borrowed validation rows too, among others so that none are forgotten."""
            old = np.random.default_rng(data.seed).permutation(data.train)[: 2 * len(data.val)]
            rows = np.union1d(data.val, old)
            briefly = Schedule(2, schedule.batch, schedule.rate / 3)
            tune(tagger, replace(data, val=whole.val), rows, briefly, report)
            final = blend and replace(blend, quick=fit_quick(whole, report))
            return Fitted(final or tagger, facts=facts)

        facts["quick_share"] = blend.share if blend else 0.0
        # The output layer has no place for an intent that only validation rows have.
        resumable = bool(np.all(data.targets[data.val] >= 0))
        return Fitted(blend or tagger, {} if resumable else None, facts, resume)

    def _layers(self, encoder: Any, labels: int) -> tuple[int, int]:
        """How many to keep from the bottom, and how many of those to tune from the top."""
        from intentlab.core.embedding.network import is_slow
        from intentlab.core.finetuning.layers import is_separable

        depth = layers = encoder.config.num_hidden_layers
        if self.depth and not is_separable(encoder):
            raise UserError("Only a BERT, RoBERTa or MPNet can lose layers. Leave --depth at 0.")
        if encoder.config.hidden_size >= _WIDE and not self.layers:
            layers = _LAYERS_IF_WIDE
            if is_slow() and labels > _FEW and is_separable(encoder):
                depth, layers = max(depth * 5 // 6, 1), _LAYERS_IF_SLOW
        depth = min(self.depth or depth, encoder.config.num_hidden_layers)
        return depth, min(self.layers or layers, depth)

    def _shape(self, data: Dataset) -> Shape:
        from intentlab.core.finetuning.tagger import Shape

        families = [intent.parent or "" for intent in data.classes]
        speakers = Counter(filter(None, (data.rows.speakers[row] for row in data.train)))
        return Shape(
            [families.index(family) for family in families],
            [name for name, _ in speakers.most_common(_NAMED_SPEAKERS)],
            self.context and bool(data.rows.follows()[data.train].any()),
        )

    @classmethod
    def load(cls, folder: Path) -> Classifier:
        from intentlab.core.finetuning.blend import load

        return load(folder)
