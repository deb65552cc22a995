"""Will more labels help? A run's model is trained again on growing shares of its rows."""

import json
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from intentlab.core.exceptions import UserError
from intentlab.core.files import replacing
from intentlab.core.jobs import Report
from intentlab.core.models.base import Model
from intentlab.core.store.project import Project
from intentlab.core.training import metrics, runs
from intentlab.core.training.corpus import Corpus, read_corpus
from intentlab.core.training.dataset import Dataset, check_trainable, make_dataset
from intentlab.core.training.fitting import learnable
from intentlab.core.training.predictor import scores_at
from intentlab.core.training.rows import Indexes
from intentlab.core.training.split import Split, make_folds, make_split

_HALVINGS = 5
_REPEATS = 3
_SMALLEST = 10  # rows
_WORTH_IT = 0.01  # of accuracy, gained by doubling the labels


class Step(NamedTuple):
    labels: int
    mean: float
    low: float
    high: float


@dataclass
class Growth:
    """The test accuracy of each repeat, at each number of training rows."""

    accuracies: dict[int, list[float]] = field(default_factory=dict)

    def steps(self) -> list[Step]:
        found = sorted(self.accuracies.items())
        return [Step(size, fmean(each), min(each), max(each)) for size, each in found]

    def verdict(self) -> str:
        if len(steps := self.steps()) < 2:
            return "There are too few sizes to tell a trend."
        before, last = steps[-2:]
        gain = last.mean - before.mean
        if gain < _WORTH_IT:
            advice = "The curve is flat: mend labels or try another model before labelling more."
        elif last.low > before.high:
            advice = "More labels should help."
        else:
            advice = "More labels may help, but the repeats differ by about as much."
        return (
            f"From {before.labels:,} to {last.labels:,} labels, accuracy moved by"
            f" {100 * gain:+.1f} points. {advice}"
        )


def grow(folder: Path, run: int, report: Report, executor: Executor | None = None) -> Growth:
    """The job. It uses today's labels, reports the curve as it grows and keeps it with the run."""
    report.progress(0, 0, "Reading the labels")
    with Project(folder) as project:
        model, plan = runs.find(project, run).recipe()
        corpus, home = read_corpus(project, plan.text), runs.folder_of(project, run)
    check_trainable(corpus, split := make_split(corpus, plan.split_seed))
    splits = make_folds(corpus, plan.folds, plan.split_seed) if plan.folds else [split]
    splits = [splits[repeat % len(splits)] for repeat in range(_REPEATS)]
    most = min(len(split.train) for split in splits)
    sizes = [most >> n for n in reversed(range(_HALVINGS)) if most >> n >= _SMALLEST]
    if len(sizes) < 2:
        raise UserError(f"This takes {2 * _SMALLEST} training utterances or more. Label some more.")

    growth, done = Growth(), 0
    tasks = _tasks(corpus, splits, sizes, plan.seed)
    pending: dict[Future[float], int] = {}
    with ExitStack() as stack:
        # A fit uses every core itself, so on this machine they take turns, and can be stopped.
        ahead, inner = (1, Report(stopping=report.stopping)) if executor is None else (None, None)
        executor = executor or stack.enter_context(ThreadPoolExecutor(1))
        while True:
            report.progress(done, _REPEATS * sum(sizes), "Training on growing shares")
            for data, test, true in islice(tasks, ahead):
                future = executor.submit(_accuracy, model, data, test, true, inner)
                pending[future] = len(data.train)
            finished, _ = wait(pending, return_when=FIRST_COMPLETED)
            if not finished or report.stopping():
                break
            for future in finished:
                done += (size := pending.pop(future))
                growth.accuracies.setdefault(size, []).append(future.result())
            report.partial(Growth({size: [*each] for size, each in growth.accuracies.items()}))
        for future in pending:
            future.cancel()
    if growth.accuracies:
        with replacing(home / runs.GROWTH_FILE) as draft:
            draft.write_text(json.dumps(growth.accuracies), encoding="utf-8")
    return growth


def load_growth(project: Project, run: int) -> Growth | None:
    with suppress(OSError, ValueError):
        stored = json.loads((runs.folder_of(project, run) / runs.GROWTH_FILE).read_bytes())
        return Growth({int(size): each for size, each in stored.items()})
    return None


def _tasks(
    corpus: Corpus, splits: list[Split], sizes: list[int], seed: int
) -> Iterator[tuple[Dataset, Indexes, Indexes]]:
    """Within a repeat each share holds the smaller ones, and is made of whole sequences."""
    for repeat, split in enumerate(splits):
        groups = np.cumsum(~corpus.rows.follows())[split.train]
        ranks = np.random.default_rng([seed, repeat]).permutation(groups.max() + 1)
        shuffled = split.train[np.argsort(ranks[groups], kind="stable")]
        for size in sizes:
            if learnable(corpus, train := np.sort(shuffled[:size])):
                data = make_dataset(corpus, train, split.val, seed + repeat)
                yield data, split.test, corpus.labels[split.test]


def _accuracy(
    model: Model, data: Dataset, test: Indexes, true: Indexes, report: Report | None
) -> float:
    if not np.any(data.targets[data.val] >= 0):
        data = replace(data, val=data.val[:0])
    scores = scores_at(model.fit(data, report or Report()).classifier, data.rows, test)
    return metrics.accuracy(true, data.answers(scores))
