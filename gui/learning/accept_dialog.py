"""Accepting every suggestion above a confidence, after seeing what that would do."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QSpinBox

from intentlab.core.learning.suggestions import Offer, accept, offer
from intentlab.core.training.predictions import Predictions
from intentlab.core.wording import count
from intentlab.gui.dialogs import Dialog
from intentlab.gui.learning.live import Live, refuse_blind
from intentlab.gui.session import Session
from intentlab.gui.widgets import button, label, row

_FEW_LABELS = 100  # below which the percentages rest on little


def open_accept(session: Session, live: Live) -> None:
    refuse_blind(session)
    source = session.suggestions.source
    if not isinstance(source, Predictions):
        session.tell("There are no suggestions to accept yet.")
        return
    everything = offer(session.snapshot, source, session.listing.ids)
    if not len(everything.ids):
        session.tell("The table lists no unlabelled row with a suggestion.")
        return
    from_run = source is session.predictions
    rough = not from_run and (live.status is None or live.status.labels < _FEW_LABELS)
    AcceptDialog(session, everything, rough).open()


class AcceptDialog(Dialog):
    """It keeps the suggestions as they were when it opened, so it accepts what it has counted."""

    def __init__(self, session: Session, everything: Offer, rough: bool) -> None:
        self._session, self._everything = session, everything
        self.least = QSpinBox(minimum=1, maximum=99, value=95, suffix="%")
        self.least.setAccessibleName("Least confidence")
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(self.least.minimum(), self.least.maximum())
        slider.setValue(self.least.value())
        slider.setAccessibleName(self.least.accessibleName())
        self.outcome = label(role="title")
        self.errors = label()
        self._look = button("List them first, least sure on top", self._list, "list")
        scope = (
            f"Of the {count(len(everything.ids), 'unlabelled row')} with a suggestion in the table."
            " Labels and test rows are left alone, and one undo takes it all back."
        )
        if rough:
            scope += f" With fewer than {_FEW_LABELS} labels, the estimate is rough."
        super().__init__(
            session.window,
            "Accept all above a confidence",
            "Accept",
            self._accept,
            row(label("At least"), slider, self.least, grow=slider),
            self.outcome,
            self.errors,
            label(scope, "dim", wrap=True),
            row(self._look, None),
        )
        slider.valueChanged.connect(self.least.setValue)
        self.least.valueChanged.connect(slider.setValue)
        self.least.valueChanged.connect(self._show)
        self.least.setFocus()
        self.least.selectAll()
        self._show()

    @property
    def chosen(self) -> Offer:
        return self._everything.above(self.least.value() / 100)

    def _show(self) -> None:
        rows, errors = len(self.chosen.ids), self.chosen.expected_errors
        self.outcome.setText(f"{count(rows, 'suggestion')} would become labels")
        expected = f"{errors:.1f}" if errors < 10 else f"{errors:,.0f}"
        self.errors.setText(
            f"Expect about {expected} wrong ({errors / rows:.1%})."
            if rows
            else "Lower the confidence, or label more rows first."
        )
        for each in (self.main_button, self._look):
            each.setEnabled(rows > 0)

    def _list(self) -> None:
        self._session.listing.show(f"Suggested at {self.least.value()}% or more", self.chosen.ids)
        self.reject()

    def _accept(self) -> None:
        session = self._session
        storing = partial(accept, session.folder, session.project.annotator, self.chosen)
        session.jobs.start("Accepting suggestions", storing).finished.connect(
            lambda rows: session.tell(
                f"Accepted {count(rows, 'suggestion')}. Undo takes them back."
            )
        )
