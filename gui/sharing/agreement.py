"""Kappa and alpha: overall, for each pair of annotators and for each intent."""

import numpy as np
from PySide6.QtWidgets import QVBoxLayout, QWidget

from intentlab.core.sharing.agreement import Agreement, figure
from intentlab.core.sharing.records import unsettled_with
from intentlab.core.wording import count
from intentlab.gui.grid import Grid, Named
from intentlab.gui.session import Session
from intentlab.gui.sharing.actions import BLIND
from intentlab.gui.widgets import (
    GAP,
    Empty,
    button,
    column,
    holder,
    label,
    row,
    stack,
    tick_box,
)

_PAIRS_SHOWN = 3  # without scrolling
_HOW = (
    "Send a colleague a random overlap and merge their labels, or let them label here in blind"
    " mode. Kappa and alpha then appear, overall and by intent."
)


class AgreementView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.kappa, self.alpha = label(role="title"), label(role="title")
        self._kappa_name = label(role="dim")
        self.summary = label(role="dim", wrap=True)
        self.settle = button("", lambda: session.actions.run("disagreements"), primary=True)
        self.pairs = Grid("Agreement by pair", ["Annotators", "Rows", "Same", "Kappa"])
        headings = ["Intent", "Rows", "Kappa", "Alpha"]
        self.intents = Grid("Agreement by intent", headings, lambda key: self._show_intent(*key))
        self.corrections = tick_box(
            "", "A label given while another's was showing is no independent opinion."
        )
        self.corrections.hide()
        figures = row(
            _stacked(self.kappa, self._kappa_name),
            None,
            _stacked(self.alpha, label("Krippendorff's alpha", "dim")),
            None,
        )
        self.empty = Empty("", "")
        parts = column(figures, self.summary, self.pairs, self.intents, grow=self.intents)
        self._pages = stack(self.empty, holder(parts))
        layout = column(self._pages, self.corrections, self.settle, grow=self._pages)
        layout.setContentsMargins(0, GAP, 0, 0)
        self.setLayout(layout)
        self.show_unsettled()

    def show_unsettled(self) -> None:
        snapshot = self._session.snapshot
        left = int(snapshot.unsettled[snapshot.ids].sum())
        self.settle.setText(f"Settle {count(left, 'disagreement')} (F9)")
        self.settle.setVisible(bool(left))

    def show_agreement(self, found: Agreement | None) -> None:
        """None stands for blind mode."""
        self.corrections.setVisible(bool(found and found.corrections))
        self._pages.setCurrentIndex(int(bool(found and found.utterances)))
        self.empty.title.setText("Hidden" if found is None else "Nothing to compare yet")
        self.empty.text.setText(BLIND if found is None else _HOW)
        if found is None:
            return
        self.corrections.setText(f"Also compare {count(found.corrections, 'open correction')}")
        self.kappa.setText(figure(found.kappa))
        self._kappa_name.setText("Cohen's kappa" + ", mean of pairs" * (len(found.pairs) > 1))
        self.alpha.setText(figure(found.alpha))
        self.summary.setText(str(found))
        self.pairs.fill(
            (None, (f"{p.first}, {p.second}", p.utterances, f"{p.agreed:.0%}", figure(p.kappa)))
            for p in found.pairs
        )
        rows = min(len(found.pairs), _PAIRS_SHOWN) * self.pairs.sizeHintForRow(0)
        self.pairs.setFixedHeight(self.pairs.header().sizeHint().height() + rows + 4)
        known = self._session.snapshot.intents
        self.intents.fill(
            ((each.id, each.name), (named, each.utterances, figure(each.kappa), figure(each.alpha)))
            for each in found.intents
            for named in [
                Named(each.name, known[each.id].colour) if each.id in known else each.name
            ]
        )

    def _show_intent(self, intent: int, name: str) -> None:
        session = self._session
        if ids := unsettled_with(session.project, intent):
            session.listing.show(f"Disagreements on {name}", np.array(ids))
        else:
            session.tell(f"There is no disagreement to settle on {name}.")


def _stacked(*lines: QWidget) -> QVBoxLayout:
    layout = column(*lines)
    layout.setSpacing(0)
    return layout
