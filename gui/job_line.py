"""A job's progress, time left and Cancel. It goes when the job ends."""

from PySide6.QtWidgets import QProgressBar, QWidget

from intentlab.core.jobs import Progress
from intentlab.core.wording import duration
from intentlab.gui.jobs import Job
from intentlab.gui.widgets import Line, icon_button, row


class JobLine(QWidget):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job
        self._text = Line(job.title)
        self._text.setMaximumWidth(440)
        self._bar = QProgressBar(textVisible=False, maximum=0)
        self._bar.setFixedWidth(110)
        self._bar.setAccessibleName(job.title)
        cancel = icon_button("x", f"Cancel: {job.title}", job.cancel)
        cancel.setStyleSheet("padding: 0")
        self.setLayout(row(self._text, self._bar, cancel))
        job.reported.connect(self._show)
        job.ended.connect(self.deleteLater)

    def _show(self, event: object) -> None:
        if isinstance(event, Progress):
            left = self._job.seconds_left()
            stage = (
                ""
                if event.text in self._job.title
                else f": {event.text[:1].lower()}{event.text[1:]}"
            )
            self._text.setText(
                self._job.title + stage + (f" · {duration(left)} left" if left else "")
            )
            self._bar.setMaximum(1000 if event.total else 0)
            self._bar.setValue(int(1000 * event.done / event.total) if event.total else 0)
