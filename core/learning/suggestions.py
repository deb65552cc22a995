"""What the learner has said about each utterance, and accepting it. Light enough for the window."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from intentlab.core.jobs import Report
from intentlab.core.store import labels
from intentlab.core.store.history import edit
from intentlab.core.store.project import AMONG, Project, id_list
from intentlab.core.store.snapshot import TEST, Ids, Snapshot
from intentlab.core.training.predictions import TOP, Predictions
from intentlab.core.training.rows import Scores
from intentlab.core.wording import count


@dataclass(frozen=True)
class Guesses:
    """The `TOP` likeliest intents of some utterances, best first, and padded with 0."""

    ids: Ids
    intents: NDArray[np.int32]
    chances: Scores

    @classmethod
    def none(cls, ids: Ids) -> Self:
        return cls(ids, np.zeros((len(ids), TOP), np.int32), np.zeros((len(ids), TOP), np.float32))


def gather(table: Predictions | None, guesses: Guesses) -> Predictions:
    """Write `guesses` into `table`, which has a row for every id, or into a larger copy of it."""
    needed = int(guesses.ids.max(initial=0)) + 1
    kind = np.min_scalar_type(guesses.intents.max(initial=0))
    if table is None or len(table.ids) < needed or not np.can_cast(kind, table.intents.dtype):
        table = _with_room(table, needed * 9 // 8 + 1, kind)
    table.intents[guesses.ids], table.chances[guesses.ids] = guesses.intents, guesses.chances
    return table


def _with_room(table: Predictions | None, rows: int, kind: np.dtype[Any]) -> Predictions:
    """In the smallest types that will do, since the window holds this for every utterance."""
    if table is not None:
        rows, kind = max(rows, len(table.ids)), np.promote_types(kind, table.intents.dtype)
    unused: Any = np.zeros(rows, np.int8)  # the sequences, labels and splits of a run
    columns: Any = np.zeros((rows, TOP), kind), np.zeros((rows, TOP), np.float16)
    larger = Predictions(np.arange(rows), unused, unused, unused, *columns)
    if table is not None:
        larger.intents[table.ids], larger.chances[table.ids] = table.intents, table.chances
    return larger


@dataclass(frozen=True)
class Offer:
    """Suggestions that could become labels, the least sure first."""

    ids: Ids
    intents: NDArray[np.int32]
    chances: Scores

    @property
    def expected_errors(self) -> float:
        return float(np.sum(1 - self.chances))

    def above(self, least: float) -> Self:
        start = self.chances.searchsorted(np.float32(least))
        return type(self)(self.ids[start:], self.intents[start:], self.chances[start:])


def offer(snapshot: Snapshot, predictions: Predictions, ids: Ids) -> Offer:
    """The suggestion for each of `ids` that has no label, is no test row and is not in dispute."""
    ids = ids[
        (snapshot.intent[ids] == 0) & (snapshot.split[ids] != TEST) & ~snapshot.unsettled[ids]
    ]
    ids = ids[np.isin(predictions.best(ids), list(snapshot.intents))]
    chances = predictions.chances[predictions.rows_of(ids), 0].astype(np.float32)
    order = np.argsort(chances)
    return Offer(ids[order], predictions.best(ids[order]), chances[order])


def accept(folder: Path, annotator: str, offered: Offer, report: Report) -> int:
    """The job that accepts an offer as one undo step. It spares rows that have changed since."""
    report.progress(0, 0, "Storing the labels")
    with (
        Project(folder) as project,
        edit(project, f"Accept {count(len(offered.ids), 'suggestion')}"),
    ):
        project.annotator = annotator
        rows = project.execute(
            f"SELECT id FROM utterances WHERE id {AMONG}"
            " AND intent IS NULL AND unsettled IS NULL AND split IS NOT 'test'",
            id_list(offered.ids.tolist()),
        )
        free = np.isin(offered.ids, [utterance for (utterance,) in rows])
        for intent in np.unique(offered.intents[free]).tolist():
            chosen = np.sort(offered.ids[free & (offered.intents == intent)])
            labels.label(project, chosen.tolist(), intent, "accepted")
    return int(free.sum())
