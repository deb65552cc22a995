"""Deciding from the validation accuracy which step of a training to keep, and when to end it."""

import math
from dataclasses import dataclass


@dataclass
class Plateau:
    rows: int  # in the validation split
    patience: int  # steps; 0 never gives up
    from_kept: bool = False  # whether patience runs from the last step kept, and not the best
    best: float = -1.0
    since: int = 0  # the step that patience runs from

    def keeps(self, step: int, accuracy: float) -> bool:
        """The highest point of a noisy plateau is luck, so a later one close to it is kept."""
        if accuracy > self.best:
            self.best, self.since = accuracy, step
        close = accuracy >= self.best - 0.5 * math.sqrt(self.best * (1 - self.best) / self.rows)
        if close and self.from_kept:
            self.since = step
        return close

    def is_over(self, step: int) -> bool:
        return self.rows > 0 and 0 < self.patience <= step - self.since
