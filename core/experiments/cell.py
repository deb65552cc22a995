"""One training of a grid. It carries all that it needs, so any executor can run it."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from importlib.metadata import version
from statistics import fmean

import numpy as np

from intentlab.core.experiments.grid import Variant
from intentlab.core.experiments.results import Outcome
from intentlab.core.jobs import Report
from intentlab.core.training.corpus import Corpus
from intentlab.core.training.dataset import make_dataset
from intentlab.core.training.fitting import fit_validated
from intentlab.core.training.runs import Log
from intentlab.core.training.split import Split
from intentlab.core.training.train import score


@dataclass(frozen=True)
class Cell:
    corpus: Corpus
    split: Split
    variant: Variant
    seed: int

    def key(self, data: str) -> str:
        """Names all that the outcome depends on. `data` is the `digest` of its corpus and split."""
        model, last = self.variant.model, self.variant.trial.average_last
        parts = [version("intentlab"), data, model.name, asdict(model), last, self.seed]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def digest(corpus: Corpus, splits: list[Split]) -> list[str]:
    """For each split, a hash that changes with anything that a model or a score could see."""
    events = sorted(intent.id for intent in corpus.intents.values() if intent.event)
    described = [corpus.rows.texts, corpus.rows.speakers, corpus.language, corpus.encoder, events]
    whole = hashlib.sha256(json.dumps(described).encode())
    whole.update(corpus.rows.sequences.tobytes() + corpus.labels.tobytes())
    parts = ([s.train.tolist(), s.val.tolist(), s.test.tolist(), s.borrowed_val] for s in splits)
    return [hashlib.sha256(whole.digest() + json.dumps(p).encode()).hexdigest() for p in parts]


def run_cell(cell: Cell) -> Outcome:
    started, log = time.perf_counter(), Log()
    corpus, split, model = cell.corpus, cell.split, cell.variant.model
    report = log.recording(Report())
    if last := cell.variant.trial.average_last:
        # Homma and Kanda's protocol. The test rows take the place of validation only to draw the
        # curve: all epochs run, and the model that the curve would have picked is thrown away.
        train = np.union1d(split.train, split.val) if split.borrowed_val else split.train
        model.fit(make_dataset(corpus, train, split.test, cell.seed), report)
        # As in the paper, the curve leaves out the epochs of pre-training.
        at_depth = log.curves["accuracy"]["validation"][-asdict(model)["epochs"] :]
        curve = [(float(epoch), y) for epoch, (_, y) in enumerate(at_depth, 1)]
        scores = {"accuracy": fmean(y for _, y in curve[-last:])}
    else:
        found = fit_validated(corpus, split, model, cell.seed, report)[0]
        answers = found.data.answers(found.held_out(corpus, split.test).scores)
        scores = score(corpus, split.test, answers)
        curve = log.curves.get("accuracy", {}).get("validation", [])
    return Outcome(scores, curve, log.notes, round(time.perf_counter() - started, 2))
