"""What the learner is doing, and the question of downloading its encoder."""

from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from intentlab.core.embedding import encoders
from intentlab.core.learning.service import Status
from intentlab.core.wording import count
from intentlab.gui.faults import show_failure
from intentlab.gui.learning.live import Live
from intentlab.gui.session import Session
from intentlab.gui.widgets import Remark, button, column, label, row


class LearnerStatus(QWidget):
    def __init__(self, session: Session, live: Live) -> None:
        super().__init__()
        self._session, self._live = session, live
        self.summary, self.basis = label(wrap=True), Remark("dim")
        self._bar = QProgressBar(textVisible=False, maximum=100)
        self._bar.setAccessibleName("Progress of the encoder")
        self.restart = button("Start again", live.restart, "arrow-clockwise")
        self.question = label(wrap=True)
        self.download = button("Download", live.start_download, primary=True)
        self.decline = button("Use n-grams", self._decline)
        self.notice = QFrame()
        self.notice.setProperty("role", "notice")
        answers = row(self.download, self.decline, None)
        self.notice.setLayout(column(self.question, answers, margin=10))
        layout = column(self.summary, self.basis, self._bar, self.restart, self.notice)
        layout.setSpacing(6)
        self.setLayout(layout)
        live.changed.connect(self._show)
        session.suggestions.switched.connect(self._show)
        self._show()

    def _decline(self) -> None:
        if self._live.download is not None:
            self._live.download.cancel()
        self._session.attempt(lambda: self._live.choose_encoder(encoders.NONE))

    def _show(self) -> None:
        live, status = self._live, self._live.status
        if live.failure:
            self.summary.setText("The suggestions have stopped learning. Your labels are safe.")
            self.basis.setText(live.failure.message)
            if live.failure.details and self.restart.isHidden():
                show_failure(self._session.window, self._session.tell, live.failure)
        elif self._session.suggestions.hidden:
            self.summary.setText("Suggestions are hidden.")
            self.basis.setText("")
        else:
            self.summary.setText(_summary(status) if status else "Reading the project…")
            self.basis.setText(_basis(status) if status else "")
        self.restart.setVisible(live.failure is not None)

        done = status.embedding if status and not live.failure else None
        if live.download is not None:
            done = live.download.progress.done / (live.download.progress.total or 1)
        self._bar.setVisible(done is not None)
        self._bar.setValue(round(100 * (done or 0)))

        missing = status is not None and not status.downloaded and status.encoder != encoders.NONE
        self.notice.setVisible(missing and bool(len(self._session.snapshot.ids)))
        if status and missing:
            self.question.setText(self._question(status.encoder))
            self.download.setText("Try again" if live.download_failure else "Download")
            self.download.setEnabled(live.download is None)

    def _question(self, encoder: str) -> str:
        name = encoders.short_name(encoder)
        if self._live.download is not None:
            return f"Downloading {name}. You can go on labelling."
        size = f" ({encoders.MEGABYTES[encoder]} MB)" if encoder in encoders.MEGABYTES else ""
        return self._live.download_failure or (
            f"Suggestions are much better with a sentence encoder. Download {name}{size} from"
            " Hugging Face? None of your text leaves this computer."
        )


def _summary(status: Status) -> str:
    if not status.guessing:
        return "Suggestions begin as soon as there are two intents. Press / to create one."
    if not status.labels:
        return "First guesses come from the intents' names and descriptions. Each label helps."
    return f"Learnt from {count(status.labels, 'label')}."


def _basis(status: Status) -> str:
    name = encoders.short_name(status.encoder)
    if status.embedded:
        return f"Using {name} and n-grams."
    if status.embedding is not None:
        return f"On n-grams until {name} has read the utterances: {status.embedding:.0%}."
    return f"On n-grams alone, which is less accurate. {status.problem}".strip()
