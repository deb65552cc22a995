"""The fields of a model or a plan, laid out compactly."""

from typing import Generic

from PySide6.QtWidgets import QGridLayout, QSizePolicy, QSpacerItem, QWidget

from intentlab.gui.fields import Fields, T
from intentlab.gui.widgets import GAP, label, tip

_NAME = 84  # pixels, at least


class Form(QWidget, Generic[T]):
    """Two fields to a line, and a line for each free text. Advanced options come last."""

    def __init__(self, options: type[T]) -> None:
        super().__init__()
        self.fields = Fields(options)
        self._advanced: list[QWidget] = []
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(GAP)
        grid.setVerticalSpacing(4)
        for place in (0, 2):
            grid.setColumnMinimumWidth(place, _NAME)
            grid.setColumnStretch(place + 1, 1)
        grid.addItem(QSpacerItem(0, 0), 0, 2, 1, 2)  # or a lone field would take half the line
        cell = 0
        for each in sorted(self.fields.declared, key=lambda each: each.advanced):
            field, name = self.fields[each.name], label(each.title)
            wide = each.type is str and not each.choices
            cell += cell % 2 * wide
            grid.addWidget(name, cell // 2, cell % 2 * 2)
            grid.addWidget(field, cell // 2, cell % 2 * 2 + 1, 1, 3 if wide else 1)
            cell += 1 + wide
            name.setToolTip(tip(each.help))
            if not wide:
                field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                field.setMinimumWidth(70)
            if each.advanced:
                self._advanced += [name, field]
        self.show_advanced(False)

    def show_advanced(self, shown: bool) -> None:
        for widget in self._advanced:
            widget.setVisible(shown)
