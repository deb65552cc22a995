"""Questions about a run that need its model or the whole corpus, and a job that answers them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from intentlab.core import exceptions
from intentlab.core.exceptions import UserError
from intentlab.core.formats.base import lines_of
from intentlab.core.inspection import intervals, slices
from intentlab.core.inspection.comparison import Comparison, compare
from intentlab.core.inspection.evaluation import evaluate
from intentlab.core.inspection.explanation import REACH, Explanation, context_of, explain
from intentlab.core.inspection.neighbours import Example, Neighbours
from intentlab.core.jobs import Report
from intentlab.core.store import utterances
from intentlab.core.store.project import Project
from intentlab.core.training import runs
from intentlab.core.training.predictions import load_predictions
from intentlab.core.training.predictor import Prediction, Predictor
from intentlab.core.training.rows import Rows

NEAREST = 6
MAX_LINES = 200  # of a typed dialogue


class Question(NamedTuple):
    method: str  # of `Inspector`
    arguments: tuple[Any, ...]


class Answer(NamedTuple):
    question: Question
    value: Any
    problem: str = ""


@dataclass(frozen=True)
class Trial:
    lines: list[Prediction]
    last: Explanation


class Inspector:
    """Keeps the latest run's model and the index of examples loaded between questions."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._loaded: dict[int, Predictor] = {}

    def predictor(self, run: int) -> Predictor:
        if run not in self._loaded:
            self._loaded = {run: Predictor.load(runs.folder_of(self._project, run))}
        return self._loaded[run].as_now(self._project)

    def intervals(self, run: int, level: str) -> intervals.Intervals:
        return intervals.intervals(evaluate(self._project, run, level))

    def slices(self, run: int, level: str) -> dict[str, list[slices.Slice]]:
        with self._project.reading():
            return slices.slices(self._project, run, evaluate(self._project, run, level))

    def compare(self, run: int, other: int, level: str) -> Comparison:
        return compare(self._project, run, other, level)

    def explain(self, run: int, utterance: int, intent: int | None = None) -> Explanation:
        """Why the run's model gives an utterance `intent`, or else its own answer."""
        rows, at = self._in_context(run, utterance)
        return explain(self.predictor(run), rows, at, intent)

    def stored_answer(self, run: int, utterance: int) -> list[tuple[int, float]]:
        """The run's likeliest intents for an utterance, unless they were for another text."""
        rows, at = self._in_context(run, utterance)
        stored = load_predictions(self._project, run)
        outdated = stored.outdated(np.array([utterance]), [rows.texts[at]])[0]
        return [] if outdated else stored.ranked(utterance)

    def _in_context(self, run: int, utterance: int) -> tuple[Rows, int]:
        found = context_of(self._project, utterance, runs.find(self._project, run).plan["text"])
        if found is None:
            raise UserError(f"{self._project.name} has no utterance with the id {utterance}.")
        ids, rows = found
        return rows, ids.index(utterance)

    def context(self, utterance: int, reach: int = REACH) -> list[utterances.Utterance]:
        """An utterance with up to `reach` others on either side, in its sequence."""
        ids, _ = context_of(self._project, utterance, "corrected") or ([utterance], None)
        at = ids.index(utterance)
        found = utterances.fetch(self._project, ids := ids[max(at - reach, 0) : at + reach + 1])
        return [found[each] for each in ids if each in found]

    def nearest(self, text: str, but: int | None = None) -> list[Example]:
        return self._neighbours.nearest(text, NEAREST, but)

    def try_out(self, run: int, typed: str) -> Trial | None:
        """Label each typed line, as one dialogue if the run learnt from sequences."""
        lines = [line.strip() for line in lines_of(typed) if line.strip()]
        if len(typed) > utterances.MAX_TEXT or len(lines) > MAX_LINES:
            raise UserError(
                f"Try at most {MAX_LINES} lines and {utterances.MAX_TEXT:,} characters here."
                " For more, use `intentlab predict`."
            )
        predictor = self.predictor(run)  # even for no text, which is how the window warms it
        if not lines:
            predictor.predict("ready")
            return None
        rows = Rows.alone(lines)
        if predictor.sequential:
            turns = [predictor.turn(line) for line in lines]
            rows = Rows.dialogue([text for text, _ in turns], [speaker for _, speaker in turns])
        return Trial(predictor.predict(rows), explain(predictor, rows, len(rows) - 1))

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self._project)


def serve(folder: Path, report: Report) -> None:
    """The job that answers each `Question` in its inbox, until it is sent None."""
    with Project(folder) as project:
        inspector = Inspector(project)
        while (question := report.inbox.get()) is not None:
            try:
                answer = Answer(question, getattr(inspector, question.method)(*question.arguments))
            except Exception as error:
                if (sentence := exceptions.explain(error)) is None:
                    raise
                answer = Answer(question, None, sentence)
            report.partial(answer)
