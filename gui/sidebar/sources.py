"""The list of sources, with how much of each is labelled."""

from collections.abc import Callable, Mapping
from functools import partial

from intentlab.core.store import sources
from intentlab.core.store.snapshot import Changed
from intentlab.gui.dialogs import ask_text
from intentlab.gui.session import Session
from intentlab.gui.sidebar.tree import FilterTree
from intentlab.gui.speech.activity import activity_of
from intentlab.gui.theme import icon
from intentlab.gui.widgets import tip

_ACTIVE = "transcribing"


class SourceList(FilterTree):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "source", 2)
        self._counts: dict[int, tuple[int, int]] = {}
        self._activity = activity_of(session)
        self._activity.changed.connect(partial(self._update, Changed.SOURCES))
        session.settled.connect(self._update)
        self._update(Changed.SOURCES)

    def commands(self, chosen: int) -> Mapping[str, Callable[[], object]]:
        return {
            "Rename…": partial(self._rename, chosen),
            "Remove from the project": partial(self.session.edit, sources.remove, chosen),
        }

    def _update(self, what: Changed) -> None:
        known, active = self.session.snapshot.sources, self._activity.sources
        if what & Changed.SOURCES:
            self.clear()
            self.items_by_id.clear()
            self._counts.clear()
            text, audio = icon("file-text"), icon("microphone")
            for source in known.values():
                item = self.add_item(source.id, None)
                unfinished = source.status not in (None, "done") and source.id not in active
                item.setText(0, f"{source.name} ({source.status})" if unfinished else source.name)
                item.setIcon(0, audio if source.audio else text)
            widest = _ACTIVE if active else "100%"
            self.header().resizeSection(1, self.fontMetrics().horizontalAdvance(widest) + 14)
            self.show_filter()
        for chosen, (labelled, total) in self.session.snapshot.source_counts().items():
            if self._counts.get(chosen) != (labelled, total):
                self._counts[chosen] = labelled, total
                item = self.items_by_id[chosen]
                share = f"{100 * labelled // total}%" if total else ""
                item.setText(1, _ACTIVE if chosen in active else share)
                item.setToolTip(0, tip(f"{item.text(0)}\n{labelled:,} of {total:,} labelled"))

    def _rename(self, source: int) -> None:
        def store(name: str) -> None:
            self.session.store(sources.rename, source, name)
            self.session.sync()

        name = self.session.snapshot.sources[source].name
        ask_text(self, "Rename the source", "Name", name, "Rename", store)
