"""Search and filters above the table, with a tag for each narrowing made elsewhere."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from intentlab.core.store.filters import STATES
from intentlab.core.wording import count
from intentlab.gui.session import Session
from intentlab.gui.theme import icon
from intentlab.gui.widgets import DropDown, button, column, holder, label, literal, row, set_hint

_SPLITS = {"any": "Any split", "train": "Train", "val": "Validation", "test": "Test"}


class FilterBar(QWidget):
    done = Signal()  # the keys should go back to the table

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        listing = session.listing
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search")
        self.search.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self._leave_search)
        self.state = self._choice("state", STATES)
        self.split = self._choice("split", _SPLITS | {"none": "No split"})
        self._count = label(role="dim")
        self._tags = {
            "scope": button("", listing.show_all, "x"),
            "source": button("", lambda: listing.narrow(source=None), "x"),
            "intent": button("", lambda: listing.narrow(intent=None), "x"),
        }
        for tag in self._tags.values():
            set_hint(tag, "Remove this filter")
        self._tag_row = holder(row(label("Showing", "dim"), *self._tags.values(), None))
        fields = row(self.search, self.state, self.split, self._count, grow=self.search)
        self.setLayout(column(fields, self._tag_row))
        listing.changed.connect(self._show)
        session.settled.connect(self._show)
        self._show()

    def _choice(self, field: str, titles: Mapping[str, str]) -> DropDown:
        narrow = self._session.listing.narrow
        return DropDown(f"Filter by {field}", titles, lambda value: narrow(**{field: value}))

    def _search(self, query: str) -> None:
        if query != self._session.listing.filter.query:
            self._session.listing.narrow(query=query)

    def _leave_search(self) -> None:
        self._session.listing.finish_search()
        self.done.emit()

    def _show(self) -> None:
        listing, snapshot = self._session.listing, self._session.snapshot
        chosen = listing.filter
        if self.search.text() != chosen.query:
            self.search.setText(chosen.query)
        self.state.show_value(chosen.state)
        self.split.show_value(chosen.split)
        self._count.setText(count(len(listing.ids), "row"))
        names = {
            "scope": listing.scope.title if listing.scope else "",
            "source": snapshot.sources[chosen.source].name if chosen.source else "",
            "intent": snapshot.intents[chosen.intent].name if chosen.intent else "",
        }
        for kind, name in names.items():
            _name_tag(self._tags[kind], name)
        self._tag_row.setVisible(any(names.values()))


def _name_tag(tag: QPushButton, name: str) -> None:
    tag.setText(literal(tag.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 300)))
    tag.setVisible(bool(name))
