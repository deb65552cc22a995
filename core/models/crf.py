"""Sako et al.'s labeller with context: its options and its training schedule."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from intentlab.core.jobs import Report
from intentlab.core.models.base import Classifier, Fitted
from intentlab.core.models.feature_model import FeatureModel
from intentlab.core.models.plateau import Plateau
from intentlab.core.models.transitions import Transitions
from intentlab.core.options import option

if TYPE_CHECKING:
    from intentlab.core.models.chain import Chain, Examples
    from intentlab.core.training.dataset import Dataset

_TABLES = {1: ["Any speaker"], 2: ["Same speaker", "Speaker changes"]}


@dataclass(frozen=True)
class Crf(FeatureModel):
    """Conditional random field over each sequence of utterances (Sako et al.)."""

    name = "crf"

    trainer: str = option(
        "adagrad",
        "AdaGrad, or CRFsuite's L-BFGS, which is slower and has one table of transitions.",
        choices=("adagrad", "crfsuite"),
    )
    epochs: int = option(100, "Most passes over the training rows.", low=1, high=10_000)
    patience: int = option(
        15,
        "AdaGrad: stop after this many epochs without a better one. 0 runs them all.",
        low=0,
        high=10_000,
        advanced=True,
    )
    dropout: float = option(
        0.3, "AdaGrad: share of features dropped.", low=0, high=0.9, advanced=True
    )
    rate: float = option(
        0.0, "AdaGrad: its rate. 0 suits it to the corpus's size.", low=0, high=2, advanced=True
    )
    c2: float = option(0.3, "CRFsuite: weight of the L2 penalty.", low=0, high=1e4, advanced=True)

    def fit(self, data: Dataset, report: Report) -> Fitted:
        from intentlab.core.models.chain import ChainClassifier, Examples
        from intentlab.core.models.features import Features, speaker_changes

        features = Features.fit(data, self, report)
        # Taking the labelled rows cuts a sequence at every gap.
        rows = data.rows.take(data.train)
        links, changes = int(rows.follows().sum()), int(speaker_changes(rows).sum())
        if not links:
            report.note(
                "No two labelled utterances are neighbours in a sequence, so the CRF has no"
                " context and labels each one alone."
            )
        by_turn = "speaker" in features.sets and self.trainer == "adagrad" and 0 < changes < links
        titles = _TABLES[2 if by_turn else 1]
        train = Examples.of(data, data.train, features, len(titles), report)
        context = data.rows.with_context(data.val)
        val = Examples.of(data, context, features, len(titles), report, scored=data.val)

        settled: dict[str, Any] = {}
        if self.trainer == "crfsuite":
            from intentlab.core.models.chain_crfsuite import lbfgs

            chain = lbfgs(train, val, self.c2, self.epochs, report)
        else:
            chain, settled["epochs"] = self._adagrad(train, val, len(titles), data.seed, report)
        # A constant added to a whole table changes no prediction, so zero is put at its mean.
        centred = chain.transitions - chain.transitions.mean(axis=(1, 2), keepdims=True)
        shown = Transitions(
            data.intents,
            [intent.name for intent in data.classes],
            dict(zip(titles, centred.astype(float).round(3).tolist(), strict=True)),
        )
        facts = {"n_features": train.x.width, "n_transitions": links}
        return Fitted(ChainClassifier(features, chain, shown if links else None), settled, facts)

    def _adagrad(
        self, train: Examples, val: Examples, tables: int, seed: int, report: Report
    ) -> tuple[Chain, int]:
        from intentlab.core.models.chain_adagrad import epochs, usual_rate

        rate = self.rate or usual_rate(len(train.y))
        plateau, sample = Plateau(len(val.scored), self.patience), train.sample()
        report.progress(0, self.epochs, "Training")
        for epoch, chain in enumerate(epochs(train, tables, rate, self.dropout, seed), 1):
            report.progress(epoch, self.epochs, "Training")
            sample.plot(chain, "training", epoch, report)
            if not plateau.rows or plateau.keeps(
                epoch, val.plot(chain, "validation", epoch, report)
            ):
                kept = chain, epoch
            if epoch == self.epochs or plateau.is_over(epoch) or report.stopping():
                break
        return kept

    @classmethod
    def load(cls, folder: Path) -> Classifier:
        from intentlab.core.models.chain import ChainClassifier

        return ChainClassifier.load(folder)
