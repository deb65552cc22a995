"""The controls that say how a file is read. Each shows what was worked out, until it is changed."""

import codecs
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtWidgets import QCheckBox, QWidget

from intentlab.core.formats import READABLE
from intentlab.core.formats.base import Reading
from intentlab.core.formats.delimited import SEPARATORS
from intentlab.core.transfer.preview import Preview
from intentlab.core.wording import some
from intentlab.gui.widgets import DropDown, holder, label, literal, menu_button, row

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "mac-roman": "Western (Mac)",
    "cp932": "Japanese (Shift-JIS)",
    "euc_jp": "Japanese (EUC-JP)",
    "iso2022_jp": "Japanese (JIS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Chinese (GB18030)",
    "cp950": "Chinese (Big5)",
    "cp949": "Korean",
}


def captioned(caption: str, control: QWidget) -> QWidget:
    return holder(row(label(caption, "dim"), control))


class ReadingControls(QWidget):
    def __init__(self, change: Callable[..., object]) -> None:
        """`change` takes the fields of `Reading` that the user has set."""
        super().__init__()
        self._change = change
        titles = {key: each.title for key, each in READABLE.items()}
        signs = {sign: name.capitalize() for sign, name in SEPARATORS.items()}
        self.format = DropDown(
            "Format", titles, lambda key: change(format=key, columns=(), parts=())
        )
        self.encoding = DropDown("Encoding", _ENCODINGS, lambda name: change(encoding=name))
        self.separator = DropDown(
            "Separator", signs, lambda sign: change(separator=sign, columns=())
        )
        self.separator.setPlaceholderText("None")
        self.header = QCheckBox("Has headings")
        self.header.clicked.connect(lambda checked: change(header=checked))
        self.parts = menu_button("")
        self.parts.setAccessibleName("Sheets or tiers")
        self.parts_menu = self.parts.menu()
        self._encoding = captioned("Encoding", self.encoding)
        self._separator = captioned("Separator", self.separator)
        self._parts = captioned("Take", self.parts)
        format = captioned("Format", self.format)
        layout = row(format, self._encoding, self._separator, self._parts, self.header, None)
        layout.setSpacing(16)
        self.setLayout(layout)

    def show_file(self, reading: Reading, seen: Preview) -> None:
        format = reading.format or seen.format
        self.format.show_value(format)
        _show_any(self.encoding, _usual_name(reading.encoding or seen.encoding))
        self._encoding.setVisible(format not in (None, "excel"))
        _show_any(self.separator, reading.separator or seen.separator)
        self._separator.setVisible(format in ("csv", "tsv", "text"))
        found = seen.layout is not None and seen.layout.header
        self.header.setChecked(found if reading.header is None else reading.header)
        self.header.setVisible(seen.may_have_header)

        chosen = reading.parts or seen.chosen
        self._parts.setVisible(len(seen.parts) > 1 or (bool(seen.parts) and not chosen))
        self.parts.setText(literal(some([name[:20] for name in chosen], 2) or "Choose a tier"))
        self.parts_menu.clear()
        for name in seen.parts:
            action = self.parts_menu.addAction(literal(name))
            action.setCheckable(True)
            action.setChecked(name in chosen)
            action.setEnabled(chosen != (name,))
            toggled = tuple(each for each in seen.parts if (each in chosen) != (each == name))
            action.triggered.connect(lambda _=False, parts=toggled: self._pick(parts))

    def _pick(self, parts: tuple[str, ...]) -> None:
        self._change(parts=parts, columns=())


def _show_any(box: DropDown, value: str | None) -> None:
    """What was found in a file need not be among the usual."""
    if value and box.findData(value) < 0:
        box.addItem(value, value)
    box.show_value(value)


def _usual_name(encoding: str | None) -> str | None:
    with suppress(LookupError):
        name = codecs.lookup(encoding or "?").name
        return "utf-8" if name == "ascii" else name.removesuffix("-sig")
    return encoding
