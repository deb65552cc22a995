"""Running jobs in child processes and hearing from them through signals."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from intentlab.core import child
from intentlab.core.jobs import Note, Partial, Progress
from intentlab.gui.waiting import is_waiting


class Job(QObject):
    """One job. After `finished`, `failed` or a cancel comes `ended`, and then Qt deletes it."""

    reported = Signal(object)  # every event
    partial = Signal(object)  # the value of each `Partial`
    finished = Signal(object)  # the result
    failed = Signal(object)  # a `child.Failed`
    ended = Signal()
    _arrived = Signal(object)
    _heard_all = Signal()

    def __init__(self, title: str, function: child.Job[object], quiet: bool) -> None:
        super().__init__()
        self.title, self.quiet = title, quiet
        self.running = True
        self.progress = Progress(0, 0, "Starting")
        self._stage_began = time.monotonic(), 0.0
        self._arrived.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self._heard_all.connect(self._free, Qt.ConnectionType.QueuedConnection)
        # Starting a process and writing to its pipe can block, so one thread does them in turn.
        self._outbox = ThreadPoolExecutor(1)
        self._child: Future[child.Child] = self._outbox.submit(
            child.Child, function, background=True
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def send(self, request: object) -> None:
        if self.running:
            self._outbox.submit(lambda: self._child.result().send(request))

    def stop(self) -> None:
        """Finish early and keep the best so far."""
        if self.running:
            self._outbox.submit(lambda: self._child.result().stop())

    def cancel(self) -> None:
        """Kill the job. It leaves only what it had already stored."""
        if self.running:
            self._child.add_done_callback(lambda started: started.result().kill())
            self._end()

    def seconds_left(self) -> float | None:
        """Of the present stage, once its pace is clear."""
        began, first = self._stage_began
        spent, done = time.monotonic() - began, self.progress.done - first
        if spent < 1 or done <= 0 or not self.progress.total:
            return None
        return spent * (self.progress.total - self.progress.done) / done

    def _listen(self) -> None:
        with suppress(RuntimeError):  # Qt has shut down
            if (error := self._child.exception()) is not None:
                self._arrived.emit(child.Failed(f"{self.title} could not start.", repr(error)))
            else:
                for message in self._child.result().messages():
                    self._arrived.emit(message)
            self._heard_all.emit()

    def _free(self) -> None:
        """Its connections would otherwise keep its pipe open and its project in memory."""
        if is_waiting():  # perhaps inside one of its own signals
            QTimer.singleShot(100, self, self._free)
        else:
            self._listener.join()
            self.deleteLater()

    def _receive(self, message: object) -> None:
        if not self.running:
            return
        if isinstance(message, child.Done | child.Failed):
            self.running = False
            if isinstance(message, child.Done):
                self.finished.emit(message.result)
            else:
                self.failed.emit(message)
            self._end()
            return
        if isinstance(message, Progress):
            if message.text != self.progress.text:
                self._stage_began = time.monotonic(), message.done
            self.progress = message
        elif isinstance(message, Partial):
            self.partial.emit(message.value)
        self.reported.emit(message)

    def _end(self) -> None:
        self.running = False
        self._outbox.shutdown(wait=False)
        self.ended.emit()


class Jobs(QObject):
    """The jobs of one window."""

    started = Signal(Job)
    failed = Signal(object)  # a `child.Failed`, of any job that is not quiet
    noted = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: list[Job] = []

    def start(
        self, title: str, function: child.Job[object], *, quiet: bool = False, notes: bool = True
    ) -> Job:
        """`function` takes only a `Report`, so bind the rest with `functools.partial`.

        The window shows a job's progress, its failure and, with `notes`, its notes. It shows
        nothing of a `quiet` one, whose view does that itself.
        """
        job = Job(title, function, quiet)
        self.running.append(job)
        job.ended.connect(lambda: self.running.remove(job))
        if not quiet:
            job.failed.connect(self.failed)
            if notes:
                job.reported.connect(self._pass_note)
        self.started.emit(job)
        return job

    def cancel_all(self) -> None:
        for job in list(self.running):
            job.cancel()

    def _pass_note(self, event: object) -> None:
        if isinstance(event, Note):
            self.noted.emit(event.text)
