"""Waiting for work that the next key depends on, while the window goes on painting."""

import gc
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from intentlab.core.store.project import Project

T = TypeVar("T")
_GLANCE = 0.01  # seconds that are simply waited out
_LOOK = 5  # ms between looks at the work
_NO_INPUT = QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents
_waits = 0  # under way, one inside another


class Aside:
    """A thread with a connection of its own, which does work in the order given."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._thread = ThreadPoolExecutor(1)
        self._project: Project | None = None

    def submit(self, work: Callable[[Project], T]) -> Future[T]:
        return self._thread.submit(lambda: work(self._open()))

    def close(self) -> None:
        self._thread.submit(lambda: self._project.abandon() if self._project else None)
        self._thread.shutdown()

    def _open(self) -> Project:
        if self._project is None:
            self._project = Project(self._folder, interactive=True)
            self._project.execute("PRAGMA temp_store = FILE")  # its edits are the large ones
        return self._project


def is_waiting() -> bool:
    return _waits > 0


def breathe() -> None:
    """Serve timers and paint, between the parts of something long. Keys and clicks are kept."""
    with _waiting():
        QGuiApplication.processEvents(_NO_INPUT)


def on_thread(work: Callable[[], T]) -> T:
    gc.disable()  # or that thread might destroy the leftovers of a plot, which Qt forbids
    try:
        with ThreadPoolExecutor(1) as thread:
            return result_of(thread.submit(work))
    finally:
        gc.enable()


def result_of(future: Future[T]) -> T:
    """Timers and jobs are served meanwhile. Keys and clicks are kept, in order, for afterwards."""
    if wait([future], _GLANCE).not_done:
        loop, timer = QEventLoop(), QTimer(interval=_LOOK)
        timer.timeout.connect(lambda: loop.quit() if future.done() else None)
        timer.start()
        QGuiApplication.setOverrideCursor(Qt.CursorShape.BusyCursor)
        with _waiting():
            loop.exec(_NO_INPUT)
        QGuiApplication.restoreOverrideCursor()
        timer.stop()
    return future.result()


@contextmanager
def _waiting() -> Iterator[None]:
    global _waits
    _waits += 1
    try:
        yield
    finally:
        _waits -= 1
