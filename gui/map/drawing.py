"""Painting a scene, for the screen and for saved pictures alike."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from intentlab.core.map.geometry import View, topmost
from intentlab.core.map.names import Name, arrange
from intentlab.core.map.scene import Scene
from intentlab.core.training.rows import Scores
from intentlab.gui.map.markers import Markers, draw_marker, stamp_markers, style_of
from intentlab.gui.theme import theme

_RADII = 1.5, 4.0  # pixels
_NAME_WIDTH = 0.3  # of the map's, at most


def small(font: QFont) -> QFont:
    font = QFont(font)
    font.setPointSizeF(0.85 * font.pointSizeF())
    return font


def radius_for(view: View, count: int) -> float:
    """Markers grow as they get more room, in steps, so that few sheets of them are needed."""
    room = view.zoom**0.6 * math.sqrt(view.width * view.height / max(count, 1))
    return round(4 * min(max(0.36 * room, _RADII[0]), _RADII[1])) / 4


def draw_scene(
    painter: QPainter,
    scene: Scene,
    view: View,
    pixels: Scores,
    draw: Callable[[QPainter, Markers], None] = stamp_markers,
) -> float:
    """Returns the radius of the markers."""
    colours = theme.colours
    if scene.axes[0]:
        x, y = view.pixels(np.zeros((2, 1), np.float32))[:, 0].tolist()
        painter.setPen(colours.hover)
        painter.drawLines([QLineF(x, 0, x, view.height), QLineF(0, y, view.width, y)])
    lit = int(np.count_nonzero(scene.lit))
    least = radius_for(view, len(scene.ids))
    if lit < len(scene.ids):
        dimmed = topmost(view, pixels, ~scene.lit, 1.5 * least)
        draw(painter, Markers.dots(colours.line, pixels[:, dimmed], least))
    radius = min(radius_for(view, lit), 2 * least)
    drawn = topmost(view, pixels, scene.lit, 1.2 * radius)
    styles = tuple(map(style_of, scene.groups))
    draw(painter, Markers(styles, scene.members[drawn], pixels[:, drawn], radius))
    return radius


def arrange_names(painter: QPainter, scene: Scene, view: View) -> list[Name]:
    metrics = painter.fontMetrics()
    height, widest = metrics.height() + 2, int(_NAME_WIDTH * view.width)

    def width_of(name: str) -> int:
        return min(metrics.horizontalAdvance(name), widest) + height + 4

    return arrange(scene, view, width_of, height)


def draw_names(painter: QPainter, view: View, names: list[Name]) -> None:
    backing = QColor(theme.colours.base)
    backing.setAlphaF(0.85)
    painter.setPen(QPen(QColor(theme.colours.dim), 0.8))
    boxes = []
    for name in names:
        x, y = view.pixels(name.xy)[:, 0].tolist()
        boxes.append(box := QRectF(*name.box).translated(x, y))
        nearest = min(max(x, box.left()), box.right()), min(max(y, box.top()), box.bottom())
        painter.drawLine(QLineF(x, y, *nearest))
    for name, box in zip(names, boxes, strict=True):
        style = style_of(name.group)
        painter.setPen(QPen(QColor(style[0]), 0.8))
        painter.setBrush(backing)
        painter.drawRoundedRect(box, 3, 3)
        draw_entry(painter, box, style, name.group.name)


def draw_entry(painter: QPainter, box: QRectF, style: tuple[str, str], text: str) -> None:
    """A marker, then as much of `text` as fits."""
    side = painter.fontMetrics().height()
    draw_marker(painter, style, box.left() + side / 2, box.center().y(), side / 4)
    box = box.adjusted(side, 0, 0, 0)
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(box.width()))
    painter.setPen(theme.colours.text)
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, shown)
