"""The try-it box: the run answers as the user types."""

from PySide6.QtWidgets import QPlainTextEdit

from intentlab.core.inspection.evaluation import Evaluation
from intentlab.core.inspection.inspector import Answer, Trial
from intentlab.core.training.predictor import trained_speakers
from intentlab.gui.errors.inspection import Inspection, Page
from intentlab.gui.errors.verdict import Verdict, named
from intentlab.gui.grid import Grid
from intentlab.gui.widgets import Remark, column, holder, scrolling

_LINES = 4  # that the box shows


class TrialPage(Page):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.box = QPlainTextEdit(tabChangesFocus=True)
        self.box.setAccessibleName("Text to try")
        self.box.setProperty("role", "field")
        self.box.setFixedHeight(_LINES * self.fontMetrics().lineSpacing() + 22)
        self.box.textChanged.connect(self._ask)
        self.status = Remark("dim")
        self.lines = Grid("Each line", ("Line", "Intent", "Confidence"), wide=2, fitted=True)
        self.verdict = Verdict(inspection)
        results = scrolling(holder(column(self.status, self.lines, self.verdict, None)))
        self.setLayout(column(self.box, results, grow=results))

    def fill(self, evaluation: Evaluation) -> None:
        speakers = trained_speakers(self.session.project, self.inspection.run)
        hint = "Type an utterance, and the model answers as you go."
        if speakers is not None:
            hint = "Type a dialogue, one utterance a line."
            if speakers:
                hint += f" A line may start with its speaker, as in “{speakers[0]}: …”."
        self.box.setPlaceholderText(hint)
        self._show(None, "Loading the model…")
        self._ask()

    def _ask(self) -> None:
        self.inspection.ask("try_out", self.inspection.run, self.box.toPlainText(), then=self._hear)

    def _hear(self, answer: Answer) -> None:
        self._show(answer.value, answer.problem)
        if answer.value is not None:
            self.inspection.ask("nearest", answer.value.last.text, then=self.verdict.show_nearest)

    def _show(self, trial: Trial | None, status: str) -> None:
        self.status.setText(status)
        self.verdict.setVisible(trial is not None)
        self.lines.setVisible(trial is not None and len(trial.lines) > 1)
        if trial is not None:
            self.lines.fill(
                (text, (text, named(self.inspection, intent), chance))
                for text, intent, chance in trial.lines
            )
            self.verdict.show_ranked(trial.last.ranked)
            self.verdict.show_words(trial.last)
