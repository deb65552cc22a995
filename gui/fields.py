"""A widget for each option of an `Options` dataclass, and the way from one to the other."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from intentlab.core.exceptions import UserError
from intentlab.core.options import Option, Options, describe
from intentlab.gui.widgets import DropDown, row, set_hint, tick_box

T = TypeVar("T", bound=Options)


class Ticks(QWidget):
    """Some of a few names, as text such as `bow+kpca`."""

    def __init__(self, option: Option) -> None:
        super().__init__()
        self.boxes = {name: tick_box(name, option.help) for name in option.any_of}
        for name, box in self.boxes.items():
            box.setAccessibleName(f"{option.title}: {name}")
        self.setLayout(row(*self.boxes.values(), None))

    def text(self) -> str:
        return "+".join(name for name, box in self.boxes.items() if box.isChecked())

    def setText(self, text: str) -> None:
        for name, box in self.boxes.items():
            box.setChecked(name in text.split("+"))


Field = QCheckBox | DropDown | QSpinBox | QLineEdit | Ticks


class Fields(Generic[T]):
    def __init__(self, options: type[T]) -> None:
        self._options = options
        self.declared = describe(options)
        self._widgets = {each.name: _field(each) for each in self.declared}
        for each in self.declared:
            self[each.name].setAccessibleName(each.title)
            set_hint(self[each.name], each.help)
        self.set_values({each.name: each.default for each in self.declared})

    def __getitem__(self, name: str) -> Field:
        return self._widgets[name]

    def value(self) -> T:
        """Raises `UserError` if a field holds nonsense."""
        return self._options(**{each.name: self._read(each) for each in self.declared})

    def set_values(self, values: Mapping[str, Any]) -> None:
        for name in self._widgets.keys() & values.keys():
            field, value = self[name], values[name]
            if isinstance(field, QCheckBox):
                field.setChecked(value)
            elif isinstance(field, DropDown):
                field.show_value(value)
            elif isinstance(field, QSpinBox):
                field.setValue(value)
            else:
                field.setText(value if isinstance(value, str) else str(value).removesuffix(".0"))

    def _read(self, option: Option) -> Any:
        field = self[option.name]
        if isinstance(field, QCheckBox):
            return field.isChecked()
        if isinstance(field, DropDown):
            return field.currentData()
        if isinstance(field, QSpinBox):
            return field.value()
        if option.any_of and not field.text():
            raise UserError(f"Tick at least one of the {option.title.lower()}.")
        if option.type is str:
            return field.text().strip()
        try:
            return float(field.text().replace(",", "."))
        except ValueError:
            raise UserError(f"{option.title} takes a number, not “{field.text()}”.") from None


def _field(option: Option) -> Field:
    if option.type is bool:
        return tick_box("")
    if option.choices:
        return DropDown(option.title, option.choices)
    if option.any_of:
        return Ticks(option)
    if option.type is int:
        return QSpinBox(minimum=int(option.low or 0), maximum=int(option.high or 0))
    return QLineEdit()  # for fractions too: a spin box would round 0.00005 away
