"""The sources that this window is transcribing. Views share it, like the selection."""

from PySide6.QtCore import QObject, Signal

from intentlab.gui.session import Session


class Activity(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sources: frozenset[int] = frozenset()

    def set_sources(self, sources: frozenset[int]) -> None:
        if sources != self.sources:
            self.sources = sources
            self.changed.emit()


def activity_of(session: Session) -> Activity:
    return session.findChild(Activity) or Activity(session)
