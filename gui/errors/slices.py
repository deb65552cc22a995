"""Where errors gather."""

from intentlab.core.inspection.evaluation import Evaluation
from intentlab.core.inspection.inspector import Answer
from intentlab.core.inspection.tables import span
from intentlab.core.store.snapshot import Ids
from intentlab.gui.errors.inspection import Inspection, Page
from intentlab.gui.grid import Cell, Grid
from intentlab.gui.widgets import column, label


class SlicesPage(Page):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        headings = ("Slice", "Rows", "Errors", "Accuracy", "95% interval")
        self.grid = Grid("Slices", headings, lambda key: inspection.show(*key))
        self.remark = label("", "dim", wrap=True)
        self.setLayout(column(self.remark, self.grid, grow=self.grid))

    def fill(self, evaluation: Evaluation) -> None:
        self.grid.clear()
        self.remark.setText("Slicing the test utterances…")
        self._overall = evaluation.scores()["accuracy"]
        self.inspection.ask("slices", self.inspection.run, self.inspection.level, then=self._hear)

    def _hear(self, answer: Answer) -> None:
        self.remark.setText(
            answer.problem
            or f"▼ marks a slice that is clearly below the overall {self._overall:.1%}."
            " Click one for its utterances."
        )
        rows: list[tuple[tuple[str, Ids] | None, tuple[Cell, ...]]] = []
        for title, parts in (answer.value or {}).items():
            rows.append((None, (title,)))
            for each in parts:
                name = f"{each.name} ▼" if each.interval[1] < self._overall else each.name
                cells = name, len(each.ids), each.errors, each.accuracy, span(each.interval)
                rows.append(((f"{title}: {each.name}", each.ids), cells))
        self.grid.fill(rows)
