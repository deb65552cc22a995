"""What a labelling key does: store the label, then move to the next utterance."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from intentlab.core.store import history, intents, labels
from intentlab.core.store.project import Project
from intentlab.core.store.snapshot import Change, Changed, Ids
from intentlab.core.wording import count
from intentlab.gui.labelling.picker import pick_intent
from intentlab.gui.session import Session


class Labeller(QObject):
    offer_changed = Signal()

    def __init__(self, session: Session, picker_anchor: QWidget) -> None:
        super().__init__(session)
        self._session, self._anchor = session, picker_anchor
        # The numbered suggestions. They are fixed on arriving at a row, whatever is learnt later.
        self.offered: list[tuple[int, float]] = []
        # On a row that annotators disagree about, their choices are offered instead.
        self.votes: dict[int, list[str]] = {}
        session.selection.current_changed.connect(self._offer)
        session.suggestions.switched.connect(self._offer)
        session.suggestions.changed.connect(lambda: None if self.offered else self._offer())
        session.changed.connect(self._follow)
        self._offer()

    def label(self, intent: int, origin: labels.Origin = "typed") -> None:
        self._store(lambda project, ids: labels.label(project, ids, intent, origin))

    def accept(self, number: int = 1) -> None:
        if number <= len(self.offered):
            self.label(self.offered[number - 1][0], "accepted")

    def clear(self) -> None:
        self._session.edit(labels.label, self._session.selection.ids, None)

    def type_letter(self, letter: str, *alternatives: str) -> None:
        """Apply the intent that owns `letter` or one of `alternatives`, or else open the picker."""
        owners = {each.key: each.id for each in self._session.snapshot.intents.values()}
        intent = next(
            (owners[key] for key in (letter.lower(), *alternatives) if key in owners), None
        )
        if intent is None:
            self.pick(letter)
        else:
            self.label(intent)

    def pick(self, text: str = "") -> None:
        if selected := len(self._session.selection.ids):
            prompt = f"Label {count(selected, 'row')}: type an intent, or a new name"
            pick_intent(self._session, self._anchor, prompt, self.label, self._create, text)

    def _create(self, name: str) -> None:
        def create_and_label(project: Project, ids: Ids) -> None:
            with history.edit(project, f"Label {count(len(ids), 'row')} {name}"):
                labels.label(project, ids, intents.create(project, name))

        self._store(create_and_label)

    def _store(self, edit: Callable[[Project, Ids], None]) -> None:
        session = self._session
        ids = session.selection.ids
        if len(ids) and session.edit(edit, ids):
            following = int(session.listing.rows_of(ids).max()) + 1
            if following == len(session.listing.ids) and len(ids) == 1:
                session.tell("That was the last row of the list.")
            session.listing.go_to(following)
            session.labelled.emit()

    def _follow(self, change: Change) -> None:
        if change.what & Changed.INTENTS or self.votes or self._is_unsettled():
            self._offer()

    def _is_unsettled(self) -> bool:
        current = self._session.selection.current
        return current is not None and bool(self._session.snapshot.unsettled[current])

    def _offer(self) -> None:
        session, current = self._session, self._session.selection.current
        self.votes, self.offered = {}, []
        if current is not None:
            self.votes = labels.votes(session.project, current) if self._is_unsettled() else {}
            voted = [(intent, 1.0) for intent in self.votes]
            self.offered = (voted or session.suggestions.ranked(current))[:9]
        self.offer_changed.emit()
