"""The accuracy and loss of one training, or of several runs laid over each other."""

from collections.abc import Sequence
from itertools import starmap

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLabel, QWidget

from intentlab.core.models import MODELS
from intentlab.core.training.runs import Log, Run
from intentlab.gui.plots import plain, series_pen
from intentlab.gui.train.curves import Curves, Points
from intentlab.gui.widgets import column, row

_STROKES = {
    Qt.PenStyle.SolidLine: "———",
    Qt.PenStyle.DashLine: "– – –",
    Qt.PenStyle.DotLine: "· · · ·",
}
_STACKED = 330  # pixels high, below which the plots stand side by side


class RunPlots(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plots = {"accuracy": Curves("Accuracy"), "loss": Curves("Loss")}
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.legend.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pair = row(*self.plots.values())
        layout = column(self.legend, self._pair)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setSpacing(4)
        layout.setStretchFactor(self._pair, 1)
        self.setLayout(layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways = QBoxLayout.Direction
        self._pair.setDirection(ways.LeftToRight if self.height() < _STACKED else ways.TopToBottom)

    def show_log(self, model: str, log: Log) -> None:
        for name, plot in self.plots.items():
            # Validation comes first, so that it always has the same, solid line.
            found = sorted(
                log.curves.get(name, {}).items(), key=lambda each: each[0] != "validation"
            )
            plot.show_curves(dict(found), log.marks)
        self._finish({model})

    def show_runs(self, runs: Sequence[Run]) -> None:
        if len(runs) == 1:
            self.show_log(runs[0].model, runs[0].log)
            return
        for name, plot in self.plots.items():
            plot.show_curves({run.title: _telling(run.log, name) for run in runs})
        self._finish({run.model for run in runs})

    def _finish(self, models: set[str]) -> None:
        accuracy, loss = self.plots.values()
        has_loss = any(
            len(line.getData()[0]) for line in loss.lines.values() if line.xData is not None
        )
        loss.setVisible(has_loss or not accuracy.lines)
        steps = " or ".join(sorted({MODELS[model].step for model in models if model in MODELS}))
        for plot in (accuracy, loss):
            plot.setLabel("bottom", plain(steps))
        self.legend.setText(" &nbsp; &nbsp; ".join(starmap(_entry, enumerate(accuracy.lines))))


def _entry(number: int, title: str) -> str:
    pen = series_pen(number, 1)
    stroke = f'<b style="color: {pen.color().name()}">{_STROKES[pen.style()]}</b>'
    return f'<span style="white-space: pre">{stroke} {plain(title[:40])}</span>'


def _telling(log: Log, plot: str) -> Points:
    """The one curve to compare a run by."""
    curves = log.curves.get(plot, {})
    return curves.get("validation") or next(iter(curves.values()), [])
