"""The command palette and the shortcut sheet, both made from the action table."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTreeWidgetItem

from intentlab.core.text.normalise import fold
from intentlab.gui.actions import MENUS, Action
from intentlab.gui.chooser import Choice, Chooser
from intentlab.gui.session import Session
from intentlab.gui.widgets import Rows, column

# The keys that are not in the action table, since they depend on the project or on the focus.
_OTHERS = {
    "Label": {
        "Apply the intent that owns the key, or else start picking one": "a letter",
        "Take a numbered suggestion": "1 to 9",
        "Move; with Shift, select several rows": "Up, Down, PgUp, PgDown, Home, End",
    },
    "View": {
        "Go to the next control, or the one before": "Tab, Shift+Tab",
        "Go back to the table": "Esc",
        "Read a plot or a matrix, or pan the map; with Shift, faster": "the arrows",
        "List a cell's utterances, or select those in view on the map": "Enter",
        "Open the menu of a row, a source or an intent": "Menu, Shift+F10",
    },
    "Help": {"Explain the control that has the focus": "Shift+F1"},
}


def install(session: Session) -> None:
    palette, sheet = partial(_show_palette, session), partial(_show_sheet, session)
    session.actions.add(
        Action("palette", "Find a command…", "Help", palette, ("Ctrl+K",), "command"),
        Action("shortcuts", "Keyboard shortcuts", "Help", sheet, ("F1",), "keyboard"),
    )


def _show_palette(session: Session) -> None:
    def offer(query: str) -> list[Choice]:
        words = fold(query).split()
        found = [
            action
            for action in session.actions
            if all(word in fold(f"{action.menu} {action.title}") for word in words)
        ]
        found.sort(key=lambda action: not fold(action.title).startswith(fold(query)))
        return [
            Choice(
                each.title, partial(session.actions.run, each.name), each.shown_keys or each.menu
            )
            for each in found
        ]

    Chooser(session.window, "Type a command", offer)


def _show_sheet(session: Session) -> None:
    tree = Rows("Keyboard shortcuts", 2)
    for menu in sorted(MENUS, key=lambda name: name != "Label"):
        keyed = (action for action in session.actions if action.menu == menu and action.keys)
        lines = {action.title.removesuffix("…"): action.shown_keys for action in keyed}
        if lines := _OTHERS.get(menu, {}) | lines:
            group = QTreeWidgetItem(tree, [menu])
            font = group.font(0)
            font.setBold(True)
            group.setFont(0, font)
            group.addChildren([QTreeWidgetItem(list(line)) for line in lines.items()])
    tree.expandAll()
    tree.resizeColumnToContents(0)
    dialog = QDialog(session.window)
    dialog.setWindowTitle("Keyboard shortcuts")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(tree, margin=12))
    dialog.resize(740, 620)
    dialog.show()
