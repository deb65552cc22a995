"""The job that stays behind the window, follows the project's edits and keeps suggesting.

It reports `Guesses`, `Queue`, `Status` and `Neighbours` as partial results. Importing this is light
enough for the window.
"""

from __future__ import annotations

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty
from typing import TYPE_CHECKING

import numpy as np

from intentlab.core.embedding import encoders
from intentlab.core.embedding.cache import Cache
from intentlab.core.embedding.embed import embed
from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Event, Progress, Report
from intentlab.core.store import history, utterances
from intentlab.core.store.project import Project
from intentlab.core.store.snapshot import TEST, Changed, Ids, Snapshot
from intentlab.core.training.corpus import Corpus, accepted_in_bulk, read_corpus

if TYPE_CHECKING:
    from intentlab.core.learning.learner import Learner

NEIGHBOURS = 200
QUEUED = 100_000  # utterances; reordering a million would stall the window
_POLL = 0.05  # seconds between looks at the project
_CHOICE_INTERVAL = 1.0  # seconds between looks for the encoder, which another job may download
_QUEUE_INTERVAL = 2.0  # seconds between queues, while stale rows are being worked off
_AT_ONCE = 300  # new texts that are embedded on the spot; more go to the background
_FEW = 1_000  # edited rows that are compared one by one; more, and everything is read again


@dataclass(frozen=True)
class Status:
    revision: int  # of the project, up to which the labels have been learnt
    labels: int
    encoder: str  # that the project asks for
    downloaded: bool
    guessing: bool  # false until there are two intents
    embedded: bool  # false on n-grams alone
    settled: bool  # every row has been scored since the last change
    embedding: float | None = None  # the share done, while texts are being embedded
    problem: str = ""  # why the encoder cannot be used


@dataclass(frozen=True)
class Queue:
    """The unlabelled utterances outside the test split, the most useful first."""

    ids: Ids


@dataclass(frozen=True)
class Neighbours:
    """The answer to an utterance's id in the inbox: it, then those most like it."""

    ids: Ids


def serve(folder: Path, report: Report) -> None:
    """Never downloads: an encoder that is not on the disk leaves it on n-grams."""
    with Project(folder) as project, ThreadPoolExecutor(1) as background:
        service = _Service(project, background, report)
        while not report.stopping():
            busy = service.step()
            with suppress(Empty):
                service.answer(report.inbox.get(block=not busy, timeout=_POLL))


