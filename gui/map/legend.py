"""The legend. Choosing entries isolates their groups."""

from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate

from intentlab.core.map.groups import Group
from intentlab.gui.map.drawing import draw_entry
from intentlab.gui.map.markers import style_of
from intentlab.gui.steering import ENTER
from intentlab.gui.theme import theme
from intentlab.gui.widgets import RIGHT, tip

_UNCUT = 0.9  # the share of the names that a column makes room for


class Legend(QListWidget):
    isolated_changed = Signal()
    opened = Signal()  # by a double click or Enter: the isolated groups' utterances are wanted

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[tuple[Group, int]] = []
        self.setAccessibleName("Legend")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Entries(self))
        self.itemSelectionChanged.connect(self.isolated_changed)

    @property
    def isolated(self) -> set[int]:
        return {self.entries[index.row()][0].key for index in self.selectedIndexes()}

    def show_entries(self, entries: list[tuple[Group, int]]) -> None:
        """An isolated group stays isolated for as long as it has any points."""
        isolated, before, self.entries = self.isolated, self.entries, entries
        if [group for group, _ in before] != [group for group, _ in entries]:
            scrolled = self.verticalScrollBar().value()
            self.blockSignals(True)
            self.clear()
            self.addItems([group.name for group, _ in entries])
            for row, (group, _) in enumerate(entries):
                self.item(row).setToolTip(tip(group.name))
                if group.key in isolated:
                    self.item(row).setSelected(True)
            self.blockSignals(False)
            self._size_columns()
            self.verticalScrollBar().setValue(scrolled)
            if self.isolated != isolated:
                self.isolated_changed.emit()
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and (item := self.currentItem()):
            item.setSelected(True)
            self.opened.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self.clearSelection()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        under = self.indexAt(event.position().toPoint())
        if self.selectedIndexes() == [under]:
            self.clearSelection()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        event.accept()  # or a shaky click would choose again what it has just let go

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (item := self.itemAt(event.position().toPoint())) is not None:
            item.setSelected(True)
            self.opened.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._size_columns()

    def _size_columns(self) -> None:
        metrics = self.fontMetrics()
        widths = sorted(metrics.horizontalAdvance(f"{g.name} {n:,}") for g, n in self.entries)
        usual = widths[int(_UNCUT * len(widths))] if widths else 0
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 4
        columns = max(2, room // (usual + metrics.height() + 16))
        self.setGridSize(QSize(room // columns, metrics.height() + 4))
        self.doItemsLayout()


class _Entries(QStyledItemDelegate):
    def __init__(self, legend: Legend) -> None:
        super().__init__(legend)
        self._legend = legend

    def sizeHint(self, option: Any, index: Any) -> QSize:
        return self._legend.gridSize()

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        group, members = self._legend.entries[index.row()]
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, theme.colours.selected)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(theme.colours.accent)
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        box, number = QRectF(option.rect).adjusted(2, 0, -8, 0), f"{members:,}"
        painter.setPen(theme.colours.dim)
        painter.drawText(box, RIGHT, number)
        box.setWidth(box.width() - painter.fontMetrics().horizontalAdvance(number) - 4)
        draw_entry(painter, box, style_of(group), group.name)
        painter.restore()
