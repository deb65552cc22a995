"""What the views that draw themselves share, so that they can be worked by keyboard."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QWidget

from intentlab.gui.theme import theme

_KEY = Qt.Key
ENTER = (_KEY.Key_Return, _KEY.Key_Enter)
_STEPS = {
    _KEY.Key_Up: (-1, 0),
    _KEY.Key_Down: (1, 0),
    _KEY.Key_Left: (0, -1),
    _KEY.Key_Right: (0, 1),
}
_STRIDE = 10  # steps, with Shift
ZOOM = 1.6
ZOOMS = {_KEY.Key_Plus: ZOOM, _KEY.Key_Equal: ZOOM, _KEY.Key_Minus: 1 / ZOOM}


class Steered:
    """A view that keeps Enter, the arrows, + and - for itself while it has the focus."""


def step_of(event: QKeyEvent) -> tuple[int, int] | None:
    """How far down and across an arrow key goes."""
    if event.key() not in _STEPS:
        return None
    down, across = _STEPS[_KEY(event.key())]
    stride = _STRIDE if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
    return stride * down, stride * across


def within(at: int, length: int) -> int:
    return min(max(at, 0), length - 1)


def paint_focus(view: QWidget, surface: QWidget | None = None) -> None:
    """Last in a paint event. `surface` is a scroll area's viewport."""
    if view.hasFocus():
        with QPainter(surface := surface or view) as painter:
            painter.setPen(QPen(QColor(theme.colours.accent), 2))
            painter.drawRect(QRectF(surface.rect()).adjusted(1, 1, -1, -1))
