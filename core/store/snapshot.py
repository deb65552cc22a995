"""The small columns of every utterance, in memory, for instant filters, counts and colours."""

from bisect import bisect_left
from copy import copy
from dataclasses import dataclass
from enum import Flag, auto
from itertools import chain, islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from intentlab.core.store import history, intents, sources
from intentlab.core.store.project import AMONG, Project, id_list

Ids = NDArray[np.int64]

NO_SPLIT, TRAIN, VAL, TEST = range(4)
SPLIT_CODES = {None: NO_SPLIT, "train": TRAIN, "val": VAL, "test": TEST}

_ROW = np.dtype(
    [
        ("id", "i8"),
        ("source", "i4"),
        ("position", "f8"),
        ("intent", "i4"),
        ("split", "i1"),
        ("flagged", "?"),
    ]
)
_COLUMNS = ("source", "position", "_standing", "split", "flagged", "_unsettled", "_own")
_UNSETTLED = -1  # in place of an intent, which spares reading a million rows' worth of NULLs
_MOMENT = 10_000  # rows that are read in about 20 ms
_SLOW_TO_ORDER = 300_000  # rows
_SELECT = (
    f"SELECT id, source, position, coalesce(intent, unsettled * {_UNSETTLED}, 0),"
    f" CASE split WHEN 'train' THEN {TRAIN} WHEN 'val' THEN {VAL} WHEN 'test' THEN {TEST}"
    f" ELSE {NO_SPLIT} END, note IS NOT NULL FROM utterances"
)


class Changed(Flag):
    NOTHING = 0
    CELLS = auto()  # labels, texts and the like
    ROWS = auto()  # which utterances there are, or their order
    INTENTS = auto()
    SOURCES = auto()
    VIEWER = auto()  # whose labels are shown: see `Project.blind`


@dataclass(frozen=True)
class Change:
    what: Changed
    utterances: Ids | None  # None when any may have changed


