"""The reliability plot, and a threshold that trades coverage for accuracy."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from intentlab.core.inspection import reliability
from intentlab.core.inspection.evaluation import Evaluation
from intentlab.gui.errors.inspection import Inspection, Page
from intentlab.gui.plots import dotted_line, fixed_plot
from intentlab.gui.theme import SERIES
from intentlab.gui.widgets import button, column, label, row


class ConfidencePage(Page):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.reliability = fixed_plot("Reliability", "Confidence (%)", "Right (%)")
        self.reliability.setRange(xRange=(0, 100), yRange=(0, 100), padding=0.05)
        self.reliability.plot([0, 100], [0, 100], pen=pg.mkPen(SERIES[-1], dash=[4, 4]))
        self._bins = self.reliability.plot(name="Right (%)", **dotted_line(SERIES[0]))
        self.calibration = label("", "dim", wrap=True)
        self.coverage = fixed_plot("Coverage", "Answered (%)", "Right (%)")
        self.coverage.setXRange(0, 100, padding=0.05)
        self._curve = self.coverage.plot(name="Right (%)", pen=pg.mkPen(SERIES[0], width=2))
        self._mark = self.coverage.plot(pen=None, symbol="o", symbolBrush=SERIES[1], symbolPen=None)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, 100)
        self.slider.setValue(50)
        self.slider.setAccessibleName("Confidence threshold")
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.valueChanged.connect(self._show_threshold)
        self.outcome = label(wrap=True)
        self.unsure = button("Show the unsure", self._show_unsure)
        control = row(label("Threshold"), self.slider, self.unsure, grow=self.slider)
        parts = self.calibration, self.reliability, control, self.outcome, self.coverage
        self.setLayout(column(*parts))

    def fill(self, evaluation: Evaluation) -> None:
        self._evaluation, self._answered = evaluation, reliability.coverage(evaluation)
        bins = reliability.reliability(evaluation)
        sure, right, rows = np.array(bins).T
        self._bins.setData(100 * sure, 100 * right, symbolSize=5 + 11 * np.sqrt(rows / rows.max()))
        run = self.session.run
        basis = run.facts.get("n_calibration", run.facts["n_val"]) if run else 0
        gap = 100 * reliability.calibration_error(bins)
        hint = "Dots under the line are too sure." if basis else "Too few labels to calibrate it."
        self.calibration.setText(f"Confidence is off by {gap:.1f} points on average. {hint}")
        curve = 100 * np.array(self._answered.curve(), float)
        self._curve.setData(curve[:, 1], curve[:, 2])
        self._show_threshold()

    def _show_threshold(self, *_: object) -> None:
        threshold, coverage, accuracy = self._answered.at(self.slider.value() / 100)
        said = f"Saying “not sure” below {threshold:.0%}, it answers"
        if accuracy is None:
            self.outcome.setText(f"{said} nothing.")
            self._mark.setData([], [])
        else:
            self.outcome.setText(f"{said} {coverage:.1%} and gets {accuracy:.1%} of those right.")
            self._mark.setData([100 * coverage], [100 * accuracy])
        self.unsure.setEnabled(coverage < 1)

    def _show_unsure(self) -> None:
        found, threshold = self._evaluation, self.slider.value() / 100
        rows = found.worst_first(np.flatnonzero(found.confidence < threshold))
        self.inspection.show(f"Confidence below {threshold:.0%}", found.ids[rows])
