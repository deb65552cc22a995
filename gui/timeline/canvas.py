"""The part of the recording in view: a ruler, the waveform, the utterances and the playhead."""

from math import ceil

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from intentlab.core.wording import clock
from intentlab.gui.session import Session
from intentlab.gui.theme import theme
from intentlab.gui.timeline.drawing import colour_of, paint_bands, paint_outline, tint
from intentlab.gui.timeline.playhead import playhead_of
from intentlab.gui.timeline.regions import LOWER, WHOLE
from intentlab.gui.timeline.track import Track
from intentlab.gui.widgets import LEFT

_TICKS = (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 14400)
_TICK_ROOM = 80  # pixels
_BAND = 3  # pixels of an intent's full colour
CROWD = 150  # regions in view, beyond which they are mere bands


def fine_clock(seconds: float, digits: int) -> str:
    """`1:25:07.4`."""
    whole, part = divmod(round(seconds * 10**digits), 10**digits)
    return clock(whole) + (f".{part:0{digits}}" if digits else "")


class Canvas(QWidget):
    def __init__(self, session: Session, track: Track) -> None:
        super().__init__()
        self.session, self.track, self.playhead = session, track, playhead_of(session)
        self.sketch: tuple[float, float] | None = None  # the stretch that is being dragged out
        self.setAccessibleName("Waveform")
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        self.setFont(font)
        self.ruler = self.fontMetrics().height()

    def x_of(self, seconds: float) -> float:
        x = (seconds - self.track.left) / self.track.span * self.width()
        return min(max(x, -1e5), 1e5)  # Qt draws nothing sensible much further out

    def seconds_at(self, x: float) -> float:
        return min(max(self.track.left + x / self.width() * self.track.span, 0), self.track.seconds)

    def box(self, place: int) -> QRectF:
        regions, height = self.track.regions, self.height() - self.ruler
        left, right = self.x_of(regions.starts[place]), self.x_of(regions.ends[place])
        lane = regions.lanes[place]
        top = self.ruler + (height // 2 if lane == LOWER else 0)
        return QRectF(
            round(left),
            top,
            max(round(right) - round(left), 1),
            height // (1 if lane == WHOLE else 2),
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        track, colours = self.track, theme.colours
        places = track.regions.between(track.left, track.left + track.span)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.base))
            self._paint_ruler(painter)
            self._paint_wave(painter)
            if len(places) > CROWD:
                self._paint_crowd(painter)
                places = places[track.regions.ids[places] == self.session.selection.current]
            for place in places.tolist():
                self._paint_region(painter, place)
            if self.sketch is not None:
                left, right = map(self.x_of, self.sketch)
                painter.setPen(QPen(QColor(colours.accent), 1, Qt.PenStyle.DashLine))
                painter.setBrush(tint(colours.accent, 0.15))
                painter.drawRect(QRectF(left, self.ruler, right - left, self.height()))
            x = round(self.x_of(self.playhead.seconds))
            painter.fillRect(x - 1, 0, 2, self.height(), QColor(colours.bad))

    def _paint_ruler(self, painter: QPainter) -> None:
        track = self.track
        least = track.span * _TICK_ROOM / self.width()
        step = next((each for each in _TICKS if each >= least), least)
        digits = 0 if step >= 1 else 1 if step >= 0.1 else 2
        painter.setPen(QColor(theme.colours.dim))
        for number in range(int(track.left / step), ceil((track.left + track.span) / step)):
            x = round(self.x_of(number * step))
            painter.fillRect(x, 2, 1, self.ruler - 2, QColor(theme.colours.line))
            painter.drawText(x + 3, 0, 99, self.ruler, LEFT, fine_clock(number * step, digits))

    def _paint_wave(self, painter: QPainter) -> None:
        if (wave := self.track.wave) is None:
            return
        columns = max(1, round(self.width() * self.devicePixelRatio()))
        step = self.track.span / columns
        # Columns keep to one grid, or the shape would shimmer as it scrolls.
        peaks = wave.outline(round(self.track.left / step) * step, step, columns)
        top = 2 * self.ruler + _BAND
        area = QRectF(0, top, self.width(), self.height() - top - 2)
        paint_outline(painter, area, peaks / self.track.loudest, tint(theme.colours.dim, 0.75))

    def _paint_crowd(self, painter: QPainter) -> None:
        track, regions = self.track, self.track.regions
        times = np.array([regions.starts, regions.ends])
        lefts, rights = (times - track.left) / track.span * self.width()
        area = QRectF(0, self.ruler, self.width(), self.ruler)
        paint_bands(painter, area, self.session.snapshot, regions.ids, lefts, rights)

    def _paint_region(self, painter: QPainter, place: int) -> None:
        session, colours, box = self.session, theme.colours, self.box(place)
        utterance = int(self.track.regions.ids[place])
        intent = int(session.snapshot.intent[utterance])
        colour, selected = colour_of(session.snapshot, intent), utterance in session.selection
        painter.fillRect(box, tint(colour, 0.34 if selected else 0.15))
        painter.fillRect(QRectF(box.x(), box.y(), box.width(), _BAND), QColor(colour))
        for x in (box.left(), box.right() - 1):
            painter.fillRect(QRectF(x, box.y(), 1, box.height()), tint(colour, 0.7))
        if selected:
            pen = QPen(QColor(colours.accent), 2 if utterance == session.selection.current else 1)
            pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
            painter.setPen(pen)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box.adjusted(0, 1, 0, -1))
        left = max(box.left(), 0) + 4
        if (room := min(box.right(), self.width()) - left - 2) > 20:
            known = session.snapshot.intents.get(intent)
            text = known.name if known else " ".join(self.track.regions.texts[place].split())
            if known and self.fontMetrics().horizontalAdvance(text) > room:
                text = text.rpartition(":")[2]  # the colour still tells the parent
            lower = self.track.regions.lanes[place] == LOWER  # its top is in the thick of the wave
            top = box.bottom() - self.ruler - 1 if lower else box.top() + _BAND
            painter.setPen(QColor(colours.text if known else colours.dim))
            painter.drawText(
                QRectF(left, top, room, self.ruler),
                LEFT,
                self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(room)),
            )
