"""What a model may learn from. The test labels are not in it."""

from dataclasses import dataclass

import numpy as np

from intentlab.core.exceptions import UserError
from intentlab.core.store.intents import Intent
from intentlab.core.training.corpus import Corpus
from intentlab.core.training.rows import Indexes, Rows, Scores
from intentlab.core.training.split import Split
from intentlab.core.wording import some

UNKNOWN = -1


@dataclass(frozen=True)
class Dataset:
    rows: Rows  # every utterance, so that a model can look at unlabelled neighbours
    # The class of each training and validation row. All other rows are UNKNOWN, and so is a
    # validation row whose intent has no training row.
    targets: Indexes
    train: Indexes
    val: Indexes
    classes: tuple[Intent, ...]
    language: str
    encoder: str
    seed: int

    @property
    def intents(self) -> list[int]:
        """The id of each class."""
        return [intent.id for intent in self.classes]

    def answers(self, scores: Scores) -> Indexes:
        """The intent that each row of scores puts first."""
        return np.asarray(np.take(self.intents, scores.argmax(axis=1)), np.int64)


def make_dataset(corpus: Corpus, train: Indexes, val: Indexes, seed: int) -> Dataset:
    present = np.unique(corpus.labels[train])
    class_of = np.full(corpus.labels.max() + 1, UNKNOWN)
    class_of[present] = np.arange(len(present))
    targets = np.full(len(corpus.ids), UNKNOWN)
    for rows in (train, val):
        targets[rows] = class_of[corpus.labels[rows]]
    classes = tuple(corpus.intents[intent] for intent in present.tolist())
    return Dataset(corpus.rows, targets, train, val, classes, corpus.language, corpus.encoder, seed)


def check_trainable(corpus: Corpus, split: Split) -> list[str]:
    """Refuse labels that nothing can be learnt from, and return warnings about thin ones."""
    if not corpus.labels.any():
        raise UserError("Nothing is labelled yet. Label a few utterances with two or more intents.")
    if not len(split.train):
        raise UserError(
            "Every labelled utterance is in the test or validation split. Label others."
        )
    if len(set(corpus.labels[split.train])) < 2:
        only = corpus.intents[int(corpus.labels[split.train[0]])].name
        raise UserError(
            f"Every training utterance is labelled {only}. A model needs two or more intents to"
            " tell apart, so label some utterances with another."
        )
    if not len(split.test):
        raise UserError(
            "Each intent has only one example, which leaves nothing to test a model on."
            " Label a few more utterances for each intent."
        )
    size = corpus.labels.max() + 1
    learnt = np.bincount(corpus.labels[np.concatenate([split.train, split.val])], minlength=size)
    tested = np.bincount(corpus.labels[split.test], minlength=size)
    warnings = {
        "Only one training example, which is too few to learn well": learnt == 1,
        "In the test split alone, so always counted as errors": (learnt == 0) & (tested > 0),
    }
    return [
        f"{warning}: {some([corpus.intents[int(each)].name for each in np.flatnonzero(which)])}."
        for warning, which in warnings.items()
        if which.any()
    ]
