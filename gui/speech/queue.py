"""Transcription jobs, one after another, and the files that are not yet in the project."""

from collections import deque
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from intentlab.asr.recordings import PARTIAL, TRUNCATED
from intentlab.asr.transcribe import FAILED, SKIPPED, Item, Outcome, Request, files_in, transcribe
from intentlab.core.jobs import cores
from intentlab.core.wording import count
from intentlab.gui.jobs import Job
from intentlab.gui.session import Session
from intentlab.gui.speech.activity import activity_of


class Queue(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.files: dict[Path, str] = {}  # each with what went wrong, if anything
        self.waiting: set[Item] = set()
        self.activity = activity_of(session)
        self.job: Job | None = None
        self._requests: deque[Request] = deque()

    def add(self, paths: list[Path]) -> None:
        """List files, and the recordings in folders, without starting on them."""
        for path in paths:
            if path.is_dir():
                self._session.jobs.start(
                    "Finding recordings", partial(files_in, path)
                ).finished.connect(self.add)
            else:
                self.files[path.absolute()] = ""
        self.changed.emit()

    def drop(self, paths: list[Path]) -> None:
        for path in paths:
            self.files.pop(path, None)
        self.changed.emit()

    def idle(self, item: Item) -> bool:
        return item not in self.waiting and item not in self.activity.sources

    def submit(self, request: Request) -> None:
        self.waiting.update(request.items)
        # The job yields to the window, so on two cores it can have both.
        self._requests.append(replace(request, workers=max(min(cores(), 2), cores() - 1)))
        if self.job is None:
            self._next()
        self.changed.emit()

    def cancel(self) -> None:
        if self.job is not None:
            self.job.cancel()

    def _next(self) -> None:
        request = self._requests.popleft()
        first, *others = request.items
        known = self._session.snapshot.sources
        name = (
            first.name if isinstance(first, Path) else known[first].name if first in known else ""
        )
        title = count(len(request.items), "recording") if others else f"Transcribing {name}"
        outcomes: list[list[Outcome]] = []
        job = self._session.jobs.start(title, partial(transcribe, self._session.folder, request))
        self.job = job
        job.partial.connect(self._note)
        job.failed.connect(lambda failure: self.failed.emit(failure.message))
        job.finished.connect(outcomes.append)
        job.ended.connect(lambda: self._ended(request, outcomes[0] if outcomes else None))

    def _note(self, outcome: Outcome) -> None:
        self.waiting.discard(outcome.item)
        if isinstance(outcome.item, Path) and outcome.status == FAILED:
            self.files[outcome.item] = outcome.remark
        elif isinstance(outcome.item, Path):
            self.files.pop(outcome.item, None)
        if outcome.source is not None and outcome.status != SKIPPED:
            others = self.activity.sources - {outcome.source}
            going = outcome.status == PARTIAL
            self.activity.set_sources(others | {outcome.source} if going else others)
        self.changed.emit()

    def _ended(self, request: Request, outcomes: list[Outcome] | None) -> None:
        """With no outcomes the job failed or was cancelled, and the rest of the queue goes too."""
        self.job = None
        self.activity.set_sources(frozenset())
        self.waiting.difference_update(request.items)
        if outcomes is None:
            self._requests.clear()
            self.waiting.clear()
        elif outcomes:
            self._tell(outcomes)
        if self._requests:
            self._next()
        self.changed.emit()

    def _tell(self, outcomes: list[Outcome]) -> None:
        told = [
            f"{each.name} is already transcribed." if each.status == SKIPPED else str(each)
            for each in outcomes
            if each.remark or len(outcomes) == 1
        ]
        if len(outcomes) > 1:
            done = sum(each.status not in (FAILED, SKIPPED) for each in outcomes)
            told.insert(0, f"Transcribed {done:,} of {count(len(outcomes), 'recording')}.")
        problem = any(each.status in (FAILED, TRUNCATED) for each in outcomes)
        self._session.tell("\n".join(told[:6]), problem)
