"""A project's utterances and labels, read at one moment for training."""

import hashlib
from array import array
from dataclasses import dataclass, field
from sys import intern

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
    numbers = array("q")  # four a row
    texts: list[str] = []
    speakers: list[str | None] = []
    firsts: dict[tuple[int, str], int] = {}  # the first row of each sequence
    with project.reading():
        for id_, said, speaker, source, sequence, label, split in project.execute(
            f"SELECT id, {column}, speaker, source, sequence, coalesce(intent, 0), split"
            f" FROM utterances WHERE {VISIBLE} ORDER BY source, position, id"
        ):
            first = ALONE if sequence is None else firsts.setdefault((source, sequence), len(texts))
            numbers.extend((id_, first, label, SPLIT_CODES[split]))
            texts.append(said)
            speakers.append(speaker and intern(speaker))
        known, language = intents.load(project), project.language
        encoder, unsettled = encoder_of(project), count_unsettled(project)
        accepted = accepted_in_bulk(project)
    ids, sequences, labels, splits = np.asarray(numbers).reshape(-1, 4).T
    # A file may interleave its dialogues: each is gathered at its first row.
    order = np.argsort(np.where(sequences == ALONE, np.arange(len(ids)), sequences), kind="stable")
    if np.any(np.diff(order) != 1):
        texts, speakers = [texts[at] for at in order], [speakers[at] for at in order]
    return Corpus(
        ids[order],
        Rows(texts, speakers, sequences[order]),
        labels[order],
        splits[order].astype(np.int8),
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
        " AND labels.id = (SELECT max(id) FROM labels WHERE utterance = utterances.id)"
    )
    return np.array([utterance for (utterance,) in rows], np.int64)


def fingerprint(ids: Indexes, labels: NDArray[np.integer]) -> str:
    """Changes whenever a label does. The order of the utterances does not matter."""
    pairs = np.stack([ids, labels], axis=1).astype("<i8")[labels > 0]
    return hashlib.sha256(pairs[np.argsort(pairs[:, 0])].tobytes()).hexdigest()[:16]
