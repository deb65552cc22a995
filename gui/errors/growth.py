"""Accuracy against the number of labels, drawn as it is measured."""

from functools import partial

import numpy as np
import pyqtgraph as pg

from intentlab.core.inspection.evaluation import Evaluation
from intentlab.core.inspection.growth import Growth, grow, load_growth
from intentlab.gui.errors.inspection import Inspection, Page
from intentlab.gui.jobs import Job
from intentlab.gui.plots import dotted_line, fixed_plot
from intentlab.gui.theme import SERIES
from intentlab.gui.widgets import button, column, label, row

_ABOUT = (
    "Trains this run's model on growing shares of today's labels, three times each. It takes"
    " about as long as six trainings."
)
_BAND = "The band runs from the worst repeat to the best."


class GrowthPage(Page):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.verdict = label(wrap=True)
        self.start = button("Find out", self._start_or_stop, primary=True)
        self.plot = fixed_plot("Accuracy against labels", "Training utterances", "Accuracy (%)")
        self._low, self._high = pg.PlotCurveItem(), pg.PlotCurveItem()
        self.plot.addItem(pg.FillBetweenItem(self._low, self._high, brush=f"{SERIES[0]}40"))
        self.mean = self.plot.plot(name="Mean accuracy (%)", **dotted_line(SERIES[0]))
        top = row(self.verdict, self.start, grow=self.verdict)
        self.setLayout(column(top, self.plot, label(_BAND, "dim"), grow=self.plot))
        self._jobs: dict[int, Job] = {}  # by run, as is `_so_far`
        self._so_far: dict[int, Growth] = {}

    def fill(self, evaluation: Evaluation) -> None:
        run = self.inspection.run
        busy = run in self._jobs
        growth = self._so_far.get(run) if busy else load_growth(self.session.project, run)
        self.start.setText("Stop" if busy else "Measure again" if growth else "Find out")
        self.verdict.setText("Training…" if busy else growth.verdict() if growth else _ABOUT)
        labels, mean, low, high = np.array(growth.steps() if growth else []).reshape(-1, 4).T
        for curve, shares in ((self._low, low), (self._high, high), (self.mean, mean)):
            curve.setData(labels, 100 * shares)
        ends = (100 * low.min() - 2, min(100 * high.max() + 2, 100)) if growth else (0, 100)
        learnt = self.session.run.facts["n_train"] if self.session.run else 1
        self.plot.setRange(xRange=(0, labels.max(initial=learnt)), yRange=ends, padding=0.05)

    def _start_or_stop(self) -> None:
        if (run := self.inspection.run) in self._jobs:
            self._jobs[run].stop()
            return
        work = partial(grow, self.session.folder, run)
        job = self._jobs[run] = self.session.jobs.start(f"Measuring run {run}", work)
        job.partial.connect(partial(self._hear, run))
        job.ended.connect(partial(self._end, run))
        self.outdate()

    def _hear(self, run: int, growth: Growth) -> None:
        self._so_far[run] = growth
        self.outdate()

    def _end(self, run: int) -> None:
        del self._jobs[run]
        self._so_far.pop(run, None)
        self.outdate()
