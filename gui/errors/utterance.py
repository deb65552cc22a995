"""Why the run answered as it did for the current utterance."""

import numpy as np
from PySide6.QtCore import QTimer

from intentlab.core.inspection.evaluation import Evaluation
from intentlab.core.inspection.inspector import Answer
from intentlab.core.store import utterances
from intentlab.core.store.snapshot import NO_SPLIT, TEST, TRAIN, VAL
from intentlab.gui.errors.inspection import Inspection, Page
from intentlab.gui.errors.verdict import Verdict
from intentlab.gui.grid import Named, labelled_texts
from intentlab.gui.widgets import button, column, holder, label, row, scrolling

_REST = 60  # ms that the selection stays put before this follows, so that keys never wait
_AROUND = 2  # utterances of context shown on either side
_PARTS = {
    TEST: "Held out from this run",
    VAL: "A validation utterance of this run",
    TRAIN: "This run learnt from it",
    NO_SPLIT: "Unlabelled when this run was trained",
}
_FINAL_MODEL = "The words are weighed by the saved model, which has learnt from this utterance."


class UtterancePage(Page):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.standing = label("", "dim", wrap=True)
        self.play = button("Play", lambda: self.session.actions.run("replay"), "play")
        self.verdict = Verdict(inspection)
        self.context = labelled_texts("Context", None, fitted=True)
        top = row(self.standing, self.play, grow=self.standing)
        self.setLayout(column(scrolling(holder(column(top, self.verdict, self.context, None)))))
        self.context.hide()
        self._utterance, self._remark = 0, ""
        rest = QTimer(self, singleShot=True, interval=_REST)
        rest.timeout.connect(self.outdate)
        self.session.selection.current_changed.connect(rest.start)
        self.session.settled.connect(lambda _: rest.start())
        self.session.suggestions.switched.connect(rest.start)

    def fill(self, evaluation: Evaluation) -> None:
        session, current = self.session, self.session.current()
        predictions, known = session.predictions, session.snapshot.intents
        before, self._utterance = self._utterance, 0 if current is None else current.id
        withheld = current is not None and session.suggestions.withheld(current.id)
        self.verdict.setVisible(current is not None and not withheld)
        if before != self._utterance:
            self.context.hide()
        if current is not None and current.sequence is not None:
            self.inspection.ask("context", current.id, _AROUND, then=self._hear_context)
        source = current and session.snapshot.sources.get(current.source)
        self.play.setVisible(
            bool(current and current.start is not None and source and source.audio)
        )
        if current is None or predictions is None or withheld:
            self.standing.setText(
                "An unlabelled test utterance gets no suggestion, so that scores stay honest."
                if withheld
                else "Pick an utterance in the table to see why the model answered as it did."
            )
            return

        at = int(predictions.rows_of(np.array([current.id]))[0])
        standing = "Added since this run" if at < 0 else _PARTS[int(predictions.splits[at])]
        then = 0 if at < 0 else int(predictions.true[at])
        if then in known and then != current.intent:
            standing += f", when it was labelled {known[then].name}"
        self.standing.setText(f"{standing}.")
        self._remark = _FINAL_MODEL if predictions.folds is not None and then else ""
        reworded = predictions.outdated(np.array([current.id]), [current.text])[0]
        stored = [] if reworded else predictions.ranked(current.id)
        self._ranked = [(known[each].name, chance) for each, chance in stored if each in known]
        self.verdict.show_ranked(self._ranked)
        if before != current.id:
            self.verdict.show_words(None, "Asking the model…")
            self.verdict.show_nearest(None)
        run, answer = self.inspection.run, stored[0][0] if stored else None
        self.inspection.ask("explain", run, current.id, answer, then=self._hear_words)
        self.inspection.ask("nearest", current.text, current.id, then=self._hear_nearest)

    def _hear_words(self, answer: Answer) -> None:
        if answer.question.arguments[1] == self._utterance:
            self.verdict.show_words(answer.value, answer.problem or self._remark)
            if answer.value and not self._ranked:
                self.verdict.show_ranked(answer.value.ranked)

    def _hear_nearest(self, answer: Answer) -> None:
        if answer.question.arguments[1] == self._utterance:
            self.verdict.show_nearest(answer)

    def _hear_context(self, answer: Answer) -> None:
        if answer.question.arguments[0] != self._utterance:
            return
        known, rows = self.session.snapshot.intents, answer.value or []

        def cells(each: utterances.Utterance) -> tuple[str, Named | str]:
            said = f"{each.speaker}: {each.text}" if each.speaker else each.text
            intent = known.get(each.intent or 0)
            marked = f"▸ {said}" if each.id == self._utterance else said
            return marked, Named(intent.name, intent.colour) if intent else ""

        self.context.setVisible(len(rows) > 1)
        self.context.fill((each.id, cells(each)) for each in rows)
