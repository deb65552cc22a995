"""A file's first rows, under a chooser for each column."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFocusEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
)

from intentlab.core.formats.base import one_line
from intentlab.core.formats.headings import ROLES
from intentlab.core.transfer.layout import EXTRA
from intentlab.core.transfer.preview import COLUMNS, Preview
from intentlab.gui.theme import theme
from intentlab.gui.widgets import DropDown, tip

_ROLES = {role: role.replace("_", " ").capitalize() for role in ROLES}
_ROLES |= {"words": "Word times", EXTRA: "Extra"}
_NARROW, _WIDE = 90, 240  # pixels


class RowsPreview(QTableWidget):
    def __init__(self, map_columns: Callable[[tuple[str, ...]], object]) -> None:
        super().__init__()
        self._map_columns = map_columns
        self._shown: object = None
        self._roles: list[str] = []
        self.choosers: list[DropDown] = []
        self.setAccessibleName("The file's first rows")
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def show_file(self, seen: Preview) -> None:
        if self._shown == (seen.layout, seen.rows):
            return
        self._shown = seen.layout, seen.rows
        names, roles = (seen.layout.names, seen.layout.roles) if seen.layout else ([], {})
        role_at = {at: role for role, at in roles.items()}
        self._roles = [role_at.get(at, EXTRA) for at in range(len(names))]
        names = names[:COLUMNS]
        self.setRowCount(len(seen.rows) + 1 if names else 0)
        self.setColumnCount(len(names))
        self.setHorizontalHeaderLabels([one_line(name)[:60] for name in names])
        del self.choosers[len(names) :]
        for at, name in enumerate(names):
            if at == len(self.choosers):  # the others stay, and so does the focus in one of them
                self.choosers.append(DropDown("", _ROLES, partial(self._pick, at)))
                self.setCellWidget(0, at, self.choosers[at])
                self.setTabOrder(self.choosers[at - 1] if at else self, self.choosers[at])
            self.choosers[at].setAccessibleName(f"What the column {name} holds")
            self.choosers[at].show_value(self._roles[at])
            self._fill(at, [one_line(row[at]) if at < len(row) else "" for row in seen.rows], name)
        if names:
            self.setRowHeight(0, self.choosers[0].sizeHint().height() + 2)
            self._give_room(roles.get("text", COLUMNS))

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.currentRow() < 1:  # or the chooser there would take the focus, and Tab be trapped
            self.setCurrentCell(1, max(self.currentColumn(), 0))
        super().focusInEvent(event)

    def _fill(self, at: int, cells: list[str], name: str) -> None:
        colours = theme.colours
        colour = QColor(colours.dim if self._roles[at] == EXTRA else colours.text)
        for number, cell in enumerate(cells, 1):
            item = QTableWidgetItem(cell)
            item.setFlags(Qt.ItemFlag.ItemIsEnabled)
            item.setForeground(colour)
            item.setToolTip(tip(cell))
            self.setItem(number, at, item)
        widest = self.fontMetrics().horizontalAdvance(max([name, *cells], key=len)) + 20
        self.setColumnWidth(at, min(max(widest, _NARROW), _WIDE))

    def _give_room(self, text: int) -> None:
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        if text < self.columnCount():
            self.setColumnWidth(text, _WIDE + _NARROW)
            if header.length() < self.viewport().width():
                header.setSectionResizeMode(text, QHeaderView.ResizeMode.Stretch)

    def _pick(self, at: int, role: str) -> None:
        self._roles = [EXTRA if each == role else each for each in self._roles]
        self._roles[at] = role
        self._shown = None
        self._map_columns(tuple(self._roles))
