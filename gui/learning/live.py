"""The window's end of the background learner."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from intentlab.core import child
from intentlab.core.embedding import encoders
from intentlab.core.exceptions import UserError
from intentlab.core.learning.service import Neighbours, Queue, Status, serve
from intentlab.core.learning.suggestions import Guesses, gather
from intentlab.core.store.snapshot import TEST, Ids
from intentlab.core.training.predictions import Predictions
from intentlab.gui.jobs import Job
from intentlab.gui.session import Session

USEFUL = "Most useful next"
_DELAY = 1_000  # ms for which the window has the processor to itself


def refuse_blind(session: Session) -> None:
    if session.project.blind:
        raise UserError(
            "Blind mode hides suggestions and others' labels. Turn it off in the Team menu."
        )


class Live(QObject):
    changed = Signal()  # `status`, `failure` or the download

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.status: Status | None = None  # None while the learner is starting
        self.failure: child.Failed | None = None
        self.download: Job | None = None
        self.download_failure = ""
        self._job: Job | None = None
        self._guesses: Predictions | None = None
        self._queue: Ids | None = None
        self._queue_asked_at: int | None = None  # the current row then, or 0
        self._asked_about: int | None = None
        self._delay = QTimer(self, singleShot=True, interval=_DELAY)
        self._delay.timeout.connect(self.restart)
        self._delay.start()
        session.closing.connect(self._delay.stop)

    @property
    def ordering(self) -> bool:
        scope = self._session.listing.scope
        return scope is not None and scope.title == USEFUL

    def restart(self) -> None:
        self._delay.stop()
        if self._job is not None:
            self._job.cancel()
        self.status = self.failure = None
        job = partial(serve, self._session.folder)
        self._job = self._session.jobs.start("Learning from the labels", job, quiet=True)
        self._job.partial.connect(self._receive)
        self._job.failed.connect(self._fail)
        self.changed.emit()

    def toggle_order(self) -> None:
        refuse_blind(self._session)
        if self.ordering:
            self._session.listing.show_all()
        elif self._queue is None:
            self._queue_asked_at = self._session.selection.current or 0
            self._session.tell("The most useful rows will be listed in a moment.")
        elif len(waiting := self._waiting(self._queue)):
            self._session.listing.show(USEFUL, waiting)
        else:
            self._session.tell("Every row outside the test split has a label.")

    def list_neighbours(self) -> None:
        if self._job is None or not self._job.running:
            self.restart()
        self._asked_about = self._session.selection.current
        if self._job is not None and self._asked_about is not None:
            self._job.send(self._asked_about)

    def choose_encoder(self, encoder: str) -> None:
        """Choosing one that is not on the disk only raises the question of downloading it."""
        encoders.set_encoder(self._session.project, encoder)
        self.download_failure = ""
        self.restart()

    def start_download(self) -> None:
        if self.download is None:
            job = partial(encoders.download, encoders.encoder_of(self._session.project))
            self.download = self._session.jobs.start("Downloading the encoder", job, quiet=True)
            self.download_failure = ""
            self.download.reported.connect(self.changed)
            self.download.finished.connect(self.restart)
            self.download.failed.connect(self._fail_download)
            self.download.ended.connect(self._end_download)
            self.changed.emit()

    def _receive(self, value: object) -> None:
        match value:
            case Guesses():
                self._guesses = gather(self._guesses, value)
                self._supply()
            case Status():
                self.status = value
                self._supply()
                self.changed.emit()
            case Queue(ids):
                self._queue = ids
                if self.ordering:
                    self._reorder(ids)
                elif self._queue_asked_at == (self._session.selection.current or 0):
                    self._session.attempt(self.toggle_order)
                elif self._queue_asked_at is not None:  # nothing may move under the fingers
                    self._session.tell("The most useful rows are ready. Press Ctrl+U to list them.")
                self._queue_asked_at = None
            # If the user has moved on, a new list would take the row from under the fingers.
            case Neighbours(ids) if ids[0] == self._asked_about == self._session.selection.current:
                if current := self._session.current():
                    self._session.listing.show(f"Like “{' '.join(current.text.split()[:30])}”", ids)

    def _supply(self) -> None:
        silent = self.status is not None and not self.status.guessing
        self._session.suggestions.set_live(None if silent else self._guesses)

    def _waiting(self, ids: Ids) -> Ids:
        """The learner may be a key press behind."""
        snapshot = self._session.snapshot
        ids = snapshot.present(ids)
        return ids.compress((snapshot.intent[ids] == 0) & (snapshot.split[ids] != TEST))

    def _reorder(self, queue: Ids) -> None:
        """Rows that are labelled or selected keep their places, for going back over them."""
        session = self._session
        listed = session.listing.ids
        touched = np.flatnonzero(session.snapshot.intent[listed])
        last = max(
            touched.max(initial=0), session.listing.rows_of(session.selection.ids).max(initial=0)
        )
        kept, queue = listed[: last + 1], self._waiting(queue)
        session.listing.reorder(np.append(kept, queue[~np.isin(queue, kept, kind="table")]))

    def _fail(self, failure: child.Failed) -> None:
        self.failure = failure
        self.changed.emit()

    def _fail_download(self, failure: child.Failed) -> None:
        self.download_failure = failure.message

    def _end_download(self) -> None:
        self.download = None
        self.changed.emit()
