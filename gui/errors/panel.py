"""The Errors workspace: the run to inspect, and a few tabs about it."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QStackedLayout, QTabWidget, QWidget

from intentlab.core.inspection.evaluation import LEVELS
from intentlab.core.inspection.tables import changed_since
from intentlab.core.training.train import repeat
from intentlab.gui.errors.actions import HIDDEN, USES
from intentlab.gui.errors.comparison import ComparisonPage
from intentlab.gui.errors.confidence import ConfidencePage
from intentlab.gui.errors.confusion import ConfusionPage
from intentlab.gui.errors.growth import GrowthPage
from intentlab.gui.errors.inspection import Inspection
from intentlab.gui.errors.scores import ScoresPage
from intentlab.gui.errors.slices import SlicesPage
from intentlab.gui.errors.trial import TrialPage
from intentlab.gui.errors.utterance import UtterancePage
from intentlab.gui.later import Later
from intentlab.gui.session import Session
from intentlab.gui.widgets import (
    GAP,
    DropDown,
    Empty,
    Line,
    button,
    column,
    holder,
    menu_button,
    row,
    stack,
)

_QUESTIONS = (
    "Where do errors gather?",
    "Can its confidence be trusted?",
    "Is it better than another run?",
    "Will more labels help?",
)
_PURPOSE = (
    "Once a model is trained, this shows what it gets wrong and why. Any score leads to its"
    " utterances in the table, where the usual keys relabel them."
)


class ErrorsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.inspection = session, (inspection := Inspection(session))
        self.runs = DropDown("Run", (), session.choose_run)
        self.level = DropDown("Level", ("Intents", "Parents"), lambda _: self._reload())
        self.use = menu_button("Use", "export")
        self.use.menu().addActions([session.actions.qt(name) for name in USES])

        self.changes, self.again = Line(), button("Train again", self._repeat)
        self.notice = QFrame()
        self.notice.setProperty("role", "notice")
        shown = button("Show", self._show_changed)
        self.notice.setLayout(row(self.changes, shown, self.again, grow=self.changes))
        self.changes.setIndent(GAP)
        self.notice.setContentsMargins(GAP, 3, 3, 3)

        self.scores, self.confusion = ScoresPage(inspection), ConfusionPage(inspection)
        self.utterance, self.trial = UtterancePage(inspection), TrialPage(inspection)
        pages = SlicesPage, ConfidencePage, ComparisonPage, GrowthPage
        self.answers = stack(*(Later(partial(page, inspection)) for page in pages))
        self.question = DropDown(
            "Question", dict(enumerate(_QUESTIONS)), self.answers.setCurrentIndex
        )
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Views of the run")
        for title, tab in (
            ("Scores", self.scores),
            ("Confusion", self.confusion),
            ("Utterance", self.utterance),
            ("Analysis", holder(column(self.question, self.answers, grow=self.answers))),
            ("Try it", self.trial),
        ):
            tab.setContentsMargins(0, GAP, 0, 0)
            self.tabs.addTab(tab, title)
        self.tabs.currentChanged.connect(self._hand_over_keys)

        train = partial(session.workspace_requested.emit, "Train")
        self.empty = Empty("No run yet", _PURPOSE, button("Train a model", train, primary=True))
        top = row(self.runs, self.level, self.use, grow=self.runs)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(
            holder(column(top, self.tabs, self.notice, grow=self.tabs, margin=GAP))
        )
        self._stale = True
        session.run_changed.connect(self._reload)
        session.settled.connect(self._count_changes)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._reload()
        self._count_changes()

    def _reload(self) -> None:
        session = self._session
        self._stale = not self.isVisible()
        if self._stale:
            self.inspection.evaluation = None  # so that no page shows the former run first
            return
        self.runs.clear()
        for run in reversed(session.runs):
            details = filter(None, (f"{run.scores['accuracy']:.1%}", run.changed_options()))
            self.runs.addItem(" · ".join([f"Run {run.title}", *details]), run.id)
        self.runs.show_value(session.run and session.run.id)
        if not (nested := any(each.parent for each in session.snapshot.intents.values())):
            self.level.setCurrentIndex(0)
        self.level.setVisible(nested)
        self.inspection.level = LEVELS[self.level.currentIndex()]
        self.inspection.reload()
        blind = bool(session.runs) and session.run is None
        self.empty.title.setText("Runs are hidden" if blind else "No run yet")
        self.empty.text.setText(HIDDEN if blind else _PURPOSE)
        self._pages.setCurrentIndex(int(session.run is not None))
        self.tabs.setVisible(self.inspection.evaluation is not None)
        self._count_changes()

    def _count_changes(self, *_: object) -> None:
        session = self._session
        if self.isVisible():
            found = session.predictions
            changed = 0 if found is None else len(found.changed_labels(session.snapshot))
            self.changes.setText(
                changed_since(changed) if found else "This run's files are missing."
            )
            self.notice.setVisible(found is None or changed > 0)

    def _show_changed(self) -> None:
        if (found := self._session.predictions) is not None:
            self.inspection.show("Labels changed", found.changed_labels(self._session.snapshot))

    def _repeat(self) -> None:
        session = self._session
        if session.run is not None:
            work = partial(repeat, session.folder, session.run.id)
            job = session.jobs.start(f"Training {session.run.model} again", work)
            job.finished.connect(lambda run: session.choose_run(run.id))
            job.ended.connect(lambda: self.again.setEnabled(True))
            self.again.setEnabled(False)

    def _hand_over_keys(self, _: int) -> None:
        if not self.tabs.tabBar().hasFocus():
            typing = self.tabs.currentWidget() is self.trial
            (self.trial.box if typing else self._session.window).setFocus()
