"""How far scores would move with another test set of the same kind."""

from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from intentlab.core.inspection.evaluation import Evaluation
from intentlab.core.training import metrics
from intentlab.core.training.rows import ALONE, Indexes
from intentlab.core.wording import count

RESAMPLES = 1_000
_FEWEST_SEQUENCES = 10  # below this, their differences cannot be told from chance
_BLOCKS = 20  # that fewer sequences are cut into
_Z = 1.959964  # standard deviations that hold 95%


@dataclass(frozen=True)
class Intervals:
    bounds: dict[str, tuple[float, float]]  # 95%, for each headline score
    unit: str  # what was resampled, such as `19 whole sequences`


def independent_units(sequences: Indexes) -> tuple[Indexes, str]:
    """Number the groups of rows that succeed or fail together, and say what they are."""
    alone = sequences == ALONE
    _, groups = np.unique(sequences[~alone], return_inverse=True)
    number = int(groups.max(initial=-1)) + 1
    kinds = [count(number, "whole sequence")] if number else []
    if 0 < number < _FEWEST_SEQUENCES:
        length = ceil(len(groups) / _BLOCKS)
        blocks = np.arange(len(groups)) // length
        _, groups = np.unique(groups * _BLOCKS + blocks, return_inverse=True)
        kinds = [f"{count(groups.max() + 1, 'block')} cut from {count(number, 'sequence')}"]
    units = np.empty(len(sequences), np.int64)
    units[~alone] = groups
    units[alone] = groups.max(initial=-1) + 1 + np.arange(alone.sum())
    if alone.any():
        kinds.append(count(int(alone.sum()), "utterance"))
    return units, " and ".join(kinds)


def wilson(right: int, rows: int) -> tuple[float, float]:
    """Wilson's 95% interval of a share, which has width even at 0% and 100%."""
    middle = (right + _Z**2 / 2) / (rows + _Z**2)
    half = _Z * sqrt(right * (rows - right) / rows + _Z**2 / 4) / (rows + _Z**2)
    return max(middle - half, 0.0), min(middle + half, 1.0)


def intervals(evaluation: Evaluation, resamples: int = RESAMPLES) -> Intervals:
    """Percentile bootstrap intervals. Accuracy's is never narrower than Wilson's."""
    units, unit = independent_units(evaluation.sequences)
    size = len(evaluation.classes)
    cells, cell_of = np.unique(evaluation.true * size + evaluation.predicted, return_inverse=True)
    # Lone rows in one cell of the matrix are interchangeable, so they are one kind of unit, drawn
    # by its share. That makes the cost follow the cells and not the rows.
    lone = np.bincount(units)[units] == 1
    _, kind_of = np.unique(np.where(lone, -1 - cell_of, units), return_inverse=True)
    copies = np.maximum(np.bincount(kind_of, lone), 1)
    entries, rows = np.unique(kind_of * len(cells) + cell_of, return_counts=True)
    kind, cell = np.divmod(entries, len(cells))
    rows_a_draw = rows / copies[kind]

    true, predicted = np.divmod(cells, size)
    chance, total = np.random.default_rng(0), int(copies.sum())
    drawn: dict[str, list[float]] = {}
    for _ in range(resamples):
        draws = chance.multinomial(total, copies / total)
        weights = np.bincount(cell, draws[kind] * rows_a_draw).astype(np.float64)
        for name, value in metrics.score(true, predicted, evaluation.events, weights).items():
            drawn.setdefault(name, []).append(value)

    bounds = {}
    for name, value in evaluation.scores().items():
        # Rare intents drop out of a resample, which can carry macro F's range off its own value.
        ends = [value, *np.percentile(drawn[name], (2.5, 97.5)).tolist()]
        if name == "accuracy":
            ends += wilson(int(np.sum(~evaluation.wrong)), len(evaluation.ids))
        bounds[name] = min(ends), max(ends)
    return Intervals(bounds, unit)
