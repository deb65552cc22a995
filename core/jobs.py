"""How long work talks to whoever started it. A job is a function that takes a `Report`."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from intentlab.core.exceptions import UserError


@dataclass(frozen=True)
class Progress:
    """`done` of `total` steps of the stage named `text`. A total of 0 is unknown."""

    done: float
    total: float
    text: str


@dataclass(frozen=True)
class Point:
    """One point of a learning curve, such as (`accuracy`, `validation`, epoch, 0.84)."""

    plot: str
    series: str
    x: float
    y: float


@dataclass(frozen=True)
class Mark:
    """Something that happened at `x` on the learning curves, such as a new layer."""

    x: float
    text: str


@dataclass(frozen=True)
class Note:
    """A sentence that the user should read, though the job goes on."""

    text: str


@dataclass(frozen=True)
class Partial:
    """A result so far, for the view that started the job."""

    value: object


Event = Progress | Point | Mark | Note | Partial

PROGRESS_INTERVAL = 0.1  # seconds


class Report:
    """A job's line to its caller. `Report()` discards everything and never asks to stop."""

    def __init__(
        self,
        send: Callable[[Event], object] = lambda event: None,
        stopping: Callable[[], bool] = lambda: False,
    ) -> None:
        self.send = send
        self.stopping = stopping  # true once the job should finish early, keeping the best so far
        self.inbox: SimpleQueue[Any] = SimpleQueue()  # requests to a job that stays to serve them
        self._stage = ""
        self._due = 0.0

    def progress(self, done: float, total: float, text: str) -> None:
        """Cheap enough for an inner loop: most calls send nothing."""
        now = time.monotonic()
        if text != self._stage or now >= self._due or done == total:
            self._stage, self._due = text, now + PROGRESS_INTERVAL
            self.send(Progress(done, total, text))

    def point(self, plot: str, series: str, x: float, y: float) -> None:
        self.send(Point(plot, series, float(x), float(y)))

    def mark(self, x: float, text: str) -> None:
        self.send(Mark(float(x), text))

    def note(self, text: str) -> None:
        self.send(Note(text))

    def partial(self, value: object) -> None:
        self.send(Partial(value))


CORES_VARIABLE = "INTENTLAB_CORES"


def cores() -> int:
    """How many cores work in this process may use."""
    if chosen := os.environ.get(CORES_VARIABLE):
        if not chosen.strip().isdecimal():
            raise UserError(f"{CORES_VARIABLE} is “{chosen}”. Set it to a number of cores.")
        return max(1, int(chosen))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
