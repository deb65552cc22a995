"""A group's marker: a shape as well as a colour, drawn singly or by the ten thousand."""

import math
from functools import cache, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
import shiboken6
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPixmap, QPolygonF, QTransform

from intentlab.core.map.groups import Group
from intentlab.core.training.rows import Scores
from intentlab.gui.theme import legible, theme

Style = tuple[str, str]  # a colour and a shape

_REACH = 1.5  # of the widest shape, in radii
_SHEET_COLUMNS = 48


class Markers(NamedTuple):
    styles: tuple[Style, ...]
    which: NDArray[np.integer]  # each marker's style
    pixels: Scores
    radius: float

    @classmethod
    def dots(cls, colour: str, pixels: Scores, radius: float) -> Self:
        return cls(((colour, "circle"),), np.zeros(pixels.shape[1], np.int64), pixels, radius)


def style_of(group: Group) -> Style:
    if group.colour.startswith("#"):
        return legible(group.colour, theme.colours.base), group.shape
    return getattr(theme.colours, group.colour), group.shape


@cache
def _outline(shape: str) -> QPainterPath:
    """About as heavy as the unit circle."""
    path = QPainterPath()
    if shape == "circle":
        path.addEllipse(QPointF(), 1, 1)
        return path
    corners = {
        "triangle": [(0, -1.35), (1.25, 0.95), (-1.25, 0.95)],
        "square": [(-0.88, -0.88), (0.88, -0.88), (0.88, 0.88), (-0.88, 0.88)],
        "plus": [
            (x * cos - y * sin, x * sin + y * cos)
            for cos, sin in ((1, 0), (0, 1), (-1, 0), (0, -1))
            for x, y in ((1.3, -0.38), (1.3, 0.38), (0.38, 0.38))
        ],
    }
    turned = {"wedge": ("triangle", 180), "diamond": ("square", 45), "cross": ("plus", 45)}
    upright, angle = turned.get(shape, (shape, 0))
    path.addPolygon(QPolygonF([QPointF(*corner) for corner in corners[upright]]))
    path.closeSubpath()
    return QTransform().rotate(angle).map(path)


def draw_marker(painter: QPainter, style: Style, x: float, y: float, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(style[0]))
    if style[1] == "circle":
        painter.drawEllipse(QPointF(x, y), radius, radius)
    else:
        painter.drawPath(QTransform(radius, 0, 0, radius, x, y).map(_outline(style[1])))


def draw_markers(painter: QPainter, markers: Markers) -> None:
    """As outlines, for a picture that can be enlarged."""
    for index, x, y in zip(markers.which.tolist(), *markers.pixels.tolist(), strict=True):
        draw_marker(painter, markers.styles[index], x, y, markers.radius)


def stamp_markers(painter: QPainter, markers: Markers) -> None:
    """The same for the screen, as one call that copies each from a sheet of ready-drawn markers."""
    styles, which, pixels, radius = markers
    if not len(which):
        return
    ratio = painter.device().devicePixelRatio()
    sheet, side = _sheet(styles, radius * ratio)
    # Each row is a QPainter::PixmapFragment: middle, source rectangle, scales, turn and opacity.
    fragments = np.empty((len(which), 10))
    fragments[:, :2] = np.floor(pixels.T * ratio) + side % 2 / 2
    fragments[:, 2], fragments[:, 3] = which % _SHEET_COLUMNS * side, which // _SHEET_COLUMNS * side
    fragments[:, 4:] = side, side, 1, 1, 0, 1
    first: Any = shiboken6.wrapInstance(fragments.ctypes.data, QPainter.PixmapFragment)
    painter.save()
    painter.scale(1 / ratio, 1 / ratio)  # whole device pixels make each a plain copy
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.drawPixmapFragments(first, len(which), sheet)
    painter.restore()


@lru_cache(16)
def _sheet(styles: tuple[Style, ...], radius: float) -> tuple[QPixmap, int]:
    side = math.ceil(2 * _REACH * radius) | 1
    sheet = QPixmap(side * _SHEET_COLUMNS, side * (len(styles) // _SHEET_COLUMNS + 1))
    sheet.fill(Qt.GlobalColor.transparent)
    with QPainter(sheet) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for index, style in enumerate(styles):
            row, column = divmod(index, _SHEET_COLUMNS)
            draw_marker(painter, style, (column + 0.5) * side, (row + 0.5) * side, radius)
    return sheet, side
