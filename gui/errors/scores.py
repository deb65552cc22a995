"""The headline scores with their intervals, and each intent's."""

import numpy as np

from intentlab.core.inspection.evaluation import Evaluation
from intentlab.core.inspection.inspector import Answer
from intentlab.core.inspection.tables import span
from intentlab.core.training.runs import SCORE_TITLES
from intentlab.core.wording import count
from intentlab.gui.errors.inspection import Inspection, Page
from intentlab.gui.grid import Grid, Named
from intentlab.gui.widgets import Remark, button, column, label, row


class ScoresPage(Page):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.headline = Grid("Scores", ("Score", "Run", "95% interval", "Baseline"), fitted=True)
        self.remark, self.notes = label("", "dim", wrap=True), Remark("dim")
        self.errors = button("Show all errors", inspection.show_errors, "list-bullets")
        headings = ("Intent", "Precision", "Recall", "F", "Support")
        self.intents = Grid("Scores by intent", headings, self._show_intent)
        self.intents.allow_sorting(headings.index("Support"))
        hint = row(label("Click an intent for its utterances.", "dim"), None, self.errors)
        parts = self.headline, self.remark, self.notes, hint, self.intents
        self.setLayout(column(*parts, grow=self.intents))

    def fill(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._show_headline({}, "")
        self.inspection.ask(
            "intervals", self.inspection.run, self.inspection.level, then=self._hear
        )
        notes = self.session.run.log.notes if self.session.run else []
        self.notes.setText("\n".join(notes[:3]))
        wrong = int(evaluation.wrong.sum())
        self.errors.setText(f"Show {'all ' * (wrong > 1)}{count(wrong, 'error')}")
        self.errors.setEnabled(wrong > 0)
        each = evaluation.per_class()
        self.intents.fill(
            (
                at,
                (
                    Named(*evaluation.classes[at][:2]),
                    *(float(shares[at]) for shares in (each.precision, each.recall, each.f1)),
                    int(each.support[at]),
                ),
            )
            for at in np.flatnonzero(each.support + each.called).tolist()
        )

    def _hear(self, answer: Answer) -> None:
        if answer.problem:
            self._show_headline({}, answer.problem)
        else:
            self._show_headline(answer.value.bounds, f"Intervals resample {answer.value.unit}.")

    def _show_headline(self, bounds: dict[str, tuple[float, float]], remark: str) -> None:
        found = self._evaluation
        baseline = found.baseline()
        self.headline.fill(
            (name, (title, value, span(bounds[name]) if name in bounds else "…", baseline[name]))
            for name, value in found.scores().items()
            for title in [SCORE_TITLES[name]]
        )
        self.remark.setText(
            f"On {count(len(found.ids), 'held-out utterance')}."
            f" The baseline always answers {found.classes[found.majority].name}. {remark}"
        )

    def _show_intent(self, at: int) -> None:
        """Its own utterances and those wrongly given it, since its F rests on both."""
        found = self._evaluation
        rows = found.worst_first(np.flatnonzero((found.true == at) | (found.predicted == at)))
        self.inspection.show(f"Labelled or called {found.classes[at].name}", found.ids[rows])
