"""Fitting one model to one split, and calibrating it. No test label is read here."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from intentlab.core.jobs import Event, Mark, Point, Progress, Report
from intentlab.core.models.base import Fitted, Model
from intentlab.core.training import metrics
from intentlab.core.training.calibration import ENOUGH, HeldOut, pooled_temperature, usable_rows
from intentlab.core.training.corpus import Corpus
from intentlab.core.training.dataset import UNKNOWN, Dataset, check_trainable, make_dataset
from intentlab.core.training.predictor import Predictor, scores_at
from intentlab.core.training.rows import ALONE, Indexes
from intentlab.core.training.split import Split, make_folds

_INNER_FOLDS = 3  # that stand in for a validation split too small to calibrate on
_MAX_SPEAKERS = 1_000


@dataclass(frozen=True)
class Fit:
    """A fitted model before calibration, with the data that it learnt from."""

    data: Dataset
    fitted: Fitted

    def held_out(self, corpus: Corpus, rows: Indexes) -> HeldOut:
        class_of = np.full(max(corpus.intents) + 1, UNKNOWN)
        class_of[self.data.intents] = range(len(self.data.classes))
        scores = scores_at(self.fitted.classifier, corpus.rows, rows)
        return HeldOut(scores, class_of[corpus.labels[rows]])

    def predictor(self, model: Model, temperature: float) -> Predictor:
        rows, train = self.data.rows, self.data.train
        ordered = train[rows.sequences[train] != ALONE]
        speakers = Counter(rows.speakers[row] for row in ordered.tolist())
        return Predictor(
            model.name,
            self.fitted.classifier,
            self.data.intents,
            [intent.name for intent in self.data.classes],
            temperature,
            sequential=2 * len(ordered) > len(train),
            speakers=[name for name, _ in speakers.most_common(_MAX_SPEAKERS) if name],
        )

    def facts(self) -> dict[str, Any]:
        return {"n_train": len(self.data.train), **self.fitted.facts}


def fit(
    corpus: Corpus, split: Split, model: Model, seed: int, report: Report
) -> tuple[Predictor, dict[str, Any]]:
    """Fit and calibrate a model, which never sees a test label, and return facts about it."""
    for note in (*check_trainable(corpus, split), *split.notes):
        report.note(note)
    found, validation, facts = fit_validated(corpus, split, model, seed, report)
    if usable_rows(validation) < ENOUGH:
        final = replace(model, **facts.get("settled", {}))
        validation = _inner_folds(corpus, split, final, seed, report) or validation
    facts["n_calibration"] = calibration_rows(validation, report)
    return found.predictor(model, pooled_temperature(validation)), found.facts() | facts


def fit_validated(
    corpus: Corpus, split: Split, model: Model, seed: int, report: Report
) -> tuple[Fit, list[HeldOut], dict[str, Any]]:
    """Let validation settle the options, then give back any rows that it only borrowed."""
    data = make_dataset(corpus, split.train, split.val, seed)
    found = Fit(data, model.fit(data, report))
    facts: dict[str, Any] = {"n_test": len(split.test), "n_val": len(split.val), "refitted": False}
    if not len(split.val):
        return found, [], facts
    validation, settled = found.held_out(corpus, split.val), found.fitted.settled
    facts["val_accuracy"] = metrics.accuracy(validation.targets, validation.scores.argmax(axis=1))
    facts["settled"] = settled or {}
    if split.borrowed_val and settled is not None and not report.stopping():
        rows = np.union1d(split.train, split.val)
        whole, resume = make_dataset(corpus, rows, rows[:0], seed), found.fitted.resume
        final = (resume or replace(model, **settled).fit)(whole, final_fit(report))
        # A new model stopped halfway is worse than the first one. A resumed one has replaced it.
        if resume or not report.stopping():
            found, facts["refitted"] = Fit(whole, final), True
    return found, [validation], facts


def fit_rows(corpus: Corpus, rows: Indexes, model: Model, seed: int, report: Report) -> Fit:
    """Fit with no validation."""
    data = make_dataset(corpus, rows, rows[:0], seed)
    return Fit(data, model.fit(data, report))


def calibration_rows(validation: list[HeldOut], report: Report) -> int:
    """How many rows a calibration rests on. The user is told if that is none."""
    if (rows := usable_rows(validation)) >= ENOUGH:
        return rows
    report.note(f"Confidences are not calibrated: that takes {ENOUGH} held-out utterances or more.")
    return 0


def learnable(corpus: Corpus, rows: Indexes) -> bool:
    return len(np.unique(corpus.labels[rows])) > 1


def staged(report: Report, stage: str, *, curves: bool = False) -> Report:
    """`report` for one of several fits: its progress names the `stage`."""

    def send(event: Event) -> None:
        if isinstance(event, Progress):
            report.send(replace(event, text=f"{stage}: {event.text[:1].lower()}{event.text[1:]}"))
        elif curves or not isinstance(event, Point | Mark):
            report.send(event)

    return Report(send, report.stopping)


def final_fit(report: Report) -> Report:
    inner = staged(report, "Final fit on all training rows", curves=True)

    def send(event: Event) -> None:
        inner.send(replace(event, series="final fit") if isinstance(event, Point) else event)

    return Report(send, report.stopping)


def _inner_folds(
    corpus: Corpus, split: Split, model: Model, seed: int, report: Report
) -> list[HeldOut]:
    """Held-out scores of the training and validation rows, or none if that cannot be done."""
    labels = np.zeros_like(corpus.labels)
    for rows in (split.train, split.val):
        labels[rows] = corpus.labels[rows]
    if np.count_nonzero(labels) < ENOUGH:
        return []
    seen, parts = replace(corpus, labels=labels), []
    for fold in make_folds(seen, _INNER_FOLDS, seed):
        rows = np.union1d(fold.train, fold.val)
        if learnable(seen, rows) and not report.stopping():
            found = fit_rows(seen, rows, model, seed, staged(report, "Calibrating"))
            parts.append(found.held_out(seen, fold.test))
    return [] if report.stopping() else parts
