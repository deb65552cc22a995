"""Work on a thread, for SQLite and Qt, which let go of the GIL. A process is slower to start."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from intentlab.gui.waiting import result_of

T = TypeVar("T")


class Background(QObject):
    _ended = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._closed = False
        self.waiting = 0  # pieces of work whose result has not been handed over
        self._ended.connect(self._hand_over, Qt.ConnectionType.QueuedConnection)

    def start(self, work: Callable[[], T], then: Callable[[Future[T]], object]) -> None:
        """`then` is called on the window's thread, unless this has been closed by then."""

        def ended(future: Future[T]) -> None:
            with suppress(RuntimeError):  # Qt has deleted this object
                self._ended.emit(then, future)

        if not self._closed:
            self.waiting += 1
            self._thread.submit(work).add_done_callback(ended)

    def close(self, *, wait: bool = False) -> None:
        self._closed = True
        if wait:
            result_of(self._thread.submit(lambda: None))
        self._thread.shutdown(wait=False)

    def _hand_over(self, then: Callable[[Future[Any]], object], future: Future[Any]) -> None:
        self.waiting -= 1
        if not self._closed:
            then(future)
