"""CSV and TSV, whichever of comma, semicolon, tab or bar they really use."""

import csv
import io
import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

from intentlab.core.exceptions import UserError
from intentlab.core.formats.base import Cell, Export, File, Format, Table
from intentlab.core.formats.headings import filled, header_of, roles_of

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
NO_SEPARATOR = "\x1f"  # for one column, whose commas belong to the text
_SAMPLE = 32_000  # characters
_MAX_CELL = 10_000_000  # characters

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first. Cells
# that already start with apostrophes get one more, so that reading can always take one off.
_SIGNS = "=+-@\t\r＝＋－＠"
_FORMULA = re.compile(f"'*[{re.escape(_SIGNS)}]")
_GUARDED = re.compile(f"'[{re.escape(_SIGNS)}]")
_MAY_BE_FORMULA = frozenset(f"'{_SIGNS}")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_QUOTED_LINES = re.compile(f"^{_QUOTED.pattern}$", re.MULTILINE)


class Fit(NamedTuple):
    """How well a separator explains a file."""

    headings: int  # how many are known
    even: float  # the share of rows that have the usual number of cells, if that is above one
    prose: bool  # whether it reads as punctuation

    @property
    def merit(self) -> tuple[int, bool, float]:
        return self.headings, self.even >= 0.5 and not self.prose, self.even


def fit(file: File, separator: str) -> Fit:
    csv.field_size_limit(_MAX_CELL)
    sample = file.text[:_SAMPLE]
    quote = None if separator in "\t|" else '"'  # in corpora, quotation marks are text
    rows = list(csv.reader(io.StringIO(sample, newline=""), delimiter=separator, quotechar=quote))
    if len(file.text) > _SAMPLE and len(rows) > 1:
        rows.pop()
    rows = [row for row in rows[:200] if filled(row)]
    if not rows:
        return Fit(0, 0.0, False)
    width, even = Counter(map(len, rows)).most_common(1)[0]
    punctuation = len(re.findall(rf"{re.escape(separator)}(?:[\"”’']? |\d{{3}}\b|\r?\n)", sample))
    prose = separator in ",;" and punctuation >= 0.9 * sample.count(separator)
    header = header_of(rows, file.reading)
    if header is None:
        return Fit(0, even / len(rows) if width > 1 else 0.0, prose)
    return Fit(max(1, len(roles_of(rows[header]))), float(len(rows[header]) > 1), prose)


def table(file: File, separator: str) -> Table:
    csv.field_size_limit(_MAX_CELL)
    text = file.text
    opening = {cell.strip('"') for cell in re.split(r"[,;\t|\r\n]", text[:100])}
    ours = opening >= {"id", "text", "label", "split"}
    rows = None if ours else _without_quoting(file, separator)
    if rows is None:
        rows = _with_quoting(file, separator, ours)
    if ours and _GUARDED.search(text):
        rows = [[_unguard(cell) for cell in row] for row in rows]
    return Table(rows, unit="row", separator=separator if separator in SEPARATORS else None)


def _without_quoting(file: File, separator: str) -> list[list[str]] | None:
    """The rows of a file whose quotation marks belong to its texts, as in most corpora."""
    if separator in ",;" or '"' not in file.text:
        return None
    rows = [line.split(separator) for line in file.lines]
    if separator == NO_SEPARATOR:
        return rows if '"' in _QUOTED_LINES.sub("", "\n".join(file.lines)) else None
    marked = [[cell.strip() for cell in row if '"' in cell] for row in rows if filled(row)]
    cells = [cell for row in marked for cell in row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if len(widths) > 1 or any(len(row) == 1 and '"' in row[0] for row in rows):
        return None  # some quoted cell holds the separator or a line break
    if not all(map(_QUOTED.fullmatch, cells)):
        return rows
    # A program quotes every row, or only the cells that need it. Excel counts commas as a need.
    needed = re.compile('""|,|;' if separator == "\t" else '""')
    return None if all(marked[1:]) or any(map(needed.search, cells)) else rows


def _with_quoting(file: File, separator: str, ours: bool) -> list[list[str]]:
    # A `StringIO` would take four bytes a character. Only our own files keep a cell's \r.
    data = io.BytesIO(file.text.encode())
    lines = io.TextIOWrapper(data, "utf-8", newline="" if ours else None)
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=not ours)
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error:
        raise _stray_quote(file, len(rows)) from None
    if reader.line_num > len(rows) and not ours:
        _refuse_swallowed(file, rows, separator)
    return rows


def _refuse_swallowed(file: File, rows: list[list[str]], separator: str) -> None:
    """Two stray quotation marks make one cell of the rows between, labels and all."""
    firsts = {row[0] for row in rows if len(row) > 1} - {""}
    lasts = {row[-1] for row in rows if len(row) > 1} - {""}
    for index, row in enumerate(rows):
        for at, cell in enumerate(row):
            if "\n" not in cell:
                continue
            lines = [line.split(separator) for line in cell.split("\n") if line]
            ends = at < len(row) - 1 and any(
                len(line) > 1 and line[-1] in lasts for line in lines[:-1]
            )
            if ends or (at and any(len(line) > 1 and line[0] in firsts for line in lines[1:])):
                raise _stray_quote(file, index)


def _stray_quote(file: File, index: int) -> UserError:
    return UserError(
        f"{file.name}, row {index + 1}: a quotation mark is left open or stands inside a quoted"
        ' cell. Close it, or write it twice ("").'
    )


def _read(usual: str, file: File) -> Table:
    if file.reading.separator:
        return table(file, file.reading.separator)
    fits = {separator: fit(file, separator) for separator in SEPARATORS}
    separator = max(fits, key=lambda each: (fits[each].merit, each == usual))
    best = fits[separator]
    # One heading alone, or commas only as sentences have them.
    single = not best.even if best.headings else best.prose and best.even < 0.9
    if single and len(file.reading.columns) < 2:
        separator = NO_SEPARATOR
    return table(file, separator)


def _guard(cell: Cell) -> Cell:
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write(path: Path, export: Export, separator: str = ",") -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("\ufeff")  # without it, Excel takes UTF-8 for the local code page
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(_guard, export.names))
        writer.writerows(
            [_guard(c) if type(c) is str and c[:1] in _MAY_BE_FORMULA else c for c in row]
            for row in export.rows
        )


CSV = Format("csv", "CSV", (".csv",), partial(_read, ","), write, by_line=True)
TSV = Format(
    "tsv",
    "TSV",
    (".tsv", ".tab"),
    partial(_read, "\t"),
    partial(write, separator="\t"),
    by_line=True,
)
