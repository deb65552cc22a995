"""Merging a colleague's labels, from a part or from a copy of the whole project.

A label is known by its utterance and its time, so none is ever taken twice.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Report
from intentlab.core.paths import SQL_PATH, readable
from intentlab.core.sharing.parts import received
from intentlab.core.store import backups, intents, labels
from intentlab.core.store.history import edit
from intentlab.core.store.project import AMONG, DATABASE, Project
from intentlab.core.wording import count, some

# Copies hand out the same new ids, so an id alone proves nothing. A corrected text, or a moved
# boundary, or both, still leave one of the three signs.
_SAME_UTTERANCE = """
    SELECT 1 FROM main.utterances AS ours, their.utterances AS theirs
    JOIN main.sources AS our_source ON our_source.id = ours.source
    JOIN their.sources AS their_source ON their_source.id = theirs.source
    WHERE ours.id = label.utterance AND theirs.id = label.utterance
    AND ours.source = theirs.source AND our_source.digest = their_source.digest
    AND (ours.position = theirs.position OR ours.text = theirs.text
         OR ours.start < theirs."end" AND theirs.start < ours."end")
"""
# A label given in sight of another's says nothing about agreement, and its origin remembers that.
_NEW_LABELS = f"""
    CREATE TEMP TABLE incoming AS
    SELECT id, utterance, annotator, intent, time, EXISTS ({_SAME_UTTERANCE}) AS found, iif(
        way IS NULL AND origin != 'settled' AND EXISTS (
            SELECT 1 FROM their.labels WHERE utterance = label.utterance AND id < label.id
            AND annotator != label.annotator
        ), 'corrected', origin
    ) AS origin
    FROM their.labels AS label
    WHERE NOT EXISTS (
        SELECT 1 FROM main.labels WHERE utterance = label.utterance AND time = label.time
    ) AND EXISTS (
        SELECT 1 FROM their.utterances WHERE id = label.utterance
        AND +source IN (SELECT id FROM their.sources)
    )
