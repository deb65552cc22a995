"""The bottom of the window: progress in labelling, messages and running jobs."""

import time
from collections import deque

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QStatusBar, QWidget

from intentlab.gui.job_line import JobLine
from intentlab.gui.jobs import Job
from intentlab.gui.session import Session
from intentlab.gui.widgets import GAP, Line, announce, icon_button, label, row

_PACE_WINDOW = 120  # seconds
_MESSAGE_SHOWN = 6_000  # ms
_SHORT = 90  # characters; a longer message would be cut off in the status bar


class Banner(QFrame):
    """A problem or a long notice. It floats over the bottom of its parent, so nothing moves."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.text = label(wrap=True)
        close = icon_button("x", "Dismiss", self.hide)
        self.setLayout(row(self.text, close, grow=self.text, margin=10))
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def tell(self, text: str, problem: bool) -> None:
        """A problem stays until it is dismissed, and a notice for as long as it takes to read."""
        if not problem and self.isVisible() and self.property("role") == "problem":
            return
        self.setProperty("role", "problem" if problem else "notice")
        self.style().polish(self)
        self.text.setText(text[:1500])
        self._timer.stop()
        if not problem:
            self._timer.start(_MESSAGE_SHOWN + 60 * len(text))
        self.place()
        self.show()
        self.raise_()

    def place(self) -> None:
        if (parent := self.parentWidget()) is not None:
            width = min(720, parent.width() - 4 * GAP)
            height = self.heightForWidth(width)
            self.setGeometry(
                (parent.width() - width) // 2, parent.height() - height - 40, width, height
            )


class StatusBar(QStatusBar):
    def __init__(self, session: Session, banner: Banner) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session, self._banner = session, banner
        self.progress, self.message = label(), Line(role="dim")
        self.setContentsMargins(GAP, 0, GAP, 0)
        self.setFixedHeight(self.fontMetrics().height() + 14)  # or a job would move the table
        self.addWidget(self.progress)
        self.addWidget(self.message, 1)
        if notice := session.project.setting("notice"):
            self.addPermanentWidget(Line(str(notice), "dim"))
        self._times: deque[float] = deque()
        self._expiry = QTimer(self, singleShot=True, interval=_MESSAGE_SHOWN)
        self._expiry.timeout.connect(self.message.clear)
        session.labelled.connect(self._note_label)
        session.settled.connect(self._count)
        session.told.connect(self._tell)
        session.jobs.started.connect(self._add_job)
        self._count()

    def _tell(self, text: str, problem: bool) -> None:
        announce(self, text)
        if problem or len(text) > _SHORT:
            self._banner.tell(text, problem)
        else:
            self.message.setText(f"   {text}")
            self._expiry.start()

    def _add_job(self, job: Job) -> None:
        if not job.quiet:
            self.addPermanentWidget(JobLine(job))

    def _note_label(self) -> None:
        self._times.append(time.monotonic())
        self._banner.hide()

    def _count(self) -> None:
        counts = self._session.snapshot.source_counts().values()
        labelled, total = sum(each[0] for each in counts), sum(each[1] for each in counts)
        now = time.monotonic()
        while self._times and self._times[0] < now - _PACE_WINDOW:
            self._times.popleft()
        pace = ""
        if len(self._times) >= 5:
            pace = f" · {60 * len(self._times) / max(now - self._times[0], 10):.0f} a minute"
        self.progress.setText(f"{labelled:,} of {total:,} labelled{pace}" if total else "")
