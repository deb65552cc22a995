"""The speech-model manager."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QLocale, Qt, Signal
from PySide6.QtWidgets import QDialog, QHeaderView, QTreeWidgetItem

from intentlab.asr import catalogue, models
from intentlab.asr.catalogue import MANY, SpeechModel
from intentlab.asr.engines import ENGINES
from intentlab.core import child
from intentlab.gui.dialogs import ask_files, ask_folder, confirm
from intentlab.gui.job_line import JobLine
from intentlab.gui.jobs import Job
from intentlab.gui.session import Session
from intentlab.gui.theme import icon
from intentlab.gui.widgets import DropDown, Remark, Rows, button, column, label, row, tip

_ABOUT = (
    "Vosk is fast, and needs a model for each language. Whisper takes longer, makes fewer errors"
    " on hard speech and knows many languages. Either runs on this computer."
)


def language_name(code: str) -> str:
    language = QLocale.codeToLanguage(code)
    known = language != QLocale.Language.AnyLanguage
    return QLocale.languageToString(language) if known else code.capitalize() or "Unknown"


class ModelManager(QDialog):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session.window)
        self._session = session
        self._models: list[SpeechModel] = []
        self.job: Job | None = None
        self.language = DropDown("Language", ["All languages"], lambda _: self._fill())
        self.language.setSizeAdjustPolicy(DropDown.SizeAdjustPolicy.AdjustToContents)
        self.list = Rows("Speech models", ["Model", "Engine", "Language", "Size", "Installed"])
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setMinimumSectionSize(80)
        self.problem = Remark("bad")
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

        self.download_button = button("Download", self._download, primary=True)
        self.remove_button = button("Remove…", self._ask_to_remove, "trash")
        self.more_button = button("Fetch Vosk's full list", self._fetch, "globe")
        self._adders = [
            button("Add a zip…", self._browse_zip, "archive"),
            button(
                "Add a folder…",
                partial(ask_folder, self, "Add a speech model", self.add),
                "folder-plus",
            ),
        ]
        self._progress = row()
        self.setLayout(
            column(
                label(_ABOUT, "dim", wrap=True),
                row(label("Language"), self.language, None, self.more_button),
                self.list,
                self._progress,
                self.problem,
                row(
                    *self._adders,
                    self.remove_button,
                    None,
                    self.download_button,
                    button("Close", self.close),
                ),
                grow=self.list,
                margin=16,
            )
        )
        self.setWindowTitle("Speech models")
        self.resize(720, 520)
        self.list.currentItemChanged.connect(self._enable)
        session.closing.connect(self.close)

    def present(self) -> None:
        self.show()
        self._load()  # once shown, the list knows its rows' height
        self.raise_()
        self.activateWindow()
        self.list.setFocus()

    def add(self, path: Path) -> None:
        self._run(f"Adding {path.name}", partial(models.add, path))

    def choose(self, name: str) -> None:
        for found in self.list.findItems(name, Qt.MatchFlag.MatchExactly):
            self.list.setCurrentItem(found)

    def _load(self) -> None:
        self._models, chosen = models.listed(), self.language.currentData()
        names = {
            language_name(each.language): each.language
            for each in self._models
            if each.language not in ("", MANY)
        }
        self.language.clear()
        self.language.addItem("All languages")
        for name, code in sorted(names.items()):
            self.language.addItem(name, code)
        self.language.setCurrentIndex(max(self.language.findData(chosen), 0))
        self._fill()

    def _fill(self) -> None:
        before, language = self._chosen(), self.language.currentData()
        self.list.clear()
        for model in self._models:
            if language is None or model.speaks(language):
                cells = [
                    model.name,
                    ENGINES[model.engine].title,
                    language_name(model.language),
                    model.size_text,
                ]
                item = QTreeWidgetItem(self.list, cells)
                item.setData(0, Qt.ItemDataRole.UserRole, model)
                item.setToolTip(0, tip(str(model.folder or "")))
                if model.folder:
                    item.setIcon(4, icon("check"))
                    item.setText(4, "Yes")
        self.choose(before.name if before else catalogue.suggested(self._session.project.language))
        self._enable()

    def _chosen(self) -> SpeechModel | None:
        item = self.list.currentItem()
        return item.data(0, Qt.ItemDataRole.UserRole) if item else None

    def _enable(self) -> None:
        model, free = self._chosen(), self.job is None
        self.download_button.setEnabled(free and model is not None and model.folder is None)
        self.remove_button.setEnabled(free and model is not None and model.folder is not None)
        for each in (*self._adders, self.more_button):
            each.setEnabled(free)

    def _download(self) -> None:
        if model := self._chosen():
            self._run(f"Downloading {model.name}", partial(models.download, model.name))

    def _fetch(self) -> None:
        self._run("Fetching Vosk's catalogue", catalogue.refresh)

    def _browse_zip(self) -> None:
        ask_files(
            self, "Add a speech model", ["Zip files (*.zip)"], lambda paths: self.add(paths[0])
        )

    def _ask_to_remove(self) -> None:
        if model := self._chosen():
            text = (
                f"This deletes {model.size_text} in {model.folder}. Transcripts are not affected."
            )
            dialog = confirm(
                self, f"Remove {model.name}", text, "Remove", partial(models.remove, model.name)
            )
            dialog.accepted.connect(self._reload)

    def _run(self, title: str, function: child.Job[object]) -> None:
        self.problem.setText("")
        self.job = self._session.jobs.start(title, function)
        self._progress.addWidget(JobLine(self.job))
        self.job.failed.connect(lambda failure: self.problem.setText(failure.message))
        self.job.finished.connect(self._arrived)
        self.job.ended.connect(self._ended)
        self._enable()

    def _arrived(self, result: object) -> None:
        self._reload()
        if isinstance(result, SpeechModel):
            self.choose(result.name)
            self._session.tell(f"{result.name} is installed.")

    def _ended(self) -> None:
        self.job = None
        self._enable()

    def _reload(self) -> None:
        self._load()
        self.changed.emit()