class _Service:
    def __init__(self, project: Project, background: ThreadPoolExecutor, report: Report) -> None:
        self._project, self._background, self._report = project, background, report
        self._choice: tuple[str, Path | None] = encoders.NONE, None  # the name, and where it is
        self._choice_due = 0.0
        self._snapshot = Snapshot(project)
        self._learner: Learner | None = None
        self._embedding: Future[Learner] | None = None
        self._done = 0.0
        self._problem = ""
        self._version = self._revision = -1
        self._queue_due = 0.0
        self._status: Status | None = None

    def step(self) -> bool:
        """Do a moment's work, and tell whether more is waiting."""
        self._follow()
        learner = self._learner
        if learner and learner.stale.any():
            self._report.partial(learner.refresh())
        busy = bool(learner and learner.stale.any())
        if (
            learner
            and self._queue_due < np.inf
            and (not busy or time.monotonic() >= self._queue_due)
        ):
            self._report.partial(Queue(learner.corpus.ids[learner.useful()[:QUEUED]]))
            self._queue_due = time.monotonic() + _QUEUE_INTERVAL if busy else np.inf
        status = Status(
            self._revision,
            len(learner.taught()) if learner else 0,
            encoder=self._choice[0],
            downloaded=self._choice[1] is not None,
            guessing=bool(learner and learner.ridge),
            embedded=bool(learner and learner.reader.encoder),
            settled=not busy,
            embedding=round(self._done, 2) if self._embedding else None,
            problem=self._problem,
        )
        if status != self._status:
            self._status = status
            self._report.partial(status)
        return busy

    def answer(self, utterance: int) -> None:
        self._follow()
        found = np.array([utterance])
        if self._learner and len(row := np.flatnonzero(self._learner.corpus.ids == utterance)):
            found = self._learner.corpus.ids[self._learner.neighbours(int(row[0]), NEIGHBOURS)]
        self._report.partial(Neighbours(found))

    def _follow(self) -> None:
        """Catch up with the project, and with the embedding in the background."""
        ready = self._embedding if self._embedding and self._embedding.done() else None
        version = self._project.value("PRAGMA data_version")
        rechosen = self._rechoose()
        if version == self._version and not ready and not rechosen:
            return
        self._version, self._queue_due = version, 0.0
        with self._project.reading():
            self._revision = history.revision(self._project)
            change = self._snapshot.sync()
            plain = not (ready or rechosen or change.what & Changed.ROWS)
            relabelled = self._relabelled(change.utterances) if plain else None
            corpus = read_corpus(self._project) if relabelled is None else None
        try:
            if ready:
                self._embedding = None
                self._learner = ready.result()
                self._learner.stale += 1
            if corpus:
                self._take(corpus)
            elif self._learner and relabelled is not None:
                unread = (
                    accepted_in_bulk(self._project) if len(relabelled) > 1 else self._learner.unread
                )
                self._learner.note(self._snapshot.intents, unread)
                labels = self._snapshot.intent[self._learner.corpus.ids[relabelled]]
                self._learner.teach(relabelled, labels.astype(np.int64), Report())
            if corpus and self._learner:
                self._learner.note(corpus.intents, corpus.accepted)
                self._learner.teach(corpus.ids[:0], corpus.ids[:0], Report())
        except UserError as error:  # the encoder cannot be loaded
            self._learner, self._problem = None, str(error)
            self._take(read_corpus(self._project))

    def _rechoose(self) -> bool:
        if time.monotonic() < self._choice_due:
            return False
        self._choice_due = time.monotonic() + _CHOICE_INTERVAL
        name = encoders.encoder_of(self._project)
        before, self._choice = self._choice, (name, encoders.find(name))
        if before != self._choice:
            self._problem = ""
        return before != self._choice

    def _relabelled(self, ids: Ids | None) -> Ids | None:
        """The learner's rows for `ids`, if nothing that it reads has changed but their labels."""
        if not self._learner or ids is None or len(ids) > _FEW:
            return None
        corpus = self._learner.corpus
        rows = np.flatnonzero(np.isin(corpus.ids, ids))
        now = utterances.fetch(self._project, ids.tolist())
        for row in rows.tolist():
            each = now[int(corpus.ids[row])]
            read = corpus.rows.texts[row], corpus.rows.speakers[row], corpus.splits[row]
            if read != (each.text, each.speaker, self._snapshot.split[each.id]):
                return None
        return rows

    def _take(self, corpus: Corpus) -> None:
        from intentlab.core.learning.learner import Learner

        if np.all(corpus.splits == TEST):
            self._learner = None
            self._report.partial(Queue(corpus.ids[:0]))
            return
        learner = self._learner
        encoder = None if self._embedding or self._problem else self._choice[1]
        if encoder:
            known = set(learner.corpus.rows.texts) if learner and learner.reader.encoder else set()
            if Cache(encoder).missing(list(set(corpus.rows.texts) - known)) > _AT_ONCE:
                self._done = 0.0
                self._embedding = self._background.submit(self._embed, corpus, encoder)
                encoder = None  # n-grams will do meanwhile
        if learner and learner.reader.encoder == encoder and learner.suits(corpus):
            learner.update(corpus, Report())
        else:
            self._learner = learner = None  # to free its memory first
            self._learner = Learner(corpus, encoder, Report())
            if encoder:  # so that the first new intent or edited text does not wait for torch
                self._background.submit(_warm_up, encoder)

    def _embed(self, corpus: Corpus, encoder: Path) -> Learner:
        from intentlab.core.learning.learner import Learner

        def watch(event: Event) -> None:
            if isinstance(event, Progress) and event.total:
                self._done = event.done / event.total

        embed(corpus.rows.texts, encoder, Report(watch))  # all in one go, for the progress
        return Learner(corpus, encoder, Report())


def _warm_up(encoder: Path) -> None:
    from intentlab.core.embedding.network import encode

    encode(["warm"], encoder)
