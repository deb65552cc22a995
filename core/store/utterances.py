"""Reading, finding and editing utterances."""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from intentlab.core.exceptions import UserError
from intentlab.core.store import labels
from intentlab.core.store.history import edit
from intentlab.core.store.project import AMONG, Project, id_list
from intentlab.core.text.normalise import fold
from intentlab.core.wording import count

SPLITS = ("train", "val", "test")
MAX_TEXT = 20_000  # characters


class Word(NamedTuple):
    text: str
    start: float
    end: float
    confidence: float | None = None


class Utterance(NamedTuple):
    id: int
    source: int
    text: str
    intent: int | None
    split: str | None
    sequence: str | None
    speaker: str | None
    start: float | None
    end: float | None
    note: str | None  # not None when flagged
    heard: str | None  # what the recogniser wrote
    words: str | None  # JSON: see `timed_words`

    @property
    def timed_words(self) -> list[Word]:
        return [Word(*word) for word in json.loads(self.words or "[]")]


def _columns(project: Project) -> str:
    return ", ".join(
        labels.shown(project) if name == "intent" else f'"{name}"' for name in Utterance._fields
    )


def fetch(project: Project, ids: Iterable[int]) -> dict[int, Utterance]:
    rows = project.execute(
        f"SELECT {_columns(project)} FROM utterances WHERE id {AMONG}", id_list(ids)
    )
    return {row[0]: Utterance(*row) for row in rows}


def of_source(project: Project, source: int) -> list[Utterance]:
    """A source's utterances in order."""
    rows = project.execute(
        f"SELECT {_columns(project)} FROM utterances WHERE source = ? ORDER BY position, id", source
    )
    return [Utterance(*row) for row in rows]


def searchable(text: str) -> str | None:
    """The `folded` column. SQLite's LIKE folds ASCII itself, so most English needs none."""
    return None if text.isascii() else fold(text)


def search(project: Project, query: str) -> str:
    """The utterances whose text or note holds every word of `query`, in any case or width.

    Their ids are joined by commas, since a list of a million would take 40 MB.
    """
    terms = dict.fromkeys(fold(term) for term in query.split()[:50])
    patterns = [
        f"%{term.replace('!', '!!').replace('%', '!%').replace('_', '!_')}%" for term in terms
    ]
    matches = " AND ".join(
        f"(coalesce(folded, text) LIKE ?{n} ESCAPE '!' OR note LIKE ?{n} ESCAPE '!')"
        for n in range(1, len(patterns) + 1)
    )
    found = project.value(
        f"SELECT group_concat(id) FROM utterances WHERE {matches or 'true'}", *patterns
    )
    return found or ""


def set_text(project: Project, utterance: int, text: str) -> None:
    text = text.strip()
    if not 0 < len(text) <= MAX_TEXT:
        raise UserError(f"An utterance has 1 to {MAX_TEXT:,} characters.")
    with edit(project, "Edit text"):
        project.execute(
            "UPDATE utterances SET text = ?1, folded = ?2 WHERE id = ?3 AND text != ?1",
            *(text, searchable(text), int(utterance)),
        )


def flag(project: Project, ids: Collection[int], note: str | None) -> None:
    """Flag utterances with a note, which may be empty, or with None remove their flag."""
    _set(project, "Remove the flag of" if note is None else "Flag", ids, "note", note)


def set_split(project: Project, ids: Collection[int], split: str | None) -> None:
    if split is not None and split not in SPLITS:
        raise UserError(f"A split is one of {', '.join(SPLITS)}, not “{split}”.")
    _set(project, "Set the split of", ids, "split", split)


def set_speaker(project: Project, ids: Collection[int], speaker: str) -> None:
    _set(project, "Set the speaker of", ids, "speaker", speaker.strip() or None)


def delete(project: Project, ids: Collection[int]) -> None:
    with edit(project, f"Delete {count(len(ids), 'row')}"):
        project.execute(f"DELETE FROM labels WHERE utterance {AMONG}", id_list(ids))
        project.execute(f"DELETE FROM utterances WHERE id {AMONG}", id_list(ids))


def _set(project: Project, verb: str, ids: Collection[int], column: str, value: object) -> None:
    with edit(project, f"{verb} {count(len(ids), 'row')}"):
        project.execute(
            f"UPDATE utterances SET {column} = ? WHERE id {AMONG} AND {column} IS NOT ?",
            *(value, id_list(ids), value),
        )
