"""Praat's TextGrid, in its long or short text form."""

import re
from pathlib import Path

from intentlab.core.exceptions import UserError
from intentlab.core.formats import tiers
from intentlab.core.formats.base import Export, File, Table, one_line
from intentlab.core.formats.headings import distinct
from intentlab.core.formats.tiers import Span, Tier

_NUMBER = re.compile(r"(?m)^((?:xmin|xmax|number) ?= ?)?(\d+),(\d+)$")
_SIZE = re.compile(r"(?m)^(?:\w+: )?size ?= ?(\d+)$")
_SHORT_SIZE = re.compile(r'(?m)^(?:<exists>|"(?:Interval|Text)Tier"\n.*\n.*\n.*)\n(\d+)$')


def _read(file: File) -> Table:
    from praatio.utilities.textgrid_io import parseTextgridStr

    # praatio counts on Praat's own layout: one blank line, a final line break, decimal points.
    lines = [line.strip() for line in file.lines if line.strip()]
    text = _NUMBER.sub(r"\1\2.\3", "\n".join([*lines[:2], "", *lines[2:], ""]))
    with file.parsed_as("a TextGrid in text form"):
        found = parseTextgridStr(text, includeEmptyIntervals=True)["tiers"]
        names = distinct([tier["name"] or f"tier {n}" for n, tier in enumerate(found, 1)])
        read = [
            Tier(
                name,
                sorted(filter(_has_text, map(_span, tier["entries"]))),
                points=tier["class"] != "IntervalTier",
            )
            for name, tier in zip(names, found, strict=True)
        ]
    # It also stops without a word where a file is cut short.
    declared = [int(size) for size in _SIZE.findall(text) or _SHORT_SIZE.findall(text)]
    if declared != [len(found), *(len(tier["entries"]) for tier in found)]:
        raise UserError(
            f"{file.name} is cut short or damaged: it has other tiers or intervals than it"
            " declares. Save it again from Praat."
        )
    return tiers.table(file, read)


def _span(entry: tuple[str, ...]) -> Span:
    """An interval, or a point, which has one time."""
    return Span(float(entry[0]), float(entry[-2]), one_line(entry[-1]))


def _has_text(span: Span) -> bool:
    return bool(span.text)


def _write(path: Path, export: Export) -> None:
    from praatio.utilities.textgrid_io import getTextgridAsStr

    written = [tier for lane in tiers.from_export(export) for tier in lane if tier.spans]
    extent = {"xmin": 0, "xmax": max(tier.spans[-1].end for tier in written)}
    found = [
        {"class": "IntervalTier", "name": tier.name, "entries": tier.spans, **extent}
        for tier in written
    ]
    text = getTextgridAsStr({"tiers": found, **extent}, "long_textgrid", includeBlankSpaces=True)
    path.write_text(text, encoding="utf-8", newline="\n")


TEXTGRID = tiers.format_of("textgrid", "Praat TextGrid", ".TextGrid", _read, _write)
