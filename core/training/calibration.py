"""Turning a model's scores into probabilities that mean what they say."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from intentlab.core.training.rows import Indexes, Scores

ENOUGH = 20  # held-out rows; fewer would fit the temperature to chance
_LIMITS = (-5.0, 4.0)  # of the temperature's logarithm


class HeldOut(NamedTuple):
    """A model's scores of rows that it did not learn from. A negative target is skipped."""

    scores: Scores
    targets: Indexes


def probabilities(scores: Scores, temperature: float = 1.0) -> Scores:
    powers = np.exp((scores - scores.max(axis=1, keepdims=True)) / np.float32(temperature))
    result: Scores = powers / powers.sum(axis=1, keepdims=True)
    return result


def usable_rows(parts: Sequence[HeldOut]) -> int:
    return sum(int(np.sum(part.targets >= 0)) for part in parts)


def pooled_temperature(parts: Sequence[HeldOut]) -> float:
    """The temperature under which the held-out rows of one or several fits are most likely."""
    from scipy.optimize import minimize_scalar
    from scipy.special import log_softmax

    if (rows := usable_rows(parts)) < ENOUGH:
        return 1.0
    known = [(scores[at >= 0].astype(np.float64), at[at >= 0]) for scores, at in parts]
    # As in Platt scaling, allow for one error more than was seen: a small validation set with
    # none would otherwise make every answer 100%.
    doubt = 1 / (rows + 2)

    def loss(log_temperature: float) -> float:
        total = 0.0
        for scores, targets in known:
            logs = log_softmax(scores / np.exp(log_temperature), axis=1)
            total -= (1 - doubt) * logs[np.arange(len(targets)), targets].sum()
            total -= doubt * logs.mean(axis=1).sum()
        return total / rows

    return float(np.exp(minimize_scalar(loss, bounds=_LIMITS, method="bounded").x))