"""


@dataclass(frozen=True)
class Merged:
    annotators: list[str]
    utterances: int  # that got a label
    unsettled: int  # of those
    new_intents: list[str]
    missing_utterances: int  # labelled there, and not in this project
    deleted_intents: list[str]  # used there, and deleted here

    def __str__(self) -> str:
        who = some(self.annotators)
        sentences = {
            "There were no new labels to merge.": not self.utterances,
            f"Merged {count(self.utterances, 'label')} from {who}.": self.utterances,
            f"{count(self.unsettled, 'disagreement')} to settle.": self.unsettled,
            f"New intents: {some(self.new_intents)}.": self.new_intents,
            f"Left out {count(self.missing_utterances, 'utterance')} that this project does not"
            " hold.": self.missing_utterances,
            "Left out the labels of intents that were deleted here:"
            f" {some(self.deleted_intents)}.": self.deleted_intents,
        }
        return " ".join(sentence for sentence, applies in sentences.items() if applies)


def merge(folder: Path, path: Path, report: Report, annotator: str | None = None) -> Merged:
    """The merging job: one undo step. With `annotator`, every new label goes under that name."""
    annotator = " ".join((annotator or "").split()) or None
    if path.resolve() in (folder.resolve(), folder.resolve() / DATABASE):
        raise UserError(f"{path} is this project. Choose what your colleague sent back.")
    report.progress(0, 0, "Reading the labels")
    with Project(folder) as project, received(path) as theirs:
        if theirs.setting("identity") != project.setting("identity"):
            raise UserError(
                f"{path} is neither a part nor a copy of {project.name}, so its utterances cannot"
                " be matched. Merge it into the project that it was sent from."
            )
        with _attached(project, theirs):
            _find_new(project)
            if project.value("SELECT 1 FROM incoming WHERE found LIMIT 1"):
                if annotator is None:
                    _refuse_namesakes(project)
                project.check()
                backups.make(project.db.conn, project.folder, "merge")
            report.progress(0, 0, "Merging")
            with edit(project, f"Merge the labels in {readable(path.name)}"):
                _find_new(project)  # again, now that nobody else can write
                return _take(project, theirs, annotator)


@contextmanager
def _attached(project: Project, theirs: Project) -> Iterator[None]:
    project.execute(f"ATTACH {SQL_PATH} AS their", os.fsencode(theirs.folder / DATABASE))
    try:
        yield
    finally:  # Windows could not delete the scratch copy otherwise
        with suppress(sqlite3.Error):
            project.execute("DETACH their")


def _find_new(project: Project) -> None:
    project.execute("DROP TABLE IF EXISTS temp.incoming")
    project.execute(_NEW_LABELS)


def _refuse_namesakes(project: Project) -> None:
    """Two people under one name, such as `user`, would silently overrule each other."""
    name = project.value(
        "SELECT annotator FROM main.labels WHERE way IS NOT 'merged' AND origin != 'imported'"
        " AND annotator IN (SELECT annotator FROM incoming WHERE found) LIMIT 1"
    )
    if name is not None:
        raise UserError(
            f"These labels are under the name “{name}”, which has also labelled here. Give a name"
            " to merge them under (--annotator): the same one if it is the same person."
        )


def _take(project: Project, theirs: Project, annotator: str | None) -> Merged:
    missing = project.value("SELECT count(DISTINCT utterance) FROM incoming WHERE NOT found")
    project.execute("DELETE FROM incoming WHERE NOT found")
    project.execute("UPDATE incoming SET annotator = coalesce(?, annotator)", annotator)
    # An annotator's choice is never replaced by an earlier one, whichever file comes last.
    project.execute(
        "DELETE FROM incoming WHERE time < (SELECT max(time) FROM main.labels"
        " WHERE utterance = incoming.utterance AND annotator = incoming.annotator)"
    )
    before = intents.load(project)
    deleted = _translate_intents(project, theirs)
    ids = project.value("SELECT json_group_array(DISTINCT utterance) FROM incoming")
    labels.log_standing(project, ids)
    project.execute(
        "INSERT INTO main.labels (utterance, annotator, intent, time, origin, way)"
        " SELECT utterance, annotator, intent, time, origin, 'merged' FROM incoming ORDER BY id"
    )
    labels.count_votes(project, ids)
    return Merged(
        [name for (name,) in project.execute("SELECT DISTINCT annotator FROM incoming")],
        project.value("SELECT count(DISTINCT utterance) FROM incoming"),
        project.value(f"SELECT count(unsettled) FROM utterances WHERE id {AMONG}", ids),
        [each.name for each in intents.load(project).values() if each.id not in before],
        missing,
        deleted,
    )


def _translate_intents(project: Project, theirs: Project) -> list[str]:
    """Put our ids in `incoming`. Returns the names of the intents that have been deleted here."""
    their_intents, successors = intents.load(theirs), intents.successors(project)
    present = set(intents.load(project))
    ours: dict[int, int] = {}
    deleted: list[str] = []
    for (used,) in project.execute("SELECT DISTINCT intent FROM incoming").fetchall():
        if (intent := their_intents.get(used)) is None:
            continue
        known = project.execute(
            "SELECT intent, own FROM main.marks"
            " WHERE mark IN (SELECT mark FROM their.marks WHERE intent = ?) ORDER BY own DESC",
            used,
        ).fetchall()
        living = [each for old, _ in known if (each := successors.get(old, old)) in present]
        if living:
            ours[used] = living[0]
        elif any(own for _, own in known) and intents.find(project, intent.name) is None:
            deleted.append(intent.name)
        else:
            ours[used] = _adopt(project, intent)
    project.execute("CREATE TEMP TABLE translation (theirs INTEGER PRIMARY KEY, ours INTEGER)")
    project.execute_many("INSERT INTO translation VALUES (?, ?)", ours.items())
    # These stay out of the log, so they can be merged once the deletion is undone.
    project.execute(
        "DELETE FROM incoming WHERE intent IS NOT NULL"
        " AND intent NOT IN (SELECT theirs FROM translation)"
    )
    project.execute("UPDATE incoming SET intent = ours FROM translation WHERE theirs = intent")
    return deleted


def _adopt(project: Project, theirs: intents.Intent) -> int:
    """An intent that the colleague made is ours of the same name, or else a new one."""
    is_new = intents.find(project, theirs.name) is None
    ours = intents.ensure(project, [theirs.name])[theirs.name]
    if is_new:
        intents.describe(
            project, ours, key=None, description=theirs.description, event=theirs.event
        )
    project.execute(
        "INSERT INTO main.marks SELECT mark, ?, 0 FROM their.marks WHERE intent = ?"
        " ON CONFLICT DO UPDATE SET intent = excluded.intent WHERE NOT own",
        *(ours, theirs.id),
    )
    return ours
