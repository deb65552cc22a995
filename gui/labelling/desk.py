"""The current utterance above the table, or what to do while there is nothing to list."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from intentlab.gui.actions import Action
from intentlab.gui.labelling import edit_actions
from intentlab.gui.labelling.card import Card
from intentlab.gui.labelling.filter_bar import FilterBar
from intentlab.gui.labelling.keys import Keys
from intentlab.gui.labelling.labeller import Labeller
from intentlab.gui.labelling.table import UtteranceTable
from intentlab.gui.session import Session
from intentlab.gui.speech.activity import activity_of
from intentlab.gui.widgets import GAP, Empty, button, column, holder


class Desk(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._pages = QStackedWidget()
        self._activity = activity_of(session)
        self.table = UtteranceTable(session)
        self.labeller = Labeller(session, self._pages)
        self.card = Card(session, self.labeller)
        self.filters = FilterBar(session)
        self._no_rows = Empty(
            "Nothing to label yet",
            "Import a file of questions or a transcript, or transcribe a recording."
            " You can also drop files on this window.",
            button("Import…", lambda: session.actions.run("import"), primary=True),
            button("Transcribe…", lambda: session.actions.run("transcribe")),
        )
        self._no_match = Empty(
            "No rows match",
            "Try fewer words or filters.",
            button("Show all", session.listing.show_all),
        )
        self._listening = Empty(
            "Transcribing…", "The first utterances appear here as soon as they are heard."
        )
        for page in (self.table, self._no_rows, self._no_match, self._listening):
            self._pages.addWidget(page)
        self._top = holder(column(self.card, self.filters, margin=GAP))
        layout = column(self._top, self._pages, grow=self._pages)
        layout.setSpacing(0)
        self.setLayout(layout)
        Keys(session, self.labeller, self.table)
        self.card.text.edit_ended.connect(self.table.setFocus)
        self.filters.done.connect(self.table.setFocus)
        for signal in (session.listing.changed, self._activity.changed):
            signal.connect(self._choose_page)
        self._choose_page()
        self._add_actions()

    def take_keys(self) -> None:
        (self._pages.currentWidget() or self.table).setFocus()

    def _add_actions(self) -> None:
        session, labeller = self._session, self.labeller
        edit_actions.install(session, self._pages)
        session.actions.add(
            Action(
                "edit text",
                "Edit text",
                "Edit",
                self.card.text.begin_edit,
                ("F2",),
                "pencil-simple",
            ),
            Action(
                "search",
                "Search",
                "Edit",
                self._search,
                ("Ctrl+F",),
                "magnifying-glass",
                starts_group=True,
            ),
            Action("show all", "Show all rows", "Edit", session.listing.show_all, ("Esc",)),
            Action(
                "accept", "Take the first suggestion", "Label", labeller.accept, ("Return", "Enter")
            ),
            Action("pick", "Pick an intent…", "Label", labeller.pick, ("/",), "tag"),
            Action("clear", "Clear the label", "Label", labeller.clear, ("Del", "Backspace")),
            Action(
                "next unlabelled", "Next unlabelled", "Label", self._next_unlabelled, ("Ctrl+J",)
            ),
        )

    def _search(self) -> None:
        self.filters.search.setFocus()
        self.filters.search.selectAll()

    def _next_unlabelled(self) -> None:
        listing = self._session.listing
        (rows,) = (self._session.snapshot.intent[listing.ids] == 0).nonzero()
        if len(rows):
            following = rows.searchsorted(listing.row_of(self._session.selection.current), "right")
            listing.go_to(int(rows[following % len(rows)]))
        else:
            self._session.tell("Every row in the list is labelled.")

    def _choose_page(self) -> None:
        has_rows, listed = len(self._session.snapshot.ids), len(self._session.listing.ids)
        nothing = self._listening if self._activity.sources else self._no_rows
        page = self.table if listed else self._no_match if has_rows else nothing
        self._top.setVisible(bool(has_rows))
        if page is not self._pages.currentWidget():
            typing = self.window().focusWidget() is self.filters.search
            self._pages.setCurrentWidget(page)
            if not typing:
                page.setFocus()
