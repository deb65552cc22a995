"""The Label workspace's panel."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea

from intentlab.core.wording import count
from intentlab.gui.learning.live import Live
from intentlab.gui.learning.review import Review
from intentlab.gui.learning.status import LearnerStatus
from intentlab.gui.session import Session
from intentlab.gui.theme import dot, icon
from intentlab.gui.widgets import Button, Line, column, holder, label, row, set_hint, tick_box, tip

_PURPOSES = {
    "useful": "Lists the rows that would teach the model most, and keeps up as it learns.",
    "like": "Lists the rows that read most like the current one.",
    "accept all": "Turns confident suggestions into labels, after showing the expected error.",
    "doubts": "Lists the labels that the rest of the data contradicts.",
    "encoder": "Chooses the sentence encoder behind the suggestions.",
    "simulate": "Measures how many labels the most useful order saves on this project.",
}


class LabelPanel(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        live, review = session.findChild(Live), session.findChild(Review)
        assert live is not None
        assert review is not None
        self._session, self._review = session, review
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.status = LearnerStatus(session, live)
        self.buttons = {name: _action_button(session, name) for name in _PURPOSES}
        self.buttons["useful"].setCheckable(True)
        self.found = label(role="dim", wrap=True)
        self.with_test = tick_box(
            "Check test rows too",
            "Mending only the test labels that a model disputes flatters its score.",
        )
        self.with_test.toggled.connect(lambda on: setattr(review, "with_test", on))
        self.card = _DoubtCard(session, review)
        layout = column(
            label("Suggestions", "heading"),
            self.status,
            *(self.buttons[name] for name in ("useful", "like", "accept all")),
            (checks := label("Check the labels", "heading")),
            self.buttons["doubts"],
            self.with_test,
            self.found,
            self.card,
            None,
            self.buttons["encoder"],
            self.buttons["simulate"],
            margin=12,
        )
        checks.setContentsMargins(0, 12, 0, 0)
        self.setWidget(holder(layout))
        for signal in (review.changed, session.listing.changed):
            signal.connect(self._show)
        self.buttons["useful"].clicked.connect(self._show)
        self._live = live
        self._show()

    def _show(self) -> None:
        self.buttons["useful"].setChecked(self._live.ordering)
        review = self._review
        if review.job is not None:
            self.found.setText("Checking each label against the others…")
        elif review.doubts is None:
            self.found.setText(_PURPOSES["doubts"])
        else:
            more = " Press F3 to list them." if review.unseen else ""
            self.found.setText(f"Found {count(len(review.doubts), 'doubtful label')}.{more}")


class _DoubtCard(QFrame):
    """Why the current row is doubted, with the two ways out."""

    def __init__(self, session: Session, review: Review) -> None:
        super().__init__()
        self._session, self._review = session, review
        self.setProperty("role", "card")
        self.reason = label(wrap=True)
        self.fix, self.keep = _KeyButton("F4", review.fix), _KeyButton("=", review.confirm)
        self.setLayout(column(self.reason, self.fix, self.keep, margin=10))
        for signal in (review.changed, session.changed, session.selection.current_changed):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        doubt, intents = self._review.current(), self._session.snapshot.intents
        self.setVisible(doubt is not None)
        if doubt is None:
            return
        self.reason.setText(
            "The same text has another label elsewhere."
            if doubt.twin
            else f"Similar rows disagree ({min(doubt.score, 0.99):.0%} doubt)."
        )
        choices = ((self.fix, "Change to", doubt.suggested), (self.keep, "Keep", doubt.label))
        for choice, verb, intent in choices:
            choice.name(f"{verb} {intents[intent].name}")
            choice.setIcon(dot(intents[intent].colour))


class _KeyButton(Button):
    """A wide button with its key on the right. A long title is cut short."""

    def __init__(self, keys: str, clicked: Callable[[], object]) -> None:
        super().__init__()
        self.setStyleSheet("QPushButton { text-align: left; padding: 7px 10px; }")
        self.title = Line()
        layout = row(self.title, label(keys, "dim"), grow=self.title)
        layout.setContentsMargins(34, 0, 10, 0)
        self.setLayout(layout)
        self.clicked.connect(lambda: clicked())

    def name(self, title: str) -> None:
        self.title.setText(title)
        self.setAccessibleName(title)
        self.setToolTip(tip(title))


def _action_button(session: Session, name: str) -> QPushButton:
    action = next(each for each in session.actions if each.name == name)
    widget = _KeyButton(action.shown_keys, partial(session.actions.run, name))
    widget.name(action.title)
    widget.setIcon(icon(action.icon))
    set_hint(widget, _PURPOSES[name])
    return widget
