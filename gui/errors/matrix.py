"""What the mouse and the keys do on the confusion matrix."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QMouseEvent,
    QWheelEvent,
)

from intentlab.gui.errors.matrix_canvas import MatrixCanvas, Spot
from intentlab.gui.steering import ENTER, ZOOMS, Steered, step_of, within

_DRAG = 4  # pixels


class Matrix(MatrixCanvas, Steered):
    hovered = Signal(object)  # a `Spot`
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleDescription("Arrows move, Enter lists a cell's utterances, + and - zoom.")
        self.viewport().setMouseTracking(True)
        self._pressed: QPointF | None = None
        self._dragged = False

    def _point_at(self, spot: Spot) -> None:
        if spot != self._spot:
            self._spot = spot
            self.hovered.emit(spot)
            self.viewport().update()

    def _pick(self) -> None:
        cells = tuple(slice(None) if at is None else at for at in self._spot)
        if self._spot != (None, None) and np.any(self._counts[cells]):
            self._chosen = self._spot
            self.picked.emit(self._spot)
            self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.002 ** event.angleDelta().y(), event.position())
        self._point_at(self._spot_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._dragged = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() and self._pressed is not None:
            moved = self._pressed - event.position()
            if self._dragged or moved.manhattanLength() > _DRAG:
                self._pressed, self._dragged = event.position(), True
                self._pan(moved)
        self._point_at(self._spot_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._spot_at(event.position()))
        if not self._dragged and event.button() == Qt.MouseButton.LeftButton:
            self._pick()

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at((None, None))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self._pick()
        elif event.key() in ZOOMS:
            self.zoom(ZOOMS[Qt.Key(event.key())])
            self._move(0, 0)
        elif step := step_of(event):
            self._move(*step)
        else:
            super().keyPressEvent(event)

    def _move(self, down: int, across: int) -> None:
        if self._classes:
            row, column = (
                0 if at is None else within(at + step, len(self._classes))
                for at, step in zip(self._spot, (down, across), strict=True)
            )
            self._point_at((row, column))
            self._pan(self.centre_of(row, column) - self._frame().center())
