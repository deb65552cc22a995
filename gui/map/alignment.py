"""Two utterances' words, joined as the DTA kernel warps one onto the other."""

from itertools import accumulate, pairwise

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from intentlab.core.projection.alignment import Alignment, align_words, series
from intentlab.core.wording import count
from intentlab.gui.theme import theme
from intentlab.gui.widgets import GAP, Line, column, scrolling

_SMALLEST = 0.72  # words shrink this far to fit, and then scroll
_MOST_WORDS = 400  # a longer pair would hold up the window, and nobody would read it


class AlignmentView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.warping = Line(role="heading"), _Warping()
        scroller = scrolling(self.warping)
        scroller.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.title, scroller, grow=scroller))

    def compare(self, first: str, second: str, language: str, window: int) -> None:
        words = series(first, language), series(second, language)
        if max(map(len, words)) > _MOST_WORDS:
            self.title.setText(f"Alignments are drawn for up to {_MOST_WORDS} words")
            self.warping.show_alignment(Alignment([], [], []), window)
            return
        found = align_words(*words, window)
        total = sum(step.score for step in found.steps)
        self.title.setText(
            f"DTA kernel {found.value:.3f}: {count(total, 'matching word')}"
            f" in {count(len(found.steps), 'step')}"
        )
        self.warping.show_alignment(found, window)


class _Warping(QWidget):
    """A step that scores is a solid line between bold words, and any other is dotted."""

    def __init__(self) -> None:
        super().__init__()
        self.alignment = Alignment([], [], [])
        self._matched: list[set[int]] = [set(), set()]
        self._edges: list[list[int]] = [[0], [0]]  # of each side's words, in pixels
        self._needed = 0  # pixels, by the longer side

    def show_alignment(self, alignment: Alignment, window: int) -> None:
        self.alignment = alignment
        first, second = alignment.first, alignment.second
        pairs = [
            (i, j)
            for step in alignment.steps
            for i in range(len(first))[step.first : step.first + window]
            for j in range(len(second))[step.second : step.second + window]
            if first[i] == second[j]
        ]
        self._matched = [{pair[side] for pair in pairs} for side in (0, 1)]
        metrics = QFontMetrics(self._font(bold=True))
        self._edges = [
            [0, *accumulate(metrics.horizontalAdvance(word) + GAP for word in words)]
            for words in (first, second)
        ]
        self._needed = max(edges[-1] for edges in self._edges)
        self.setMinimumWidth(int(_SMALLEST * self._needed) + 2 * GAP)
        self.setAccessibleName(f"Matched words: {' '.join(first[i] for i, _ in pairs)}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, line = theme.colours, self.fontMetrics().height()
        room = min(self.width() - 2 * GAP, 1.5 * self._needed)
        scale = min(1.0, room / self._needed) if self._needed else 1.0
        tops, middles = (2, self.height() - 2 - line), []
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.base)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for side, words in enumerate((self.alignment.first, self.alignment.second)):
                edges = self._edges[side]
                xs = [(self.width() - room) / 2 + room * x / max(edges[-1], 1) for x in edges]
                boxes = [QRectF(x, tops[side], end - x, line) for x, end in pairwise(xs)]
                middles.append([box.center().x() for box in boxes])
                for at, (word, box) in enumerate(zip(words, boxes, strict=True)):
                    matched = at in self._matched[side]
                    painter.setFont(self._font(bold=matched, scale=scale))
                    painter.setPen(colours.accent if matched else colours.text)
                    painter.drawText(
                        box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, word
                    )
            solid = QPen(QColor(colours.accent), 2)
            dotted = QPen(QColor(colours.dim), 1, Qt.PenStyle.DotLine)
            for step in self.alignment.steps:
                painter.setPen(solid if step.score else dotted)
                above, below = middles[0][step.first], middles[1][step.second]
                painter.drawLine(QLineF(above, tops[0] + line + 2, below, tops[1] - 2))

    def _font(self, *, bold: bool, scale: float = 1) -> QFont:
        font = self.font()
        font.setBold(bold)
        font.setPointSizeF(scale * font.pointSizeF())
        return font
