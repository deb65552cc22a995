"""A CRF run's transition weights as a heat map."""

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from intentlab.core.models.transitions import Transitions as Weights
from intentlab.core.store import intents
from intentlab.core.store.project import Project
from intentlab.core.training import runs
from intentlab.gui.steering import Steered, paint_focus, step_of, within
from intentlab.gui.theme import SERIES, theme
from intentlab.gui.widgets import DropDown, Line, announce, column, row

_NAME_WIDTH = 110  # pixels, at most
_SMALLEST_TEXT = 8  # pixels
_SIGNED = 0.15  # of the largest weight


class HeatMap(QWidget, Steered):
    """Where names would overlap, only some are written; the pointer or the arrow keys read any."""

    def __init__(self, readout: Line) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName("Transition weights")
        self.setAccessibleDescription("The arrow keys read each weight.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(130)
        self._readout = readout
        self.names: list[str] = []
        self.weights = np.zeros((0, 0))
        self._limit = 1.0
        self._spot: tuple[int, int] | None = None

    def show_weights(self, names: list[str], weights: NDArray[np.float64]) -> None:
        self.names, self.weights = names, weights
        self._limit = float(np.abs(self.weights).max()) or 1.0
        self._point_at(None)

    def cells(self) -> QRectF:
        widest = max(map(self.fontMetrics().horizontalAdvance, self.names), default=0)
        left = min(widest, _NAME_WIDTH) + 6
        return QRectF(self.rect()).adjusted(left, min(left, self.height() / 4), 0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.names:
            return
        cells, size = self.cells(), len(self.names)
        shades = pg.ColorMap([-1, 0, 1], [SERIES[1], theme.colours.base, SERIES[0]])
        image = pg.makeQImage(
            shades.map(self.weights / self._limit)[..., [2, 1, 0, 3]], transpose=False
        )
        with QPainter(self) as painter:
            painter.drawImage(cells, image)
            painter.setPen(theme.colours.line)
            painter.drawRect(cells.adjusted(0, 0, -1, -1))
            self._paint_signs(painter, cells)
            painter.setPen(theme.colours.dim)
            self._write_names(painter, 0, cells.left() - 4, cells.top(), cells.height() / size)
            painter.rotate(-90)
            self._write_names(painter, 4 - cells.top(), 0, cells.left(), cells.width() / size)
        paint_focus(self)

    def _paint_signs(self, painter: QPainter, cells: QRectF) -> None:
        """A plus or a minus on each weight that shows, and a frame round the one being read."""
        wide, high = cells.width() / len(self.names), cells.height() / len(self.names)
        painter.setPen(theme.colours.text)
        if (arm := min(wide, high, 12) / 4) >= 1:
            for before, after in np.argwhere(np.abs(self.weights) > _SIGNED * self._limit).tolist():
                x, y = cells.x() + (after + 0.5) * wide, cells.y() + (before + 0.5) * high
                painter.drawLine(QLineF(x - arm, y, x + arm, y))
                if self.weights[before, after] > 0:
                    painter.drawLine(QLineF(x, y - arm, x, y + arm))
        if self._spot is not None:
            before, after = self._spot
            painter.drawRect(
                QRectF(cells.x() + after * wide, cells.y() + before * high, wide, high)
            )

    def _write_names(
        self, painter: QPainter, left: float, right: float, top: float, pitch: float
    ) -> None:
        font = self.font()
        font.setPixelSize(max(_SMALLEST_TEXT, min(self.fontInfo().pixelSize() - 1, int(pitch) - 1)))
        painter.setFont(font)
        side = Qt.AlignmentFlag.AlignLeft if left else Qt.AlignmentFlag.AlignRight
        for at in range(0, len(self.names), int(_SMALLEST_TEXT / pitch) + 1):
            box = QRectF(left, top + (at + 0.5) * pitch - 10, right - left, 20)
            cut = Qt.TextElideMode.ElideLeft  # the end of `parent:child` tells more
            name = painter.fontMetrics().elidedText(self.names[at], cut, int(box.width()))
            painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, name)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cells, size = self.cells(), len(self.names)
        at: QPointF = event.position() - cells.topLeft()
        before, after = int(at.y() * size // cells.height()), int(at.x() * size // cells.width())
        self._point_at((before, after) if 0 <= before < size and 0 <= after < size else None)

    def leaveEvent(self, event: object) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := step_of(event)) and (size := len(self.names)):
            before, after = np.add(self._spot, step).tolist() if self._spot else (0, 0)
            self._point_at((within(before, size), within(after, size)))
            announce(self, self._readout.text())
        else:
            event.ignore()

    def _point_at(self, spot: tuple[int, int] | None) -> None:
        self._spot = spot
        self._readout.setText(
            "Row, then column: blue + is favoured, orange − avoided."
            if spot is None
            else f"{self.names[spot[0]]} → {self.names[spot[1]]}: {self.weights[spot]:+.2f}"
        )
        self.update()


class Transitions(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._names: list[str] = []
        self.readout, self.choice = Line("", "dim"), DropDown("Transitions shown")
        self.choice.setSizeAdjustPolicy(DropDown.SizeAdjustPolicy.AdjustToContents)
        self.choice.currentIndexChanged.connect(self._draw)
        self.map = HeatMap(self.readout)
        top = row(self.readout, self.choice, grow=self.readout)
        top.setContentsMargins(0, 4, 0, 0)
        self.setLayout(column(top, self.map, grow=self.map))

    def show_run(self, project: Project, run: runs.Run) -> bool:
        """Returns whether the run has transitions to show."""
        found = Weights.load(runs.folder_of(project, run.id))
        if found is None:
            return False
        now = intents.load(project)
        names = [
            now[intent].name if intent in now else name
            for intent, name in zip(found.intents, found.names, strict=True)
        ]
        order = sorted(range(len(names)), key=names.__getitem__)  # which gathers each family
        self._names = [names[at] for at in order]
        self.choice.clear()
        for title, weights in found.tables.items():
            self.choice.addItem(title, np.array(weights)[np.ix_(order, order)])
        self.choice.setVisible(self.choice.count() > 1)
        return True

    def _draw(self) -> None:
        if self.choice.count():
            self.map.show_weights(self._names, self.choice.currentData())
