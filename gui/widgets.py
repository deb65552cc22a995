"""Small widgets and layouts. Whatever text they are given stays text, and is never markup."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QStackedWidget,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from intentlab.gui.steering import ENTER
from intentlab.gui.theme import icon

GAP = 8  # pixels between neighbours
Item = QWidget | QLayout | None  # None stretches
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """`role` is `title`, `heading`, `dim` or `bad`: see style.qss."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


class Remark(QLabel):
    """A wrapped label that takes no room while it has nothing to say."""

    def __init__(self, role: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", role)
        self.hide()

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setVisible(bool(text))
        if text and self.property("role") == "bad":
            announce(self, text)


class Line(QLabel):
    """One line that is cut short rather than widen its window."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = " ".join(self.text()[:1000].split())
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


def tip(text: str) -> str:
    """`text` for a tooltip, which Qt would otherwise read as HTML."""
    return f'<p style="white-space: pre-wrap">{html.escape(text[:2000])}</p>' if text else ""


def set_hint(widget: QWidget, text: str) -> None:
    """Help for the pointer, for Shift+F1 and for a screen reader."""
    widget.setToolTip(tip(text))
    widget.setWhatsThis(tip(text))
    widget.setAccessibleDescription(text)


def announce(widget: QWidget, text: str) -> None:
    """Have a screen reader say `text`."""
    if QAccessible.isActive():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))


def literal(text: str) -> str:
    """`text` for a button, tab or menu item, where Qt would take & for a shortcut."""
    return text.replace("&", "&&")


class Button(QPushButton):
    """A click does not take the focus, so the labelling keys go on working."""

    def __init__(self, text: str = "") -> None:
        super().__init__(literal(text), autoDefault=False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:  # which would otherwise press a dialog's main button
            self.click()
        else:
            super().keyPressEvent(event)


def button(
    text: str, clicked: Callable[[], object], icon_name: str = "", *, primary: bool = False
) -> QPushButton:
    widget = Button(text)
    widget.setProperty("role", "primary" if primary else "")
    if icon_name and not primary:
        widget.setIcon(icon(icon_name))
    widget.clicked.connect(lambda: clicked())
    return widget


def menu_button(text: str, icon_name: str = "") -> QPushButton:
    """Fill its `menu()`."""
    widget = button(text, lambda: None, icon_name)
    widget.setMenu(QMenu(widget))
    return widget


def tick_box(text: str, hint: str = "") -> QCheckBox:
    widget = QCheckBox(literal(text))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    set_hint(widget, hint)
    return widget


class DropDown(QComboBox):
    """Values by their titles, or titles that are their own values.

    Only the user's own picks reach `picked`. With no titles at first, it takes any of any length
    later without growing.
    """

    def __init__(
        self,
        name: str,
        titles: Mapping[Any, str] | Iterable[str] = (),
        picked: Callable[[Any], object] | None = None,
    ) -> None:
        super().__init__(maxVisibleItems=20)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for value in titles:
            self.addItem(titles[value] if isinstance(titles, Mapping) else value, value)
        if not self.count():
            self.setMinimumContentsLength(10)
            self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        if picked is not None:
            self.activated.connect(lambda index: picked(self.itemData(index)))

    def show_value(self, value: object) -> None:
        self.setCurrentIndex(self.findData(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not change it


def icon_button(icon_name: str, name: str, clicked: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icon(icon_name))
    widget.setAccessibleName(name)
    widget.setToolTip(tip(name))
    widget.setWhatsThis(tip(name))
    widget.clicked.connect(lambda: clicked())
    return widget


def row(*items: Item, grow: QWidget | None = None, margin: int = 0) -> QHBoxLayout:
    _fill(layout := QHBoxLayout(), items, grow, margin)
    return layout


def column(*items: Item, grow: QWidget | None = None, margin: int = 0) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), items, grow, margin)
    return layout


def holder(layout: QLayout) -> QWidget:
    (widget := QWidget()).setLayout(layout)
    return widget


def stack(*pages: QWidget) -> QStackedWidget:
    widget = QStackedWidget()
    for page in pages:
        widget.addWidget(page)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setWidget(content)
    return area


def _fill(layout: QBoxLayout, items: tuple[Item, ...], grow: QWidget | None, margin: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(GAP)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item, int(item is grow))


class Rows(QTreeWidget):
    """A list with columns. Given only their number, it shows no headings."""

    def __init__(self, name: str, columns: int | Sequence[str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        if isinstance(columns, int):
            self.setColumnCount(columns)
            self.setHeaderHidden(True)
        else:
            self.setHeaderLabels(list(columns))


class Empty(QWidget):
    """What a panel shows while it has nothing: what it is for, and the action that fills it."""

    def __init__(self, title: str, text: str, *buttons: QWidget) -> None:
        super().__init__()
        self.title, self.text = label(title, "title", wrap=True), label(text, "dim", wrap=True)
        for each in (self.title, self.text):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(
            column(None, self.title, self.text, row(None, *buttons, None), None, margin=24)
        )
