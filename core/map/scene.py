"""What a map shows at one moment: the placed utterances, from the bottom to the top."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from intentlab.core.map.geometry import Mask, View
from intentlab.core.map.groups import Group, Keys
from intentlab.core.map.points import Points
from intentlab.core.store.snapshot import Ids
from intentlab.core.training.rows import Scores


@dataclass(frozen=True)
class Scene:
    ids: Ids = field(default_factory=lambda: np.empty(0, np.int64))
    xy: Scores = field(default_factory=lambda: np.empty((2, 0), np.float32))  # a row for each axis
    members: Keys = field(default_factory=lambda: np.empty(0, np.int32))  # indexes into `groups`
    lit: Mask = field(default_factory=lambda: np.empty(0, np.bool_))  # the rest are dimmed
    groups: tuple[Group, ...] = ()
    axes: tuple[str, str] = ("", "")  # their titles; none if only distances mean anything

    @classmethod
    def of(
        cls,
        points: Points,
        components: tuple[int, int],
        ids: Ids,
        groups: list[Group],
        members: Keys,
        listed: Mask | None = None,
        isolated: Collection[int] = (),
    ) -> Self:
        """Lit are those of `ids` that are `listed` and, if any groups are, in an `isolated` one."""
        points.reach(ids)
        order = _mixed(len(ids))
        order = order[np.isfinite(points.coordinates[0])[ids][order]]
        layers = np.array([group.layer for group in groups], np.int8)[members]
        order = order[np.argsort(layers[order], kind="stable")]
        ids, members = ids[order], members[order]
        lit = np.array([not isolated or group.key in isolated for group in groups])[members]
        if listed is not None:
            lit &= listed[order]
        xy = np.stack([points.coordinates[component].take(ids) for component in components])
        across, down = map(points.axis_title, components)
        return cls(ids, xy, members, lit, tuple(groups), (across, down))

    def counts(self) -> list[tuple[Group, int]]:
        """The groups that have any points."""
        counts = np.bincount(self.members, minlength=len(self.groups)).tolist()
        return [each for each in zip(self.groups, counts, strict=True) if each[1]]

    def fitted(self, view: View) -> View:
        return view.around(self.xy, square=not self.axes[0])


def _mixed(count: int) -> Ids:
    """An order in which no part of a sorted file is drawn over all the rest."""
    stride = int(count * 0.618) + 1
    while math.gcd(stride, count) > 1:
        stride += 1
    order = np.arange(0, count * stride, stride)
    order %= max(count, 1)
    return order
