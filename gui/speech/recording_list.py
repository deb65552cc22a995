"""The project's recordings with their progress and error rates, and the files queued after them."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from intentlab.asr import passes, recordings
from intentlab.asr.passes import Pass
from intentlab.asr.recordings import PARTIAL, TRUNCATED, Recording
from intentlab.asr.transcribe import Item
from intentlab.core.store.project import Project
from intentlab.core.wording import clock, count
from intentlab.gui.speech.queue import Queue
from intentlab.gui.theme import icon, theme
from intentlab.gui.widgets import Rows, tip

NAME, LENGTH, STATUS, MODEL, ERRORS = range(5)
_HEADINGS = ("Recording", "Length", "Status", "Model", "Errors in corrected text")
_ERRORS_TIP = (
    "How much of the recogniser's text was wrong, in the utterances that you corrected. Utterances"
    " that needed no correction are left out, so use it to compare models."
)


class RecordingList(Rows):
    def __init__(self, project: Project, queue: Queue) -> None:
        super().__init__("Recordings", _HEADINGS)
        self._project, self._queue = project, queue
        self.rows: dict[Item, QTreeWidgetItem] = {}
        self.recordings: dict[int, Recording] = {}
        self.headerItem().setToolTip(ERRORS, tip(_ERRORS_TIP))
        self.setItemsExpandable(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        widest = (
            "00:00:00",
            "Transcribing, 100%",
            "vosk-model-small-en-us-0.15, biased",
            "100.0% of 10,000 characters",
        )
        for place, text in enumerate(widest, LENGTH):
            self.setColumnWidth(place, self.fontMetrics().horizontalAdvance(text) + 16)

    def chosen(self) -> list[Item]:
        """The selected rows that no job is about to work on."""
        return [
            item for item, row in self.rows.items() if row.isSelected() and self._queue.idle(item)
        ]

    def refresh(self) -> None:
        """Rows are changed in place, which keeps the selection and the scrolling."""
        self.recordings = recordings.load(self._project)
        wanted: list[Item] = [*self.recordings, *self._queue.files]
        for item in self.rows.keys() - set(wanted):
            self.takeTopLevelItem(self.indexOfTopLevelItem(self.rows.pop(item)))
        new_files = self._queue.files.keys() - self.rows.keys()
        for place, item in enumerate(wanted):
            if item not in self.rows:
                self.rows[item] = QTreeWidgetItem()
                self.insertTopLevelItem(place, self.rows[item])
            if isinstance(item, Path):
                self._show_file(self.rows[item], item)
            else:
                self._show_recording(self.rows[item], self.recordings[item])
        if new_files:
            self.scrollToBottom()

    def _show_file(self, row: QTreeWidgetItem, path: Path) -> None:
        fault = self._queue.files[path]
        status = "Waiting" if path in self._queue.waiting else "Cannot be read" if fault else "New"
        row.setIcon(NAME, icon("plus"))
        _put(row, NAME, path.name, str(path))
        _put(row, STATUS, status, fault, bad=status == "Cannot be read")

    def _show_recording(self, row: QTreeWidgetItem, recording: Recording) -> None:
        row.setIcon(NAME, icon("microphone"))
        _put(row, NAME, recording.name, recording.name)
        _put(row, LENGTH, clock(recording.seconds) if recording.seconds else "")
        status = self._status(recording)
        _put(row, STATUS, status, bad=status in ("Audio missing", TRUNCATED.capitalize()))
        earlier = passes.measured(self._project, recording)
        _put_pass(row, earlier.pop() if earlier else None)
        if row.childCount() != len(earlier):
            row.takeChildren()
            for way in reversed(earlier):
                _put_pass(child := QTreeWidgetItem(row, ["", "", "Earlier"]), way)
                child.setDisabled(True)
            row.setExpanded(True)

    def _status(self, recording: Recording) -> str:
        if recording.source in self._queue.waiting:
            return "Waiting"
        if not recording.path.is_file():
            return "Audio missing"
        if recording.status != PARTIAL:
            return recording.status.capitalize()
        reached = max(recording.details.get("reached") or [0])
        share = (
            f"{min(reached / recording.seconds, 1):.0%}" if recording.seconds else clock(reached)
        )
        active = recording.source in self._queue.activity.sources
        return f"{'Transcribing' if active else 'Partial'}, {share}"


def _put_pass(row: QTreeWidgetItem, way: Pass | None) -> None:
    _put(row, MODEL, way.title if way else "", way.model if way else "")
    if way and way.errors:
        _put(row, ERRORS, str(way.errors), f"In {count(way.errors.utterances, 'utterance')}")
    else:
        _put(row, ERRORS, "No corrections" if way else "", _ERRORS_TIP)


def _put(row: QTreeWidgetItem, place: int, text: str, more: str = "", *, bad: bool = False) -> None:
    row.setText(place, text)
    row.setToolTip(place, tip(more))
    row.setData(place, Qt.ItemDataRole.ForegroundRole, QColor(theme.colours.bad) if bad else None)
