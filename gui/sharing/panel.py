"""The Team workspace: agreement, progress, and the history of the current utterance."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from intentlab.core.sharing import records
from intentlab.core.sharing.agreement import Agreement, measure
from intentlab.core.store.project import Project
from intentlab.core.store.snapshot import Change, Changed
from intentlab.gui.background import Background
from intentlab.gui.grid import Grid
from intentlab.gui.session import Session
from intentlab.gui.sharing.agreement import AgreementView
from intentlab.gui.widgets import GAP, button, column, holder, label, row, tick_box, tip

_QUIET = 600  # ms without a change before the figures are worked out again
_HISTORY = 130  # pixels
Figures = tuple[Agreement | None, records.Progress]


class TeamPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        run = session.actions.run
        self.blind = tick_box("Blind", "Hide others' labels and the suggestions")
        self.blind.setChecked(session.project.blind)
        self.blind.clicked.connect(self._switch_blind)
        if session.project.setting("annotator"):  # a part, which is there to be sent back
            buttons = [
                button("Send my labels back…", partial(run, "send back"), "paper-plane-tilt")
            ]
        else:
            buttons = [
                button("Send a part…", partial(run, "send"), "paper-plane-tilt"),
                button("Merge…", partial(run, "merge labels"), "git-merge"),
            ]

        self.agreement = AgreementView(session)
        self.agreement.corrections.toggled.connect(self._work_out)
        self.summary = label(wrap=True)
        self.annotators = Grid("Progress by annotator", records.PROGRESS_HEADINGS)
        progress = column(self.summary, self.annotators)
        progress.setContentsMargins(0, GAP, 0, 0)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Views of the team")
        self.tabs.addTab(self.agreement, "Agreement")
        self.tabs.addTab(holder(progress), "Progress")
        self._history_title = label(role="heading")
        self.history = Grid("Label history", ["Label", "By", "When"])
        self.history.setFixedHeight(_HISTORY)
        top = row(*buttons, None, self.blind)
        self.setLayout(
            column(top, self.tabs, self._history_title, self.history, grow=self.tabs, margin=GAP)
        )

        self._background = Background(self)
        self._timer = QTimer(self, singleShot=True, interval=_QUIET)
        self._timer.timeout.connect(self._work_out)
        session.changed.connect(self._follow)
        session.settled.connect(self.agreement.show_unsettled)
        session.selection.current_changed.connect(self._show_history)
        session.closing.connect(self._background.close)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_history()
        self._work_out()

    def _switch_blind(self) -> None:
        self._session.actions.run("blind")
        self.blind.setChecked(self._session.project.blind)

    def _follow(self, change: Change) -> None:
        if change.what & Changed.VIEWER:
            self.blind.setChecked(self._session.project.blind)
            if self._session.project.blind:
                self.agreement.show_agreement(None)
        self._show_history()
        self._timer.start()

    def _show_history(self) -> None:
        if not self.isVisible():
            return
        session, current = self._session, self._session.selection.current
        entries = [] if current is None else records.history(session.project, current)
        self._history_title.setText("History of this row" + ("" if entries else ": no label yet"))
        items = self.history.fill(
            (None, (each.label or "(none)", each.annotator[:16], records.when(each.time)))
            for each in entries
        )
        for entry, item in zip(entries, items, strict=True):
            if entry.how != "typed":
                item.setText(0, f"{item.text(0)} ({entry.way or entry.origin})")
            for at in range(item.columnCount()):
                item.setToolTip(at, tip(f"{entry.label or 'None'}: {entry.annotator}, {entry.how}"))

    def _work_out(self) -> None:
        if self._background.waiting:
            self._timer.start()
        elif self.isVisible():
            project = self._session.project
            viewer = project.annotator if project.blind else None
            corrections = self.agreement.corrections.isChecked()
            self._background.start(partial(_read, project.folder, viewer, corrections), self._show)

    def _show(self, done: Future[Figures]) -> None:
        if self._session.attempt(done.result):
            agreement, progress = done.result()
            self.agreement.show_agreement(None if self._session.project.blind else agreement)
            self.summary.setText(str(progress))
            self.annotators.fill((None, each.cells) for each in progress.annotators)


def _read(folder: Path, viewer: str | None, corrections: bool) -> Figures:
    """`viewer` is the annotator, in blind mode."""
    with Project(folder, interactive=True) as project:
        project.blind, project.annotator = viewer is not None, viewer or ""
        agreement = None if project.blind else measure(project, corrections=corrections)
        return agreement, records.progress(project)