class Snapshot:
    """Arrays indexed by utterance id, where 0 means none. `ids` lists the project in order.

    While the project is `blind`, they hold the annotator's own labels and nobody else's.
    """

    def __init__(self, project: Project, *, empty: bool = False) -> None:
        self._project = project
        self._revision = history.revision(project)
        self.ids: Ids = np.empty(0, np.int64)
        self.intents: dict[int, intents.Intent] = {}
        self.sources: dict[int, sources.Source] = {}
        self._intent_rows: list[object] = []
        self._restored = project.setting("restored")
        self._viewer: str | None = None  # whose labels `_own` holds, in blind mode
        self._sizes = np.zeros(1, np.int64)  # utterances, by source
        self._unread = 1  # the id from which on rows have not been read
        self.source = np.zeros(1, np.int32)
        self.position = np.zeros(1, np.float64)
        self.split = np.zeros(1, np.int8)
        self.flagged = np.zeros(1, np.bool_)
        self._standing = np.zeros(1, np.int32)
        self._unsettled = np.zeros(1, np.bool_)
        self._own = np.zeros(1, np.int32)
        if not empty:
            self.sync()

    @property
    def intent(self) -> NDArray[np.int32]:
        return self._standing if self._viewer is None else self._own

    @property
    def unsettled(self) -> NDArray[np.bool_]:
        """Where annotators disagree, so that no label stands."""
        return self._unsettled if self._viewer is None else np.zeros(len(self.source), np.bool_)

    def sync(self) -> Change:
        """Catch up with every process's writes, reading only what they changed."""
        project = self._project
        with project.reading():
            what = self._sync_lists()
            # Reading every row in order is quicker than looking up a third of them.
            if (edited := self._edited(max(_MOMENT, self._unread // 3))) is None:
                self._clear()
            added = self._load("id >= ?", self._unread)
            if len(added) or edited is None:
                what |= Changed.CELLS | Changed.ROWS
            ids = np.array(edited or [], np.int64)
            if len(ids):
                what |= self._reload(ids)
            changed = None if edited is None else np.concatenate([added, ids])
            if (viewer := self._wanted_viewer()) != self._viewer:
                self._viewer, changed = viewer, None
                what |= Changed.CELLS | Changed.VIEWER
            if viewer is not None and what & Changed.CELLS:
                self._load_own(changed)
            self._unread = int(added.max(initial=self._unread - 1)) + 1
            self._revision, self._restored = history.revision(project), project.setting("restored")
        if what & (Changed.ROWS | Changed.SOURCES):
            self._sizes = np.bincount(self.source, minlength=max(self.sources, default=0) + 1)
            before, self.ids = self.ids, self._ordered()
            what = what & ~Changed.ROWS if np.array_equal(before, self.ids) else what | Changed.ROWS
        return Change(what, changed)

    def is_far_behind(self) -> bool:
        """Whether `sync` would take more than a moment."""
        rows = self._size()
        return rows > _MOMENT and (
            rows - self._unread > (_MOMENT if rows < _SLOW_TO_ORDER else 0)
            or self._wanted_viewer() != self._viewer
            or self._edited(_MOMENT) is None
        )

    def twin(self, project: Project) -> Self:
        """A copy that can `sync` on another thread, through that thread's `project`."""
        twin = copy(self)
        twin._project = project
        for name in _COLUMNS:
            setattr(twin, name, getattr(self, name).copy())
        return twin

    def become(self, twin: Self) -> None:
        vars(self).update(vars(twin), _project=self._project)

    def present(self, ids: Ids) -> Ids:
        """Those of `ids` that are in the project now."""
        ids = ids[ids < len(self.source)]
        return ids[np.isin(self.source[ids], list(self.sources))]

    def before(self, utterance: int) -> int:
        """The utterance just above this one in its source, or 0."""

        def place(each: int) -> tuple[int, float, int]:
            return self.source[each], self.position[each], each

        at = bisect_left(self.ids, place(utterance), key=place)
        above = int(self.ids[at - 1]) if at else 0
        return above if self.source[above] == self.source[utterance] else 0

    def labelled(self) -> Ids:
        return self.present(np.flatnonzero(self.intent > 0))

    def label_counts(self) -> dict[int, int]:
        size = max(self.intents, default=0) + 1
        counts = np.bincount(self.intent[self.ids], minlength=size)
        return {intent: int(counts[intent]) for intent in self.intents}

    def source_counts(self) -> dict[int, tuple[int, int]]:
        """Labelled and all utterances of each source."""
        counts = np.bincount(self.source[self.intent > 0], minlength=len(self._sizes))
        return {source: (int(counts[source]), int(self._sizes[source])) for source in self.sources}

    def _edited(self, most: int) -> list[int] | None:
        """The ids to read again, or None for all."""
        if self._project.setting("restored") != self._restored:
            return None
        return history.utterances_changed_since(self._project, self._revision, most)

    def _wanted_viewer(self) -> str | None:
        return self._project.annotator if self._project.blind else None

    def _clear(self) -> None:
        """The arrays keep their length, since views may still hold ids that have gone."""
        for name in _COLUMNS:
            setattr(self, name, np.zeros_like(getattr(self, name)))
        self._unread = 1

    def _sync_lists(self) -> Changed:
        what = Changed.NOTHING
        rows = self._project.execute("SELECT * FROM intents").fetchall()
        if rows != self._intent_rows:
            self._intent_rows, self.intents = rows, intents.load(self._project)
            what |= Changed.INTENTS
        if (latest := sources.load(self._project)) != self.sources:
            self.sources = latest
            what |= Changed.SOURCES
        return what

    def _reload(self, ids: Ids) -> Changed:
        self._grow(int(ids.max()) + 1)
        source, position = self.source[ids], self.position[ids]
        for name in _COLUMNS:
            getattr(self, name)[ids] = 0  # and so they stay, if they were deleted
        self._load(f"id {AMONG}", id_list(ids.tolist()))
        still = np.all((source == self.source[ids]) & (position == self.position[ids]))
        return Changed.CELLS if still else Changed.CELLS | Changed.ROWS

    def _load(self, condition: str, parameter: object) -> Ids:
        self._grow(self._size())
        cursor = self._project.execute(f"{_SELECT} WHERE {condition}", parameter)
        loaded = [np.empty(0, np.int64)]
        while len(rows := np.fromiter(islice(cursor, _MOMENT), _ROW)):
            loaded.append(ids := rows["id"].copy())
            for name in ("source", "position", "split", "flagged"):
                getattr(self, name)[ids] = rows[name]
            self._standing[ids] = np.maximum(rows["intent"], 0)
            self._unsettled[ids] = rows["intent"] == _UNSETTLED
        return np.concatenate(loaded)

    def _size(self) -> int:
        return int(self._project.value("SELECT max(id) FROM utterances") or 0) + 1

    def _load_own(self, ids: Ids | None) -> None:
        among = [] if ids is None else [id_list(ids.tolist())]
        rows = self._project.execute(
            "SELECT utterance, coalesce(intent, 0), max(id) FROM labels WHERE annotator = ?"
            + (f" AND utterance {AMONG} GROUP BY utterance" if among else " GROUP BY +utterance"),
            *(self._viewer, *among),
        )
        own = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3)
        own = own[own[:, 0] < len(self._own)]
        self._own[slice(None) if ids is None else ids] = 0
        self._own[own[:, 0]] = own[:, 1]

    def _grow(self, size: int) -> None:
        if size > len(self.source):
            for name in _COLUMNS:
                column = getattr(self, name)
                setattr(self, name, np.pad(column, (0, size - len(column))))

    def _ordered(self) -> Ids:
        ids = np.flatnonzero(np.isin(self.source, list(self.sources)))
        source, position = self.source[ids], self.position[ids]
        step = np.diff(source)
        if np.all((step > 0) | ((step == 0) & (np.diff(position) >= 0))):
            return ids
        return ids[np.lexsort((position, source))]
