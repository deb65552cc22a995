"""While a run gives the suggestions, it is kept up with new and reworded utterances."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from intentlab.core.store import utterances
from intentlab.core.store.snapshot import Change, Changed
from intentlab.core.training.applying import apply_run
from intentlab.gui.jobs import Job
from intentlab.gui.session import Session

_FEW = 200  # utterances in an edit, beyond which it is one of labels and not of texts


class Applier(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._job: Job | None = None
        self._checked = 0  # the run that has been held against every text
        self._edited: set[int] = set()  # since then
        session.changed.connect(self._note)
        session.run_changed.connect(self._catch_up)
        session.settled.connect(self._catch_up)

    def pin(self, pinned: bool) -> None:
        self._checked = 0
        self._session.suggestions.pin_run(pinned)
        self._catch_up()

    def _note(self, change: Change) -> None:
        if not self._session.suggestions.run_pinned:
            return
        if change.what & Changed.ROWS or (
            change.what & Changed.CELLS and change.utterances is None
        ):
            self._checked = 0
        elif change.utterances is not None and len(change.utterances) <= _FEW:
            self._edited.update(change.utterances.tolist())

    def _catch_up(self) -> None:
        session, run, found = self._session, self._session.run, self._session.predictions
        if self._job or not session.suggestions.run_pinned or run is None or found is None:
            return
        edited, self._edited = utterances.fetch(session.project, list(self._edited)), set()
        reworded = found.outdated(np.fromiter(edited, np.int64), [u.text for u in edited.values()])
        if self._checked != run.id or (reworded.any() and run.plan["text"] != "recognised"):
            self._checked, work = run.id, partial(apply_run, session.folder, run.id)
            self._job = session.jobs.start(f"Applying run {run.title}", work)
            self._job.finished.connect(self._read_again)
            self._job.ended.connect(self._end)

    def _read_again(self, predicted: int) -> None:
        """What was edited while the job ran may need another."""
        self._job = None
        if predicted and (run := self._session.run) is not None:
            self._session.choose_run(run.id)
        self._catch_up()

    def _end(self) -> None:
        if self._job is not None and not self._job.running:
            self._job = None
