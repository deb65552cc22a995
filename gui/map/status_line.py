"""The line under the map: its job's progress while there is any, and otherwise a hint."""

from PySide6.QtWidgets import QProgressBar, QWidget

from intentlab.core.wording import duration
from intentlab.gui.map.feed import Feed
from intentlab.gui.widgets import Line, icon_button, row, tip


class StatusLine(QWidget):
    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self._feed, self._hint = feed, ""
        self.text = Line(role="dim")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(110)
        self._bar.setAccessibleName("Progress of the map")
        self.cancel = icon_button("x", "Stop computing the map", feed.cancel)
        self.resume = icon_button("play", "Resume", lambda: feed.start(feed.choice))
        for each in (self.cancel, self.resume):
            each.setStyleSheet("padding: 0")
        self.setFixedHeight(self.cancel.sizeHint().height())
        self.setLayout(row(self.text, self._bar, self.cancel, self.resume, grow=self.text))
        feed.state_changed.connect(self._show)

    def hint(self, text: str) -> None:
        self._hint = text
        self._show()

    def _show(self) -> None:
        job, progress, text = self._feed.job, self._feed.progress, self._hint
        if job is None:
            text = self._feed.problem or "Stopped: new utterances are not being placed."
        elif progress is not None:
            left = job.seconds_left()
            text = progress.text + (f" · {duration(left)} left" if left else "…")
            self._bar.setMaximum(1000 if progress.total else 0)
            self._bar.setValue(int(1000 * progress.done / (progress.total or 1)))
        self.text.setText(text)
        self.text.setToolTip(tip(text))
        self._bar.setVisible(progress is not None)
        self.cancel.setVisible(progress is not None)
        self.resume.setVisible(job is None)
