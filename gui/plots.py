"""A pyqtgraph plot in the app's colours. Importing this costs a quarter of a second."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QPen

from intentlab.gui.steering import Steered, paint_focus, step_of, within
from intentlab.gui.theme import SERIES, theme
from intentlab.gui.widgets import announce, label

pg.setConfigOptions(antialias=True, imageAxisOrder="row-major")
_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)


def plain(text: str) -> str:
    """`text` for an axis, a title or a legend, which pyqtgraph reads as HTML."""
    return html.escape(text)


def series_pen(number: int, width: float) -> QPen:
    """Curves that share a plot differ in their dashes as well as their colours."""
    colour, style = SERIES[number % len(SERIES)], _DASHES[number % len(_DASHES)]
    return QPen(pg.mkPen(colour, width=width, style=style))


def dotted_line(colour: str) -> dict[str, Any]:
    """The options of a curve with a dot on each point."""
    pen = pg.mkPen(colour, width=2)
    return {"pen": pen, "symbol": "o", "symbolBrush": colour, "symbolPen": None}


class Plot(pg.PlotWidget, Steered):  # type: ignore[misc]
    """With the focus, the arrow keys read its named curves point by point."""

    def __init__(self, name: str, x: str = "", y: str = "", **options: object) -> None:
        super().__init__(enableMenu=False, **options)
        self.setAccessibleName(name)
        self.setAccessibleDescription("Left and Right read a curve. Up and Down choose another.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.readout = label("", "card")
        self.readout.setParent(self)
        self.readout.setMargin(3)
        self.readout.hide()
        self._curve = 0
        self._point: QPointF | None = None  # the one being read
        self.setStyleSheet(f"{type(self).__name__} {{ border: none; border-radius: 6px; }}")
        self.plotItem.layout.setContentsMargins(4, 8, 12, 2)
        for side, text in (("bottom", x), ("left", y)):
            self.getAxis(side).enableAutoSIPrefix(False)
            if text:
                self.setLabel(side, plain(text))
        self.restyle()
        theme.changed.connect(self.restyle)

    def restyle(self) -> None:
        """Extend this to recolour items when the theme changes."""
        self.setBackground(theme.colours.base)
        for side in ("left", "bottom", "right", "top"):
            self.getAxis(side).setPen(theme.colours.faint)
            self.getAxis(side).setTextPen(theme.colours.dim)
        if self.plotItem.legend is not None:
            self.plotItem.legend.setLabelTextColor(theme.colours.dim)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._read(0, 0)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._point = None
        self.readout.hide()
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := step_of(event):
            self._read(*step)
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._point is not None:
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(theme.colours.text), 2))
                painter.drawEllipse(self._place_of(self._point), 5, 5)
        paint_focus(self, self.viewport())

    def _place_of(self, point: QPointF) -> QPoint:
        place: QPoint = self.mapFromScene(self.plotItem.vb.mapViewToScene(point))
        return place

    def _read(self, down: int, across: int) -> None:
        """It starts at the last point, and keeps its place across when the curve changes."""
        self.viewport().update()
        items = self.plotItem.listDataItems()
        if not (curves := [each for each in items if each.name() and each.xData is not None]):
            return
        self._curve = (self._curve + down) % len(curves)
        curve = curves[self._curve]
        xs, ys = curve.xData, curve.yData
        order = np.argsort(xs, kind="stable")
        near = len(xs) - 1 if self._point is None else np.abs(xs[order] - self._point.x()).argmin()
        at = order[within(int(near) + across, len(xs))]
        self._point = QPointF(xs[at], ys[at])
        step = self.getAxis("bottom").labelText or "step"
        text = html.unescape(f"{curve.name()}: {ys[at]:.3g} at {step.lower()} {xs[at]:,.6g}")
        self.readout.setText(text)
        self.readout.adjustSize()
        covered = self._place_of(self._point).y() < 2 * self.readout.height()
        top = self.height() - self.readout.height() - 4 if covered else 4
        self.readout.move(max(self.width() - self.readout.width() - 4, 0), top)
        self.readout.show()
        announce(self, text)


def fixed_plot(name: str, x: str = "", y: str = "") -> Plot:
    """One that the mouse cannot move."""
    plot = Plot(name, x, y)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.showGrid(y=True, alpha=0.2)
    return plot
