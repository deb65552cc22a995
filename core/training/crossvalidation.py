"""Cross-validation: a held-out prediction for every labelled row, and a model of them all."""

from dataclasses import dataclass, replace
from statistics import median_low
from typing import Any

import numpy as np

from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Report
from intentlab.core.models.base import Model
from intentlab.core.store.snapshot import TEST
from intentlab.core.training import fitting
from intentlab.core.training.calibration import HeldOut, pooled_temperature, probabilities
from intentlab.core.training.corpus import Corpus
from intentlab.core.training.dataset import check_trainable
from intentlab.core.training.plan import Plan
from intentlab.core.training.predictions import Predictions, predict_corpus
from intentlab.core.training.predictor import Predictor, likeliest
from intentlab.core.training.rows import Indexes
from intentlab.core.training.split import Split, make_folds


@dataclass(frozen=True)
class _Fold:
    split: Split
    intents: list[int]  # of the columns of its scores
    tested: HeldOut
    facts: dict[str, Any]


def checked_folds(corpus: Corpus, plan: Plan, report: Report) -> list[Split]:
    labelled = np.flatnonzero(corpus.labels)
    for note in check_trainable(corpus, Split(labelled, labelled[:0], labelled, False)):
        report.note(note)
    splits = make_folds(corpus, plan.folds, plan.split_seed)
    if not all(fitting.learnable(corpus, split.train) for split in splits):
        raise UserError(
            f"With {plan.folds} folds, one of them would learn from fewer than two intents."
            " Label a few more utterances for each intent."
        )
    if len(splits) < plan.folds:
        report.note(f"Sequences and equal texts stay whole, which allows {len(splits)} folds.")
    if np.any(corpus.splits[labelled] == TEST):
        report.note("Cross-validation sets the given test split aside, and learns from it too.")
    return splits


def cross_validate(
    corpus: Corpus, splits: list[Split], model: Model, seed: int, report: Report
) -> tuple[Predictor, Predictions, dict[str, Any]]:
    """If stopped, the folds so far are scored, and the last one's model is kept."""
    folds: list[_Fold] = []
    for number, split in enumerate(splits, 1):
        stage = fitting.staged(report, f"Fold {number} of {len(splits)}", curves=number == 1)
        found, _, facts = fitting.fit_validated(corpus, split, model, seed, stage)
        if folds and report.stopping():
            break
        kept = found
        folds.append(_Fold(split, found.data.intents, found.held_out(corpus, split.test), facts))
        if report.stopping():
            break

    labelled, settled = np.flatnonzero(corpus.labels), _consensus(folds)
    if not report.stopping():
        final = replace(model, **settled)
        found = fitting.fit_rows(corpus, labelled, final, seed, fitting.final_fit(report))
        kept = kept if report.stopping() else found
    if len(kept.data.train) < len(labelled):
        report.note(f"Stopped after {len(folds)} of {len(splits)} folds, with that fold's model.")

    tested = [fold.tested for fold in folds]
    predictor = kept.predictor(model, pooled_temperature(tested))
    test = np.sort(np.concatenate([fold.split.test for fold in folds]))
    whole = Split(np.setdiff1d(labelled, test), test[:0], test, False)
    predictions = _with_held_out(predict_corpus(predictor, corpus, whole, True, report), folds)
    facts = kept.facts() | {"n_test": len(test), "n_val": 0, "refitted": True, "settled": settled}
    facts["n_calibration"] = fitting.calibration_rows(tested, report)
    return predictor, predictions, facts


def _consensus(folds: list[_Fold]) -> dict[str, Any]:
    """The middle value of each option that the folds' validation settled."""
    settled = [fold.facts.get("settled", {}) for fold in folds]
    names = dict.fromkeys(name for each in settled for name in each)
    return {name: median_low(each[name] for each in settled if name in each) for name in names}


def _with_held_out(predictions: Predictions, folds: list[_Fold]) -> Predictions:
    """Each fold's rows as its own model saw them, calibrated on the other folds."""
    numbers = np.zeros(len(predictions.ids), np.int8)
    for number, fold in enumerate(folds, 1):
        temperature = pooled_temperature([other.tested for other in folds if other is not fold])
        found = probabilities(fold.tested.scores, temperature)
        intents, chances = likeliest(found, fold.intents, predictions.intents.shape[1])
        rows: Indexes = fold.split.test
        # A fold that knows fewer intents repeats its last, with no chance.
        padding = (0, 0), (0, predictions.intents.shape[1] - intents.shape[1])
        predictions.intents[rows] = np.pad(intents, padding, "edge")
        predictions.chances[rows] = np.pad(chances, padding)
        numbers[rows] = number
    return replace(predictions, folds=numbers)
