"""Asking for a new project's name and folder."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from intentlab.core import folders
from intentlab.core.exceptions import UserError
from intentlab.core.files import unused
from intentlab.core.store.project import Project, is_project
from intentlab.gui.dialogs import Dialog, ask_folder
from intentlab.gui.widgets import button, row


def ask_new_project(parent: QWidget, then: Callable[[Path], object]) -> Dialog:
    name = QLineEdit(unused(folders.projects() / "My project").name)
    place = QLineEdit(str(folders.projects()))
    place.setAccessibleName("Folder")
    name.selectAll()

    def create() -> None:
        if not name.text().strip():
            raise UserError("Give the project a name.")
        folder = Path(place.text()).expanduser() / name.text().strip()
        if is_project(folder):
            raise UserError(f"{folder} already holds a project. Open it, or pick another name.")
        Project(folder, create=True).close()
        dialog.accepted.connect(lambda: then(folder))

    browse = button(
        "Browse…", lambda: ask_folder(dialog, "Folder", lambda f: place.setText(str(f)))
    )
    form = QFormLayout()
    form.addRow("&Name", name)
    form.addRow("In the folder", row(place, browse))
    dialog = Dialog(parent.window(), "New project", "Create", create, form)
    dialog.setMinimumWidth(560)
    dialog.open()
    return dialog
