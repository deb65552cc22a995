"""Adding many intents at once, from a list that is typed or pasted."""

from PySide6.QtWidgets import QPlainTextEdit

from intentlab.core.exceptions import UserError
from intentlab.core.store import history, intents
from intentlab.core.store.project import Project
from intentlab.core.wording import count
from intentlab.gui.dialogs import Dialog
from intentlab.gui.session import Session
from intentlab.gui.widgets import label

_HOW = (
    "One name a line. To give descriptions, which guide the first suggestions, paste two columns"
    " from a spreadsheet."
)


def add_intents(session: Session) -> None:
    box = QPlainTextEdit(tabChangesFocus=True, placeholderText="card:lost\ncard:arrival\nrefund")
    box.setAccessibleName("Names of the intents")
    box.setProperty("role", "field")

    def store() -> None:
        lines = [line.split("\t") for line in box.toPlainText().splitlines() if line.strip()]
        if not lines:
            raise UserError("Type or paste at least one name.")
        before = len(session.snapshot.intents)
        session.store(_add, {name: " ".join(rest).strip() for name, *rest in lines})
        session.sync()
        session.tell(f"Added {count(len(session.snapshot.intents) - before, 'intent')}.")

    how = label(_HOW, "dim", wrap=True)
    Dialog(session.window, "Add a list of intents", "Add", store, how, box).open()


def _add(project: Project, descriptions: dict[str, str]) -> None:
    with history.edit(project, "Add intents"):
        for name, intent in intents.ensure(project, descriptions).items():
            if text := descriptions[name]:
                old = intents.get(project, intent)
                intents.describe(project, intent, key=old.key, description=text, event=old.event)
