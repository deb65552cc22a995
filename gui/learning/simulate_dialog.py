"""Replaying the project's labels, most useful first and at random, with the curves as they grow."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QDialog, QSpinBox

from intentlab.core.jobs import Note, Point, Progress
from intentlab.core.learning.simulate import TITLES, Curves, saving, simulate, write_plot
from intentlab.core.store.snapshot import TEST
from intentlab.gui.dialogs import ask_save
from intentlab.gui.jobs import Job
from intentlab.gui.plots import Plot, series_pen
from intentlab.gui.session import Session
from intentlab.gui.widgets import button, column, label, row

_PURPOSE = (
    "Hides the project's labels and gives them back to a fresh learner a few at a time, in each"
    " order, testing it as it goes. The project is not changed."
)


class SimulateDialog(QDialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session.window)
        self._session = session
        self.setWindowTitle("Simulate labelling")
        self.resize(660, 480)
        self.job: Job | None = None
        self.curves: Curves = {}
        self._notes: list[str] = []
        snapshot = session.snapshot
        labelled = np.sum(
            (snapshot.intent > 0)[snapshot.ids] & (snapshot.split != TEST)[snapshot.ids]
        )
        self.budget = QSpinBox(minimum=1, maximum=1_000_000, singleStep=50)
        self.budget.setValue(min(1_000, int(labelled) // 20 * 10 or int(labelled) // 2))
        self.budget.setAccessibleName("Labels to spend")
        self.seed = QSpinBox(minimum=0, maximum=9_999)
        self.seed.setAccessibleName("Seed")
        self.start = button("Simulate", self._start_or_cancel, primary=True)
        self.start.setDefault(True)
        self._save = button("Save the plot…", self._ask_save, "floppy-disk")
        self._save.setEnabled(False)
        self.outcome = label(_PURPOSE, wrap=True)
        self.plot = Plot("Test accuracy by labels spent", "Labels spent", "Test accuracy (%)")
        self.plot.addLegend(offset=(-10, -10))
        self.plot.showGrid(y=True, alpha=0.3)
        self.plot.setRange(xRange=(0, self.budget.value()), yRange=(0, 100))
        self.plot.restyle()
        self.lines = {
            name: self.plot.plot(name=title, pen=series_pen(number, 2))
            for number, (name, title) in enumerate(TITLES.items())
        }
        fields = (label("Labels to spend"), self.budget, label("Seed"), self.seed)
        controls = row(*fields, self.start, None, self._save)
        self.setLayout(column(controls, self.plot, self.outcome, grow=self.plot, margin=16))
        self.finished.connect(lambda: self.job and self.job.cancel())

    def _start_or_cancel(self) -> None:
        if self.job is not None:
            self.job.cancel()
            self.outcome.setText(_PURPOSE)
            return
        self.curves, self._notes = {name: [] for name in TITLES}, []
        for line in self.lines.values():
            line.setData([], [])
        self.plot.setXRange(0, self.budget.value())
        self.plot.enableAutoRange(y=True)
        work = partial(
            simulate, self._session.folder, self.budget.value(), self.seed.value(), download=False
        )
        self.job = self._session.jobs.start("Simulating", work, notes=False)
        self.job.reported.connect(self._follow)
        self.job.finished.connect(self._finish)
        self.job.failed.connect(lambda failure: self.outcome.setText(failure.message))
        self.job.ended.connect(self._end)
        self.start.setText("Cancel")
        self._save.setEnabled(False)

    def _follow(self, event: object) -> None:
        match event:
            case Point(_, name, x, y):
                self.curves[name].append((int(x), y))
                self.lines[name].setData(np.array(self.curves[name]) * (1, 100))
            case Progress(_, _, text):
                self.outcome.setText(f"{text}…")
            case Note(text):
                self._notes.append(text)

    def _finish(self, curves: Curves) -> None:
        self.outcome.setText(" ".join([saving(curves), *self._notes]))
        self._save.setEnabled(True)

    def _end(self) -> None:
        self.job = None
        self.start.setText("Simulate")

    def _ask_save(self) -> None:
        ask_save(
            self,
            "Save the plot",
            "simulation.svg",
            ["Drawings (*.svg)"],
            lambda path: self._session.attempt(partial(write_plot, self.curves, path)),
        )
