"""From coordinates to pixels, and which points lie under the pointer or inside a lasso."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from intentlab.core.training.rows import Indexes, Scores

Mask = NDArray[np.bool_]

_MARGIN = 0.04  # of the extent, on each side
_BLOCK = 32_768  # points that stay in the processor's cache
_ZOOMS = 0.5, 2_000.0


@dataclass(frozen=True)
class View:
    """The part of the plane that is shown, and on how many pixels."""

    width: int
    height: int
    x: float = 0.0  # the middle
    y: float = 0.0
    across: float = 1.0  # the extent before any zoom
    down: float = 1.0
    zoom: float = 1.0

    def around(self, xy: Scores, *, square: bool) -> Self:
        """The view of all of `xy`, which has a row an axis. `square` gives both one scale."""
        if not xy.size:
            return self
        low, high = xy.min(axis=1).astype(float), xy.max(axis=1).astype(float)
        spans = np.where(high > low, high - low, 1) * (1 + 2 * _MARGIN)
        if square:
            sides = np.array([self.width, self.height])
            spans = sides * (spans / sides).max()
        return type(self)(self.width, self.height, *((low + high) / 2).tolist(), *spans.tolist())

    @property
    def scales(self) -> tuple[float, float]:
        """Pixels to a unit. The screen's y runs down."""
        return self.zoom * self.width / self.across, -self.zoom * self.height / self.down

    def pixels(self, xy: Scores) -> Scores:
        middle, scales, centre = np.array(
            [(self.x, self.y), self.scales, (self.width / 2, self.height / 2)], np.float32
        )[:, :, None]
        found: Scores = xy - middle
        found *= scales
        found += centre
        return found

    def place(self, x: float, y: float) -> Scores:
        """The point of the plane at a pixel, as a column."""
        moved = self.panned(self.width / 2 - x, self.height / 2 - y)
        return np.array([[moved.x], [moved.y]], np.float32)

    def shows(self, pixels: Scores) -> Mask:
        x, y = pixels
        return np.asarray((x >= 0) & (x < self.width) & (y >= 0) & (y < self.height))

    def resized(self, width: int, height: int) -> Self:
        """At the same scales."""
        across, down = self.across * width / self.width, self.down * height / self.height
        return replace(self, width=width, height=height, across=across, down=down)

    def panned(self, right: float, down: float) -> Self:
        return replace(self, x=self.x - right / self.scales[0], y=self.y - down / self.scales[1])

    def zoomed(self, factor: float, x: float, y: float) -> Self:
        """What is at the pixel (`x`, `y`) stays there."""
        right, down = x - self.width / 2, y - self.height / 2
        zoom = min(max(self.zoom * factor, _ZOOMS[0]), _ZOOMS[1])
        return replace(self.panned(-right, -down), zoom=zoom).panned(right, down)


def nearest(pixels: Scores, preferred: Mask, x: float, y: float, reach: float) -> Indexes:
    """The point nearest to a pixel, with any others at its very place, or none within `reach`."""
    (near,) = np.nonzero((np.abs(pixels[0] - x) <= reach) & (np.abs(pixels[1] - y) <= reach))
    distances = np.hypot(pixels[0, near] - x, pixels[1, near] - y)
    if np.any(preferred[near] & (distances <= reach)):
        distances[~preferred[near]] = np.inf
    return np.asarray(near[distances == distances.min(initial=reach)])


def inside(view: View, pixels: Scores, lasso: NDArray[np.float64]) -> Indexes:
    """The shown points within a polygon, whose corners are the rows of `lasso`.

    The polygon is filled on the pixels, which the points then look up, so that a long lasso costs
    no more than a short one. Going round a cluster twice leaves it inside.
    """
    (x0, y0), (x1, y1) = lasso.T, np.roll(lasso, -1, axis=0).T
    middles = np.arange(view.height)[:, None] + 0.5
    rows, edges = np.nonzero((y0 <= middles) != (y1 <= middles))
    crossings = x0[edges] + (rows + 0.5 - y0[edges]) * (x1 - x0)[edges] / (y1 - y0)[edges]
    columns = np.ceil(crossings - 0.5).clip(0, view.width).astype(int)
    turns = np.zeros((view.height, view.width + 1), np.int16)
    np.add.at(turns, (rows, columns), np.sign(y1 - y0)[edges].astype(np.int16))
    filled = turns.cumsum(axis=1, dtype=np.int16) != 0
    (shown,) = np.nonzero(view.shows(pixels))
    x, y = pixels.take(shown, axis=1).astype(np.int32)
    return np.asarray(shown[filled[y, x]])


def topmost(view: View, pixels: Scores, among: Mask, cell: float) -> Indexes:
    """Of the shown points `among`, the last in each square of `cell` pixels, in their order.

    It covers the others, so drawing costs at most what the screen holds, however large the corpus.
    """
    last = np.full(cells_of(view, pixels[:, :0], cell)[1], -1)
    for start in range(0, len(among), _BLOCK):
        block = pixels[:, start : start + _BLOCK]
        (shown,) = np.nonzero(among[start : start + _BLOCK] & view.shows(block))
        last[cells_of(view, block.take(shown, axis=1), cell)[0]] = start + shown
    return np.sort(last[last >= 0])


def cells_of(view: View, pixels: Scores, cell: float) -> tuple[NDArray[np.int32], int]:
    """The square that each of some shown points is in, and how many squares there are."""
    columns, rows = int(view.width / cell) + 2, int(view.height / cell) + 2
    x, y = (pixels / np.float32(cell)).astype(np.int32)
    return y * np.int32(columns) + x, columns * rows
