"""Undo that survives a restart.

Each journalled table has a twin, `past_<table>`. During an edit, triggers copy there the former
state of each row that changes. Undo swaps those rows with the live ones, and redo swaps them back.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from intentlab.core.store.project import Project

JOURNALLED = ("sources", "intents", "merges", "utterances", "labels")
_ASIDE = -1  # the edit that rows belong to in the middle of a swap


@dataclass(frozen=True)
class Step:
    id: int
    title: str


@contextmanager
def edit(project: Project, title: str) -> Iterator[None]:
    """One transaction and one undo step. An edit inside another joins it."""
    _install_triggers(project)
    if project.value("SELECT edit FROM open_edit") is not None:
        yield
        return
    with project.writing():
        step = project.value(
            "INSERT INTO edits (title, revision) VALUES (?, 0) RETURNING id", title
        )
        with _recording(project, step):
            yield
        if any(
            project.value(f"SELECT 1 FROM past_{table} WHERE edit = ? LIMIT 1", step)
            for table in JOURNALLED
        ):
            _forget_undone(project)
            _stamp(project, step, undone=False)
        else:
            project.execute("DELETE FROM edits WHERE id = ?", step)


def next_undo(project: Project) -> Step | None:
    return _first(project, "undone = 0 ORDER BY id DESC")


def next_redo(project: Project) -> Step | None:
    return _first(project, "undone = 1 ORDER BY id")


def undo(project: Project) -> Step | None:
    """Take back the latest edit, if there is one."""
    return _swap(project, undone=True)


def redo(project: Project) -> Step | None:
    return _swap(project, undone=False)


def forget(project: Project) -> None:
    """Make the project's present state its first, with nothing to undo. No window may be open."""
    with project.writing():
        for table in ("edits", *(f"past_{table}" for table in JOURNALLED)):
            project.execute(f"DELETE FROM {table}")


def revision(project: Project) -> int:
    """Goes up by one with every edit, undo and redo, from any process."""
    return int(project.value("SELECT max(revision) FROM edits") or 0)


def utterances_of(project: Project, step: Step) -> Iterator[int]:
    """The utterances that a step changed."""
    rows = project.execute("SELECT id FROM past_utterances WHERE edit = ?", step.id)
    return (utterance for (utterance,) in rows)


def utterances_changed_since(project: Project, known: int, most: int) -> list[int] | None:
    """The utterances changed after revision `known`.

    None if they are more than `most`, or if the journal cannot tell.
    """
    steps = project.value("SELECT count(*) FROM edits WHERE revision > ?", known)
    if steps != revision(project) - known:
        return None
    rows = project.execute(
        "SELECT id FROM past_utterances WHERE edit IN (SELECT id FROM edits WHERE revision > ?)"
        " LIMIT ?",
        *(known, most + 1),
    )
    changed = [utterance for (utterance,) in rows]
    return changed if len(changed) <= most else None


def _first(project: Project, clause: str) -> Step | None:
    rows = project.execute(f"SELECT id, title FROM edits WHERE {clause} LIMIT 1").fetchall()
    if not rows:
        return None
    step, title = rows[0]
    # A title such as "Label 3 rows LOC:city" would give a colleague's label away.
    return Step(step, re.sub(r"^(Label \S+ rows?) .*", r"\1", title) if project.blind else title)


def _swap(project: Project, *, undone: bool) -> Step | None:
    _install_triggers(project)
    with project.writing():
        step = next_undo(project) if undone else next_redo(project)
        if step is None:
            return None
        with _recording(project, step.id):
            for table in JOURNALLED:
                aside = f"FROM past_{table} WHERE edit = {_ASIDE}"
                columns = ", ".join(_columns(project, table))
                project.execute(f"UPDATE past_{table} SET edit = {_ASIDE} WHERE edit = ?", step.id)
                project.execute(f"DELETE FROM {table} WHERE id IN (SELECT id {aside})")
                project.execute(f"INSERT INTO {table} SELECT {columns} {aside} AND existed")
                project.execute(f"DELETE {aside}")
        _stamp(project, step.id, undone=undone)
    return step


def _stamp(project: Project, step: int, *, undone: bool) -> None:
    project.execute(
        "UPDATE edits SET undone = ?, revision = ? WHERE id = ?",
        undone,
        revision(project) + 1,
        step,
    )


def _forget_undone(project: Project) -> None:
    """A new edit ends the redo list."""
    if next_redo(project) is None:
        return
    # The latest revision may belong to an undone edit, and must not be handed out twice.
    project.execute("UPDATE edits SET revision = ? WHERE revision = 0", revision(project))
    for table in JOURNALLED:
        project.execute(
            f"DELETE FROM past_{table} WHERE edit IN (SELECT id FROM edits WHERE undone = 1)"
        )
    project.execute("DELETE FROM edits WHERE undone = 1")


@contextmanager
def _recording(project: Project, step: int) -> Iterator[None]:
    project.execute("INSERT INTO open_edit VALUES (?)", step)
    yield  # on an error, the rollback empties the table
    project.execute("DELETE FROM open_edit")


def _columns(project: Project, table: str) -> list[str]:
    return [f'"{row[1]}"' for row in project.execute(f"PRAGMA table_info({table})")]


def _install_triggers(project: Project) -> None:
    """Done on the first edit, so that a connection that only loads rows never pays for them."""
    # Asked each time, since a rollback takes away the triggers that its transaction made.
    if project.value("SELECT 1 FROM sqlite_temp_master WHERE name = 'open_edit'"):
        return
    project.execute("CREATE TEMP TABLE open_edit (edit INTEGER)")
    for table in JOURNALLED:
        former = ", ".join(f"old.{column}" for column in _columns(project, table))
        copies = {
            "INSERT": "(edit, existed, id) SELECT edit, 0, new.id",
            "UPDATE": f"SELECT edit, 1, {former}",
            "DELETE": f"SELECT edit, 1, {former}",
        }
        for change, copy in copies.items():
            project.execute(
                f"CREATE TEMP TRIGGER journal_{change}_{table} AFTER {change} ON {table} BEGIN"
                f" INSERT INTO past_{table} {copy} FROM open_edit WHERE true"
                " ON CONFLICT DO NOTHING; END"
            )
