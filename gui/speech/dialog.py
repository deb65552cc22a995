"""The Transcribe dialog. It blocks nothing, and stays alive with its queue while it is closed."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog

from intentlab.asr.recordings import PARTIAL
from intentlab.asr.transcribe import SUFFIXES, Item, Request, unfinished
from intentlab.core.exceptions import UserError
from intentlab.core.wording import count
from intentlab.gui.dialogs import ask_files, ask_folder, dropped_files
from intentlab.gui.session import Session
from intentlab.gui.speech.manager import ModelManager
from intentlab.gui.speech.queue import Queue
from intentlab.gui.speech.recording_list import RecordingList
from intentlab.gui.speech.settings_form import SettingsForm
from intentlab.gui.widgets import Empty, Remark, button, column, row, set_hint, stack

_KINDS = [f"Audio and video ({' '.join(f'*{each}' for each in sorted(SUFFIXES))})", "All files (*)"]
_REFRESH = 300  # ms


class TranscribeDialog(QDialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session.window)
        self._session = session
        self.queue = Queue(session)
        self.manager: ModelManager | None = None
        self.list = RecordingList(session.project, self.queue)
        self.form = SettingsForm(session.project, self.manage_models)
        self.problem = Remark("bad")

        about = (
            "Add audio or video files, or drop them here. They are transcribed on this computer,"
            " and you can label the first utterances while the rest are on their way."
        )
        self._pages = stack(Empty("No recordings yet", about), self.list)
        self.remove_button = button("Remove", self._remove, "minus")
        self.resume_button = button("Resume", lambda: self._resume(self._partial()), "play")
        self.again_button = button("Transcribe again", self._again, "arrow-clockwise")
        set_hint(self.again_button, "With the settings below. Corrections and labels are kept.")
        self.stop_button = button("Stop", self.queue.cancel, "stop")
        self.start_button = button("Transcribe", self._start, primary=True)
        self.start_button.setDefault(True)
        tools = row(
            button("Add files…", self._browse, "plus"),
            button("Add a folder…", self._browse_folder, "folder-plus"),
            self.remove_button,
            None,
            self.resume_button,
            self.again_button,
        )
        ends = row(None, self.stop_button, self.start_button, button("Close", self.close))
        self.setLayout(
            column(tools, self._pages, self.form, self.problem, ends, grow=self._pages, margin=16)
        )
        self.setWindowTitle("Transcribe")
        self.setAcceptDrops(True)
        self.resize(900, 540)

        self._due = QTimer(self, singleShot=True, interval=_REFRESH)
        self._due.timeout.connect(self.refresh)
        for signal in (self.queue.changed, session.settled):
            signal.connect(self._refresh_soon)
        self.queue.failed.connect(self.problem.setText)
        session.closing.connect(self.close)
        self.list.itemSelectionChanged.connect(self._enable)
        self.form.model.currentIndexChanged.connect(self._enable)

    def present(self, paths: Sequence[Path] = ()) -> None:
        self.form.list_models()
        self.problem.setText("")
        self.show()
        self._add(list(paths))
        self.raise_()
        self.activateWindow()

    def manage_models(self) -> None:
        if self.manager is None:
            self.manager = ModelManager(self._session)
            self.manager.changed.connect(self.form.list_models)
        self.manager.present()

    def resume_all(self) -> None:
        requests = unfinished(self._session.project, keep=self.queue.idle)
        for request in requests:
            self.queue.submit(request)
        if not requests:
            self._session.tell("No recording is waiting to be finished.")

    def refresh(self) -> None:
        if self.isVisible():
            self.list.refresh()
            self._pages.setCurrentIndex(bool(self.list.rows))
            self._enable()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_files(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        self._add(dropped_files(event))

    def _refresh_soon(self) -> None:
        if not self._due.isActive():
            self._due.start()

    def _enable(self) -> None:
        chosen, new = self.list.chosen(), self._new()
        self.remove_button.setEnabled(any(isinstance(item, Path) for item in chosen))
        self.again_button.setEnabled(any(isinstance(item, int) for item in chosen))
        self.resume_button.setEnabled(bool(self._partial()))
        self.stop_button.setVisible(self.queue.job is not None)
        self.start_button.setEnabled(bool(new))
        verb = "Download and transcribe" if self.form.must_download() else "Transcribe"
        self.start_button.setText(f"{verb} {count(len(new), 'file')}" if new else "Transcribe")

    def _new(self) -> list[Item]:
        return [
            path for path, fault in self.queue.files.items() if not fault and self.queue.idle(path)
        ]

    def _partial(self) -> list[int]:
        """The selected partial recordings, or else all of them."""
        found = [
            source
            for source, recording in self.list.recordings.items()
            if recording.status == PARTIAL and self.queue.idle(source)
        ]
        return [source for source in found if self.list.rows[source].isSelected()] or found

    def _add(self, paths: list[Path]) -> None:
        self.queue.add(paths)
        self.refresh()
        if paths and self.start_button.isEnabled():
            self.start_button.setFocus()

    def _browse(self) -> None:
        ask_files(self, "Add recordings", _KINDS, self._add)

    def _browse_folder(self) -> None:
        ask_folder(self, "Add a folder of recordings", lambda folder: self._add([folder]))

    def _remove(self) -> None:
        self.queue.drop([item for item in self.list.chosen() if isinstance(item, Path)])
        self.refresh()

    def _start(self) -> None:
        if self._submit(lambda: [self.form.request(self._new())]):
            self.close()  # the utterances are about to appear behind it

    def _again(self) -> None:
        sources: list[Item] = [item for item in self.list.chosen() if isinstance(item, int)]
        self._submit(lambda: [self.form.request(sources, again=True)])

    def _resume(self, sources: list[int]) -> None:
        self._submit(lambda: unfinished(self._session.project, keep=sources.__contains__))

    def _submit(self, requests: Callable[[], list[Request]]) -> bool:
        try:
            for request in requests():
                self.queue.submit(request)
        except UserError as error:
            self.problem.setText(str(error))
            return False
        self.problem.setText("")
        self.refresh()
        return True
