"""The window of an open project. It only places the views."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QMainWindow,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QToolBar,
    QToolButton,
    QWidget,
)

from intentlab.gui import features
from intentlab.gui.actions import MENUS, Action
from intentlab.gui.dialogs import ask_text
from intentlab.gui.faults import show_failure
from intentlab.gui.labelling.desk import Desk
from intentlab.gui.session import Session
from intentlab.gui.settings import settings
from intentlab.gui.sidebar.sidebar import Sidebar
from intentlab.gui.status import Banner, StatusBar
from intentlab.gui.waiting import breathe, on_thread
from intentlab.gui.widgets import column, holder, literal

_SIDEBAR = 215  # pixels


class ProjectWindow(QMainWindow):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.session = Session(self, folder)
        try:
            self._build()
        except BaseException:
            self.session.close()
            raise

    def _build(self) -> None:
        session = self.session
        self.workspace = ""
        self.panels: dict[str, Any] = {}
        self.banner = Banner(self)
        self.status = StatusBar(session, self.banner)
        self.setStatusBar(self.status)
        self._menus = {name: self.menuBar().addMenu(f"&{name}") for name in MENUS}
        session.actions.added.connect(self._add_to_menu)
        session.jobs.failed.connect(partial(show_failure, self, session.tell))
        session.workspace_requested.connect(self.show_workspace)

        breathe()
        self.desk = Desk(session)
        self.timeline: QWidget = features.load(features.TIMELINE)(session)
        self.sidebar = Sidebar(session)
        self._stack = QStackedWidget()
        middle = column(self.timeline, self.desk, grow=self.desk)
        middle.setSpacing(0)
        self._splitter = QSplitter(handleWidth=1)
        for part in (self.sidebar, holder(middle), self._stack):
            self._splitter.addWidget(part)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setCollapsible(1, False)
        self._splitter.splitterMoved.connect(self._remember_widths)
        self.setCentralWidget(self._splitter)

        breathe()
        self._add_workspaces()
        session.actions.add(
            Action("train", "Start training", "Model", self._train, ("Ctrl+Return",), "play")
        )
        for installer in features.INSTALLERS:
            features.load(installer)(session)
        self._add_toolbar()
        session.refresh()
        self._restore()

    def show_workspace(self, title: str) -> None:
        workspace = next(each for each in features.WORKSPACES if each.title == title)
        if title not in self.panels:
            kind = on_thread(partial(features.load, workspace.panel))  # importing takes a while
            self.panels[title] = kind(self.session)
            self._stack.addWidget(self.panels[title])
            breathe()
        self.workspace = title
        for name, panel in self.panels.items():  # or the widest would set every panel's least width
            policy = QSizePolicy.Policy.Preferred if name == title else QSizePolicy.Policy.Ignored
            panel.setSizePolicy(policy, policy)
        self._stack.setCurrentWidget(self.panels[title])
        self._size_parts()
        self.session.suggestions.inspect(workspace.inspects_run)
        self.session.actions.refresh()
        self.setFocus()

    def setFocus(self) -> None:  # type: ignore[override]
        """A focus proxy would make Tab jump over all that comes before the table."""
        self.desk.take_keys()

    def close_project(self) -> None:
        place = f"{self.session.selection.current or 0} {self.workspace}"
        settings().setValue(self._place_key(), place)
        self.session.close()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.banner.place()
        self._size_parts()

    def _add_workspaces(self) -> None:
        for number, each in enumerate(features.WORKSPACES, 1):
            show = partial(self.show_workspace, each.title)
            shown = partial(lambda title: self.workspace == title, each.title)
            keys = (f"Ctrl+{number}",)
            self.session.actions.add(
                Action(each.title, each.title, "View", show, keys, each.icon, shown)
            )

    def _train(self) -> None:
        self.show_workspace("Train")
        self.panels["Train"].start()

    def _add_to_menu(self, action: Action) -> None:
        if action.starts_group:
            self._menus[action.menu].addSeparator()
        self._menus[action.menu].addAction(self.session.actions.qt(action.name))

    def _add_toolbar(self) -> None:
        actions = self.session.actions
        annotator = Action("annotator", "Label as…", "Team", self._ask_annotator, icon="user")
        actions.add(annotator)
        actions.qt("annotator").setIconText(literal(self.session.project.annotator[:30]))
        bar = QToolBar(movable=False, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.setIconSize(QSize(18, 18))
        bar.toggleViewAction().setVisible(False)
        self.addToolBar(bar)
        workspaces = [each.title for each in features.WORKSPACES]
        for group in (["import", "transcribe", "export"], workspaces, ["undo", "redo"]):
            if bar.actions():
                bar.addSeparator()
            bar.addActions([actions.qt(name) for name in group])
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(spacer)
        bar.addActions([actions.qt("palette"), actions.qt("annotator")])
        for each in bar.findChildren(QToolButton):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # each has a key, and the menus have all

    def _ask_annotator(self) -> None:
        project = self.session.project

        def store(name: str) -> None:
            self.session.set_annotator(name)
            self.session.actions.refresh()
            self.session.actions.qt("annotator").setIconText(literal(project.annotator[:30]))

        prompt = "The name that your labels are stored under"
        ask_text(self, "Annotator", prompt, project.annotator, "Use this name", store)

    def _size_parts(self) -> None:
        usual = next(
            (each.width for each in features.WORKSPACES if each.title == self.workspace), 0
        )
        scale = max(self.width() / 1366, 1)
        usual = int(usual * scale)
        left = int(str(settings().value("width/sidebar", int(_SIDEBAR * scale))))
        right = int(str(settings().value(f"width/{self.workspace}", usual))) or usual
        self._splitter.setSizes([left, max(1, self.width() - left - right), right])

    def _remember_widths(self) -> None:
        left, _, right = self._splitter.sizes()
        settings().setValue("width/sidebar", left)
        settings().setValue(f"width/{self.workspace}", right)

    def _place_key(self) -> str:
        return f"place/{self.session.folder.as_posix().replace('/', '|')}"

    def _restore(self) -> None:
        """Go back to where the user was, or else to the first row that needs a label."""
        snapshot, listing = self.session.snapshot, self.session.listing
        utterance, workspace = str(settings().value(self._place_key(), "0 Label")).split()
        row = listing.row_of(int(utterance))
        if row < 0 and len(listing.ids):
            row = int(np.argmin(snapshot.intent[listing.ids] > 0))
        listing.go_to(row)
        self.show_workspace(workspace)
