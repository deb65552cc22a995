"""Sources above intents."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from intentlab.gui.session import Session
from intentlab.gui.sidebar.intents import IntentTree
from intentlab.gui.sidebar.sources import SourceList
from intentlab.gui.widgets import column, holder, icon_button, label, row


class Sidebar(QSplitter):
    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self.sources, self.intents = SourceList(session), IntentTree(session)
        run = session.actions.run
        self._add("Sources", self.sources, icon_button("plus", "Import", lambda: run("import")))
        self._add(
            "Intents",
            self.intents,
            icon_button("keyboard", "Give the commonest intents keys", lambda: run("assign keys")),
            icon_button("list-plus", "Add a list of intents", lambda: run("add intents")),
            icon_button("plus", "New intent", lambda: run("new intent")),
        )
        self.setStretchFactor(1, 1)
        self.setSizes([145, 500])

    def _add(self, title: str, tree: QWidget, *buttons: QWidget) -> None:
        heading = row(label(title, "heading"), None, *buttons)
        heading.setContentsMargins(6, 0, 0, 0)
        heading.setSpacing(0)
        layout = column(heading, tree, margin=4)
        layout.setSpacing(0)
        self.addWidget(holder(layout))
