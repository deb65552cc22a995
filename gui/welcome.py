"""The screen with no project open: new, open, recent, the demos and TREC."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QPushButton, QWidget

from intentlab.core import folders, starters
from intentlab.core.store.project import is_project
from intentlab.gui.dialogs import ask_folder
from intentlab.gui.faults import show_failure
from intentlab.gui.job_line import JobLine
from intentlab.gui.jobs import Jobs
from intentlab.gui.new_project import ask_new_project
from intentlab.gui.settings import recent_projects
from intentlab.gui.theme import icon
from intentlab.gui.widgets import Line, button, column, holder, label, row


class Welcome(QWidget):
    project_requested = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.jobs = Jobs(self)
        self.trec = starters.TREC
        self.problem = label("", "bad", wrap=True)
        self.jobs.failed.connect(partial(show_failure, self, self.tell))
        opened = self.project_requested.emit
        browse = partial(ask_folder, self, "Open a project", opened, folders.projects())
        own = column(
            label("Your work", "heading"),
            _tile(
                "folder-plus",
                "New project",
                "Or drop a file or a recording here",
                partial(ask_new_project, self, opened),
            ),
            _tile("folder-open", "Open a project", "A folder made by IntentLab", browse),
            *(
                _tile(
                    "clock-counter-clockwise",
                    folder.name,
                    str(folder.parent),
                    partial(opened, folder),
                )
                for folder in recent_projects()[:4]
            ),
            None,
        )
        self._starters = column(
            label("Try it", "heading"),
            _tile(
                "baseball",
                "Commentary demo",
                "Four baseball games, one with audio",
                partial(self._demo, "commentary"),
            ),
            _tile(
                "chat-text",
                "Question demo",
                "What visitors ask a city's help desk",
                partial(self._demo, "questions"),
            ),
            _tile(
                "download-simple",
                "Download TREC",
                "5,952 questions in 50 topics (Li and Roth)",
                self._download_trec,
            ),
            label(
                "The demos are model-written and model-labelled.",
                "dim",
                wrap=True,
            ),
            None,
        )
        logo = label()
        logo.setPixmap(QIcon(str(folders.resource("icon.svg"))).pixmap(QSize(56, 56)))
        name = label("IntentLab")
        name.setStyleSheet("font-size: 22pt; font-weight: 600")
        title = column(name, label("Transcribe, label and train intent models, offline.", "dim"))
        title.setSpacing(0)
        columns = row(holder(own), holder(self._starters))
        columns.setSpacing(24)
        columns.setStretch(0, 1)
        columns.setStretch(1, 1)
        page = holder(column(row(logo, title, None), columns, self.problem))
        page.setFixedWidth(760)
        if layout := page.layout():
            layout.setSpacing(24)
        self.setLayout(column(None, row(None, page, None), None))

    def tell(self, text: str, _: bool = True) -> None:
        self.problem.setText(text)

    def _demo(self, kind: str) -> None:
        self.project_requested.emit(starters.usual_demo(kind))

    def _download_trec(self) -> None:
        folder = folders.projects() / "TREC"
        if is_project(folder):
            self.project_requested.emit(folder)
        elif not self.jobs.running:
            self.tell("")
            download = partial(starters.download_trec, folder, remotes=self.trec)
            job = self.jobs.start("Downloading", download)
            job.finished.connect(self.project_requested)
            self._starters.insertWidget(self._starters.count() - 1, JobLine(job))


def _tile(icon_name: str, title: str, detail: str, clicked: Callable[[], object]) -> QPushButton:
    tile = button("", clicked)
    tile.setAccessibleName(title)
    tile.setAccessibleDescription(detail)
    picture, name = label(), Line(title)
    picture.setPixmap(icon(icon_name).pixmap(QSize(26, 26)))
    name.setStyleSheet("font-weight: 600")
    lines = column(name, Line(detail, "dim"))
    lines.setSpacing(1)
    text = holder(lines)
    for part in (picture, text):
        part.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    tile.setLayout(row(picture, text, grow=text, margin=12))
    tile.setFixedHeight(2 * tile.fontMetrics().height() + 30)
    return tile
