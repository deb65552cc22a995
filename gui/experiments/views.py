"""An experiment's table, and its overlaid curves. The table's dots are the curves' legend."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from intentlab.core.experiments.figures import Figure, row_colour
from intentlab.core.experiments.results import Results
from intentlab.core.experiments.tables import table
from intentlab.gui.plots import Plot, plain
from intentlab.gui.theme import dot, legible, theme
from intentlab.gui.widgets import tip

_ROW_HEIGHT = 22  # pixels
_FADED = "40"  # the opacity, in hex, of curves that are not picked out


def _wrapped(heading: str) -> str:
    return heading.replace("detection F", "F").replace("Event accuracy", "Event\naccuracy")


class ScoreTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAccessibleName("Experiment scores")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.MultiSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(_ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)

    def show_results(self, results: Results) -> None:
        """A row that still waits for some of its trainings is in italics."""
        (*headings, _), rows = table(results)
        self.setRowCount(len(rows))
        self.setColumnCount(len(headings))
        self.setHorizontalHeaderLabels([_wrapped(each) for each in headings])
        font = self.font()
        if "event_f1" in results.scores:  # four scores fit a laptop's panel only in smaller type
            font.setPixelSize(self.fontInfo().pixelSize() - 1)
        for number, (row, (*cells, trained)) in enumerate(zip(results.rows, rows, strict=True)):
            font.setItalic(len(row.outcomes) < len(row.cells))
            for place, text in enumerate(cells):
                item = QTableWidgetItem(text if len(cells) > 3 else f"{text}    ")
                item.setFont(font)
                item.setToolTip(
                    tip(f"{row.label}: {trained} trained. Click to pick out its curve.")
                )
                if not place:
                    item.setIcon(dot(row_colour(number)))
                self.setItem(number, place, item)

    def picked(self) -> set[int]:
        return {index.row() for index in self.selectedIndexes()}


class Overlay(Plot):
    def __init__(self) -> None:
        super().__init__("Experiment curves")
        self.setMinimumHeight(150)
        self.showGrid(y=True, alpha=0.2)
        self.setMouseEnabled(False, False)
        self.hideButtons()

    def show_figure(self, figure: Figure, picked: set[int]) -> None:
        self.clear()
        self.setLabel("bottom", plain(figure.step))
        picked = picked & {line.row for line in figure.lines}
        for line in figure.lines:
            faded = bool(picked) and line.row not in picked
            colour = legible(line.colour, theme.colours.base) + _FADED * faded
            style = Qt.PenStyle.DashLine if line.level else Qt.PenStyle.SolidLine
            x, y = map(list, zip(*line.points, strict=True))
            # Qt draws wider antialiased lines many times more slowly.
            pen = pg.mkPen(colour, width=2 if line.row in picked else 1, style=style)
            symbol = "o" if len(x) == 1 else None
            self.plot(x, y, name=plain(line.label), pen=pen, symbol=symbol, symbolBrush=colour)
        self.setYRange(*figure.accuracy_range(), padding=0)
