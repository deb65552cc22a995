"""The confusion matrix, and the most confused pairs with a way to merge them."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from intentlab.core.inspection import confusion
from intentlab.core.inspection.evaluation import Evaluation
from intentlab.core.store import intents
from intentlab.gui.errors.inspection import Inspection, Page
from intentlab.gui.errors.matrix import Matrix
from intentlab.gui.errors.matrix_canvas import Spot
from intentlab.gui.grid import Grid, Named
from intentlab.gui.steering import ZOOM
from intentlab.gui.widgets import (
    DropDown,
    Line,
    announce,
    column,
    holder,
    icon_button,
    literal,
    menu_button,
    row,
    set_hint,
)

_PAIRS = 50
_HINT = "Rows are labels, columns the model. Click for utterances; scroll to zoom."
_ZOOMS = (
    ("magnifying-glass-minus", "Zoom out", 1 / ZOOM),
    ("magnifying-glass-plus", "Zoom in", ZOOM),
    ("corners-out", "Show the whole matrix", 0.0),
)


class ConfusionPage(Page):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.matrix = Matrix()
        self.matrix.hovered.connect(self._describe)
        self.matrix.picked.connect(self._show_spot)
        self.grouping = DropDown("Grouping", ("By parent", "By confusion"), self._arrange)
        self.numbers = DropDown("Numbers", ("Counts", "% of each row"), self._arrange)
        zooms = [
            icon_button(icon, name, partial(self.matrix.zoom, by)) for icon, name, by in _ZOOMS
        ]
        self.readout = Line(_HINT, "dim")

        headings = ("Most confused", "Taken for", "Times", "Back")
        self.pairs = Grid("Most confused pairs", headings, self._show_pair, wide=2)
        self.pairs.currentItemChanged.connect(self._offer_merges)
        self.merge = menu_button("Merge pair", "git-merge")
        set_hint(self.merge, "Pick a pair below, then make its two intents one. Undo parts them.")

        splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        splitter.addWidget(holder(column(self.matrix, self.readout, grow=self.matrix)))
        splitter.widget(0).setContentsMargins(0, 0, 0, 6)  # type: ignore[union-attr]
        splitter.addWidget(self.pairs)
        splitter.setSizes([400, 130])
        tools = row(self.grouping, self.numbers, *zooms, None, self.merge)
        tools.setSpacing(4)
        self.setLayout(column(tools, splitter, grow=splitter))

    def fill(self, evaluation: Evaluation) -> None:
        self._evaluation, self._counts = evaluation, confusion.confusion(evaluation)
        self._arrange()
        named = [Named(*each[:2]) for each in evaluation.classes]
        self.pairs.fill(
            (pair, (named[pair.first], named[pair.second], pair.forth, pair.back))
            for pair in confusion.confused_pairs(self._counts, _PAIRS)
        )
        self._offer_merges()

    def _arrange(self, *_: object) -> None:
        by_parent, counts = self.grouping.currentIndex() == 0, self._counts
        order = np.arange(len(counts)) if by_parent else confusion.order_by_confusion(counts)
        self._order: list[int] = order.tolist()
        classes = [self._evaluation.classes[at] for at in self._order]
        shares = self.numbers.currentIndex() == 1
        self.matrix.display(classes, counts[np.ix_(order, order)], shares, by_parent)

    def _classes_at(self, spot: Spot) -> Spot:
        true, predicted = (None if at is None else self._order[at] for at in spot)
        return true, predicted

    def _title(self, true: int | None, predicted: int | None) -> str:
        first, second = (self._evaluation.classes[at or 0].name for at in (true, predicted))
        if true is None or predicted is None:
            return f"Called {second}" if true is None else f"Labelled {first}"
        return f"{first}, right" if true == predicted else f"{first} → {second}"

    def _describe(self, spot: Spot) -> None:
        true, predicted = self._classes_at(spot)
        counts, text = self._counts, _HINT
        if true is not None and predicted is not None:
            part = f"{counts[true, predicted]:,} of {counts[true].sum():,}"
            text = f"{part}: {self._title(true, predicted)}"
        elif (at := predicted if true is None else true) is not None:
            whole = (counts.T if true is None else counts)[at].sum()
            text = f"{counts[at, at]:,} of {whole:,} right: {self._title(true, predicted)}"
        self.readout.setText(text)
        if self.matrix.hasFocus():
            announce(self.matrix, text)

    def _show_spot(self, spot: Spot) -> None:
        cell = self._classes_at(spot)
        self.inspection.show(self._title(*cell), self._evaluation.ids[self._evaluation.rows(*cell)])

    def _show_pair(self, pair: confusion.Pair) -> None:
        found = self._evaluation
        title = " ↔ ".join(found.classes[at].name for at in pair[:2])
        self.inspection.show(title, found.ids[confusion.pair_rows(found, pair)])

    def _offer_merges(self, *_: object) -> None:
        menu, pair = self.merge.menu(), self.pairs.current_key()
        for action in menu.actions():  # one of them may be what brought us here
            menu.removeAction(action)
            action.deleteLater()
        both = [self._evaluation.classes[at] for at in pair[:2]] if pair else []
        if possible := bool(both) and all(each.intent for each in both):
            for old, new in (both, both[::-1]):
                action = menu.addAction(literal(f"Merge {old.name} into {new.name}"))
                action.triggered.connect(partial(self._merge, old.intent, new.intent))
        self.merge.setEnabled(possible)

    def _merge(self, intent: int | None, into: int | None, *_: object) -> None:
        if self.session.edit(intents.merge, intent, into):
            self.session.tell("The two intents are now one. Undo parts them again.")
