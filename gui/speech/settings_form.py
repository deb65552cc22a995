"""The choice of a speech model, and the settings that go with it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from PySide6.QtWidgets import QGridLayout, QLineEdit, QSizePolicy, QWidget

from intentlab.asr import catalogue, models, passes, recordings
from intentlab.asr.catalogue import SpeechModel
from intentlab.asr.settings import Settings
from intentlab.asr.transcribe import LAST_MODEL, Item, Request
from intentlab.core.exceptions import UserError
from intentlab.core.store.project import Project
from intentlab.gui.fields import Fields
from intentlab.gui.speech.manager import language_name
from intentlab.gui.widgets import GAP, DropDown, Line, button, label, row

_FIELD = 70  # pixels
_ONLY_FOR = {"bias": "vosk", "language": "whisper"}


class SettingsForm(QWidget):
    def __init__(self, project: Project, manage: Callable[[], object]) -> None:
        super().__init__()
        self._project = project
        self._models: list[SpeechModel] = []
        self._picked = ""  # by the user, which outlasts a new listing
        self.model = DropDown("Speech model")
        self.model.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.fields = Fields(Settings)

        # The generated fields, each with its help in view: these five need more than a name.
        grid = QGridLayout(self)
        grid.setContentsMargins(0, GAP, 0, GAP)
        grid.setHorizontalSpacing(GAP)
        grid.addWidget(label("Model"), 0, 0)
        grid.addLayout(row(self.model, button("Speech models…", manage)), 0, 1, 1, 2)
        grid.setColumnStretch(2, 1)
        for line, each in enumerate(self.fields.declared, 1):
            field = self.fields[each.name]
            if isinstance(field, QLineEdit):
                field.setFixedWidth(_FIELD)
            grid.setRowMinimumHeight(line, self.fields["pause"].sizeHint().height())
            for place, widget in enumerate((label(each.title), field, Line(each.help, "dim"))):
                grid.addWidget(widget, line, place)
        self.model.currentIndexChanged.connect(self._enable)
        self.model.activated.connect(self._note_pick)
        self._restore()

    def list_models(self) -> None:
        self._models = [
            each for each in models.listed() if each.folder or each.speaks(self._project.language)
        ]
        wanted = self._picked or catalogue.suggested(self._project.language)
        with suppress(UserError):
            usual = models.default(
                self._project.setting(LAST_MODEL), self._project.setting("language")
            )
            if usual not in self._models:  # a folder that was named on the command line
                self._models.insert(0, usual)
            wanted = self._picked or usual.name
        names = [each.name for each in self._models]
        self.model.clear()
        for each in self._models:
            more = "" if each.folder else " to download"
            self.model.addItem(
                f"{each.name}  ·  {language_name(each.language)}  ·  {each.size_text}{more}"
            )
        self.model.setCurrentIndex(names.index(wanted) if wanted in names else 0)

    def must_download(self) -> bool:
        return self._chosen().folder is None

    def request(self, items: Sequence[Item], *, again: bool = False) -> Request:
        """Raises `UserError` if a field holds nonsense."""
        model = self._chosen()
        unused = {
            name: getattr(Settings, name)
            for name, engine in _ONLY_FOR.items()
            if engine != model.engine
        }
        name = models.reference(model) if model.folder else model.name
        return Request(items, name, replace(self.fields.value(), **unused), again)

    def _chosen(self) -> SpeechModel:
        return self._models[self.model.currentIndex()]

    def _note_pick(self) -> None:
        self._picked = self._chosen().name

    def _enable(self) -> None:
        for name, engine in _ONLY_FOR.items():
            self.fields[name].setEnabled(self._chosen().engine == engine)

    def _restore(self) -> None:
        """Start from the settings of the project's latest recording."""
        for recording in list(recordings.load(self._project).values())[-1:]:
            if ways := passes.measured(self._project, recording):
                self.fields.set_values(asdict(ways[-1].settings))
