"""Applying a run to a project's utterances, as suggestions. No label is ever written here."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from intentlab.core.jobs import Report
from intentlab.core.store import intents, utterances
from intentlab.core.store.project import Project
from intentlab.core.store.snapshot import TEST, Snapshot
from intentlab.core.training import runs
from intentlab.core.training.corpus import Corpus, read_corpus
from intentlab.core.training.predictions import (
    Predictions,
    checksums,
    load_predictions,
    stored_predictions,
)
from intentlab.core.training.predictor import Predictor
from intentlab.core.training.rows import ALONE, Indexes

_BATCH = 5_000


def apply_run(folder: Path, run: int, report: Report) -> int:
    """The job that predicts the utterances added or reworded since a run. Returns how many.

    A test row keeps the answer that it was scored on, so the run's scores stay as they were.
    """
    with Project(folder) as project:
        report.progress(0, 0, "Reading the utterances")
        old = stored_predictions(project, run)
        corpus = read_corpus(project, runs.find(project, run).plan["text"])
        home = runs.folder_of(project, run)
    rows = old.rows_of(corpus.ids)
    tested = (rows >= 0) & (old.splits[rows] == TEST)
    due = np.flatnonzero(old.outdated(corpus.ids, corpus.rows.texts) & ~tested)
    if not len(due):
        return 0
    context = corpus.rows.with_context(due)
    top = Predictor.load(home).top(corpus.rows.take(context), old.intents.shape[1], report)
    now = _with_room(old, corpus, np.flatnonzero(rows < 0))
    places, at = now.rows_of(corpus.ids[due]), np.searchsorted(context, due)
    now.intents[places], now.chances[places] = top[0][at], top[1][at]
    texts = np.zeros(len(now.ids), np.uint32)
    if old.texts is None:  # what an early run read is unknown, and is taken to be today's text
        texts[now.rows_of(corpus.ids)] = checksums(corpus.rows.texts)
    else:
        texts[: len(old.ids)] = old.texts
        texts[places] = checksums(corpus.rows.texts_at(due))
    replace(now, texts=texts).save(home)
    return len(due)


def _with_room(old: Predictions, corpus: Corpus, new: Indexes) -> Predictions:
    """A copy of `old` with blank predictions for the corpus's `new` rows."""
    sequences = corpus.rows.sequences[new]
    sequences = np.where(sequences == ALONE, ALONE, sequences + old.sequences.max() + 1)
    more = (0, len(new))
    return Predictions(
        np.concatenate([old.ids, corpus.ids[new]]),
        np.concatenate([old.sequences, sequences]),
        np.pad(old.true, more),
        np.pad(old.splits, more),
        np.pad(old.intents.astype(np.int32), (more, (0, 0))),  # stored in as few bits as fit
        np.pad(old.chances, (more, (0, 0))),
        None if old.folds is None else np.pad(old.folds, more),
    )


def suggestions(project: Project, run: int) -> Iterator[list[dict[str, Any]]]:
    """What a run suggests for each unlabelled utterance that it has seen, a batch at a time."""
    predictions, snapshot = load_predictions(project, run), Snapshot(project)
    known = intents.load(project)
    ids = snapshot.ids[snapshot.intent[snapshot.ids] == 0]
    for start in range(0, len(ids), _BATCH):
        batch = ids[start : start + _BATCH].tolist()
        rows = utterances.fetch(project, batch)
        yield [
            {"id": at, "text": rows[at].text, "label": known[intent].name, "confidence": chance}
            for at in batch
            for intent, chance in [each for each in predictions.ranked(at) if each[0] in known][:1]
            if at in rows
        ]
