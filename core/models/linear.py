"""Homma and Kanda's baselines: one-against-rest linear models over word n-grams."""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from intentlab.core.jobs import Report
from intentlab.core.models.base import Classifier, Fitted, NgramModel
from intentlab.core.options import option

if TYPE_CHECKING:
    from intentlab.core.training.dataset import Dataset


@dataclass(frozen=True)
class _Linear(NgramModel, ABC):
    c: float = option(
        0.0, "Cost of a training error. 0 picks it on the validation rows.", low=0, high=1e6
    )

    costs: ClassVar[tuple[float, ...]]  # tried in this order, the usual best first

    @abstractmethod
    def estimator(self, cost: float, seed: int) -> Any:
        """A scikit-learn estimator for one class against the rest."""

    def fit(self, data: Dataset, report: Report) -> Fitted:
        import numpy as np
        from scipy.special import log_softmax

        from intentlab.core.models.network import Network, NgramNetwork
        from intentlab.core.text.ngrams import Ngrams
        from intentlab.core.training.metrics import accuracy

        report.progress(0, 0, "Counting n-grams")
        texts = data.rows.texts_at(data.train)
        ngrams, x = Ngrams.fit(texts, data.language, case=self.case, longest=self.ngrams)
        x, y = x.astype(np.float64), data.targets[data.train]
        val_x, val_y = ngrams.matrix(data.rows.texts_at(data.val)), data.targets[data.val]
        costs = (self.c,) if self.c else self.costs if len(val_y) else self.costs[:1]

        best: tuple[float, float, Network] | None = None
        for step, cost in enumerate(costs):
            weights = np.empty((len(ngrams), len(data.classes)), np.float32)
            biases = np.empty(len(data.classes), np.float32)
            for target in range(len(data.classes)):
                report.progress(step * len(biases) + target, len(costs) * len(biases), "Fitting")
                weights[:, target], biases[target] = self._fit_one(x, y == target, cost, data.seed)
            network = Network([weights], [biases])
            right = 0.0
            for series, rows, targets in (("training", x, y), ("validation", val_x, val_y)):
                if len(targets):
                    scores = network.scores(rows)
                    right = accuracy(targets, scores.argmax(axis=1))
                    known = np.flatnonzero(targets >= 0)
                    loss = -log_softmax(scores, axis=1)[known, targets[known]].sum() / len(targets)
                    report.point("accuracy", series, np.log10(cost), right)
                    report.point("loss", series, np.log10(cost), loss)
            if best is None or right > best[0]:
                best = right, cost, network
            if report.stopping():
                break
        assert best is not None
        return Fitted(NgramNetwork(ngrams, best[2]), {"c": best[1]}, {"n_features": len(ngrams)})

    def _fit_one(self, x: Any, wanted: Any, cost: float, seed: int) -> tuple[Any, float]:
        from sklearn.exceptions import ConvergenceWarning

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = self.estimator(cost, seed).fit(x, wanted)
        return fitted.coef_[0], fitted.intercept_[0]

    @classmethod
    def load(cls, folder: Path) -> Classifier:
        from intentlab.core.models.network import NgramNetwork

        return NgramNetwork.load(folder)


@dataclass(frozen=True)
class Svm(_Linear):
    """Linear support vector machine over word n-grams: a strong baseline in seconds."""

    name = "svm"
    step = "log10 of the cost"
    costs = (1.0, 0.1, 10.0)

    def estimator(self, cost: float, seed: int) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(C=cost, dual=True, tol=0.01, max_iter=200, random_state=seed)


@dataclass(frozen=True)
class Maxent(_Linear):
    """Maximum entropy (L2 logistic regression) over word n-grams."""

    name = "maxent"
    step = "log10 of the cost"
    costs = (1000.0, 10.0, 100.0)

    def estimator(self, cost: float, seed: int) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(
            C=cost, solver="liblinear", dual=True, tol=0.01, random_state=seed
        )
