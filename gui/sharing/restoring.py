"""Choosing a backup to restore, for an open project or one that is too damaged to open."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from intentlab.core.exceptions import explain
from intentlab.core.jobs import Report
from intentlab.core.store import backups
from intentlab.core.store.restoring import Restored, labelled_in, restore
from intentlab.gui.background import Background
from intentlab.gui.dialogs import Dialog
from intentlab.gui.grid import Grid
from intentlab.gui.session import Session
from intentlab.gui.widgets import label

_SOUND = (
    "The project goes back to how it was then. Its present state is backed up first, so you can"
    " return to it here."
)
_DAMAGED = (
    "The database of {} is damaged, and has been left as it is. Restoring a backup moves the"
    " damaged file into the project's backups folder, after taking from it the later labels that"
    " can still be read."
)
_NONE = "This project has no backup yet."


class RestoreDialog(Dialog):
    def __init__(
        self, parent: QWidget, folder: Path, then: Callable[[Restored], object], damaged: bool
    ) -> None:
        self._folder, self._then = folder, then
        self._backups = backups.listed(folder)
        self._restoring = False
        self.list = Grid("Backups", ["Made", "Why", "Labelled"], wide=2)
        self.list.setSelectionMode(Grid.SelectionMode.SingleSelection)
        text = label(_DAMAGED.format(folder.name) if damaged else _SOUND, wrap=True)
        super().__init__(parent, "Restore a backup", "Restore", lambda: None, text, self.list)
        self.resize(540, 380)
        self._background = Background(self)
        self.finished.connect(lambda: self._background.close())
        items = self.list.fill(
            (None, (b.when, backups.REASONS[b.reason], "…")) for b in self._backups
        )
        # The counts have a thread of their own, so that restoring need not wait for them.
        counting = Background(self)
        for backup, item in zip(self._backups, items, strict=True):
            counting.start(partial(labelled_in, backup), partial(_show_count, item))
        self.finished.connect(lambda: counting.close())
        if items:
            self.list.setCurrentItem(items[0])
        else:
            self.problem.setText(_NONE)
            self.main_button.setEnabled(False)

    def accept(self) -> None:
        if self._backups and not self._restoring:
            self._set_restoring(True)
            chosen = self._backups[self.list.currentIndex().row()]
            self._background.start(partial(restore, self._folder, chosen, Report()), self._finish)

    def reject(self) -> None:
        if not self._restoring:  # a label given meanwhile would be replaced
            super().reject()

    def _finish(self, done: Future[Restored]) -> None:
        self._set_restoring(False)
        if (error := done.exception()) is None:
            super().accept()
            self._then(done.result())
        elif sentence := explain(error):
            self.problem.setText(sentence)
        else:
            raise error

    def _set_restoring(self, restoring: bool) -> None:
        self._restoring = restoring
        self.main_button.setEnabled(not restoring)
        self.main_button.setText("Restoring…" if restoring else "Restore")


def _show_count(item: QTreeWidgetItem, done: Future[int | None]) -> None:
    item.setText(2, "damaged" if (labelled := done.result()) is None else f"{labelled:,}")


def offer_restore(parent: QWidget, folder: Path, reopen: Callable[[Path], object]) -> None:
    """For a project that is too damaged to open."""

    def restored(result: Restored) -> None:
        reopen(folder)
        for session in parent.findChildren(Session)[-1:]:
            session.tell(str(result))

    RestoreDialog(parent, folder, restored, damaged=True).open()
