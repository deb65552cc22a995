"""Questions to the user. None of them blocks: the answer goes to a function."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QLineEdit, QWidget

from intentlab.core.exceptions import explain
from intentlab.gui.settings import settings
from intentlab.gui.waiting import breathe
from intentlab.gui.widgets import Item, Remark, column, label, literal


class Dialog(QDialog):
    """A form with one main button. A user's error from `apply` is shown, and the form stays."""

    def __init__(
        self, parent: QWidget, title: str, verb: str, apply: Callable[[], object], *items: Item
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(420)
        self._apply = apply
        self.problem = Remark("bad")
        buttons = QDialogButtonBox()
        self.main_button = buttons.addButton(literal(verb), QDialogButtonBox.ButtonRole.AcceptRole)
        self.main_button.setProperty("role", "primary")
        self.main_button.setDefault(True)
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(*items, self.problem, buttons, margin=16))

    def accept(self) -> None:
        try:
            self._apply()
        except Exception as error:
            if (sentence := explain(error)) is None:
                raise
            self.problem.setText(sentence)
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        else:
            super().accept()


def confirm(
    parent: QWidget, title: str, text: str, verb: str, then: Callable[[], object]
) -> Dialog:
    """For what cannot be undone. What can needs no question."""
    dialog = Dialog(parent, title, verb, then, label(text, wrap=True))
    dialog.open()
    return dialog


def ask_text(
    parent: QWidget, title: str, prompt: str, text: str, verb: str, then: Callable[[str], object]
) -> Dialog:
    field = QLineEdit(text)
    field.setAccessibleName(prompt)
    field.selectAll()
    dialog = Dialog(
        parent, title, verb, lambda: then(field.text()), label(prompt, wrap=True), field
    )
    dialog.open()
    return dialog


def ask_files(
    parent: QWidget, title: str, kinds: list[str], then: Callable[[list[Path]], object]
) -> QFileDialog:
    """`kinds` are Qt name filters, such as `Tables (*.csv *.tsv)`."""
    return _browse(parent, title, QFileDialog.FileMode.ExistingFiles, kinds, then)


def ask_folder(
    parent: QWidget, title: str, then: Callable[[Path], object], start: Path | None = None
) -> QFileDialog:
    mode = QFileDialog.FileMode.Directory
    return _browse(parent, title, mode, [], lambda paths: then(paths[0]), start)


def ask_save(
    parent: QWidget, title: str, name: str, kinds: list[str], then: Callable[[Path], object]
) -> QFileDialog:
    mode = QFileDialog.FileMode.AnyFile
    return _browse(parent, title, mode, kinds, lambda paths: then(paths[0]), name=name)


def dropped_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def _browse(
    parent: QWidget,
    title: str,
    mode: QFileDialog.FileMode,
    kinds: list[str],
    then: Callable[[list[Path]], object],
    start: Path | None = None,
    name: str = "",
) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(start or settings().value("folder", str(Path.home()))))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    dialog.setNameFilters(kinds)
    if name:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.selectFile(name)
        dialog.setDefaultSuffix(Path(name).suffix)

    def chosen(names: list[str]) -> None:
        settings().setValue("folder", str(Path(names[0]).parent))
        then(list(map(Path, names)))

    dialog.filesSelected.connect(chosen)
    breathe()
    dialog.open()
    return dialog
