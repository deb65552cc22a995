"""The model behind the suggestions, as a run. Its parts are in `core.learning`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from intentlab.core.embedding import encoders
from intentlab.core.jobs import Report
from intentlab.core.models.base import Classifier, Fitted, Model
from intentlab.core.options import option

if TYPE_CHECKING:
    from intentlab.core.training.dataset import Dataset


@dataclass(frozen=True)
class Quick(Model):
    """Kernel ridge regression on sentence embeddings and n-grams: accurate, in seconds."""

    name = "quick"
    step = "training utterances"

    encoder: str = option(encoders.AUTO, encoders.CHOICES)
    context: bool = option(True, "In a sequence, use the neighbouring utterances and the speaker.")
    ridge: float = option(
        0.3, "How little each label is trusted.", low=0.02, high=100, advanced=True
    )

    def encoders_needed(self, projects: str, language: str, *, ordered: bool) -> set[str]:
        chosen = encoders.checked(self.encoder)
        return {projects if chosen == encoders.AUTO else chosen} - {encoders.NONE}

    def fit(self, data: Dataset, report: Report) -> Fitted:
        from intentlab.core.learning.fitting import fit_quick
        from intentlab.core.training.rows import Rows

        name, folder = encoders.settle(self.encoder, data.encoder, report)
        if not self.context:
            data = replace(data, rows=Rows.alone(data.rows.texts))
        classifier = fit_quick(data, name, folder, self.ridge, report)
        return Fitted(classifier, {}, {"encoder": name if folder else encoders.NONE})

    @classmethod
    def load(cls, folder: Path) -> Classifier:
        from intentlab.core.learning.classifier import QuickClassifier

        return QuickClassifier.load(folder)
