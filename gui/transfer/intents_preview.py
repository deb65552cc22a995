"""The intents that an import would bring."""

from collections import Counter
from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QWidget,
)

from intentlab.core.store.intents import identity
from intentlab.core.transfer.preview import Preview
from intentlab.core.wording import count
from intentlab.gui.grid import Cell, Grid
from intentlab.gui.widgets import column, label


class IntentsPreview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heading = label("", "heading")
        self.list = Grid("The intents in these files", ("Intent", "Rows", ""))
        self.empty = label(
            "No labels here. You can label the rows after importing.", "dim", wrap=True
        )
        self.empty.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self.heading, self.list, self.empty))
        self.setFixedWidth(270)
        self._shown: object = None

    def show_files(self, previews: Iterable[Preview], settled: bool) -> None:
        spelt: Counter[str] = Counter()
        existing: dict[str, str] = {}
        for seen in previews:
            spelt.update(seen.labels)
            existing |= seen.existing
        if self._shown == (spelt, settled):
            return
        self._shown = spelt, settled
        groups: dict[str, list[str]] = {}
        for name in spelt:
            groups.setdefault(identity(name), []).append(name)
        rows: list[tuple[None, tuple[Cell, ...]]] = []
        for _, names in sorted(groups.items()):
            known = existing.get(names[0])
            # Other spellings show beside the one that they will come under.
            title = " = ".join(dict.fromkeys([known or names[0], *names]))
            rows.append((None, (title, sum(spelt[name] for name in names), "" if known else "new")))
        self.list.fill(rows)
        new = sum(names[0] not in existing for names in groups.values())
        self.heading.setText(
            f"{count(len(groups), 'intent')}, {new:,} new" if groups else "Intents"
        )
        self.empty.setVisible(settled and not groups)
        self.list.setVisible(not settled or bool(groups))
        self.empty.setSizePolicy(self.list.sizePolicy())
