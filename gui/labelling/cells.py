"""Painting the table's cells. A label is a filled pill, and a guess never looks like one."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from intentlab.core.store.intents import Intent
from intentlab.core.store.utterances import Utterance
from intentlab.gui.labelling.table_model import Column, Index, UtteranceModel
from intentlab.gui.session import Session
from intentlab.gui.theme import icon, theme
from intentlab.gui.widgets import LEFT, RIGHT

_PAD = 7


def fitted_name(intent: Intent, metrics: QFontMetrics, width: int) -> str:
    """The whole name if there is room, or else its last part."""
    if metrics.horizontalAdvance(intent.name) <= width:
        return intent.name
    return metrics.elidedText(intent.leaf, Qt.TextElideMode.ElideMiddle, width)


class Cells(QStyledItemDelegate):
    def __init__(self, session: Session, model: UtteranceModel) -> None:
        super().__init__(model)
        self._session, self._model = session, model
        self._flag = icon("flag-fill")

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (utterance := self._model.utterance(index.row())) is None:
            return
        colours, selection, column = theme.colours, self._session.selection, index.column()
        cell: QRect = option.rect
        if utterance.id in selection:
            painter.fillRect(cell, colours.selected)
            if utterance.id == selection.current and cell.left() == 0:
                painter.fillRect(0, cell.top(), 3, cell.height(), colours.accent)
        inner = cell.adjusted(_PAD, 0, -_PAD, 0)
        if column == Column.LABEL:
            self._label(painter, inner, utterance)
        elif column == Column.MODEL:
            self._guess(painter, inner, utterance)
        else:
            if column == Column.TEXT:
                self._marks(painter, inner, utterance)
            text = " ".join(self._model.text(utterance, column)[:300].split())
            shown = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, inner.width()
            )
            painter.setPen(colours.text if column == Column.TEXT else colours.dim)
            painter.drawText(inner, LEFT, shown)

    def _marks(self, painter: QPainter, room: QRect, utterance: Utterance) -> None:
        """Draw the split and the flag at the right, and take their width from `room`."""
        if utterance.split in ("val", "test"):
            painter.setPen(theme.colours.dim)
            painter.drawText(room, RIGHT, utterance.split)
            room.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(utterance.split) - _PAD, 0)
        if utterance.note is not None:
            self._flag.paint(painter, QRect(room.right() - 14, room.center().y() - 6, 14, 14))
            room.adjust(0, 0, -14 - _PAD, 0)

    def _label(self, painter: QPainter, room: QRect, utterance: Utterance) -> None:
        if (intent := self._session.snapshot.intents.get(utterance.intent or 0)) is None:
            if self._session.snapshot.unsettled[utterance.id]:
                painter.setPen(theme.colours.bad)
                painter.drawText(room, LEFT, "unsettled")
            return
        metrics = painter.fontMetrics()
        name = fitted_name(intent, metrics, room.width() - 2 * _PAD)
        pill = room.adjusted(0, 3, 0, -3)
        pill.setWidth(metrics.horizontalAdvance(name) + 2 * _PAD)
        fill = QColor(intent.colour)
        fill.setAlpha(85)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(fill)
        painter.drawRoundedRect(pill, 5, 5)
        painter.setPen(theme.colours.text)
        painter.drawText(pill.adjusted(_PAD, 0, _PAD, 0), LEFT, name)

    def _guess(self, painter: QPainter, room: QRect, utterance: Utterance) -> None:
        guess = self._model.guess(utterance.id)
        if guess is None or (intent := self._session.snapshot.intents.get(guess[0])) is None:
            return
        wrong = utterance.intent not in (None, intent.id)
        metrics, sign = painter.fontMetrics(), "≠ " * wrong
        width = room.width() - metrics.horizontalAdvance(f"{sign} 100%")
        painter.setPen(theme.colours.bad if wrong else theme.colours.dim)
        painter.drawText(room, LEFT, sign + fitted_name(intent, metrics, width))
        painter.drawText(room, RIGHT, f"{guess[1]:.0%}")
