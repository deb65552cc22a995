"""The open project and the state that its views share. Views know this, and never each other."""

from collections.abc import Callable, Sized
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from intentlab.core.exceptions import Damaged, UserError, explain, is_damage
from intentlab.core.store import utterances
from intentlab.core.store.project import Project, TooLong
from intentlab.core.store.snapshot import Change, Changed, Snapshot
from intentlab.core.training import runs
from intentlab.core.training.predictions import Predictions, load_predictions
from intentlab.gui.actions import Actions
from intentlab.gui.jobs import Jobs
from intentlab.gui.listing import Listing
from intentlab.gui.selection import Selection
from intentlab.gui.settings import settings
from intentlab.gui.suggestions import Suggestions
from intentlab.gui.waiting import Aside, is_waiting, result_of

T = TypeVar("T")
_MANY = 5_000  # rows, which no edit gets through in a moment
_LARGE = 200_000  # rows, whose predictions take more than a moment to read
_PATIENCE, _REMINDER = 400, 5_000  # ms before the user is told of a wait, and told again
_POLL = 250  # ms between looks for other processes' writes
_SETTLE = 120  # ms
_CHECKPOINT = 30_000  # ms without a change; see `project._LOG_PAGES` for why it is so long


class Session(QObject):
    # The snapshot has changed. This is on the path of every key press, so slots must be instant.
    changed = Signal(object)  # a `snapshot.Change`
    # The same, a moment later and gathered, for counts, colours and whatever else costs more.
    settled = Signal(object)  # the `snapshot.Changed` flags since last time
    labelled = Signal()  # by a key or the picker, after the move to the next row
    runs_changed = Signal()
    run_changed = Signal()  # `run` or its `predictions`
    told = Signal(str, bool)  # a sentence for the user, and whether it is a problem
    workspace_requested = Signal(str)
    import_requested = Signal(list)  # of paths
    transcribe_requested = Signal(list)
    project_requested = Signal(object)  # a folder to open instead, or None for the welcome screen
    damaged = Signal()  # the database has turned out to be damaged, and is no longer written to
    closing = Signal()

    def __init__(self, window: QWidget, folder: Path) -> None:
        super().__init__(window)
        self.window = window  # as the parent of dialogs
        self.project = Project(folder, interactive=True)
        if not self.project.setting("annotator"):
            self.project.annotator = str(settings().value("annotator", self.project.annotator))
        self.project.blind = self._is_blind()
        self.folder = self.project.folder
        self._version = self._data_version()
        self._aside = Aside(self.folder)
        self._syncs = 0
        self.snapshot = Snapshot(self.project, empty=True)
        self._catch_up()
        self.selection = Selection(self)
        self.suggestions = Suggestions(self, self.snapshot)
        self.suggestions.hide(self.project.blind)
        self.listing = Listing(self, self.folder, self.snapshot, self.selection, self.suggestions)
        self.jobs = Jobs(self)
        self.actions = Actions(window, self.attempt)
        self.runs: list[runs.Run] = []
        self.run: runs.Run | None = None  # the one whose predictions are shown and inspected
        self.predictions: Predictions | None = None
        self._run_rows: list[Any] = []
        self._gathered = Changed.NOTHING
        self.is_damaged = False

        self._poll = self._timer(_POLL, lambda: self.attempt(self._look_for_writes))
        self._poll.setSingleShot(False)
        self._poll.start()
        self._settle = self._timer(_SETTLE, self._announce_settled)
        self._checkpoint = self._timer(_CHECKPOINT, lambda: self._aside.submit(Project.checkpoint))
        self.jobs.started.connect(lambda job: job.finished.connect(self.refresh))
        self.jobs.noted.connect(self.tell)

    def tell(self, text: str, problem: bool = False) -> None:
        self.told.emit(text, problem)

    def attempt(self, function: Callable[[], object]) -> bool:
        """Call `function`. If it fails for a reason that the user can mend, say so."""
        try:
            function()
        except Exception as error:
            if (sentence := explain(error)) is None:
                raise
            if is_damage(error):
                self.stop_writing()
            self.tell(sentence, problem=True)
            return False
        return True

    def edit(self, function: Callable[..., object], *arguments: Any, **options: Any) -> bool:
        """Call `function(project, ...)` and show its result. Views show only what was stored."""

        stored = self.attempt(lambda: self.store(function, *arguments, **options))
        self.attempt(self.sync)
        return stored

    def store(self, function: Callable[..., T], *arguments: Any, **options: Any) -> T:
        """The first half of `edit`. `function` writes in one transaction, and touches no widget.

        If it turns out long, it is rolled back and done again on another thread.
        """
        if self.is_damaged:
            raise Damaged(self.folder)
        large = any(isinstance(each, Sized) and len(each) > _MANY for each in arguments)
        disk_busy = self.project.has_long_log() or not all(job.quiet for job in self.jobs.running)
        if not (large or disk_busy):
            with suppress(TooLong), self.project.briefly():
                return function(self.project, *arguments, **options)
        return self._wait_for(lambda project: function(project, *arguments, **options))

    def set_annotator(self, name: str) -> None:
        if not (name := " ".join(name.split())):
            raise UserError("Labels need a name to go under.")
        if self.project.setting("annotator"):  # a part, which names the colleague it is for
            self.project.set_setting("annotator", name)
        else:
            settings().setValue("annotator", name)
        self.project.annotator = name
        self.refresh()

    def set_blind(self, blind: bool) -> None:
        """Show only the annotator's own labels, and no model's guesses. The project remembers."""
        with self.project.writing():
            others = set(self.project.setting("blind", [])) - {self.project.annotator}
            self.project.set_setting("blind", sorted(others) + [self.project.annotator] * blind)
        self.refresh()

    def stop_writing(self) -> None:
        """Leave a damaged database as it is from now on."""
        if not self.is_damaged:
            self.is_damaged = True
            self._poll.stop()
            self._checkpoint.stop()
            self.jobs.cancel_all()
            self.project.distrust()
            self.damaged.emit()

    def sync(self) -> None:
        """Catch up with the utterances, intents and sources in the database."""
        change = self._catch_up()
        if change.what:
            if change.what & Changed.VIEWER:
                self.choose_run(None)
                self.suggestions.hide(self.project.blind)
                if self.project.blind:  # a list that was drawn up from labels would give them away
                    self.listing.show_all()
            self.listing.follow(change)
            self.changed.emit(change)
            self._gathered |= change.what
            if not self._settle.isActive():
                self._settle.start()
            self._checkpoint.start()
            if change.what & Changed.INTENTS and self.run is not None:
                self.choose_run(self.run.id)  # a merge changes what its predictions mean

    def refresh(self) -> None:
        """Catch up with everything, runs included."""
        self._version = self._data_version()
        self.project.blind = self._is_blind()
        self.sync()
        rows = self.project.execute("SELECT id, length(record), substr(record, -300) FROM runs")
        if (latest := rows.fetchall()) != self._run_rows:
            self._run_rows, self.runs = latest, runs.load_all(self.project)
            self.runs_changed.emit()
            if self.run in self.runs:
                self.run_changed.emit()
            else:  # it is deleted or renamed, or there was none
                kept = self.run is not None and any(run.id == self.run.id for run in self.runs)
                self.choose_run(self.run.id if self.run and kept else None)

    def choose_run(self, wanted: int | None) -> None:
        """Make a run current, or with None the latest, and read its predictions afresh."""
        # A run's predictions hold the labels that it saw, so blind mode has no current run.
        found = [run for run in self.runs if wanted in (run.id, None) and not self.project.blind]
        self.run, self.predictions = found[-1] if found else None, None
        self.suggestions.set_run(None, "")  # which frees the former run's
        if (run := self.run) is not None:
            self.attempt(lambda: self._load_predictions(run))
        self.suggestions.set_run(self.predictions, self.run.title if self.run else "")
        self.run_changed.emit()

    def current(self) -> utterances.Utterance | None:
        utterance = self.selection.current
        return (
            None
            if utterance is None
            else utterances.fetch(self.project, [utterance]).get(utterance)
        )

    def close(self) -> None:
        self.closing.emit()
        for timer in (self._poll, self._settle, self._checkpoint):
            timer.stop()
        self.jobs.cancel_all()
        self.listing.close()
        self._aside.close()
        (self.project.abandon if self.is_damaged else self.project.close)()

    def _wait_for(self, work: Callable[[Project], T]) -> T:
        annotator, blind = self.project.annotator, self.project.blind

        def run(project: Project) -> T:
            project.annotator, project.blind = annotator, blind
            return work(project)

        def say_so() -> None:
            self.tell("Working through the rows…")
            slow.setInterval(_REMINDER)

        slow = QTimer(self, interval=_PATIENCE)
        slow.timeout.connect(say_so)
        slow.start()
        try:
            return result_of(self._aside.submit(run))
        finally:
            slow.stop()
            slow.deleteLater()
            if slow.interval() == _REMINDER:
                self.tell("")

    def _catch_up(self) -> Change:
        def sync_twin(project: Project) -> tuple[Snapshot, Change]:
            twin = self.snapshot.twin(project)
            return twin, twin.sync()

        self._syncs = this = self._syncs + 1
        if not self.snapshot.is_far_behind():
            return self.snapshot.sync()
        twin, change = self._wait_for(sync_twin)
        if self._syncs != this:  # a job ended during the wait, and caught up further
            return self._catch_up()
        self.snapshot.become(twin)
        return change

    def _is_blind(self) -> bool:
        return self.project.annotator in self.project.setting("blind", [])

    def _load_predictions(self, run: runs.Run) -> None:
        load = partial(load_predictions, run=run.id)
        found = self._wait_for(load) if len(self.snapshot.ids) > _LARGE else load(self.project)
        if self.run is run:  # still
            self.predictions = found

    def _data_version(self) -> int:
        return int(self.project.value("PRAGMA data_version"))

    def _look_for_writes(self) -> None:
        if not is_waiting() and self._data_version() != self._version:
            self.refresh()

    def _announce_settled(self) -> None:
        what, self._gathered = self._gathered, Changed.NOTHING
        self.settled.emit(what)

    def _timer(self, interval: int, slot: Callable[[], object]) -> QTimer:
        timer = QTimer(self, singleShot=True, interval=interval)
        timer.timeout.connect(slot)
        return timer
