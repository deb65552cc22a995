"""The table of utterances. It shows and sets the session's selection, and keeps none of its own."""

from typing import ClassVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QHeaderView, QMenu, QTableView

from intentlab.core.store import utterances
from intentlab.core.store.snapshot import Change, Changed, Ids
from intentlab.gui.labelling.cells import Cells
from intentlab.gui.labelling.table_model import Column, UtteranceModel
from intentlab.gui.session import Session
from intentlab.gui.theme import theme

_LOOKAHEAD = 3  # rows kept in sight below the current one
_FEW = 8  # rows that are painted one by one
_SAMPLE = 40  # rows that decide whether the time and speaker columns are needed


class UtteranceTable(QTableView):
    MOVES: ClassVar = (
        Qt.Key.Key_Up,
        Qt.Key.Key_Down,
        Qt.Key.Key_PageUp,
        Qt.Key.Key_PageDown,
        Qt.Key.Key_Home,
        Qt.Key.Key_End,
    )

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._model = UtteranceModel(session)
        self._anchor: int | None = None  # the utterance that Shift extends from
        self._shown: object = None
        self._selected = session.selection.ids  # as last painted
        self.setModel(self._model)
        self.setItemDelegate(Cells(session, self._model))
        self.setAccessibleName("Utterances")
        self.setProperty("role", "flat")
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setShowGrid(False)
        # Only then does scrolling move the painted rows, and not paint them all again.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAutoScroll(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 11)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(Column.TEXT, QHeaderView.ResizeMode.Stretch)
        self._has_speakers = False
        self._longest_name = 0  # pixels

        session.selection.current_changed.connect(self._follow)
        session.listing.changed.connect(self._choose_columns)
        session.settled.connect(self._choose_columns)
        session.suggestions.changed.connect(self._choose_columns)
        session.selection.changed.connect(self._repaint_selection)
        session.changed.connect(self._repaint_change)
        session.suggestions.changed.connect(self._repaint_guesses)
        session.listing.changed.connect(self._follow_if_lost)
        self._choose_columns()

    def move_by_key(self, event: QKeyEvent) -> bool:
        row, page = self._current_row(), max(1, self._rows_in_sight() - 1)
        last = len(self._session.listing.ids) - 1
        targets = (row - 1, row + 1, row - page, row + page, 0, last)
        target = min(max(targets[self.MOVES.index(Qt.Key(event.key()))], 0), last)
        if target >= 0:
            self._choose(target, extend=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.colours.base)
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()
        if event.size().height() != event.oldSize().height():
            self._follow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # `Keys` has had it

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self.rowAt(event.position().toPoint().y())) < 0:
            return
        selection, utterance = self._session.selection, int(self._session.listing.ids[row])
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            toggled = np.setxor1d(selection.ids, [utterance], assume_unique=True)
            self._anchor = utterance
            if len(toggled):
                selection.select(toggled, utterance)
        elif event.button() == Qt.MouseButton.LeftButton or utterance not in selection:
            self._choose(row, extend=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(event.position().toPoint().y())
        dragging = event.buttons() & Qt.MouseButton.LeftButton and not event.modifiers()
        if dragging and row not in (-1, self._current_row()):
            self._choose(row, extend=True)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        column = self.columnAt(event.position().toPoint().x())
        if self.rowAt(event.position().toPoint().y()) == self._current_row():
            self._session.actions.run("pick" if column >= Column.LABEL else "edit text")

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name in ("pick", "clear", "edit text", "flag", "unflag", "set split", "copy", "delete"):
            menu.addAction(self._session.actions.qt(name))
        menu.popup(event.globalPos())

    def _choose(self, row: int, *, extend: bool) -> None:
        listing, selection = self._session.listing, self._session.selection
        if self._anchor is None or self._anchor not in selection or len(selection.ids) == 1:
            self._anchor = selection.current
        start = listing.row_of(self._anchor) if extend else row
        low, high = sorted((start if start >= 0 else row, row))
        selection.select(listing.ids[low : high + 1], int(listing.ids[row]))

    def _current_row(self) -> int:
        return self._session.listing.row_of(self._session.selection.current)

    def _rows_in_sight(self) -> int:
        return self.viewport().height() // self.verticalHeader().defaultSectionSize()

    def _follow(self) -> None:
        if (row := self._current_row()) < 0:
            return
        self.setCurrentIndex(self._model.index(row, Column.TEXT))  # for screen readers
        bar, in_sight = self.verticalScrollBar(), self._rows_in_sight()
        # A click must not scroll the row away from under the pointer.
        ahead = 0 if QApplication.mouseButtons() else _LOOKAHEAD
        lowest = row + min(ahead, in_sight // 3) + 1 - in_sight
        if lowest > bar.maximum():
            self.updateGeometries()
        bar.setValue(min(max(bar.value(), lowest), row))

    def _follow_if_lost(self) -> None:
        """After a new filter. Rows that merely arrive leave the view where the user put it."""
        listing = self._session.listing
        shown = listing.filter, listing.scope and listing.scope.title
        if shown != self._shown:
            self._shown = shown
            self.updateGeometries()
            self._follow()

    def _repaint_selection(self) -> None:
        before, self._selected = self._selected, self._session.selection.ids
        self._repaint(before)
        self._repaint(self._selected)

    def _repaint_change(self, change: Change) -> None:
        self._repaint(change.utterances if change.what == Changed.CELLS else None)

    def _repaint_guesses(self) -> None:
        left, view = self.columnViewportPosition(Column.MODEL), self.viewport()
        view.update(left, 0, self.columnWidth(Column.MODEL), view.height())

    def _repaint(self, ids: Ids | None) -> None:
        """Painting every row would be half of a key press."""
        view = self.viewport()
        if ids is None or len(ids) > _FEW:
            view.update()
            return
        for row in self._session.listing.rows_of(ids).tolist():
            if 0 <= row - self.verticalScrollBar().value() <= self._rows_in_sight():
                view.update(0, self.rowViewportPosition(row), view.width(), self.rowHeight(row))

    def _choose_columns(self) -> None:
        ids = self._session.listing.ids
        spread = np.concatenate([ids[:3], ids[:: len(ids) // _SAMPLE + 1], ids[-3:]])
        sample = utterances.fetch(self._session.project, spread.tolist()).values()
        self.setColumnHidden(Column.TIME, all(each.start is None for each in sample))
        self.setColumnHidden(Column.MODEL, self._session.suggestions.source is None)
        self._has_speakers = any(each.speaker for each in sample)
        names = (each.name for each in self._session.snapshot.intents.values())
        self._longest_name = self.fontMetrics().horizontalAdvance(max(names, key=len, default=""))
        self._share_width()

    def _share_width(self) -> None:
        """The text comes first: in a narrow table, names are shortened and speakers left out."""
        em, room = self.fontMetrics().horizontalAdvance("0"), self.viewport().width()
        name = max(6 * em, min(self._longest_name, room // 6))
        self.setColumnHidden(Column.SPEAKER, not self._has_speakers or room < 90 * em)
        widths = {
            Column.TIME: 8 * em,
            Column.SPEAKER: 10 * em,
            Column.LABEL: name + 4 * em,
            Column.MODEL: max(name + 6 * em, min(self._longest_name + 9 * em, room // 5)),
        }
        for column, width in widths.items():
            self.setColumnWidth(column, width)
