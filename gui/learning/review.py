"""Going through the doubtful labels."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from intentlab.core.learning.doubts import Doubt, confirm, find_doubts
from intentlab.core.store import labels
from intentlab.gui.jobs import Job
from intentlab.gui.learning.live import refuse_blind
from intentlab.gui.session import Session

DOUBTFUL = "Doubtful labels"


class Review(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.with_test = False
        self.job: Job | None = None
        self.doubts: dict[int, Doubt] | None = None  # by utterance; None before the first search
        self.unseen = False  # found, but not listed yet
        self._asked_at: int | None = None

    def find(self) -> None:
        refuse_blind(session := self._session)
        if self.unseen:
            self._list()
        elif self.job is None:
            job = partial(find_doubts, session.folder, with_test=self.with_test, download=False)
            self.job = session.jobs.start("Finding doubtful labels", job, notes=False)
            self.job.finished.connect(self._take)
            self.job.ended.connect(self._end)
            self._asked_at = session.selection.current
            self.changed.emit()

    def current(self) -> Doubt | None:
        """The doubt about the current row, for as long as it has the label that was doubted."""
        session = self._session
        doubt = (self.doubts or {}).get(session.selection.current or 0)
        if (
            doubt is None
            or session.project.blind
            or session.snapshot.intent[doubt.id] != doubt.label
        ):
            return None
        confirmed = session.project.value("SELECT confirmed FROM utterances WHERE id = ?", doubt.id)
        known = doubt.suggested in session.snapshot.intents
        return doubt if known and confirmed != doubt.label else None

    def fix(self) -> None:
        if (doubt := self.current()) is None:
            self._session.tell("This row's label is not in doubt.")
        elif self._session.edit(labels.label, [doubt.id], doubt.suggested, "accepted"):
            self._advance()

    def confirm(self) -> None:
        refuse_blind(self._session)
        ids = self._session.selection.ids
        if not self._session.snapshot.intent[ids].any():
            self._session.tell("There is no label here to confirm.")
        elif self._session.edit(confirm, ids):
            self._advance()

    def _advance(self) -> None:
        listing = self._session.listing
        following = int(listing.rows_of(self._session.selection.ids).max()) + 1
        if following == len(listing.ids):
            self._session.tell("That was the last row of the list.")
        listing.go_to(following)

    def _take(self, doubts: list[Doubt]) -> None:
        if self._session.project.blind:
            return
        self.doubts = {doubt.id: doubt for doubt in doubts}
        if not doubts:
            self._session.tell("No label is contradicted by the others.")
        elif self._session.selection.current == self._asked_at:
            self._list()
        else:  # the user is at work elsewhere, and nothing may move under the fingers
            self.unseen = True
            self._session.tell("The doubtful labels are ready. Press F3 to list them.")

    def _list(self) -> None:
        self.unseen = False
        self._session.listing.show(DOUBTFUL, np.array(list(self.doubts or {}), np.int64))
        self._session.workspace_requested.emit("Label")
        self.changed.emit()

    def _end(self) -> None:
        self.job = None
        self.changed.emit()
