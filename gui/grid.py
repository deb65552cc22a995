"""A small read-only table, whose rows may stand for something to list."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from intentlab.gui.steering import step_of
from intentlab.gui.theme import dot
from intentlab.gui.widgets import RIGHT, Rows, tip


class Named(NamedTuple):
    """A cell for an intent."""

    name: str
    colour: str


Cell = str | Named | int | float  # a float is a share

_LABEL_WIDTH = 170  # pixels


class _Item(QTreeWidgetItem):
    def __init__(self, key: Any, cells: Sequence[Cell], wide: int) -> None:
        super().__init__()
        self.key, self.cells = key, cells
        for at, cell in enumerate(cells):
            if at >= wide:
                self.setTextAlignment(at, RIGHT)
            if isinstance(cell, int | float):
                self.setText(at, f"{cell:.1%}" if isinstance(cell, float) else f"{cell:,}")
                continue
            text = cell if isinstance(cell, str) else cell.name
            self.setText(at, " ".join(text[:500].split()))
            self.setToolTip(at, tip(text))
            if isinstance(cell, Named):
                self.setIcon(at, dot(cell.colour))

    def __lt__(self, other: Any) -> bool:
        at = self.treeWidget().sortColumn()
        return bool(self.cells[at] < other.cells[at])


class Grid(Rows):
    """The first `wide` columns share the width. A click or Enter gives `chosen` the row's key."""

    def __init__(
        self,
        name: str,
        headings: Sequence[str],
        chosen: Callable[[Any], object] | None = None,
        *,
        wide: int = 1,
        fitted: bool = False,
    ) -> None:
        super().__init__(name, headings)
        self._wide = wide
        self._fitted = fitted  # as high as its rows, with no scrolling
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.header().setStretchLastSection(False)
        self.header().setSectionsMovable(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for at in range(len(headings)):
            if at < wide:
                self.header().setSectionResizeMode(at, QHeaderView.ResizeMode.Stretch)
            else:
                self.headerItem().setTextAlignment(at, RIGHT)
        if chosen is None:
            self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        else:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            for signal in (self.itemClicked, self.itemActivated):
                signal.connect(lambda item: item.key is None or chosen(item.key))

    def fill(self, rows: Iterable[tuple[Any, Sequence[Cell]]]) -> Sequence[QTreeWidgetItem]:
        """Each row is its key and its cells. One with the key None and one cell is a heading."""
        scrolled = self.verticalScrollBar().value()
        self.clear()
        self.addTopLevelItems(items := [_Item(*row, self._wide) for row in rows])
        for item in items:
            if item.key is None and len(item.cells) == 1:
                (font := QFont(self.font())).setBold(True)
                item.setFont(0, font)
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        if self._fitted:
            header = 0 if self.isHeaderHidden() else self.header().sizeHint().height()
            self.setFixedHeight(header + len(items) * self.sizeHintForRow(0) + 4)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        elif scrolled:
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        return items

    def allow_sorting(self, column: int) -> None:
        self.header().setStyleSheet("QHeaderView::section { padding-right: 14px; }")  # the arrow
        self.setSortingEnabled(True)
        self.sortByColumn(column, Qt.SortOrder.DescendingOrder)
        self.setAccessibleDescription("Left and Right change the order.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Left and Right go through the orders: each column descending, then ascending."""
        across = (step_of(event) or (0, 0))[1]
        if not (across and self.isSortingEnabled()):
            super().keyPressEvent(event)
            return
        orders = Qt.SortOrder.DescendingOrder, Qt.SortOrder.AscendingOrder
        now = 2 * self.sortColumn() + orders.index(self.header().sortIndicatorOrder())
        column, order = divmod((now + across) % (2 * self.columnCount()), 2)
        self.sortByColumn(column, orders[order])

    def current_key(self) -> Any:
        return getattr(self.currentItem(), "key", None)


def labelled_texts(title: str, chosen: Callable[[Any], object] | None, *, fitted: bool) -> Grid:
    """A grid of utterances and their labels."""
    grid = Grid(title, (title, "Label"), chosen, wide=2, fitted=fitted)
    grid.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Fixed)
    grid.setColumnWidth(1, _LABEL_WIDTH)
    return grid
