"""A model's answer for one text: its likeliest intents, the words behind it, and like examples."""

import html
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel, QWidget

from intentlab.core.inspection.evaluation import DELETED_COLOUR
from intentlab.core.inspection.explanation import Explanation
from intentlab.core.inspection.inspector import Answer
from intentlab.core.inspection.tables import percent
from intentlab.gui.errors.inspection import Inspection
from intentlab.gui.grid import Grid, Named, labelled_texts
from intentlab.gui.theme import theme
from intentlab.gui.widgets import Line, column, label

_FULL_WEIGHT = 1.5  # log-odds; where no word weighs this much, none gets the full shade
_SHOWN = 3  # likeliest intents


def named(inspection: Inspection, name: str) -> Named:
    known = inspection.session.snapshot.intents.values()
    return Named(name, next((each.colour for each in known if each.name == name), DELETED_COLOUR))


class Words(QLabel):
    """A text with each word shaded by its weight. The text itself is always escaped."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True, margin=8)
        self.setProperty("role", "card")
        self.setMinimumWidth(1)
        self.explanation: Explanation | None = None
        theme.changed.connect(self._draw)

    def display(self, explanation: Explanation | None) -> None:
        self.explanation = explanation
        self._draw()

    def _draw(self) -> None:
        pieces, done = [], 0
        text, parts = (
            (self.explanation.text, self.explanation.parts) if self.explanation else ("", [])
        )
        most = max([_FULL_WEIGHT, *(abs(part.weight) for part in parts)])
        for start, end, weight, _ in parts:
            colour = QColor(theme.colours.good if weight > 0 else theme.colours.bad)
            colour.setAlphaF(0.55 * abs(weight) / most)
            shade = f"background-color: {colour.name(QColor.NameFormat.HexArgb)}"
            against = "; text-decoration: underline" * (weight < -0.1 * most)
            word = f'<span style="{shade}{against}">{html.escape(text[start:end])}</span>'
            pieces += [html.escape(text[done:start]), word]
            done = end
        self.setText(f'<span style="font-size: 12pt">{"".join(pieces) or "&nbsp;"}</span>')


class Verdict(QWidget):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self.ranked = Grid("Likeliest intents", ("The model says", "Confidence"), fitted=True)
        self.heading, self.words = Line("", "heading"), Words()
        self.remark = label("", "dim", wrap=True)
        self.nearest = labelled_texts("Nearest labelled examples", self._go_to, fitted=True)
        self.setLayout(column(self.ranked, self.heading, self.words, self.remark, self.nearest))

    def show_ranked(self, ranked: Sequence[tuple[str, float]]) -> None:
        self.ranked.fill(
            (name, (named(self._inspection, name), chance)) for name, chance in ranked[:_SHOWN]
        )

    def show_words(self, explanation: Explanation | None, remark: str = "") -> None:
        self.words.display(explanation)
        intent = f"“{explanation.label}”" if explanation else "the answer"
        self.heading.setText(f"Words for {intent} (green) and against (underlined)")
        if explanation is not None and explanation.parts:
            top = max(explanation.parts, key=lambda part: part.weight)
            if top.weight > 0:
                remark = (
                    f"Without “{explanation.text[top.start : top.end][:40]}”, its chance would be"
                    f" {percent(top.chance_without)}. {remark}"
                )
        self.remark.setText(remark)

    def show_nearest(self, answer: Answer | None) -> None:
        self.nearest.fill(
            (each.id, (each.text, named(self._inspection, each.label)))
            for each in (answer and answer.value) or []
        )

    def _go_to(self, utterance: int) -> None:
        session = self._inspection.session
        if len(ids := session.snapshot.present(np.array([utterance]))):
            session.listing.reveal(ids)
            session.window.setFocus()
