"""Choosing an experiment, running it and reading its results as they come."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from intentlab.core.exceptions import explain
from intentlab.core.experiments.figures import Figure, figures
from intentlab.core.experiments.grid import Experiment, presets, read_experiment
from intentlab.core.experiments.results import Results, load_results
from intentlab.core.experiments.running import run_experiment
from intentlab.core.experiments.tables import write_results
from intentlab.core.training.corpus import fingerprint
from intentlab.core.wording import count
from intentlab.gui.dialogs import ask_files, ask_save, confirm
from intentlab.gui.experiments.views import Overlay, ScoreTable
from intentlab.gui.jobs import Job
from intentlab.gui.session import Session
from intentlab.gui.train.downloads import after_asking
from intentlab.gui.widgets import (
    GAP,
    DropDown,
    Empty,
    Line,
    Remark,
    button,
    column,
    holder,
    icon_button,
    label,
    menu_button,
    row,
    stack,
    tip,
)

_FILES = {".csv": "Table as CSV", ".md": "Table as Markdown", ".svg": "Curves as SVG"}


class ExperimentPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.job: Job | None = None
        self.results: Results | None = None
        self._figures: list[Figure] = []

        self.choice = DropDown("Experiment")
        for name in presets():
            self.choice.addItem(name, name)
        self.choice.setCurrentText("topic-paper")
        self.open_button = icon_button("folder-open", "Open an experiment file", self._browse)
        self.again_button = icon_button("arrow-counter-clockwise", "Start afresh", self._ask_afresh)
        self.save_button = menu_button("Save", "floppy-disk")
        for ending, title in _FILES.items():
            self.save_button.menu().addAction(f"{title}…", partial(self._ask_where, ending))
        self.run_button = button("Run", self._run_or_stop, primary=True)
        self.about, self.problem = label("", "dim", wrap=True), Remark("bad")

        self.table, self.overlay, self.figure = ScoreTable(), Overlay(), DropDown("Curves shown")
        self.status, self.notes = label("", "dim", wrap=True), Line("", "dim")
        self._curves = holder(column(self.figure, self.overlay, grow=self.overlay))
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        split.addWidget(holder(column(self.table, self.status, self.notes, grow=self.table)))
        split.addWidget(self._curves)
        split.setSizes([5_600, 4_400])
        split.setHandleWidth(GAP)
        split.setStyleSheet("QSplitter::handle { background: transparent; }")
        self._empty = Empty("Compare models in one go", "")
        self._pages = stack(self._empty, split)
        buttons = self.open_button, self.again_button, self.save_button, self.run_button
        top = row(self.choice, *buttons, grow=self.choice)
        parts = top, self.about, self.problem, self._pages
        self.setLayout(column(*parts, grow=self._pages, margin=GAP))

        self.choice.currentIndexChanged.connect(self._show_chosen)
        self.figure.activated.connect(self._draw)
        self.table.itemSelectionChanged.connect(self._draw)
        session.settled.connect(self._follow_labels)
        self._show_chosen()

    def open_file(self, path: Path) -> None:
        if self.choice.findData(str(path)) < 0:
            self.choice.addItem(path.name, str(path))
        self.choice.show_value(str(path))
        self._show_chosen()

    def _read(self) -> Experiment | None:
        """Read anew for each use, so that a file can be edited between runs."""
        try:
            experiment = read_experiment(self.choice.currentData())
        except Exception as error:
            if (sentence := explain(error)) is None:
                raise
            self.problem.setText(sentence)
            self.about.clear()
            return None
        self.problem.setText("")
        self.about.setText(experiment.settings.description or experiment.title)
        self._empty.text.setText(
            f"Run trains {count(len(experiment.variants), 'model')}, and fills a table of test"
            " scores with their curves. You can stop it and resume later. To try a grid of your"
            " own, open a TOML file."
        )
        return experiment

    def _show_chosen(self) -> None:
        experiment = self._read()
        self.table.clearSelection()
        self._show(load_results(self._session.folder, experiment.name) if experiment else None)

    def _run_or_stop(self) -> None:
        if self.job:
            self.job.stop()
        else:
            self._start(fresh=False)

    def _ask_afresh(self) -> None:
        text = "This drops the experiment's results and trains all of its models again."
        confirm(self, "Start afresh", text, "Start afresh", partial(self._start, fresh=True))

    def _start(self, *, fresh: bool) -> None:
        if (experiment := self._read()) is None:
            return
        models = (variant.model for variant in experiment.variants)
        after_asking(self._session, models, partial(self._launch, experiment, fresh))

    def _launch(self, experiment: Experiment, fresh: bool) -> None:
        function = partial(run_experiment, self._session.folder, experiment, fresh=fresh)
        self.job = self._session.jobs.start(f"Experiment {experiment.name}", function)
        self.job.partial.connect(self._show)
        self.job.failed.connect(lambda failed: self.problem.setText(failed.message))
        self.job.ended.connect(self._ended)
        self._describe()

    def _ended(self) -> None:
        self.job = None
        self._describe()

    def _show(self, results: Results | None) -> None:
        self.results = results
        self._pages.setCurrentIndex(int(results is not None))
        self._figures = figures(results) if results else []
        shown = self.figure.currentText()
        self.figure.clear()
        self.figure.addItems([figure.title for figure in self._figures])
        self.figure.setCurrentText(shown)
        self._curves.setVisible(bool(self._figures))
        if results:
            self.table.show_results(results)
            self.notes.setText(" ".join(results.notes))
            self.notes.setToolTip(tip("\n".join(results.notes)))
            self.notes.setVisible(bool(results.notes))
        self._draw()
        self._describe()

    def _draw(self) -> None:
        if self._figures:
            self.overlay.show_figure(self._figures[self.figure.currentIndex()], self.table.picked())

    def _describe(self) -> None:
        results, idle = self.results, self.job is None
        done, total = (results.done, results.total) if results else (0, 0)
        stale = results is not None and idle and results.fingerprint != self._labels()
        resumable = 0 < done < total and not stale
        self.run_button.setText("Stop" if self.job else "Resume" if resumable else "Run")
        self.choice.setEnabled(idle)
        self.open_button.setEnabled(idle)
        self.again_button.setEnabled(idle and done > 0)
        self.save_button.setEnabled(done > 0)
        if results:
            self.status.setText(
                results.method
                + f" {done} of {total} trained." * (done < total)
                + " The labels have changed since." * stale
            )

    def _labels(self) -> str:
        snapshot = self._session.snapshot
        return fingerprint(snapshot.ids, snapshot.intent[snapshot.ids])

    def _follow_labels(self) -> None:
        if self.isVisible():
            self._describe()

    def showEvent(self, event: QShowEvent) -> None:
        self._describe()

    def _browse(self) -> None:
        kinds = ["Experiments (*.toml)"]
        ask_files(self, "Open an experiment", kinds, lambda paths: self.open_file(paths[0]))

    def _ask_where(self, ending: str) -> None:
        if results := self.results:
            kinds = [f"{_FILES[ending]} (*{ending})"]
            ask_save(self, "Save", results.name + ending, kinds, partial(self._save, results))

    def _save(self, results: Results, path: Path) -> None:
        if self._session.attempt(partial(write_results, results, path)):
            self._session.tell(f"Saved {path.name}.")
