"""Drawing a confusion matrix, which zooms and scrolls while its labels stay in sight."""

from itertools import groupby

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QImage,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea

from intentlab.core.inspection.evaluation import Class
from intentlab.core.store.intents import lineage
from intentlab.core.training.metrics import share
from intentlab.core.training.rows import Indexes
from intentlab.gui.steering import paint_focus
from intentlab.gui.theme import theme

Spot = tuple[int | None, int | None]  # a row and a column; one alone is its label

# In pixels.
_LEFT, _TOP, _STRIP = 124, 84, 5
_NAMED = 11  # the least cell that has room for a name
_LARGEST = 44


def _fitted(name: str, metrics: QFontMetrics, width: int) -> str:
    """A name that is too long loses its parents first."""
    if metrics.horizontalAdvance(name) > width:
        name = name.rpartition(":")[2] or name
    return metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, width)


class MatrixCanvas(QAbstractScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Confusion matrix")
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self._classes: list[Class] = []
        self._counts: Indexes = np.zeros((0, 0), np.int64)
        self._as_shares = self._by_parent = False
        self._zoom = 1.0
        self._spot: Spot = None, None
        self._chosen: Spot = None, None
        theme.changed.connect(self._shade)

    def display(self, classes: list[Class], counts: Indexes, shares: bool, by_parent: bool) -> None:
        if classes != self._classes:
            self._spot = self._chosen = None, None
        self._classes, self._counts = classes, counts
        self._as_shares, self._by_parent = shares, by_parent
        self._shade()
        self._set_ranges()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Keep the point `about` where it is. A factor of 0 fits the whole matrix."""
        about = about or QRectF(self.viewport().rect()).center()
        before = self._area()
        across, down = (about.x() - before.x()) / before.width(), about.y() - before.y()
        down /= before.height()
        most = max(_LARGEST * len(self._classes) * self._zoom / before.height(), 1)
        self._zoom = min(max(self._zoom * factor, 1), most)
        self._set_ranges()
        self._scroll(self._area(), across, down, about)

    def centre_of(self, row: int, column: int) -> QPointF:
        return self._cell(row, column).center()

    def _scroll(self, area: QRectF, across: float, down: float, to: QPointF) -> None:
        self._pan(QPointF(area.x() + across * area.width(), area.y() + down * area.height()) - to)

    def _pan(self, by: QPointF) -> None:
        for bar, step in ((self.horizontalScrollBar(), by.x()), (self.verticalScrollBar(), by.y())):
            bar.setValue(bar.value() + round(step))
        self.viewport().update()

    def _frame(self) -> QRectF:
        """The part of the viewport that shows cells. Columns are named only if they have room."""
        whole, size = self.maximumViewportSize(), max(len(self._classes), 1)
        room = min(whole.width() - _LEFT, whole.height() - _TOP) * self._zoom / size
        top = _TOP if room >= _NAMED else 2 * _STRIP
        return QRectF(self.viewport().rect()).adjusted(_LEFT, top, -1, -1)

    def _area(self) -> QRectF:
        """Where all the cells would be, seen or not."""
        whole, frame = self.maximumViewportSize(), self._frame()
        most = _LARGEST * max(len(self._classes), 1)
        return QRectF(
            frame.x() - self.horizontalScrollBar().value(),
            frame.y() - self.verticalScrollBar().value(),
            max(min((whole.width() - frame.x() - 1) * self._zoom, 1.5 * most), 1),
            max(min((whole.height() - frame.y() - 1) * self._zoom, most), 1),
        )

    def _cell(self, row: int, column: int, rows: int = 1, columns: int = 1) -> QRectF:
        area, size = self._area(), len(self._classes)
        wide, high = area.width() / size, area.height() / size
        return QRectF(area.x() + column * wide, area.y() + row * high, columns * wide, rows * high)

    def _spot_at(self, point: QPointF) -> Spot:
        area, frame, size = self._area(), self._frame(), len(self._classes)
        row = int((point.y() - area.y()) / area.height() * size)
        column = int((point.x() - area.x()) / area.width() * size)
        if max(row, column) >= size:
            return None, None
        return row if point.y() >= frame.y() else None, column if point.x() >= frame.x() else None

    def _set_ranges(self) -> None:
        beyond = (self._area().size() - self._frame().size()) * (self._zoom > 1)
        self.horizontalScrollBar().setRange(0, max(round(beyond.width()), 0))
        self.verticalScrollBar().setRange(0, max(round(beyond.height()), 0))
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.setPageStep(round(self._frame().height()))
            bar.setSingleStep(_LARGEST)
        self.viewport().update()

    def _shade(self) -> None:
        """Errors have a scale of their own, and even one is plain to see."""
        counts, size = self._counts, len(self._classes)
        self._shares = share(counts, counts.sum(axis=1, keepdims=True))
        rows, columns = np.nonzero(counts)
        pixels = np.zeros((size, size, 4), np.uint8)
        colours = theme.colours
        for which, colour in ((rows == columns, colours.accent), (rows != columns, colours.bad)):
            at = rows[which], columns[which]
            level = self._shares[at] if self._as_shares else counts[at] / counts[at].max(initial=1)
            pixels[at] = np.array(QColor(colour).getRgb())
            pixels[(*at, 3)] = 255 * (0.25 + 0.75 * level**0.7)
        self._pixels = pixels
        self._image = QImage(pixels.data, size, size, 4 * size, QImage.Format.Format_RGBA8888)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._classes:
            return
        frame, area, size = self._frame(), self._area(), len(self._classes)
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(theme.colours.base))
            (font := painter.font()).setPixelSize(11)
            painter.setFont(font)
            self._paint_names(painter, frame, area)
            painter.setClipRect(frame.adjusted(0, 0, 1, 1))
            row, column = self._spot
            if row is not None:
                painter.fillRect(self._cell(row, 0, 1, size), QColor(theme.colours.hover))
            if column is not None:
                painter.fillRect(self._cell(0, column, size, 1), QColor(theme.colours.hover))
            painter.drawImage(area, self._image)
            painter.setPen(QColor(theme.colours.line))
            painter.drawRect(area)
            painter.setPen(QColor(theme.colours.faint))
            for _, first, length in self._families():
                if length > 1:
                    painter.drawRect(self._cell(first, first, length, length))
            self._paint_numbers(painter, frame, area)
            painter.setPen(QColor(theme.colours.text))
            for row, column in (self._chosen, self._spot)[: 1 + self.hasFocus()]:
                if row is not None and column is not None:
                    painter.drawRect(self._cell(row, column))
        paint_focus(self, self.viewport())

    def _families(self) -> list[tuple[str, int, int]]:
        """Each parent, its first row and its number of rows."""
        heads = [lineage(each.name)[0] for each in self._classes] if self._by_parent else []
        groups = groupby(range(len(heads)), heads.__getitem__)
        return [(name, rows[0], len(rows)) for name, group in groups if (rows := list(group))]

    def _paint_names(self, painter: QPainter, frame: QRectF, area: QRectF) -> None:
        size = len(self._classes)
        for turned in (False, True):
            # Turned about the diagonal, the columns' names are drawn as the rows' are.
            edge, start = (frame.y(), area.x()) if turned else (frame.x(), area.y())
            low, high = (frame.left(), frame.right()) if turned else (frame.top(), frame.bottom())
            step = (area.width() if turned else area.height()) / size
            painter.save()
            if turned:
                painter.translate(0, edge)
                painter.rotate(-90)
            painter.setClipRect(QRectF(0, low, edge, high - low))
            strip, left = (1, _STRIP + 5) if turned else (edge - _STRIP - 1, 2)
            for at, each in enumerate(self._classes):
                painter.fillRect(
                    QRectF(strip, start + at * step, _STRIP, step), QColor(each.colour)
                )
            names = [(each.name, at, 1) for at, each in enumerate(self._classes)]
            if step < _NAMED:  # parents where they fit, or else every few
                families = [each for each in self._families() if each[2] * step >= _NAMED]
                names = families or names[:: int(_NAMED / step) + 1]
            align = Qt.AlignmentFlag.AlignLeft if turned else Qt.AlignmentFlag.AlignRight
            for name, first, length in names if edge >= _TOP else []:
                middle = start + (first + length / 2) * step
                if low - step * length < middle < high + step * length:
                    lit = first == self._spot[turned] and length == 1
                    painter.setPen(QColor(theme.colours.text if lit else theme.colours.dim))
                    box = QRectF(left, middle - _NAMED, edge - _STRIP - 8, 2 * _NAMED)
                    text = _fitted(name, painter.fontMetrics(), int(box.width()))
                    painter.drawText(box, align | Qt.AlignmentFlag.AlignVCenter, text)
            painter.restore()

    def _paint_numbers(self, painter: QPainter, frame: QRectF, area: QRectF) -> None:
        size = len(self._classes)
        wide, high = area.width() / size, area.height() / size
        if min(wide, high) < _NAMED:
            return
        top, left = int((frame.y() - area.y()) / high), int((frame.x() - area.x()) / wide)
        rows = slice(top, top + int(frame.height() / high) + 2)
        columns = slice(left, left + int(frame.width() / wide) + 2)
        for row, column in (
            np.argwhere(self._counts[rows, columns]) + np.array([top, left])
        ).tolist():
            number = (
                100 * self._shares[row, column] if self._as_shares else self._counts[row, column]
            )
            text = "<1" if number < 1 else f"{number:.0f}"
            if painter.fontMetrics().horizontalAdvance(text) <= wide:
                strong = self._pixels[row, column, 3] > 170
                painter.setPen(QColor(theme.colours.base if strong else theme.colours.text))
                box = QRectF(area.x() + column * wide, area.y() + row * high - 2, wide, high + 4)
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_ranges()
