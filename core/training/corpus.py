"""A project's utterances and labels, read at one moment for training."""

import hashlib
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from intentlab.core.embedding.encoders import encoder_of
from intentlab.core.jobs import Report
from intentlab.core.store import intents
from intentlab.core.store.labels import count_unsettled
from intentlab.core.store.project import VISIBLE, Project
from intentlab.core.store.snapshot import SPLIT_CODES
from intentlab.core.training.rows import ALONE, Indexes, Rows
from intentlab.core.wording import count


@dataclass(frozen=True)
class Corpus:
    ids: Indexes
    rows: Rows
    labels: Indexes  # intent ids; 0 is unlabelled
    splits: NDArray[np.int8]  # as given by the user
    intents: dict[int, intents.Intent]
    language: str
    encoder: str  # the sentence encoder that the project uses
    unsettled: int = 0  # utterances that count as unlabelled, because annotators disagree
    accepted: Indexes = field(default_factory=lambda: np.empty(0, np.int64))  # `accepted_in_bulk`

    def report_unsettled(self, report: Report) -> None:
        if self.unsettled:
            report.note(
                f"Left out {count(self.unsettled, 'unsettled row')}, on which annotators disagree."
            )


def read_corpus(project: Project, text: str = "corrected") -> Corpus:
    """With `text="recognised"`, transcribed utterances come as the recogniser wrote them."""
    column = "coalesce(heard, text)" if text == "recognised" else "text"
    with project.reading():
        found = project.execute(
            f"SELECT id, {column}, speaker, source, sequence, coalesce(intent, 0), split"
            f" FROM utterances WHERE {VISIBLE} ORDER BY source, position, id"
        ).fetchall()
        known, language = intents.load(project), project.language
        encoder, unsettled = encoder_of(project), count_unsettled(project)
        accepted = accepted_in_bulk(project)
    # A file may interleave its dialogues: each is gathered at its first row.
    firsts: dict[tuple[int, str], int] = {}
    groups = np.array(
        [at if r[4] is None else firsts.setdefault(r[3:5], at) for at, r in enumerate(found)], int
    )
    order = np.argsort(groups, kind="stable")
    found = [found[at] for at in order.tolist()]
    sequences = np.where([row[4] is None for row in found], ALONE, groups[order])
    return Corpus(
        np.array([row[0] for row in found], np.int64),
        Rows([row[1] for row in found], [row[2] for row in found], sequences),
        np.array([row[5] for row in found], np.int64),
        np.array([SPLIT_CODES[row[6]] for row in found], np.int8),
        known,
        language,
        encoder,
        unsettled,
        accepted,
    )


def accepted_in_bulk(project: Project) -> Indexes:
    """The utterances whose label is a suggestion that was accepted together with others."""
    rows = project.execute(
        "SELECT utterance FROM labels JOIN utterances ON utterances.id = utterance"
        " WHERE origin = 'accepted' AND labels.intent = utterances.intent AND time IN"
        " (SELECT time FROM labels WHERE origin = 'accepted' GROUP BY time HAVING count(*) > 1)"
    )
    return np.array([utterance for (utterance,) in rows], np.int64)


def fingerprint(ids: Indexes, labels: NDArray[np.integer]) -> str:
    """Changes whenever a label does. The order of the utterances does not matter."""
    pairs = np.stack([ids, labels], axis=1).astype("<i8")[labels > 0]
    return hashlib.sha256(pairs[np.argsort(pairs[:, 0])].tobytes()).hexdigest()[:16]
