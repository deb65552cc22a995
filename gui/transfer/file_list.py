"""The files of an import of several, each with its row count or its trouble."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QTreeWidgetItem, QWidget

from intentlab.core.wording import count
from intentlab.gui.theme import theme
from intentlab.gui.transfer.batch import Batch
from intentlab.gui.widgets import RIGHT, Rows, column, icon_button, label, row, tip


class FileList(QWidget):
    def __init__(self, batch: Batch, changed: Callable[[], object]) -> None:
        super().__init__()
        self._batch, self._changed = batch, changed
        self.heading = label("", "heading")
        self.list = Rows("Files to import", ("File", "Split", "Rows"))
        self.list.headerItem().setTextAlignment(2, RIGHT)
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, header.ResizeMode.Stretch)
        header.resizeSection(1, 44)
        header.resizeSection(2, 66)
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self._items = {path: QTreeWidgetItem(self.list, [path.name]) for path in batch.readings}
        self._paths = list(self._items)
        for path, item in self._items.items():
            item.setToolTip(0, tip(str(path)))
            item.setTextAlignment(2, RIGHT)
        self.list.setCurrentItem(self._items[self._paths[0]])
        self.list.currentItemChanged.connect(lambda: changed())
        self.remove = icon_button("minus", "Leave the selected files out", self._remove)
        self.remove.setStyleSheet("padding: 0")
        self.remove.setFixedHeight(self.heading.sizeHint().height() + 2)
        self.setLayout(column(row(self.heading, None, self.remove), self.list))
        self.setFixedWidth(250)
        self._count()

    @property
    def current(self) -> Path:
        return self._paths[max(0, self.list.currentIndex().row())]

    @property
    def selected(self) -> list[Path]:
        return [path for path, item in self._items.items() if item.isSelected()] or [self.current]

    def show_file(self, path: Path) -> None:
        item, seen = self._items[path], self._batch.previews.get(path)
        troubled = seen is not None and bool(seen.problem or seen.imported_as)
        if seen is None or not seen.complete:
            state = "…"
        else:
            state = "problem" if seen.problem else "repeat" if troubled else f"{seen.utterances:,}"
        item.setText(1, self._batch.split_of(path) or "")
        item.setText(2, state)
        item.setForeground(2, QColor(theme.colours.bad if troubled else theme.colours.text))

    def _remove(self) -> None:
        self.list.blockSignals(True)
        for path in self.selected[: len(self._paths) - 1]:
            self.list.takeTopLevelItem(self._paths.index(path))
            self._paths.remove(path)
            del self._items[path]
            self._batch.remove(path)
        self.list.blockSignals(False)
        self._count()
        self._changed()

    def _count(self) -> None:
        self.heading.setText(count(len(self._paths), "file"))
        self.remove.setEnabled(len(self._paths) > 1)
