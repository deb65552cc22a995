"""Homma and Kanda's topic classifier: its options and its training schedule."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from intentlab.core.jobs import Report
from intentlab.core.models.base import Classifier, Fitted, NgramModel
from intentlab.core.models.plateau import Plateau
from intentlab.core.options import option

if TYPE_CHECKING:
    from intentlab.core.training.dataset import Dataset

_RATES = {True: (1.0, 0.2), False: (0.05, 0.05)}  # the paper's, with and without dropout


@dataclass(frozen=True)
class Dnn(NgramModel):
    """Sigmoid network over word n-grams, grown one layer at a time (Homma and Kanda)."""

    name = "dnn"

    layers: int = option(1, "Hidden layers.", low=1, high=4)
    dropout: float = option(0.5, "Share of hidden units dropped.", low=0, high=0.9)
    epochs: int = option(80, "Most epochs at full depth.", low=1, high=10_000)
    patience: int = option(
        30, "Stop after this many epochs below the best. 0 runs them all.", low=0, high=10_000
    )
    pretraining: int = option(
        10, "Epochs before each further layer is added.", low=0, high=1_000, advanced=True
    )
    first_units: int = option(100, "Units in the first layer.", low=2, high=2_000, advanced=True)
    units: int = option(500, "Units in each later layer.", low=2, high=4_000, advanced=True)
    batch: int = option(50, "Utterances in a minibatch.", low=1, high=10_000, advanced=True)
    first_rate: float = option(
        4.0, "AdaGrad rate of the first layer. 0 takes the paper's.", low=0, high=10, advanced=True
    )
    rate: float = option(
        0.04, "AdaGrad rate of later layers. 0 takes the paper's.", low=0, high=10, advanced=True
    )
    damping: float = option(
        0.001, "Where AdaGrad's sum of squares starts.", low=1e-8, high=10, advanced=True
    )
    phrase_damping: float = option(
        30.0,
        "How many times more 2- and 3-grams are damped than words, so that words learn first.",
        low=1,
        high=10_000,
        advanced=True,
    )
    average: bool = option(True, "Average the weights of recent epochs.", advanced=True)

    def fit(self, data: Dataset, report: Report) -> Fitted:
        import numpy as np

        from intentlab.core.models.backprop import Learner, loss_of
        from intentlab.core.models.network import NgramNetwork
        from intentlab.core.text.ngrams import Ngrams
        from intentlab.core.training.calibration import probabilities
        from intentlab.core.training.metrics import accuracy

        report.progress(0, 0, "Counting n-grams")
        texts = data.rows.texts_at(data.train)
        ngrams, x = Ngrams.fit(texts, data.language, case=self.case, longest=self.ngrams)
        val_x, val_y = ngrams.matrix(data.rows.texts_at(data.val)), data.targets[data.val]
        random = np.random.default_rng(data.seed)
        learner = Learner(len(ngrams), self.first_units, len(data.classes), self.damping, random)
        learner.damp(
            np.flatnonzero([" " in gram for gram in ngrams.vocabulary]), self.phrase_damping
        )
        paper = _RATES[self.dropout > 0]
        rates = self.first_rate or paper[0], self.rate or paper[1]

        growing = self.pretraining * (self.layers - 1)  # epochs before the full depth
        kept, kept_epoch = learner.network, 0
        plateau, depth = Plateau(len(val_y), patience=0), 1
        for epoch in range(1, growing + self.epochs + 1):
            report.progress(epoch - 1, growing + self.epochs, "Training")
            while depth < self.layers and epoch > depth * self.pretraining:
                learner.grow(self.units)
                depth += 1
                report.mark(epoch - 0.5, f"layer {depth}")
            loss, right = learner.epoch(
                x, data.targets[data.train], self.batch, rates, self.dropout
            )
            report.point("loss", "training", epoch, loss)
            report.point("accuracy", "training", epoch, right)
            network = learner.average() if self.average else learner.network

            if len(val_y):
                chances = probabilities(network.scores(val_x))
                right = accuracy(val_y, chances.argmax(axis=1))
                report.point("loss", "validation", epoch, loss_of(chances, val_y))
                report.point("accuracy", "validation", epoch, right)
                if epoch == growing + 1 and not report.stopping():
                    # Only the full depth competes now, and only it can run out of patience.
                    plateau = Plateau(len(val_y), self.patience, from_kept=True)
                if plateau.keeps(epoch, right):
                    kept, kept_epoch = network.copy(), epoch
            else:
                kept, kept_epoch = network, epoch
            if report.stopping() or plateau.is_over(epoch):
                break
        settled = {"epochs": max(1, kept_epoch - growing)}
        return Fitted(NgramNetwork(ngrams, kept), settled, {"n_features": len(ngrams)})

    @classmethod
    def load(cls, folder: Path) -> Classifier:
        from intentlab.core.models.network import NgramNetwork

        return NgramNetwork.load(folder)
