"""Starting the app, and the top-level window that holds the welcome screen or a project."""

import locale
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray, QMargins, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QWidget

from intentlab.core import folders
from intentlab.core.exceptions import Damaged, explain
from intentlab.core.files import unused
from intentlab.core.formats import READERS
from intentlab.core.sharing import parts
from intentlab.core.store.project import DATABASE, Project, is_project
from intentlab.core.wording import some
from intentlab.gui.dialogs import confirm, dropped_files
from intentlab.gui.faults import catch_faults
from intentlab.gui.memory import collect_soon, return_freed_arrays
from intentlab.gui.settings import recent_projects, remember_project, settings
from intentlab.gui.theme import apply_theme
from intentlab.gui.waiting import breathe, is_waiting
from intentlab.gui.welcome import Welcome
from intentlab.gui.widgets import column
from intentlab.gui.window import ProjectWindow

_SIZE = QSize(1600, 960)  # at first, where the screen allows
_LARGE = 100_000  # utterances
_FRAME = QMargins(2, 32, 2, 2)  # room for the title bar


class Shell(QWidget):
    def __init__(self, folder: Path | None) -> None:
        super().__init__()
        self.page: Welcome | ProjectWindow | None = None
        self._layout = column()
        self.setLayout(self._layout)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().shrunkBy(_FRAME).boundedTo(_SIZE))
        if isinstance(geometry := settings().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self.open(folder)

    def open(self, folder: Path | None) -> None:
        """Show a project, or with None the welcome screen."""
        if is_waiting():  # for something that still needs the present project
            QTimer.singleShot(50, self, lambda: self.open(folder))
            return
        if self._ask_about_jobs(lambda: self.open(folder)):
            return
        try:
            page = Welcome() if folder is None else ProjectWindow(folder)
        except Exception as error:
            if (sentence := explain(error)) is None:
                raise
            if self.page is None:
                self.open(None)
            self.tell(sentence, True)
            if isinstance(error, Damaged):
                from intentlab.gui.sharing.restoring import offer_restore

                offer_restore(self, error.folder, self.open)
            return
        breathe()
        self._leave_page()
        self.page = page
        self._layout.addWidget(page)
        asker = page if isinstance(page, Welcome) else page.session
        asker.project_requested.connect(self.open, Qt.ConnectionType.QueuedConnection)
        if isinstance(page, ProjectWindow):
            remember_project(page.session.folder)
            self.setWindowTitle(f"{page.session.project.name} – IntentLab")
            page.setFocus()
        else:
            self.setWindowTitle("IntentLab")
            page.show()
            page.focusNextChild()

    def tell(self, text: str, problem: bool) -> None:
        if self.page is not None:
            (self.page if isinstance(self.page, Welcome) else self.page.session).tell(text, problem)

    def take_files(self, paths: list[Path]) -> None:
        """Open a dropped project, import dropped files, and transcribe anything else."""
        first = paths[0].parent if paths[0].name == DATABASE else paths[0]
        if parts.is_packed(first):
            from intentlab.gui.sharing.exchange import offer_merge

            if isinstance(self.page, ProjectWindow) and offer_merge(self.page.session, first):
                return
            first = parts.unpack(first, folders.projects())
        if is_project(first):
            self.open(first)
            return
        if isinstance(self.page, Welcome):
            with Project(unused(folders.projects() / first.stem), create=True) as project:
                self.open(project.folder)
        if isinstance(self.page, ProjectWindow):
            session = self.page.session
            readable = any(path.suffix.lower() in READERS for path in paths)
            (session.import_requested if readable else session.transcribe_requested).emit(paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_files(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self.take_files(dropped_files(event))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._ask_about_jobs(self.close):
            event.ignore()
        else:
            settings().setValue("geometry", self.saveGeometry())
            self._leave_page()

    def _ask_about_jobs(self, go_on: Callable[[], object]) -> bool:
        """If work is under way, ask before it is cancelled, and say that a question is open."""
        if not isinstance(self.page, ProjectWindow):
            return False
        jobs = self.page.session.jobs
        if titles := [job.title for job in jobs.running if not job.quiet]:
            text = f"Still running: {some(titles)}. Your labels are saved either way."
            dialog = confirm(self, "Work is under way", text, "Stop it and leave", jobs.cancel_all)
            dialog.accepted.connect(go_on)
        return bool(titles)

    def _leave_page(self) -> None:
        if isinstance(self.page, ProjectWindow):
            self.page.close_project()
            breathe()
            if len(self.page.session.snapshot.ids) > _LARGE:
                self.page.destroyed.connect(collect_soon)
        elif self.page is not None:
            self.page.jobs.cancel_all()
        if self.page is not None:
            self.page.hide()
            self.page.deleteLater()
            self.page = None


def prepare(app: QApplication) -> None:
    return_freed_arrays()
    # Qt adopts the user's locale, under whose decimal comma C libraries misread their numbers.
    locale.setlocale(locale.LC_NUMERIC, "C")
    app.setApplicationName("IntentLab")
    app.setWindowIcon(QIcon(str(folders.resource("icon.svg"))))
    app.setStyle("Fusion")
    apply_theme()
    app.styleHints().colorSchemeChanged.connect(apply_theme)


def run(folder: Path | None) -> int:
    """Show `folder`, or the last project, or the welcome screen, until the window is closed."""
    app = QApplication(sys.argv[:1])
    prepare(app)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # every edit is already stored
    shell = Shell(folder or next(iter(recent_projects()), None))
    catch_faults(shell, shell.tell)
    shell.show()
    return app.exec()
