"""Checking the open project and backing it up, while the user works."""

from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import QObject, QTimer

from intentlab.core.exceptions import explain, is_damage
from intentlab.core.store import history
from intentlab.core.store.backups import Backup
from intentlab.core.store.restoring import back_up
from intentlab.gui.background import Background
from intentlab.gui.session import Session

_FIRST = 1_000  # ms after opening, so that the window comes first
_EVERY = 600_000  # ms
_AWAITED = 50_000  # utterances; the closing backup of a larger project ends after the window


class Keeper(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._background = Background(self)
        self._timer = QTimer(self, interval=_FIRST)
        self._timer.timeout.connect(self.back_up)
        self._timer.start()
        self._revision = history.revision(session.project)
        session.damaged.connect(self._leave)
        session.closing.connect(self._close)

    def back_up(self, reason: str = "rolling") -> None:
        self._timer.start(_EVERY)
        work = partial(back_up, self._session.folder, reason)
        self._background.start(work, partial(self._report, reason))

    def _report(self, reason: str, done: Future[Backup | None]) -> None:
        if (error := done.exception()) is None:
            if reason == "asked":
                self._session.tell("The project is checked and backed up.")
        elif is_damage(error):
            self._session.stop_writing()
        elif sentence := explain(error):
            self._session.tell(f"No backup was made. {sentence}", problem=True)
        else:
            raise error

    def _leave(self) -> None:
        """Opening the project again fails its check, which brings the offer to restore it."""
        self._session.project_requested.emit(None)
        self._session.project_requested.emit(self._session.folder)

    def _close(self) -> None:
        session = self._session
        if not session.is_damaged and history.revision(session.project) != self._revision:
            self.back_up()
        self._timer.stop()
        self._background.close(wait=session.is_damaged or len(session.snapshot.ids) <= _AWAITED)
