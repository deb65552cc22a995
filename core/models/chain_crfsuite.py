"""Training the CRF with CRFsuite's L-BFGS.

Only its weights are kept. Its tagger, which crashes on a damaged file, never reads a project's,
and it sees columns and classes by number, since some characters in names confuse it.
"""

import locale
import tempfile
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pycrfsuite
from sklearn_crfsuite import CRF

from intentlab.core.jobs import Report
from intentlab.core.models.chain import START, Chain, Examples
from intentlab.core.paths import ascii_path

_AFTER_STOP = 10  # iterations


class _Stopped(Exception):
    """Leaves CRFsuite, after the given number of iterations."""


def lbfgs(train: Examples, val: Examples, c2: float, iterations: int, report: Report) -> Chain:
    try:
        return _fit(train, val, c2, iterations, report)
    except _Stopped as stop:
        iterations = min(stop.args[0], _AFTER_STOP)
    report.note(f"CRFsuite keeps nothing when stopped, so it runs again up to epoch {iterations}.")
    return _fit(train, None, c2, iterations, Report())


def _fit(
    train: Examples, val: Examples | None, c2: float, iterations: int, report: Report
) -> Chain:
    class Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
        def message(self, line: str) -> None:
            if self.logparser.feed(line) != "iteration":
                return
            last = self.logparser.last_iteration
            report.progress(last["num"], iterations, "Training")
            report.point("loss", "training", last["num"], last["loss"] / len(train.y))
            if (right := last.get("item_accuracy_float")) is not None:
                report.point("accuracy", "validation", last["num"], right)
            if report.stopping():
                raise _Stopped(last["num"])

    locale.setlocale(locale.LC_NUMERIC, "C")  # with a decimal comma, it misreads its options
    report.progress(0, 0, "Passing the features to CRFsuite")
    held = (_items(val), _labels(val)) if val and np.any(val.y >= 0) else ()
    with tempfile.TemporaryDirectory(prefix="intentlab-") as scratch, ascii_path(scratch) as folder:
        crf = CRF(
            c2=c2,
            max_iterations=iterations,
            min_freq=-1e9,  # or features whose values sum below zero are silently dropped
            all_possible_transitions=True,
            trainer_cls=Trainer,
            model_filename=f"{folder}/model",
        )
        return _weights(crf.fit(_items(train), _labels(train), *held), train)


def _runs(examples: Examples) -> list[slice]:
    """The unbroken runs of rows with a known class, as slices of `scored` and `y`."""
    known = examples.y >= 0
    follows = (examples.links[examples.scored] != START) & (
        np.diff(examples.scored, prepend=0) == 1
    )
    starts = np.flatnonzero(~(follows & known & np.roll(known, 1))).tolist()
    return [slice(*ends) for ends in pairwise([*starts, len(known)]) if known[ends[0]]]


def _labels(examples: Examples) -> Iterator[list[str]]:
    return (list(map(str, examples.y[run].tolist())) for run in _runs(examples))


def _items(examples: Examples) -> Iterator[pycrfsuite.ItemSequence]:
    """One sequence at a time: as dictionaries, a whole corpus would take gigabytes."""
    x = examples.x
    dense = [str(column) for column in range(x.sparse.shape[1], x.width)]

    def item(row: int) -> dict[str, float]:
        present = x.sparse.indices[x.sparse.indptr[row] : x.sparse.indptr[row + 1]].tolist()
        ones = dict.fromkeys(map(str, [*present, x.width]), 1.0)  # the last is the bias
        return ones | dict(zip(dense, x.dense[row].tolist(), strict=True))

    for run in _runs(examples):
        yield pycrfsuite.ItemSequence(map(item, examples.scored[run].tolist()))


def _weights(crf: CRF, train: Examples) -> Chain:
    classes = int(train.y.max()) + 1
    states = np.zeros((train.x.width + 1, classes), np.float32)
    pairs = np.zeros((1, classes, classes), np.float32)
    for table, found in ((states, crf.state_features_), (pairs[0], crf.transition_features_)):
        for (row, column), weight in found.items():
            table[int(row), int(column)] = weight
    sparse = train.x.sparse.shape[1]
    return Chain(states[:sparse], states[sparse:-1], states[-1], pairs)
