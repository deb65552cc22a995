"""The current run against another."""

from intentlab.core.inspection.comparison import Comparison
from intentlab.core.inspection.evaluation import Evaluation
from intentlab.core.inspection.inspector import Answer
from intentlab.core.store import utterances
from intentlab.core.store.snapshot import Ids
from intentlab.core.wording import count
from intentlab.gui.errors.inspection import Inspection, Page
from intentlab.gui.grid import Grid, Named, labelled_texts
from intentlab.gui.widgets import DropDown, column, label, row

_LISTED = 100  # of each kind; the table shows them all


class ComparisonPage(Page):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.other = DropDown("The other run", (), self._ask)
        self.verdict, self.remark = label(wrap=True), label("", "dim", wrap=True)
        self.fixed = labelled_texts("Fixed", self._show, fitted=False)
        self.broken = labelled_texts("Broken", self._show, fitted=False)
        against = row(label("Compare with"), self.other, grow=self.other)
        self.setLayout(column(against, self.verdict, self.remark, self.fixed, self.broken))
        self._run = 0

    def fill(self, evaluation: Evaluation) -> None:
        """A new run is set against the one before it, which is usually what it should beat."""
        run = self.inspection.run
        chosen = self.other.currentData() if run == self._run else None
        self._run = run
        self.other.clear()
        for each in sorted(self.session.runs, key=lambda each: (each.id > run, abs(each.id - run))):
            if each.id != run:
                self.other.addItem(f"Run {each.title} · {each.scores['accuracy']:.1%}", each.id)
        self.other.setCurrentIndex(max(self.other.findData(chosen), 0))
        self.other.setEnabled(self.other.count() > 0)
        self._ask()

    def _ask(self, *_: object) -> None:
        other = self.other.currentData()
        self._display(None, "Comparing…" if other else "Train a second run to compare with.")
        if other:
            self.inspection.ask("compare", self._run, other, self.inspection.level, then=self._hear)

    def _hear(self, answer: Answer) -> None:
        if answer.question.arguments[1] == self.other.currentData():
            self._display(answer.value, answer.problem or answer.value.verdict())

    def _display(self, found: Comparison | None, verdict: str) -> None:
        self.verdict.setText(verdict)
        self.remark.clear()
        for grid, title in ((self.fixed, "Fixed"), (self.broken, "Broken")):
            grid.clear()
            grid.setHeaderLabel(title)
            if found is not None:
                self._list(grid, title, found.fixed if grid is self.fixed else found.broken)
        if found is not None:
            self.remark.setText(
                f"{found.accuracy:.1%} against {found.other_accuracy:.1%} on the"
                f" {count(found.rows, 'utterance')} that both held out, by an exact paired test"
                f" over {found.unit}."
            )

    def _list(self, grid: Grid, title: str, ids: Ids) -> None:
        grid.setHeaderLabel(f"{title}: {len(ids):,}")
        known = self.session.snapshot.intents
        present = self.session.snapshot.present(ids)[:_LISTED].tolist()
        grid.fill(
            (
                (f"{title} by run {self._run}", ids, each.id),
                (each.text, Named(intent.name, intent.colour) if intent else ""),
            )
            for each in utterances.fetch(self.session.project, present).values()
            for intent in [known.get(each.intent or 0)]
        )

    def _show(self, key: tuple[str, Ids, int]) -> None:
        self.inspection.show(*key[:2])
        if (row := self.session.listing.row_of(key[2])) >= 0:
            self.session.listing.go_to(row)
