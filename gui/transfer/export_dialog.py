"""The export dialog: which rows, in which format, and what that format would leave out."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QRadioButton

from intentlab.asr.clips import export_clips
from intentlab.core.child import Failed
from intentlab.core.formats import WRITABLE
from intentlab.core.store.snapshot import Ids
from intentlab.core.transfer.exporting import CLIP_ENDINGS, Survey, clips_problem, export, survey_of
from intentlab.core.wording import count
from intentlab.gui.dialogs import Dialog, ask_save
from intentlab.gui.session import Session
from intentlab.gui.settings import settings
from intentlab.gui.transfer.hints import without_flags
from intentlab.gui.widgets import DropDown, label

_ENDINGS = {key: each.endings[0] for key, each in WRITABLE.items()} | {e: e for e in CLIP_ENDINGS}
_TITLES = {key: each.title for key, each in WRITABLE.items()} | CLIP_ENDINGS


class ExportDialog(Dialog):
    def __init__(self, session: Session, clips: bool = False) -> None:
        self._session = session
        total = len(session.snapshot.ids)
        shown, selected = session.listing.ids.copy(), session.selection.ids.copy()
        self._ids: list[Ids | None] = [None, shown, selected]
        self._surveys: list[Survey] = []
        self.scopes = [
            QRadioButton(f"All rows ({total:,})"),
            QRadioButton(f"The rows that the filter shows ({len(shown):,})"),
            QRadioButton(f"The selected rows ({len(selected):,})"),
        ]
        self.scopes[1].setEnabled(0 < len(shown) < total)
        self.scopes[2].setEnabled(len(selected) > 0)
        titles = {key: f"{title} ({_ENDINGS[key]})" for key, title in _TITLES.items()}
        self.format = DropDown("Format", titles, lambda _: self._show())
        usual = str(settings().value("export format", "csv"))
        clip = ".zip" if len(selected) > 1 else ".wav"
        self.format.show_value(clip if clips else usual if usual in WRITABLE else "csv")
        self.left_out = label("", "dim", wrap=True)
        self.left_out.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.left_out.setMinimumHeight(5 * self.left_out.fontMetrics().lineSpacing())
        items = (label("Rows", "heading"), *self.scopes, label("Format", "heading"), self.format)
        super().__init__(session.window, "Export", "Export…", self._ask, *items, self.left_out)
        self.setMinimumWidth(480)

        self._scope = QButtonGroup(self)
        for number, each in enumerate(self.scopes):
            self._scope.addButton(each, number)
        self.scopes[2 if clips and len(selected) else 0].setChecked(True)
        self._scope.idToggled.connect(self._show)
        offered = [
            ids if each.isEnabled() else None
            for ids, each in zip(self._ids, self.scopes, strict=True)
        ]
        job = session.jobs.start(
            "Counting", partial(survey_of, session.folder, offered), quiet=True
        )
        job.finished.connect(self._take)
        job.failed.connect(self._fail)
        self.finished.connect(job.cancel)
        self._show()

    def _take(self, surveys: list[Survey]) -> None:
        self._surveys = surveys
        self._show()

    def _fail(self, failure: Failed) -> None:
        self._session.jobs.failed.emit(failure)
        self.reject()

    def _show(self) -> None:
        if not self._surveys:
            self.left_out.setText("Counting…")
            self.main_button.setEnabled(False)
            return
        survey, key = self._surveys[self._scope.checkedId()], self.format.currentData()
        if key in CLIP_ENDINGS:
            rows, problem = survey.audible, clips_problem(key, survey.audible)
            sentences = ["Clips are 16 kHz mono WAV."]
            sentences += ["A table in the zip gives each clip's text and label."] * (key == ".zip")
            if silent := survey.rows - rows:
                sentences.append(f"Left out: {count(silent, 'utterance')} with no audio.")
        else:
            rows, problem = survey.written(WRITABLE[key]), survey.problem(WRITABLE[key])
            sentences = survey.left_out(WRITABLE[key]) or ["Every column is kept."]
        if not survey.rows:
            problem = "The project has no utterances yet."
        self.left_out.setText("" if problem else " ".join(sentences))
        self.problem.setText(without_flags(problem or ""))
        self.main_button.setText("Export…" if problem else f"Export {count(rows, 'row')}…")
        self.main_button.setEnabled(not problem)

    def _ask(self) -> None:
        session, key = self._session, self.format.currentData()
        if key in WRITABLE:
            settings().setValue("export format", key)
        name = f"{session.project.name}{_ENDINGS[key]}"
        write = partial(_write, session, key, self._ids[self._scope.checkedId()])
        ask_save(session.window, "Export", name, [f"{_TITLES[key]} (*{Path(name).suffix})"], write)


def _write(session: Session, key: str, ids: Ids | None, path: Path) -> None:
    """As on the command line, another ending that the user typed picks another format."""
    as_chosen = _ENDINGS[key].lower().endswith(path.suffix.lower())
    if path.suffix.lower() in CLIP_ENDINGS:
        work = partial(export_clips, session.folder, path, ids=ids)
    else:
        work = partial(export, session.folder, path, ids=ids, format=key if as_chosen else None)
    job = session.jobs.start(f"Exporting {path.name}", work, notes=not as_chosen)
    job.finished.connect(
        lambda written: session.tell(f"Exported {count(written, 'utterance')} to {path.name}.")
    )
