"""The tree of intents, with each one's key and number of labels."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtGui import QColor, QDropEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from intentlab.core.store import intents
from intentlab.core.store.snapshot import Changed
from intentlab.core.wording import count
from intentlab.gui.actions import Action
from intentlab.gui.labelling.picker import pick_intent
from intentlab.gui.session import Session
from intentlab.gui.sidebar.intent_dialog import edit_intent
from intentlab.gui.sidebar.list_dialog import add_intents
from intentlab.gui.sidebar.tree import FilterTree
from intentlab.gui.theme import dot, theme
from intentlab.gui.widgets import tip


class IntentTree(FilterTree):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "intent", 3)
        self.setDragDropMode(QTreeWidget.DragDropMode.InternalMove)
        self.header().resizeSection(1, self.fontMetrics().horizontalAdvance("m") + 12)
        self.itemDoubleClicked.connect(lambda item: edit_intent(session, self.id_of(item)))
        session.settled.connect(self._update)
        theme.changed.connect(self._rebuild)
        self._update(Changed.INTENTS)

        def on_picked(prompt: str, command: Callable[[int], object]) -> Callable[[], object]:
            return lambda: pick_intent(session, session.window, prompt, command)

        edit = partial(edit_intent, session)
        session.actions.add(
            Action(
                "new intent", "New intent…", "Label", edit, ("Ctrl+T",), "plus", starts_group=True
            ),
            Action(
                "add intents",
                "Add a list of intents…",
                "Label",
                partial(add_intents, session),
                icon="list-plus",
            ),
            Action("edit intent", "Edit an intent…", "Label", on_picked("Edit", edit)),
            Action("merge intent", "Merge two intents…", "Label", on_picked("Merge", self._merge)),
            Action(
                "delete intent", "Delete an intent…", "Label", on_picked("Delete", self._delete)
            ),
            Action(
                "assign keys",
                "Give the commonest intents keys",
                "Label",
                partial(session.edit, intents.assign_keys),
                icon="keyboard",
            ),
        )

    def commands(self, chosen: int) -> Mapping[str, Callable[[], object]]:
        commands: dict[str, Callable[[], object]] = {
            "Edit name, key and colour…": partial(edit_intent, self.session, chosen),
            "Move under…": partial(self._move, chosen),
            "Move to the top": partial(self.session.edit, intents.move, chosen, None),
            "Merge into…": partial(self._merge, chosen),
            "Delete": partial(self._delete, chosen),
        }
        if self.session.snapshot.intents[chosen].parent is None:
            del commands["Move to the top"]
        return commands

    def dropEvent(self, event: QDropEvent) -> None:
        event.ignore()  # the tree is rebuilt from what is stored
        target = self.itemAt(event.position().toPoint())
        if self.dropIndicatorPosition() != QTreeWidget.DropIndicatorPosition.OnItem:
            target = target.parent() if target else None
        if (moved := self.currentItem()) and moved is not target:
            self.session.edit(
                intents.move, self.id_of(moved), self.id_of(target) if target else None
            )

    def _move(self, intent: int) -> None:
        prompt = f"Move {self.session.snapshot.intents[intent].name} under"
        move = partial(self.session.edit, intents.move, intent)
        pick_intent(self.session, self.session.window, prompt, move)

    def _merge(self, intent: int) -> None:
        prompt = f"Merge {self.session.snapshot.intents[intent].name} into"
        merge = partial(self.session.edit, intents.merge, intent)
        pick_intent(self.session, self.session.window, prompt, merge)

    def _delete(self, intent: int) -> None:
        name, labels = self.session.snapshot.intents[intent].name, self._totals()[intent]
        if self.session.edit(intents.delete, intent):
            self.session.tell(
                f"Deleted {name} and {count(labels, 'label')}. Undo brings them back."
            )

    def _totals(self) -> dict[int, int]:
        """Each intent's labels, with those of everything under it."""
        known, totals = self.session.snapshot.intents, self.session.snapshot.label_counts()
        ids = {intent.name: intent.id for intent in known.values()}
        for intent in reversed(known.values()):
            if intent.parent in ids:
                totals[ids[intent.parent]] += totals[intent.id]
        return totals

    def _update(self, what: Changed) -> None:
        if what & Changed.INTENTS:
            self._rebuild()
        else:
            self._count()

    def _rebuild(self) -> None:
        folded = {
            chosen
            for chosen, item in self.items_by_id.items()
            if item.childCount() and not item.isExpanded()
        }
        scrolled = self.verticalScrollBar().value()
        self.clear()
        self.items_by_id.clear()
        by_name: dict[str | None, QTreeWidgetItem] = {}
        for intent in self.session.snapshot.intents.values():
            item = by_name[intent.name] = self.add_item(intent.id, by_name.get(intent.parent))
            item.setText(0, intent.leaf)
            item.setIcon(0, dot(intent.colour))
            item.setToolTip(0, tip(f"{intent.name}\n{intent.description}".strip()))
            item.setText(1, intent.key or "")
            item.setForeground(1, QColor(theme.colours.accent))
            item.setForeground(2, QColor(theme.colours.dim))
            item.setExpanded(intent.id not in folded)
        self.setRootIsDecorated(any(item.childCount() for item in by_name.values()))
        self.setColumnHidden(1, not any(item.text(1) for item in by_name.values()))
        self._count()
        self.show_filter()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def _count(self) -> None:
        totals = self._totals()
        for chosen, total in totals.items():
            if item := self.items_by_id.get(chosen):
                item.setText(2, f"{total:,}")
        widest = f"{max(totals.values(), default=0):,}"
        self.header().resizeSection(2, self.fontMetrics().horizontalAdvance(widest) + 16)
