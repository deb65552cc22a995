"""Light and dark colours, and icons from one set (Phosphor)."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap, qGray
from PySide6.QtWidgets import QApplication

from intentlab.core.folders import resource
from intentlab.gui.settings import settings

MODES = ("system", "light", "dark")
# For curves and bars that stand for no intent. They differ to colour-blind eyes too.
SERIES = ("#3b82d6", "#e08a1e", "#1fa583", "#c95fa5", "#8d6fd6", "#d6533b", "#8a9a2b", "#7f8b99")
_ICON_COLOUR = "#717c8c"  # legible in both themes
_CONTRAST = 95  # in grey levels
_ICON_SIZE = 64  # pixels, enough for HiDPI


@dataclass(frozen=True)
class Colours:
    window: str
    base: str
    hover: str
    selected: str
    line: str
    faint: str
    dim: str
    text: str
    accent: str
    good: str
    bad: str


LIGHT = Colours(
    window="#f5f6f8",
    base="#ffffff",
    hover="#eaedf1",
    selected="#dbe8fb",
    line="#d8dce3",
    faint="#a3aab5",
    dim="#5f6875",
    text="#1c2128",
    accent="#2569c9",
    good="#1a7f4b",
    bad="#c2372c",
)
DARK = Colours(
    window="#1d2026",
    base="#15171b",
    hover="#2a2e36",
    selected="#253a59",
    line="#343943",
    faint="#5c6470",
    dim="#9aa3b0",
    text="#e4e7ec",
    accent="#6aa5f5",
    good="#55c48a",
    bad="#f2796e",
)


class _Theme(QObject):
    changed = Signal()
    colours = LIGHT


theme = _Theme()


def choose_mode(mode: str) -> None:
    settings().setValue("theme", mode)
    apply_theme()


def apply_theme() -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    mode = settings().value("theme", "system")
    system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours = theme.colours = (
        DARK if mode == "dark" or (mode == "system" and system_dark) else LIGHT
    )
    palette = QPalette(QColor(colours.window), QColor(colours.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (colours.base, (role.Base, role.ToolTipBase, role.HighlightedText, role.Button)),
        (colours.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (colours.accent, (role.Highlight, role.Link, role.Accent)),
        (colours.dim, (role.PlaceholderText,)),
        (colours.window, (role.AlternateBase,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    app.setPalette(palette)
    sheet = Template(resource("style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(colours), resources=resource("").as_posix()))
    theme.changed.emit()


@cache
def legible(colour: str, ground: str) -> str:
    """The same hue, lighter or darker if a speck of it would vanish, as navy does on black."""
    found, behind = QColor(colour), qGray(QColor(ground).rgb())
    hue, saturation, lightness = found.hslHue(), found.hslSaturation(), found.lightness()
    while abs(qGray(found.rgb()) - behind) < _CONTRAST:
        lightness = min(max(lightness + (6 if behind < 128 else -6), 0), 255)
        found.setHsl(hue, saturation, lightness)
    return found.name()


@cache
def _icon_font() -> tuple[QFont, dict[str, str]]:
    """QtAwesome's copy of Phosphor. Importing the package would load eleven more fonts."""
    fonts = Path(str(distribution("qtawesome").locate_file("qtawesome/fonts")))
    loaded = QFontDatabase.addApplicationFont(str(next(fonts.glob("phosphor*.ttf"))))
    font = QFont(QFontDatabase.applicationFontFamilies(loaded))
    font.setPixelSize(_ICON_SIZE)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return font, json.loads(next(fonts.glob("phosphor*.json")).read_bytes())


@cache
def icon(name: str) -> QIcon:
    """A Phosphor icon, such as `play` or `arrow-counter-clockwise`."""
    font, codes = _icon_font()
    with _drawing() as (painter, result):
        painter.setFont(font)
        painter.setPen(_ICON_COLOUR)
        glyph = chr(int(codes.get(f"{name}-bold") or codes[name], 16))
        painter.drawText(0, 0, _ICON_SIZE, _ICON_SIZE, Qt.AlignmentFlag.AlignCenter, glyph)
    return result


@cache
def dot(colour: str) -> QIcon:
    """An intent's colour, to stand beside its name."""
    with _drawing() as (painter, result):
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(12, 12, _ICON_SIZE - 24, _ICON_SIZE - 24)
    return result


@contextmanager
def _drawing() -> Iterator[tuple[QPainter, QIcon]]:
    """A painter, and the icon that will hold what it paints."""
    image, result = QPixmap(_ICON_SIZE, _ICON_SIZE), QIcon()
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        yield painter, result
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
        result.addPixmap(image, mode)
