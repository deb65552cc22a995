"""Routing bare keys to labelling from anywhere in the window but an editor."""

import sys

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QMenuBar,
    QTabBar,
    QWidget,
)

from intentlab.gui.labelling.labeller import Labeller
from intentlab.gui.labelling.table import UtteranceTable
from intentlab.gui.session import Session
from intentlab.gui.steering import ENTER, Steered

# What each key would type on a US keyboard, by X11 or Wayland key code and by macOS virtual key.
_EVDEV = {
    first + offset: character
    for first, keys in (
        (10, "123456789"),
        (24, "qwertyuiop"),
        (38, "asdfghjkl"),
        (52, "zxcvbnm,./"),
    )
    for offset, character in enumerate(keys)
}
_MACOS = dict(enumerate("asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm."))
_WINDOWS = {ord(character): character.lower() for character in "123456789"} | {0xBF: "/"}
_WINDOWS |= {code: chr(code).lower() for code in range(ord("A"), ord("Z") + 1)}

_STEERING = QAbstractItemView | QAbstractSlider | QTabBar | QComboBox | Steered
_REPEATING = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Plus, Qt.Key.Key_Minus)
_SHIFT = Qt.KeyboardModifier.ShiftModifier
_HARMLESS = _SHIFT | Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.GroupSwitchModifier


def us_character(event: QKeyEvent) -> str:
    """The key by its place, so that labelling works under a Cyrillic, Greek or kana layout."""
    code, table = {
        "darwin": (event.nativeVirtualKey(), _MACOS),
        "win32": (event.nativeVirtualKey(), _WINDOWS),
    }.get(sys.platform, (event.nativeScanCode(), _EVDEV))
    return table.get(code, "")


class Keys(QObject):
    def __init__(self, session: Session, labeller: Labeller, table: UtteranceTable) -> None:
        super().__init__(session)
        self._session, self._labeller, self._table = session, labeller, table
        self._released = 0, 0  # the last key let go, and when
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._watch)
        for widget in (table, session.window):
            widget.installEventFilter(self)

    def _watch(self, _: QWidget | None, now: QWidget | None) -> None:
        if now is not None and now.window() is self._table.window() and not _is_editor(now):
            now.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyRelease and isinstance(event, QKeyEvent):
            self._released = event.key(), event.timestamp()
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        focus = self._table.window().focusWidget()
        if event.modifiers() & ~_HARMLESS:
            return self._run_late_shortcut(event)
        if focus is not None and _is_editor(focus):
            # What an editor leaves unused arrives here. It labels nothing.
            if event.key() == Qt.Key.Key_Escape:
                self._table.setFocus()
            return False
        if focus is not None and watched is not focus:
            return False  # such as the Enter that has just handed the focus to the table
        if isinstance(focus, QAbstractButton) and event.key() in (Qt.Key.Key_Space, *ENTER):
            focus.click()
            return True
        if focus is not self._table and isinstance(focus, _STEERING):
            if event.key() == Qt.Key.Key_Escape:
                self._table.setFocus()
            if _keeps(focus, event):
                return False
        elif event.key() in UtteranceTable.MOVES:
            return self._table.move_by_key(event)
        return self._act(event)

    def _run_late_shortcut(self, event: QKeyEvent) -> bool:
        """Qt runs none in a window that the user has left while its keys were waiting."""
        action = self._session.actions.for_keys(QKeySequence(event.keyCombination()))
        if action is None or self._table.isActiveWindow():
            return False
        self._session.actions.run(action.name)
        return True

    def _repeats(self, event: QKeyEvent) -> bool:
        """Qt misses a repeat that has waited. X11 sends one as a release and a press at once."""
        at_once = sys.platform == "linux" and self._released == (event.key(), event.timestamp())
        return event.isAutoRepeat() or (at_once and event.timestamp() > 0)

    def _act(self, event: QKeyEvent) -> bool:
        text, placed = event.text(), us_character(event)
        actions = self._session.actions
        digit = next((each for each in (text, placed) if each and each in "123456789"), None)
        action = actions.for_keys(QKeySequence(event.key() | (event.modifiers() & _SHIFT).value))
        # Where a US keyboard has its slash, a Russian one has its full stop.
        if text == "/" or (placed == "/" and (text == "." or not (action or text.isalpha()))):
            action = actions.for_keys(QKeySequence("/"))
        if action is None and digit is None and text.isprintable() and not text.isalnum():
            action = actions.for_keys(QKeySequence(text))  # such as +, which needs Shift
        if action is None and digit is None and not text.isalpha():
            return False
        # A key held a moment too long must not label a run of rows.
        if self._repeats(event) and event.key() not in _REPEATING:
            return True
        if action is not None:
            actions.run(action.name)
        elif digit is not None:
            self._labeller.accept(int(digit))
        else:
            self._labeller.type_letter(text, *([] if text.isascii() else [placed]))
        return True


def _keeps(view: object, event: QKeyEvent) -> bool:
    """Enter, Delete and the arrows mean something else in a list or a plot."""
    if isinstance(view, QComboBox):  # where a letter goes to the choice that starts with it
        return True
    if event.key() == Qt.Key.Key_Space:  # which plays, unless it is needed for choosing
        modes = QAbstractItemView.SelectionMode
        several = (modes.MultiSelection, modes.ExtendedSelection)
        return isinstance(view, QAbstractItemView) and view.selectionMode() in several
    return event.key() != Qt.Key.Key_Slash and not event.text().isalnum()


def _is_editor(widget: QWidget) -> bool:
    return isinstance(widget, QAbstractSpinBox | QMenuBar) or (
        widget.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        and not isinstance(widget, QAbstractItemView)
    )
