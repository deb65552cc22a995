"""The import dialog: what each file holds and how it will be read, before anything changes."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit

from intentlab.asr.timed_import import MEDIA_ENDINGS, import_with_audio
from intentlab.core.exceptions import UserError
from intentlab.core.store.utterances import SPLITS
from intentlab.core.transfer.importing import DEFAULT_ANNOTATOR, Imported
from intentlab.core.transfer.preview import Preview
from intentlab.core.wording import count, some
from intentlab.gui.dialogs import Dialog, ask_files
from intentlab.gui.session import Session
from intentlab.gui.transfer.batch import Batch
from intentlab.gui.transfer.controls import ReadingControls, captioned
from intentlab.gui.transfer.file_list import FileList
from intentlab.gui.transfer.hints import without_flags
from intentlab.gui.transfer.intents_preview import IntentsPreview
from intentlab.gui.transfer.rows_preview import RowsPreview
from intentlab.gui.widgets import (
    DropDown,
    Line,
    Remark,
    button,
    column,
    holder,
    icon_button,
    label,
    row,
    set_hint,
)

_GATHER = 60  # ms; a thousand small files must not redraw a thousand times
_SPLITS = {"": "As in the file, or automatic", **{split: split.capitalize() for split in SPLITS}}


class ImportDialog(Dialog):
    def __init__(self, session: Session, paths: list[Path]) -> None:
        self._session = session
        self.batch = batch = Batch(session, session, paths)
        self.files = FileList(batch, self._show)
        self.controls = ReadingControls(self._change)
        self.rows = RowsPreview(lambda columns: self._change(columns=columns))
        self.intents = IntentsPreview()
        self.notes = Remark("dim")
        several = len(batch.readings) > 1

        self.split = DropDown("Split", _SPLITS, self._set_split)
        set_hint(self.split, "For the selected files" if several else "")
        self.sequences = QCheckBox(f"{'Each file is' if several else 'It is'} one dialogue")
        set_hint(self.sequences, "Rows then keep their order as context, and one split.")
        self.annotator = QLineEdit(DEFAULT_ANNOTATOR)
        self.annotator.setMaximumWidth(140)
        self.annotator.setAccessibleName("Who made the labels")
        self.join = QCheckBox("Join several labels")
        self.join.clicked.connect(lambda checked: self._change(join_labels=checked))
        self.again = QCheckBox("Import it again")
        self.again.toggled.connect(self._show)
        split, annotator = captioned("Split", self.split), captioned("Labelled by", self.annotator)
        options = row(split, annotator, self.sequences, self.join, self.again, None)
        options.setSpacing(16)
        self.recording = Line()
        self.no_recording = icon_button("x", "Import without audio", lambda: self._set_audio(None))
        choose = button("Choose…", self._ask_audio, "speaker-high")
        audio = row(label("Recording", "dim"), self.recording, self.no_recording, choose, None)
        self._audio = holder(audio)

        self._caption = Line("", "heading")
        rows = holder(column(self._caption, self.rows))
        middle = row(self.files, rows, self.intents, grow=rows)
        middle.setContentsMargins(0, 8, 0, 0)
        middle.setSpacing(12)
        title = (
            f"Import {count(len(batch.readings), 'file') if several else self.files.current.name}"
        )
        items = (self.controls, middle, self.notes, options, self._audio)
        super().__init__(session.window, title, "Import", self._start, *items)
        batch.setParent(self)
        self.files.setVisible(several)
        self.resize(QSize(1260 if several else 1160, 620).boundedTo(self.screen().availableSize()))
        self._due = QTimer(self, singleShot=True, interval=_GATHER)
        self._due.timeout.connect(self._show)
        batch.changed.connect(self._note_change)
        self.finished.connect(batch.close)
        self._show()

    def _change(self, **changes: object) -> None:
        self.batch.change(self.files.current, **changes)
        self._show()

    def _note_change(self, path: Path) -> None:
        self.files.show_file(path)
        if not self._due.isActive():
            self._due.start()

    def _set_split(self, split: str) -> None:
        for path in self.files.selected:
            self.batch.splits[path] = split or None
            self.files.show_file(path)

    def _ask_audio(self) -> None:
        kinds = [f"Audio and video (*{' *'.join(MEDIA_ENDINGS)})", "All files (*)"]
        ask_files(
            self, "The transcript's recording", kinds, lambda paths: self._set_audio(paths[0])
        )

    def _set_audio(self, recording: Path | None) -> None:
        self.batch.audio[self.files.current] = recording
        self._show()

    def _show(self) -> None:
        batch, path = self.batch, self.files.current
        seen, reading = batch.previews.get(path, Preview(complete=False)), batch.readings[path]
        previews = batch.previews.values()
        settled = not batch.waiting and all(each.complete for each in previews)
        self._caption.setText(f"The first rows of {path.name}")
        self.controls.show_file(reading, seen)
        if path not in batch.waiting or path not in batch.previews:
            self.rows.show_file(seen)
        self.intents.show_files(previews, settled and not seen.problem)
        self.split.show_value(batch.split_of(path) or "")
        self.sequences.setVisible(not settled or any(each.seconds is None for each in previews))
        self.join.setChecked(reading.join_labels)
        self.join.setVisible(seen.several_labels or reading.join_labels)
        self.again.setVisible(bool(batch.repeats()))
        recording = batch.recording_of(path)
        self.recording.setText(recording.name if recording else "None. Attach it to hear each row.")
        self.no_recording.setVisible(recording is not None)
        self._audio.setVisible(seen.seconds is not None)

        notes = list(seen.notes) if settled or seen.complete else ["Reading…"]
        if settled and (loose := batch.loose_media()):
            notes.append(
                f"Offered for transcribing next: {some([each.name for each in loose], 3)}."
            )
        self.notes.setText(without_flags("\n".join(notes))[:1200])
        problem = self._problem()
        self.problem.setText(without_flags(problem or "")[:600])
        total = sum(each.utterances for each in previews)
        known = settled and not any(each.problem for each in previews)
        self.main_button.setText(f"Import {count(total, 'utterance')}" if known else "Import")
        self.main_button.setEnabled(not batch.waiting and not problem)

    def _problem(self) -> str | None:
        """Of the file on show, or else of the first that has one."""
        repeats = {} if self.again.isChecked() else self.batch.repeats()
        for path in (self.files.current, *self.batch.readings):
            if path in self.batch.waiting:
                continue
            seen = self.batch.previews[path]
            if seen.problem:
                return seen.problem
            if path in repeats and not seen.imported_as:
                return f"{path.name} is the same as {repeats[path]}."
            if path in repeats:
                other = "" if repeats[path] == path.name else f", as {repeats[path]}"
                return f"{path.name} is already in the project{other}."
        return None

    def _start(self) -> None:
        session, batch = self._session, self.batch
        if not self.annotator.text().strip():
            raise UserError("Say who made the labels.")
        whole = self.sequences.isChecked()
        files = [
            (path, replace(reading, split=batch.split_of(path), sequence_per_file=whole))
            for path, reading in batch.readings.items()
        ]
        previews = batch.previews.items()
        audio = {path: batch.recording_of(path) for path, seen in previews if seen.complete}
        work = partial(
            import_with_audio,
            session.folder,
            files,
            audio=audio,
            annotator=self.annotator.text(),
            again=self.again.isChecked(),
        )
        read = set(batch.previews[self.files.current].notes)
        job = session.jobs.start(self.windowTitle().replace("Import", "Importing", 1), work)
        job.finished.connect(partial(_announce, session, read, session.selection.current))
        if loose := batch.loose_media():
            QTimer.singleShot(0, session, lambda: session.transcribe_requested.emit(loose))


def _announce(session: Session, read: set[str], was_at: int | None, imported: Imported) -> None:
    """Go to the first new row, and pass on the notes that the dialog did not show."""
    first = session.project.value(
        "SELECT min(id) FROM utterances WHERE source = ?", imported.sources[0]
    )
    if first is not None and was_at in (None, session.selection.current):  # not while labelling
        session.listing.reveal(np.array([first]))
    unread = [note for note in imported.notes if not note.endswith(tuple(read))]
    session.tell(without_flags(" ".join([str(imported), *unread[:5]])))
