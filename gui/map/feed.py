"""The points of the chosen projection, kept up to date by a job."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from intentlab.core import child
from intentlab.core.embedding import encoders
from intentlab.core.jobs import Progress
from intentlab.core.map.placing import CaughtUp, NeedsEncoder, serve
from intentlab.core.map.points import Choice, Placed, Points
from intentlab.gui.faults import show_failure
from intentlab.gui.jobs import Job
from intentlab.gui.session import Session
from intentlab.gui.waiting import on_thread


class Feed(QObject):
    moved = Signal()  # the points
    restarted = Signal()  # they belong to another fit
    state_changed = Signal()

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.choice = Choice()
        self.points = Points.none(self.choice)
        self.job: Job | None = None
        self.progress: Progress | None = None  # None while there is nothing to wait for
        self.missing = ""  # the encoder that must be downloaded first
        self.problem = ""

    def start(self, choice: Choice, *, refit: bool = False) -> None:
        """Show what was cached at once, and leave it to the job to check that."""
        folder = self._session.folder
        self.choice = choice
        self.drop()
        if not refit:
            self.points = on_thread(partial(Points.cached, folder, choice))
        self._run("Drawing the map", partial(serve, folder, choice, refit, self.points.checksum()))
        self.progress = None if self.points.seal else Progress(0, 0, "Starting")
        self.restarted.emit()
        self.state_changed.emit()

    def download(self) -> None:
        self._run("Downloading the encoder", partial(encoders.obtain, self.missing))
        self.progress = Progress(0, 0, "Starting")
        self.state_changed.emit()

    def catch_up(self) -> None:
        if self.job is not None:
            self.job.send(None)

    def cancel(self) -> None:
        if self.job is not None:
            self.job.cancel()

    def drop(self) -> None:
        self.cancel()
        self.points = Points.none(self.choice)

    def _run(self, title: str, function: child.Job[object]) -> None:
        self.cancel()
        self.missing = self.problem = ""
        job = self.job = self._session.jobs.start(title, function, quiet=True)
        job.reported.connect(self._note_progress)
        job.partial.connect(self._take)
        job.finished.connect(self._finish)
        job.failed.connect(self._fail)
        job.ended.connect(self._end)

    def _note_progress(self, event: object) -> None:
        # One edited text is placed in no time, and needs no progress bar.
        if isinstance(event, Progress) and (self.progress or event.total != 1):
            self.progress = event
            self.state_changed.emit()

    def _take(self, value: object) -> None:
        if isinstance(value, Placed):
            self.points.put(value)
            self.moved.emit()
        elif isinstance(value, Points):
            same, self.points = value.seal == self.points.seal, value
            (self.moved if same else self.restarted).emit()
        elif isinstance(value, CaughtUp) and self.progress:
            self.progress = None
            self.state_changed.emit()

    def _finish(self, result: object) -> None:
        if isinstance(result, NeedsEncoder):
            self.missing = result.encoder
        else:
            self.start(self.choice)

    def _fail(self, failure: child.Failed) -> None:
        self.problem = failure.message
        show_failure(self._session.window, self._session.tell, failure)

    def _end(self) -> None:
        if self.job is not None and not self.job.running:
            self.job = self.progress = None
            self.state_changed.emit()
