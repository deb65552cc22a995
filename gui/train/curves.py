"""A plot of named learning curves."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from intentlab.gui.plots import Plot, plain, series_pen
from intentlab.gui.theme import theme

Points = Sequence[tuple[float, float]]
_FEW = 15  # points, each of which gets a dot


class Curves(Plot):
    def __init__(self, name: str) -> None:
        super().__init__(name, y=name)
        self.lines: dict[str, pg.PlotDataItem] = {}
        self.marks: dict[tuple[float, str], pg.InfiniteLine] = {}
        self.showGrid(y=True, alpha=0.15)
        self.getAxis("left").setWidth(58)
        self.setMinimumHeight(110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)

    def show_curves(
        self, curves: Mapping[str, Points], marks: Sequence[tuple[float, str]] = ()
    ) -> None:
        """Cheap to call again with the same curves grown longer."""
        if list(self.lines) != list(curves)[: len(self.lines)]:
            self._clear()
        for number, (title, points) in enumerate(curves.items()):
            pen = series_pen(number, 1.5)
            if title not in self.lines:
                self.lines[title] = self.plot(name=plain(title[:40]), pen=pen)
            x, y = np.array(sorted(points)).reshape(-1, 2).T
            dots = {"symbol": "o" if len(x) <= _FEW else None, "symbolPen": None, "symbolSize": 6}
            self.lines[title].setData(x, y, symbolBrush=pen.color(), **dots)
        for gone in self.marks.keys() - set(map(tuple, marks)):
            self.removeItem(self.marks.pop(gone))
        for x, text in marks:
            if (x, text) not in self.marks:
                self._mark(x, text)

    def _mark(self, x: float, text: str) -> None:
        line = pg.InfiniteLine(x, pen=pg.mkPen(theme.colours.faint, style=Qt.PenStyle.DashLine))
        height = 0.1 + 0.16 * (len(self.marks) % 3)  # neighbours are often only ten epochs apart
        words = text.replace("{", "{{").replace("}", "}}")
        pg.InfLineLabel(
            line, words, position=height, color=theme.colours.dim, anchors=[(0, 0.5)] * 2
        )
        self.addItem(line, ignoreBounds=True)
        self.marks[x, text] = line

    def _clear(self) -> None:
        for line in self.lines.values():
            self.removeItem(line)
        self.lines.clear()
        self.enableAutoRange()
