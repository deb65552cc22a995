"""The numbered suggestions under the current utterance."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QAccessible, QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from intentlab.core.wording import some
from intentlab.gui.labelling.cells import fitted_name
from intentlab.gui.labelling.labeller import Labeller
from intentlab.gui.session import Session
from intentlab.gui.theme import theme
from intentlab.gui.widgets import LEFT, announce

_PAD = 8
_LONGEST = 190  # pixels for a name, or more where there is room


class Chips(QWidget):
    """Painted as one widget, since it changes on every key press."""

    def __init__(self, session: Session, labeller: Labeller) -> None:
        super().__init__()
        self._session, self._labeller = session, labeller
        self._places: list[QRect] = []
        self.setAccessibleName("Suggestions")
        self.setFixedHeight(self.fontMetrics().height() + 12)
        labeller.offer_changed.connect(self._show)

    def _show(self) -> None:
        self.update()
        if QAccessible.isActive():
            known = self._session.snapshot.intents
            offered = enumerate(self._labeller.offered, 1)
            said = (f"{n} {known[each].name} {p:.0%}" for n, (each, p) in offered if each in known)
            announce(self, ", ".join(said))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for number, place in enumerate(self._places, 1):
            if place.contains(event.position().toPoint()):
                self._labeller.accept(number)
                return

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, metrics = theme.colours, self.fontMetrics()
        self._places = []
        left, longest = 0, max(_LONGEST, self.width() * 2 // 5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self._labeller.offered:
                painter.setPen(colours.dim)
                hint = metrics.elidedText(self._hint(), Qt.TextElideMode.ElideRight, self.width())
                painter.drawText(self.rect(), LEFT, hint)
            for number, (chosen, chance) in enumerate(self._labeller.offered, 1):
                if (intent := self._session.snapshot.intents.get(chosen)) is None:
                    break
                voters = self._labeller.votes.get(chosen)
                parts = (
                    (str(number), colours.accent),
                    (fitted_name(intent, metrics, longest), colours.text),
                    (some(voters, 2)[:40] if voters else f"{chance:.0%}", colours.dim),
                )
                width = sum(metrics.horizontalAdvance(text) + _PAD for text, _ in parts) + _PAD
                if left + width > self.width():
                    break
                place = QRect(left, 0, width, self.height())
                self._places.append(place)
                painter.setPen(QPen(QColor(intent.colour), 1.5))
                painter.drawRoundedRect(QRectF(place).adjusted(1, 1, -1, -1), 6, 6)
                for text, colour in parts:
                    left += _PAD
                    painter.setPen(colour)
                    painter.drawText(QRect(left, 0, width, self.height()), LEFT, text)
                    left += metrics.horizontalAdvance(text)
                left += _PAD + 6

    def _hint(self) -> str:
        current = self._session.selection.current
        if current is None:
            return ""
        if self._session.suggestions.withheld(current):
            return "A test row gets no suggestion, so that scores stay honest. Type to label it."
        if not self._session.snapshot.intents:
            return "Type a name to create your first intent and label this row."
        return "Press an intent's key, or type / and part of its name."
