"""Every utterance's coordinates under one projection. Light enough for the window."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from intentlab.core.options import Options, option
from intentlab.core.projection import MAX_WINDOW
from intentlab.core.projection.base import METHODS
from intentlab.core.store.snapshot import Ids
from intentlab.core.training.rows import Scores
from intentlab.core.wording import count

EMBEDDING = "embedding"
PROJECTIONS = METHODS | {EMBEDDING: "Embedding"}
COMPONENTS = 10  # of kernel PCA and LSA
CACHE = "cache"  # the folder, in a project, of what can be computed again
_STALE = 0.1


@dataclass(frozen=True)
class Choice(Options):
    projection: str = option("kpca", "How texts become points.", choices=tuple(PROJECTIONS))
    window: int = option(1, "Words in a frame of the DTA kernel.", low=1, high=MAX_WINDOW)

    @property
    def components(self) -> int:
        return 2 if self.projection == EMBEDDING else COMPONENTS

    def file(self, project: Path, part: str) -> Path:
        window = self.window if self.projection == "kpca" else ""
        return project / CACHE / f"map-{self.projection}{window}-{part}.safetensors"


@dataclass(frozen=True)
class Placed:
    ids: Ids
    coordinates: Scores  # a row for each
    digests: NDArray[np.int64]  # of the texts that were placed; 0 while a place is provisional


@dataclass
class Points:
    """Arrays indexed by utterance id. An utterance that has no place yet is NaN."""

    coordinates: Scores  # a row for each component, so that a view reads just two
    digests: NDArray[np.int64]
    explained: Scores  # each component's share of the variance; empty for the embedding
    newest: int = 0  # the last utterance that the fit knew
    seal: int = 0  # ties these points to the fit that placed them

    @classmethod
    def none(cls, choice: Choice) -> Self:
        empty = np.empty((choice.components, 0), np.float32)
        return cls(empty, np.empty(0, np.int64), np.empty(0, np.float32))

    def put(self, placed: Placed) -> None:
        self.reach(placed.ids)
        self.coordinates[:, placed.ids] = placed.coordinates.T
        self.digests[placed.ids] = placed.digests

    def reach(self, ids: Ids) -> None:
        """Make room for `ids`."""
        if (more := int(ids.max(initial=0)) + 1 - len(self.digests)) > 0:
            self.coordinates = np.pad(self.coordinates, ((0, 0), (0, more)), constant_values=np.nan)
            self.digests = np.pad(self.digests, (0, more))

    def checksum(self) -> int:
        """The same for two that hold the same texts under the same fit."""
        return zlib.crc32(self.digests.data, self.seal)

    def staleness(self, ids: Ids) -> str:
        """A sentence, if so many of `ids` are newer than the fit that another would differ."""
        later = int(np.count_nonzero(ids > self.newest))
        if not self.newest or later <= _STALE * len(ids):
            return ""
        return f"{count(later, 'utterance')} came after the fit. Refit to let them shape the map."

    def axis_title(self, component: int) -> str:
        if not len(self.explained):
            return ""
        return f"Component {component + 1} ({self.explained[component]:.1%} of the variance)"

    def save(self, path: Path) -> None:
        save_file({name: np.asarray(value) for name, value in vars(self).items()}, path)

    @classmethod
    def cached(cls, project: Path, choice: Choice) -> Self:
        """The points as they were last saved, or none if that file is missing or damaged."""
        try:
            found = load_file(choice.file(project, "points"), backend="pread")
            coordinates, digests = found["coordinates"], found["digests"]
            explained = found["explained"].reshape(-1)
            points = cls(coordinates, digests, explained, int(found["newest"]), int(found["seal"]))
            whole = coordinates.shape == (choice.components, *digests.shape)
        except (OSError, SafetensorError, KeyError, TypeError):
            whole = False
        return points if whole and len(explained) in (0, COMPONENTS) else cls.none(choice)
