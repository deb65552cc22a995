"""What a run said about every utterance. Reading it needs no model and no heavy library."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from intentlab.core.exceptions import UserError
from intentlab.core.files import replacing
from intentlab.core.jobs import Report
from intentlab.core.store import intents
from intentlab.core.store.project import Project
from intentlab.core.store.snapshot import TEST, TRAIN, VAL, Snapshot
from intentlab.core.training import runs
from intentlab.core.training.corpus import Corpus
from intentlab.core.training.predictor import Predictor
from intentlab.core.training.rows import Indexes, Scores
from intentlab.core.training.split import Split

TOP = 9  # intents kept for each utterance: one for each digit key
FILE = "predictions.safetensors"


@dataclass(frozen=True)
class Predictions:
    ids: Indexes  # utterances, in the corpus's order
    sequences: Indexes
    true: NDArray[np.int32]  # the label when the run was trained; 0 for none
    splits: NDArray[np.int8]  # the part that each row played; NO_SPLIT if unlabelled
    intents: NDArray[np.int32]  # the likeliest for each, best first; stored in fewer bits
    chances: Scores
    folds: NDArray[np.int8] | None = None  # if cross-validated, the fold that tested each, from 1
    texts: NDArray[np.uint32] | None = None  # the `checksums` of what was read; early runs lack it

    @cached_property
    def _rows(self) -> Indexes:
        rows = np.full(self.ids.max(initial=0) + 2, -1, np.int32)
        rows[self.ids] = np.arange(len(self.ids))
        return rows

    def rows_of(self, ids: Indexes) -> Indexes:
        """Where `ids` are in these arrays, or -1 for utterances added since."""
        return self._rows[np.minimum(ids, len(self._rows) - 1)]

    def outdated(self, ids: Indexes, texts: Sequence[str]) -> NDArray[np.bool_]:
        """Which utterances were added since, or may have had another text when they were read."""
        rows = self.rows_of(ids)
        if self.texts is None:
            return np.asarray((rows < 0) | (self.true[rows] == 0))
        return np.asarray((rows < 0) | (self.texts[rows] != checksums(texts)))

    def best(self, ids: Indexes) -> NDArray[np.int32]:
        """The predicted intent of each utterance, or 0."""
        rows = self.rows_of(ids)
        return np.where(rows < 0, 0, self.intents[rows, 0].astype(np.int32))

    def ranked(self, utterance: int) -> list[tuple[int, float]]:
        """An utterance's likeliest intents with their probabilities, best first."""
        row = self.rows_of(np.array([utterance]))[0]
        totals: dict[int, float] = {}
        if row >= 0:
            for intent, chance in zip(self.intents[row], self.chances[row], strict=True):
                totals[int(intent)] = totals.get(int(intent), 0.0) + float(chance)
        return list(totals.items())

    def changed_labels(self, snapshot: Snapshot) -> Indexes:
        """The utterances labelled, relabelled, cleared or deleted since. Merges do not count."""
        size = max(len(snapshot.intent), len(self._rows))
        then, now = np.zeros((2, size), np.int32)
        known, labelled = np.flatnonzero(self.true > 0), snapshot.labelled()
        then[self.ids[known]], now[labelled] = self.true[known], snapshot.intent[labelled]
        return np.flatnonzero(then != now)

    def after_merges(self, successors: Mapping[int, int]) -> Self:
        """With each intent that has since been merged replaced by the one that took it."""
        if not successors:
            return self
        size = (
            max(int(self.true.max()), int(self.intents.max()), *successors, *successors.values())
            + 1
        )
        now = np.arange(size, dtype=np.int32)
        now[list(successors)] = list(successors.values())
        return replace(
            self, true=now[self.true], intents=now.astype(np.min_scalar_type(size))[self.intents]
        )

    def save(self, folder: Path) -> None:
        arrays = {name: getattr(self, name) for name in self.__dataclass_fields__}
        arrays["intents"] = self.intents.astype(np.min_scalar_type(self.intents.max(initial=0)))
        with replacing(folder / FILE) as draft:
            save_file({name: each for name, each in arrays.items() if each is not None}, draft)


def checksums(texts: Sequence[str]) -> NDArray[np.uint32]:
    return np.fromiter((zlib.crc32(text.encode()) for text in texts), np.uint32, len(texts))


def predict_corpus(
    predictor: Predictor, corpus: Corpus, split: Split, refitted: bool, report: Report
) -> Predictions:
    parts = np.zeros(len(corpus.ids), np.int8)
    parts[split.train], parts[split.test] = TRAIN, TEST
    parts[split.val] = TRAIN if refitted else VAL
    top = predictor.top(corpus.rows, TOP, report)
    true = corpus.labels.astype(np.int32)
    texts = checksums(corpus.rows.texts)
    return Predictions(corpus.ids, corpus.rows.sequences, true, parts, *top, texts=texts)


def stored_predictions(project: Project, run: int) -> Predictions:
    """A run's predictions, in terms of the intents that it was trained on."""
    try:
        return Predictions(**load_file(runs.folder_of(project, run) / FILE, backend="pread"))
    except (OSError, SafetensorError, TypeError) as error:
        raise runs.damaged(run) from error


def load_predictions(project: Project, run: int) -> Predictions:
    """A run's predictions, in terms of the project's intents as they are now."""
    return stored_predictions(project, run).after_merges(intents.successors(project))


def labels_changed(project: Project, run: runs.Run, snapshot: Snapshot) -> int | None:
    """How many labels have changed since a run, or None if its files cannot tell."""
    try:
        return len(load_predictions(project, run.id).changed_labels(snapshot))
    except UserError:
        return None
