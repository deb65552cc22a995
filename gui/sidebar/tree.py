"""What the lists of sources and of intents share: a click filters, and a menu edits."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidgetItem

from intentlab.gui.session import Session
from intentlab.gui.steering import ENTER
from intentlab.gui.widgets import RIGHT, Rows, literal

_ID = Qt.ItemDataRole.UserRole


class FilterTree(Rows):
    """Each item stands for an id, which a click or Enter puts in the filter's `field`."""

    def __init__(self, session: Session, field: str, columns: int) -> None:
        super().__init__(f"{field.capitalize()}s", columns)
        self.session, self._field = session, field
        self.items_by_id: dict[int, QTreeWidgetItem] = {}
        self.setProperty("role", "flat")
        self.setIndentation(14)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setExpandsOnDoubleClick(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(8)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.itemClicked.connect(self._toggle)
        session.listing.changed.connect(self.show_filter)

    def commands(self, chosen: int) -> Mapping[str, Callable[[], object]]:
        """The menu for one item."""
        raise NotImplementedError

    def add_item(self, chosen: int, parent: QTreeWidgetItem | None) -> QTreeWidgetItem:
        item = self.items_by_id[chosen] = QTreeWidgetItem(parent or self.invisibleRootItem())
        item.setData(0, _ID, chosen)
        last = self.columnCount() - 1
        item.setTextAlignment(last, RIGHT)
        return item

    def id_of(self, item: QTreeWidgetItem) -> int:
        return int(item.data(0, _ID))

    def show_filter(self) -> None:
        self.clearSelection()
        if item := self.items_by_id.get(getattr(self.session.listing.filter, self._field)):
            self.setCurrentItem(item, 0, QItemSelectionModel.SelectionFlag.NoUpdate)
            item.setSelected(True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and (item := self.currentItem()):
            self._toggle(item)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        if item := self.currentItem() if by_key else self.itemAt(event.pos()):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for title, command in self.commands(self.id_of(item)).items():
                menu.addAction(literal(title), command)
            menu.aboutToHide.connect(self.show_filter)
            menu.popup(event.globalPos())

    def _toggle(self, item: QTreeWidgetItem) -> None:
        listing, chosen = self.session.listing, self.id_of(item)
        again = getattr(listing.filter, self._field) == chosen
        listing.narrow(**{self._field: None if again else chosen})
