"""Which utterances the table lists, and in what order.

A row that stops passing the filter because it was just labelled stays where it is until the filter
is set again, so that nothing moves under the fingers.
"""

from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from intentlab.core.store import utterances
from intentlab.core.store.filters import Filter
from intentlab.core.store.project import Project
from intentlab.core.store.snapshot import Change, Changed, Ids, Snapshot
from intentlab.gui.selection import Selection
from intentlab.gui.suggestions import Suggestions
from intentlab.gui.waiting import Aside, result_of


@dataclass(frozen=True)
class Scope:
    """Rows that a view asked for, such as a matrix cell's, in the order given."""

    title: str
    ids: Ids


class Listing(QObject):
    changed = Signal()
    _searched = Signal()

    def __init__(
        self,
        parent: QObject,
        folder: Path,
        snapshot: Snapshot,
        selection: Selection,
        suggestions: Suggestions,
    ) -> None:
        super().__init__(parent)
        self._snapshot = snapshot
        self._selection, self._suggestions = selection, suggestions
        self.filter = Filter()
        self.scope: Scope | None = None
        self.ids: Ids = np.empty(0, np.int64)
        self._rows = np.full(1, -1, np.int32)  # by id
        self._searcher = Aside(folder)
        self._search: Future[Ids] | None = None
        self._search_keeps = False
        self._hits: Ids | None = None
        self._searched.connect(self._take_hits, Qt.ConnectionType.QueuedConnection)
        self._list()

    def rows_of(self, ids: Ids) -> Ids:
        """Where each of `ids` is listed, or -1."""
        return self._rows[np.minimum(ids, len(self._rows) - 1)].astype(np.int64)

    def row_of(self, utterance: int | None) -> int:
        return -1 if utterance is None else int(self._rows[min(utterance, len(self._rows) - 1)])

    def narrow(self, **changes: Any) -> None:
        """Change some fields of the filter."""
        before, self.filter = self.filter, replace(self.filter, **changes)
        if self.filter.query.strip() and self.filter.query != before.query:
            self._start_search(keep=False)
            return
        if not self.filter.query.strip():
            self._search = self._hits = None
        self._list()

    def show(self, title: str, ids: Ids) -> None:
        """List just `ids`, in that order and unfiltered, with the first one current."""
        self.scope = Scope(title, np.asarray(ids, np.int64))
        self.filter, self._search, self._hits = Filter(), None, None
        self._list(to_top=True)

    def reorder(self, ids: Ids) -> None:
        """Replace the scope's rows below the current one. It and those above it stay put."""
        if self.scope is not None:
            above = self.ids[: self.row_of(self._selection.current) + 1]
            below = ids[~np.isin(ids, above, kind="table")] if len(above) else ids
            self.scope = Scope(self.scope.title, np.concatenate([above, below]))
            self._list(keep=True)

    def show_all(self) -> None:
        self.scope, self.filter, self._search, self._hits = None, Filter(), None, None
        self._list()

    def reveal(self, ids: Ids, current: int | None = None) -> None:
        """Select `ids`, first lifting the filter if it hides any of them."""
        if np.any(self.rows_of(ids) < 0):
            self.show_all()
        self._selection.select(ids, current)

    def go_to(self, row: int) -> None:
        if len(self.ids):
            self._selection.select([int(self.ids[min(max(row, 0), len(self.ids) - 1)])])

    def finish_search(self) -> None:
        """Wait for the search under way, so that the next key acts on its results."""
        if self._search is not None:
            result_of(self._search)
            self._take_hits()

    def follow(self, change: Change) -> None:
        """Drop the rows that have gone and add new ones that pass."""
        snapshot, before = self._snapshot, self.filter
        self.filter = replace(
            before,
            source=before.source if before.source in snapshot.sources else None,
            intent=before.intent if before.intent in snapshot.intents else None,
        )
        if change.what & Changed.ROWS or self.filter != before:
            self._list(keep=True)
            if self._hits is not None and self._search is None:
                self._start_search(keep=True)

    def close(self) -> None:
        self._searcher.close()

    def _start_search(self, *, keep: bool) -> None:
        if self._search is not None:
            self._search.cancel()
        self._search_keeps = keep
        self._search = self._searcher.submit(partial(_find, self.filter.query))
        self._search.add_done_callback(lambda _: self._searched.emit())

    def _take_hits(self) -> None:
        if self._search is not None and self._search.done() and not self._search.cancelled():
            search, self._search = self._search, None
            self._hits = search.result()
            self._list(keep=self._search_keeps)

    def _list(self, *, keep: bool = False, to_top: bool = False) -> None:
        snapshot = self._snapshot
        ids = snapshot.ids if self.scope is None else snapshot.present(self.scope.ids)
        if self.filter != Filter():
            predicted = self._suggestions.best(ids) if self.filter.state == "disputed" else None
            passing = self.filter.passes(snapshot, ids, predicted)
            if self._hits is not None:
                passing &= np.isin(ids, self._hits, kind="table")
            ids = ids[passing | (self.rows_of(ids) >= 0) if keep else passing]

        row = self.row_of(self._selection.current)
        gone_above = (
            int(np.sum(~np.isin(self.ids[:row], ids, kind="table"))) if keep and row > 0 else 0
        )
        self.ids = ids
        self._rows = np.full(len(snapshot.source) + 1, -1, np.int32)
        self._rows[ids] = np.arange(len(ids))
        self.changed.emit()

        # Labelling acts on the selection, so nothing that is out of the list may stay selected.
        selected = self._selection.ids
        listed = selected[self.rows_of(selected) >= 0]
        if not len(ids):
            self._selection.select([])
        elif to_top or not len(listed):
            self.go_to(row - gone_above if keep else 0)
        elif len(listed) < len(selected):
            self._selection.select(listed, self._selection.current)


def _find(query: str, project: Project) -> Ids:
    return np.fromstring(utterances.search(project, query), np.int64, sep=",")
