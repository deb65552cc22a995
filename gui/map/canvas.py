"""The scatter, and what the mouse and the keys do on it.

The points are painted once into a picture. A key press or a moving pointer only copies that.
"""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from intentlab.core.map import geometry
from intentlab.core.map.names import Name
from intentlab.core.map.scene import Scene
from intentlab.core.training.rows import Indexes
from intentlab.gui.map import drawing
from intentlab.gui.map.markers import Markers, stamp_markers, style_of
from intentlab.gui.selection import Selection
from intentlab.gui.steering import ENTER, ZOOMS, Steered, paint_focus, step_of
from intentlab.gui.theme import theme

_REACH = 9  # pixels from a point within which the pointer means it
_REST = 200  # ms without a pan or zoom, after which the names are arranged again
_NOTCH = 1.25  # the zoom of one step of the wheel
_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
_PAN = 40  # pixels for an arrow key
KEYS = "Arrows pan, + and - zoom, Home shows all, Enter selects what is in view."


class Canvas(QWidget, Steered):
    hovered = Signal(object, QPointF)  # the ids at the pointer, topmost first; perhaps none
    clicked = Signal(object, bool)  # the same, and whether to add to the selection
    lassoed = Signal(object, bool)
    focused = Signal()  # or no longer

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.setAccessibleName("Map of the utterances")
        self.setAccessibleDescription(KEYS)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(240, 160)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.scene, self.view = Scene(), geometry.View(1, 1)
        self.pixels = self.scene.xy
        self.drag_pans = False
        self.named = True
        self._selection = selection
        self._follows = True  # the view holds all points, until the user moves it
        self._indexes = np.full(1, -1, np.int32)  # into the scene, by id
        self._picture: QPixmap | None = None
        self._radius = 0.0
        self._marked = selection.ids[:0]  # the selection that is painted into the picture
        self._names: list[Name] | None = None
        self._hovered: Indexes = np.empty(0, np.int64)
        self._trail: list[QPointF] = []  # of the pointer since a button went down
        self._dragging = self._panning = False
        self._rest = QTimer(self, singleShot=True, interval=_REST)
        self._rest.timeout.connect(self.redraw)
        selection.changed.connect(self.update)
        theme.changed.connect(self.redraw)

    def show_scene(self, scene: Scene) -> None:
        self.scene, self._hovered = scene, self._hovered[:0]
        self._indexes = np.full(scene.ids.max(initial=0) + 2, -1, np.int32)
        self._indexes[scene.ids] = np.arange(len(scene.ids), dtype=np.int32)
        self._look(scene.fitted(self.view) if self._follows else self.view)
        self.redraw()

    def fit(self) -> None:
        """Show every point, and go on doing so as more arrive."""
        self._follows = True
        self._look(self.scene.fitted(self.view))
        self.redraw()

    def zoom(self, factor: float, at: QPointF | None = None) -> None:
        at = QPointF(self.rect().center()) if at is None else at
        self._steer(self.view.zoomed(factor, at.x(), at.y()))

    def redraw(self) -> None:
        self._picture = self._names = None
        self.update()

    def place_of(self, utterance: int) -> QPointF | None:
        found = self._find(np.array([utterance]))
        return QPointF(*self.pixels[:, found[0]].tolist()) if len(found) else None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.view = self.view.resized(self.width(), self.height())
        self.show_scene(self.scene)

    def paintEvent(self, event: QPaintEvent) -> None:
        several = self._selection.ids if len(self._selection.ids) > 2 else self._marked[:0]
        if self._picture is None or not np.array_equal(several, self._marked):
            self._marked = several
            self._picture = self._paint_picture()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in self._hovered[:1]:
                self._ring(painter, QPointF(*self.pixels[:, index].tolist()), 3, 1.5)
            selection = self._selection
            for utterance in selection.ids if len(selection.ids) <= 2 else [selection.current]:
                if (place := self.place_of(utterance or 0)) is not None:
                    self._ring(painter, place, 5, 2.5)
            if self._dragging and not self._panning:
                fill = QColor(theme.colours.accent)
                painter.setPen(QPen(fill, 1))
                fill.setAlphaF(0.15)
                painter.setBrush(fill)
                painter.drawPolygon(QPolygonF(self._trail), Qt.FillRule.WindingFill)
        paint_focus(self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := step_of(event):
            self._steer(self.view.panned(-_PAN * step[1], -_PAN * step[0]))
        elif event.key() in ZOOMS:
            self.zoom(ZOOMS[Qt.Key(event.key())])
        elif event.key() == Qt.Key.Key_Home:
            self.fit()
        elif event.key() in ENTER:
            caught = self.scene.lit & self.view.shows(self.pixels)
            self.lassoed.emit(self.scene.ids[caught], bool(event.modifiers() & _ADDING))
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._trail, self._dragging = [event.position()], False
        self._panning = self.drag_pans or event.button() != Qt.MouseButton.LeftButton

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if not self._trail or not event.buttons():
            self._hover(at)
            return
        step = at - self._trail[-1]
        if not self._dragging and step.manhattanLength() < QApplication.startDragDistance():
            return
        self._dragging = True
        self._trail.append(at)
        if self._panning:
            self._steer(self.view.panned(step.x(), step.y()))
        self._hover(None)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        trail, dragged, adding = self._trail, self._dragging, bool(event.modifiers() & _ADDING)
        self._trail, self._dragging = [], False
        if dragged and not self._panning:
            corners = np.array([(each.x(), each.y()) for each in trail])
            caught = geometry.inside(self.view, self.pixels, corners)
            self.lassoed.emit(self.scene.ids[caught[self.scene.lit[caught]]], adding)
        elif trail and not dragged and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self.scene.ids[self._under(trail[0])], adding)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(_NOTCH ** (event.angleDelta().y() / 120), event.position())

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom(1 + event.value(), event.position())
        elif event.type() == QEvent.Type.Leave:
            self._hover(None)
        elif event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.focused.emit()
        return super().event(event)

    def _look(self, view: geometry.View) -> None:
        self.view, self.pixels, self._picture = view, view.pixels(self.scene.xy), None
        self.update()

    def _steer(self, view: geometry.View) -> None:
        self._follows = False
        self._hover(None)
        self._look(view)
        self._rest.start()

    def _find(self, ids: Indexes) -> Indexes:
        found = self._indexes.take(ids, mode="clip")
        return found[found >= 0].astype(np.int64)

    def _under(self, at: QPointF) -> Indexes:
        return geometry.nearest(self.pixels, self.scene.lit, at.x(), at.y(), _REACH)[::-1]

    def _hover(self, at: QPointF | None) -> None:
        before, self._hovered = self._hovered, self._hovered[:0] if at is None else self._under(at)
        if not len(self._hovered) or not np.array_equal(before, self._hovered):
            self.hovered.emit(self.scene.ids[self._hovered], at or QPointF())
        if not np.array_equal(before, self._hovered):
            self.update()

    def _paint_picture(self) -> QPixmap:
        scene, view, ratio = self.scene, self.view, self.devicePixelRatio()
        picture = QPixmap(self.size() * ratio)
        picture.setDevicePixelRatio(ratio)
        picture.fill(theme.colours.base)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            radius = self._radius = drawing.draw_scene(painter, scene, view, self.pixels)
            if len(self._marked):
                selected = np.zeros(len(scene.ids), np.bool_)
                selected[self._find(self._marked)] = True
                drawn = geometry.topmost(view, self.pixels, selected, 2 * radius)
                pixels, styles = self.pixels[:, drawn], tuple(map(style_of, scene.groups))
                for colour, more in ((theme.colours.text, 3), (theme.colours.base, 1.5)):
                    stamp_markers(painter, Markers.dots(colour, pixels, radius + more))
                stamp_markers(painter, Markers(styles, scene.members[drawn], pixels, radius))
            if self.named:
                painter.setFont(drawing.small(self.font()))
                if self._names is None:
                    self._names = drawing.arrange_names(painter, scene, view)
                drawing.draw_names(painter, view, self._names)
        return picture

    def _ring(self, painter: QPainter, middle: QPointF, gap: float, width: float) -> None:
        for colour, more in ((theme.colours.base, 2.5), (theme.colours.text, 0)):
            painter.setPen(QPen(QColor(colour), width + more))
            painter.drawEllipse(middle, self._radius + gap, self._radius + gap)
