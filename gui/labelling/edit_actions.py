"""The Edit menu: undo, and edits to the selected rows."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QApplication, QWidget

from intentlab.core.store import history, utterances
from intentlab.core.store.project import Project
from intentlab.core.wording import count
from intentlab.gui.actions import Action
from intentlab.gui.chooser import Choice, Chooser
from intentlab.gui.dialogs import ask_text
from intentlab.gui.session import Session
from intentlab.gui.widgets import literal, tip

_COPIED = 10_000  # rows at most


def install(session: Session, anchor: QWidget) -> None:
    def on_selection(function: Callable[..., object], *arguments: object) -> bool:
        return session.edit(function, session.selection.ids, *arguments)

    def delete() -> None:
        if (rows := len(session.selection.ids)) and on_selection(utterances.delete):
            session.tell(f"Deleted {count(rows, 'row')}. Undo brings back what was deleted.")

    def set_split() -> None:
        splits = {split: split for split in utterances.SPLITS} | {"no split": None}
        choices = [
            Choice(n, partial(on_selection, utterances.set_split, s)) for n, s in splits.items()
        ]
        Chooser(anchor, "Put the selected rows in", lambda q: [c for c in choices if q in c.title])

    def select_all() -> None:
        session.selection.select(session.listing.ids, session.selection.current)

    undo, redo = partial(_travel, session, history.undo), partial(_travel, session, history.redo)
    session.actions.add(
        Action("undo", "Undo", "Edit", undo, ("Ctrl+Z",), "arrow-counter-clockwise"),
        Action("redo", "Redo", "Edit", redo, ("Ctrl+Shift+Z", "Ctrl+Y"), "arrow-clockwise"),
        Action("select all", "Select all", "Edit", select_all, ("Ctrl+A",), starts_group=True),
        Action("copy", "Copy text", "Edit", partial(_copy, session), ("Ctrl+C",), "copy"),
        Action("flag", "Flag with a note…", "Edit", partial(_flag, session), ("Ctrl+D",), "flag"),
        Action(
            "unflag",
            "Remove the flag",
            "Edit",
            partial(on_selection, utterances.flag, None),
            ("Ctrl+Shift+D",),
        ),
        Action("set split", "Set the split…", "Edit", set_split),
        Action("delete", "Delete rows", "Edit", delete, ("Ctrl+Del",), "trash"),
    )
    session.changed.connect(partial(_name_steps, session))
    _name_steps(session)


def _travel(session: Session, swap: Callable[[Project], history.Step | None]) -> None:
    """Undo or redo, and go to the rows that it changed."""
    if (step := session.store(swap)) is None:
        return
    session.sync()
    _name_steps(session)
    changed = session.store(
        lambda project: np.fromiter(history.utterances_of(project, step), np.int64)
    )
    listed = changed[session.listing.rows_of(changed) >= 0]
    if len(listed):  # only the first, so that the next key cannot relabel thousands
        session.listing.go_to(int(session.listing.rows_of(listed).min()))
    session.tell(f"{'Undone' if swap is history.undo else 'Redone'}: {step.title}")


def _name_steps(session: Session, _: object = None) -> None:
    for name, find in (("undo", history.next_undo), ("redo", history.next_redo)):
        step, action = find(session.project), session.actions.qt(name)
        title = f"{name.capitalize()}: {step.title[:60]}" if step else name.capitalize()
        action.setEnabled(step is not None)
        action.setText(literal(title))
        action.setToolTip(tip(title))


def _copy(session: Session) -> None:
    ids = session.selection.ids
    ids = ids[np.argsort(session.listing.rows_of(ids))][:_COPIED].tolist()
    found = utterances.fetch(session.project, ids)
    QApplication.clipboard().setText("\n".join(found[each].text for each in ids if each in found))
    session.tell(f"Copied {count(len(found), 'row')}.")


def _flag(session: Session) -> None:
    if (current := session.current()) is None:
        return
    ids = session.selection.ids

    def store(note: str) -> None:
        session.store(utterances.flag, ids, note.strip())
        session.sync()

    title = f"Flag {count(len(ids), 'row')}"
    ask_text(session.window, title, "Note (optional)", current.note or "", "Flag", store)
