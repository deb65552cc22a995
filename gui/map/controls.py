"""The choices above the map."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QToolButton, QWidget

from intentlab.core.map.groups import COLOURINGS
from intentlab.core.map.points import COMPONENTS, EMBEDDING, PROJECTIONS, Choice, Points
from intentlab.core.projection import MAX_WINDOW
from intentlab.core.wording import count
from intentlab.gui.settings import settings
from intentlab.gui.widgets import DropDown, Line, column, label, row, tip


class Controls(QWidget):
    choice_changed = Signal()

    def __init__(self, tools: list[QToolButton]) -> None:
        super().__init__()
        self.projection = _box("Projection", PROJECTIONS, "map/projection")
        self.colouring = _box("Colour by", COLOURINGS, "map/colouring")
        sizes = range(1, MAX_WINDOW + 1)
        self.frame = _box(
            "Words in a frame of the DTA kernel", {n: f"Frame: {count(n, 'word')}" for n in sizes}
        )
        components = {number: f"Component {number + 1}" for number in range(COMPONENTS)}
        self.across = _box("The component across, and its share of the variance", components)
        self.down = _box("The component upwards, and its share of the variance", components)
        self.down.setCurrentIndex(1)
        self._axes = [label("X", "dim"), self.across, label("Y", "dim"), self.down]
        self._note = Line(
            "Utterances that mean the same lie together. The axes mean nothing.", "dim"
        )
        self._note.setMinimumHeight(self.across.sizeHint().height())
        buttons = row(*tools)
        buttons.setSpacing(0)
        self.setLayout(
            column(
                row(self.projection, label("by", "dim"), self.colouring, None, buttons),
                row(*self._axes, self._note, None, self.frame),
            )
        )
        for box in (self.projection, self.frame):
            box.currentIndexChanged.connect(self._choose)
        self._choose()

    @property
    def choice(self) -> Choice:
        projection = self.projection.currentData()
        return Choice(projection, self.frame.currentData() if projection == "kpca" else 1)

    @property
    def components(self) -> tuple[int, int]:
        planar = self.choice.projection == EMBEDDING
        return (0, 1) if planar else (self.across.currentIndex(), self.down.currentIndex())

    def show_variance(self, points: Points) -> None:
        for number in range(COMPONENTS):
            share = f" · {points.explained[number]:.1%}" if len(points.explained) else ""
            for box in (self.across, self.down):
                box.setItemText(number, f"Component {number + 1}{share}")

    def _choose(self) -> None:
        projection = self.choice.projection
        for widget in self._axes:
            widget.setVisible(projection != EMBEDDING)
        self._note.setVisible(projection == EMBEDDING)
        self.frame.setVisible(projection == "kpca")
        self.choice_changed.emit()


def _box(name: str, titles: Mapping[Any, str], remembered: str = "") -> DropDown:
    box = DropDown(name, titles)
    box.setSizeAdjustPolicy(DropDown.SizeAdjustPolicy.AdjustToContents)
    box.setToolTip(tip(name))
    box.setMinimumWidth(70)
    if remembered:
        box.setCurrentIndex(max(0, box.findData(settings().value(remembered))))
        box.activated.connect(lambda: settings().setValue(remembered, box.currentData()))
    return box
