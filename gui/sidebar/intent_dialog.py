"""Creating an intent, or changing its name, key, colour, description and event flag."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QColorDialog, QFormLayout, QLineEdit

from intentlab.core.store import history, intents
from intentlab.core.store.project import Project
from intentlab.gui.dialogs import Dialog
from intentlab.gui.session import Session
from intentlab.gui.theme import dot
from intentlab.gui.widgets import button, row


def edit_intent(session: Session, chosen: int | None = None) -> Dialog:
    old = session.snapshot.intents.get(chosen or 0)
    name = QLineEdit(
        old.name if old else "", placeholderText="city, or LOC:city to put it under LOC"
    )
    key = QLineEdit(old.key or "" if old else "", maxLength=1, placeholderText="a letter")
    description = QLineEdit(old.description if old else "")
    description.setPlaceholderText("What it means. This also guides the first suggestions.")
    event = QCheckBox("Counts as an event in the event scores")
    event.setChecked(bool(old and old.event))
    colour: str | None = None

    def set_colour(picked: QColor) -> None:
        nonlocal colour
        colour = picked.name()
        swatch.setIcon(dot(colour))

    def pick_colour() -> None:
        picker = QColorDialog(QColor(colour or (old.colour if old else "#3b82d6")), dialog)
        picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        picker.colorSelected.connect(set_colour)
        picker.open()

    def store() -> None:
        details = {"key": key.text().strip(), "description": description.text().strip()}
        session.store(_save, old, name.text(), **details, event=event.isChecked(), colour=colour)
        session.sync()

    swatch = button("Choose…", pick_colour)
    swatch.setAccessibleName("Choose a colour")
    if old:
        swatch.setIcon(dot(old.colour))
    form = QFormLayout()
    form.addRow("&Name", name)
    form.addRow("&Key", key)
    form.addRow("&Description", description)
    form.addRow("Colour", row(swatch, None))
    form.addRow("", event)
    title, verb = ("Edit the intent", "Save") if old else ("New intent", "Create")
    dialog = Dialog(session.window, title, verb, store, form)
    dialog.setMinimumWidth(500)
    dialog.open()
    return dialog


def _save(project: Project, old: intents.Intent | None, name: str, **details: Any) -> None:
    with history.edit(project, f"Edit {old.name}" if old else f"Add {name}"):
        intent = old.id if old else intents.create(project, name)
        if old and name != old.name:
            intents.rename(project, intent, name)
        intents.describe(project, intent, **details)
