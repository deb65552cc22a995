"""A list that narrows as one types. It floats inside its window, so no key of a burst is lost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QColor, QIcon, QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QLineEdit,
    QSizePolicy,
    QTreeWidgetItem,
    QWidget,
)

from intentlab.gui.steering import ENTER
from intentlab.gui.theme import theme
from intentlab.gui.widgets import GAP, RIGHT, Rows, announce, column

_SHOWN = 60  # choices; typing reaches the rest
_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -10, Qt.Key.Key_PageDown: 10}


@dataclass(frozen=True)
class Choice:
    title: str
    take: Callable[[], object]
    hint: str = ""
    icon: QIcon | None = None


class Chooser(QFrame):
    """Opens at once, just below the top of `anchor`, and goes when it is used or left."""

    def __init__(
        self, anchor: QWidget, prompt: str, offer: Callable[[str], Sequence[Choice]], text: str = ""
    ) -> None:
        super().__init__(anchor.window())
        self.setProperty("role", "popup")
        self._offer = offer
        self._choices: Sequence[Choice] = ()
        self._composing = False
        self._before = QApplication.focusWidget()
        self.field = QLineEdit(text, placeholderText=prompt)
        self.field.setAccessibleName(prompt)
        self.list = Rows("Choices", 2)
        self.list.setProperty("role", "flat")
        self.list.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.setLayout(column(self.field, self.list, margin=GAP))
        self.field.textChanged.connect(self._fill)
        self.list.itemClicked.connect(self._take)
        self.field.installEventFilter(self)
        width = min(460, anchor.window().width() - 40)
        corner = anchor.mapTo(anchor.window(), QPoint(max(0, (anchor.width() - width) // 2), 4))
        self._tallest = min(340, anchor.window().height() - corner.y() - GAP)
        self.setGeometry(corner.x(), corner.y(), width, self._tallest)
        self.show()
        self._fill()
        self.field.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QInputMethodEvent):
            self._composing = bool(event.preeditString())
        elif event.type() == QEvent.Type.FocusOut and self.window().focusWidget() is not self.field:
            self._leave(refocus=False)
        elif event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            key = Qt.Key(event.key())
            if key not in (*ENTER, *_STEPS, Qt.Key.Key_Escape):
                return False
            if self._composing:  # the key belongs to the input method
                return True
            if key in ENTER:
                self._take()
            elif key in _STEPS:
                self._highlight(self.list.currentIndex().row() + _STEPS[key])
            else:
                self._leave()
            return True
        return False

    def _fill(self) -> None:
        self._choices = self._offer(self.field.text())[:_SHOWN]
        self.list.clear()
        for choice in self._choices:
            item = QTreeWidgetItem(self.list, [choice.title, choice.hint])
            item.setForeground(1, QColor(theme.colours.dim))
            item.setTextAlignment(1, RIGHT)
            if choice.icon is not None:
                item.setIcon(0, choice.icon)
        self._highlight(0)
        rows = len(self._choices) * self.list.sizeHintForRow(0) + 2 * self.list.frameWidth()
        self.setFixedHeight(min(self.field.sizeHint().height() + rows + 4 * GAP, self._tallest))

    def _highlight(self, row: int) -> None:
        if item := self.list.topLevelItem(min(max(row, 0), len(self._choices) - 1)):
            self.list.setCurrentItem(item)
            announce(self.field, item.text(0))

    def _take(self) -> None:
        if self._choices:
            choice = self._choices[self.list.currentIndex().row()]
            self._leave()
            choice.take()

    def _leave(self, refocus: bool = True) -> None:
        self.field.removeEventFilter(self)
        if refocus and self._before is not None:
            self._before.setFocus()
        self.hide()
        self.deleteLater()
