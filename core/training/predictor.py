"""A trained model with its intents and calibration: everything needed to label new text."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError

from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Report
from intentlab.core.models import model_named
from intentlab.core.models.base import Classifier
from intentlab.core.store import intents as stored_intents
from intentlab.core.store.project import Project
from intentlab.core.training import runs
from intentlab.core.training.calibration import probabilities
from intentlab.core.training.rows import Indexes, Rows, Scores

_FILE = "predictor.json"
_CHUNK = 4_096  # rows scored at a time


class Prediction(NamedTuple):
    text: str
    label: str
    confidence: float


def _listed(texts: str | Iterable[str]) -> list[str]:
    found = [texts] if isinstance(texts, str) else list(texts)
    for number, text in enumerate(found, 1):
        if not isinstance(text, str):  # such as the NaN of an empty cell
            raise UserError(f"Item {number} is {text!r}, and not a text.")
    return list(map(str, found))


def _chunks(classifier: Classifier, rows: Rows) -> Iterator[Rows]:
    """A classifier with a high cost for each call may ask for a larger `chunk`."""
    return rows.chunks(max(_CHUNK, getattr(classifier, "chunk", 0)))


def scores_at(classifier: Classifier, rows: Rows, indexes: Indexes) -> Scores:
    """The scores of some rows, each seen within its whole sequence."""
    context = rows.with_context(indexes)
    scores = np.concatenate(
        [classifier.scores(part) for part in _chunks(classifier, rows.take(context))]
    )
    return scores[np.searchsorted(context, indexes)]


def likeliest(
    chances: Scores, intents: Sequence[int], most: int
) -> tuple[NDArray[np.int32], Scores]:
    """Each row's `most` likeliest of `intents`, best first, and their probabilities."""
    best = np.argsort(-chances, axis=1, kind="stable")[:, :most]
    return np.array(intents, np.int32)[best], np.take_along_axis(chances, best, axis=1)


@dataclass(frozen=True)
class Predictor:
    model: str
    classifier: Classifier = field(repr=False)
    intents: list[int]  # the id of each class in the project that it was trained in
    names: list[str]  # classes that have since been merged share one
    temperature: float
    sequential: bool = False  # whether it learnt from sequences, for the most part
    speakers: list[str] = field(default_factory=list)  # of those sequences, commonest first

    def probabilities(self, rows: Rows) -> Scores:
        return probabilities(self.classifier.scores(rows), self.temperature)

    def top(self, rows: Rows, most: int, report: Report) -> tuple[NDArray[np.int32], Scores]:
        """Each row's likeliest intents, best first, and their probabilities."""
        most = min(most, len(self.intents))
        intents, chances = np.empty((len(rows), most), np.int32), np.empty((len(rows), most), "f4")
        done = 0
        for part in _chunks(self.classifier, rows):
            report.progress(done, len(rows), "Predicting")
            at = slice(done, done + len(part))
            intents[at], chances[at] = likeliest(self.probabilities(part), self.intents, most)
            done += len(part)
        return intents, chances

    def predict(self, texts: str | Iterable[str] | Rows) -> list[Prediction]:
        """Label texts that stand alone, or `Rows.dialogue(texts, speakers)`."""
        if not isinstance(texts, Rows):
            texts = Rows.alone(_listed(texts))
        _, kinds = np.unique(self.names, return_inverse=True)
        found: list[Prediction] = []
        for part in _chunks(self.classifier, texts):
            chances = self.probabilities(part)
            best = chances.argmax(axis=1)
            sure = np.minimum(np.sum(chances, axis=1, where=kinds == kinds[best, None]), 1)
            labels = [self.names[each] for each in best.tolist()]
            found += map(Prediction, part.texts, labels, sure.tolist())
        return found

    def predict_dialogue(
        self, texts: Iterable[str], speakers: Sequence[str | None] | None = None
    ) -> list[Prediction]:
        """Label the consecutive utterances of one dialogue or recording."""
        texts = _listed(texts)
        if speakers is not None and len(speakers) != len(texts):
            raise UserError(f"There are {len(texts)} texts but {len(speakers)} speakers.")
        return self.predict(
            Rows.dialogue(texts, [None] * len(texts) if speakers is None else speakers)
        )

    def turn(self, line: str) -> tuple[str, str | None]:
        """The text and speaker of `speaker: text`. Only a speaker from training counts as one."""
        name, _, text = line.partition("：" if "：" in line.partition(":")[0] else ":")
        if text.strip() and name.strip() in self.speakers:
            return text.strip(), name.strip()
        return line, None

    def save(self, folder: Path) -> None:
        self.classifier.save(folder)
        self.save_record(folder)

    def save_record(self, folder: Path) -> None:
        record = {name: value for name, value in vars(self).items() if name != "classifier"}
        (folder / _FILE).write_text(json.dumps(record), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        try:
            record = _record(Path(folder))
            return cls(classifier=model_named(record["model"]).load(Path(folder)), **record)
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise UserError(
                f"{folder} holds no model, or a damaged one. Train or export the run again."
            ) from error

    def as_now(self, project: Project) -> Self:
        """With its intents as the project has since renamed and merged them."""
        successors, known = stored_intents.successors(project), stored_intents.load(project)
        intents = [successors.get(intent, intent) for intent in self.intents]
        names = [
            known[intent].name if intent in known else name
            for intent, name in zip(intents, self.names, strict=True)
        ]
        return replace(self, intents=intents, names=names)


def load_predictor(project: Project, run: int) -> Predictor:
    """A run's model, answering in terms of the project's intents as they are now."""
    return Predictor.load(runs.folder_of(project, run)).as_now(project)


def trained_names(project: Project, run: int) -> dict[int, str]:
    """The intents of a run as they were then called, without loading its model."""
    record = _run_record(project, run)
    return dict(zip(record["intents"], record["names"], strict=True))


def trained_speakers(project: Project, run: int) -> list[str] | None:
    """The speakers of a run's sequences, or None if it learnt from lone utterances."""
    record = _run_record(project, run)
    return list(record["speakers"]) if record.get("sequential") else None


def _run_record(project: Project, run: int) -> Any:
    try:
        return _record(runs.folder_of(project, run))
    except (OSError, ValueError) as error:
        raise runs.damaged(run) from error


def _record(folder: Path) -> Any:
    return json.loads((folder / _FILE).read_text(encoding="utf-8"))
