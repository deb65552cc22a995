"""The actions about the project as a whole and about the app's look."""

from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from intentlab.core import folders
from intentlab.core.text.normalise import LANGUAGES
from intentlab.gui.actions import Action
from intentlab.gui.chooser import Choice, Chooser
from intentlab.gui.dialogs import ask_folder
from intentlab.gui.new_project import ask_new_project
from intentlab.gui.session import Session
from intentlab.gui.settings import settings
from intentlab.gui.theme import MODES, choose_mode


def install(session: Session) -> None:
    switch, window = session.project_requested.emit, session.window

    def set_language(code: str) -> None:
        if session.edit(lambda project: project.set_setting("language", code)):
            session.tell(f"The project's language is now: {LANGUAGES[code]}.")

    def choose_language() -> None:
        choices = [
            Choice(name, partial(set_language, code), "now" * (code == session.project.language))
            for code, name in LANGUAGES.items()
        ]
        Chooser(
            window, "The project's language", lambda q: [c for c in choices if q in c.title.lower()]
        )

    def show_folder() -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(session.folder))

    new = partial(ask_new_project, window, switch)
    browse = partial(ask_folder, window, "Open a project", switch, folders.projects())
    session.actions.add(
        Action(
            "new", "New project…", "Project", new, ("Ctrl+N",), "folder-plus", starts_group=True
        ),
        Action("open", "Open a project…", "Project", browse, ("Ctrl+O",), "folder-open"),
        Action("show folder", "Show the project's folder", "Project", show_folder),
        Action("language", "Language…", "Project", choose_language, icon="translate"),
        Action(
            "close",
            "Close the project",
            "Project",
            partial(switch, None),
            ("Ctrl+W",),
            starts_group=True,
        ),
        Action("quit", "Quit", "Project", lambda: window.window().close(), ("Ctrl+Q",)),
    )
    for mode in MODES:
        session.actions.add(
            Action(
                f"{mode} colours",
                f"{mode.capitalize()} colours",
                "View",
                partial(choose_mode, mode),
                checked=partial(_is_mode, mode),
                starts_group=mode == MODES[0],
            )
        )


def _is_mode(mode: str) -> bool:
    return bool(settings().value("theme", "system") == mode)
