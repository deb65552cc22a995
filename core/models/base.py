"""What every model is given, and what it gives back.

A model's file is imported by the window and by `--help`, so it imports NumPy and anything heavier
inside its methods.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from intentlab.core.jobs import Report
from intentlab.core.options import Options, option
from intentlab.core.text.tokens import CASES

if TYPE_CHECKING:
    from intentlab.core.training.dataset import Dataset
    from intentlab.core.training.rows import Rows, Scores


class Classifier(Protocol):
    """A trained model."""

    def scores(self, rows: Rows) -> Scores:
        """One row an utterance and one column a class, on the scale of log-probabilities."""

    def save(self, folder: Path) -> None:
        """Write files that hold no pickle into an existing folder."""


@dataclass(frozen=True)
class Fitted:
    classifier: Classifier
    # The options that validation settled. If they are given and the validation rows were only
    # borrowed from the training rows, the model is fitted again with them, on all of those rows.
    settled: dict[str, Any] | None = None
    # Plain values for the run's record, such as `n_features`.
    facts: dict[str, Any] = field(default_factory=dict)
    # For a model too slow to fit twice: this takes the place of the second fit.
    resume: Callable[[Dataset, Report], Fitted] | None = None


@dataclass(frozen=True)
class Model(Options, ABC):
    """A model's options. The first line of a subclass's docstring describes it to users."""

    name: ClassVar[str]
    step: ClassVar[str] = "epoch"  # what the x of its curves counts

    @abstractmethod
    def fit(self, data: Dataset, report: Report) -> Fitted:
        """Train on `data.train`, choose on `data.val`, which may be empty, and heed `stopping`."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Classifier:
        """Read what the classifier's `save` wrote."""

    def encoders_needed(self, projects: str, language: str, *, ordered: bool) -> set[str]:
        """What `fit` would download, given the project's encoder and whether it has sequences."""
        return set()

    @classmethod
    def summary(cls) -> str:
        return (cls.__doc__ or "").splitlines()[0]


@dataclass(frozen=True)
class NgramModel(Model, ABC):
    ngrams: int = option(3, "Longest word n-gram.", low=1, high=3, advanced=True)
    case: str = option(
        "auto",
        "Keep or fold capitals. Auto folds them for speech and hasty typing.",
        choices=CASES,
        advanced=True,
    )
