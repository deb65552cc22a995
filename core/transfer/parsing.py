"""Reading a file into checked utterances, without touching any project."""

import gc
import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from intentlab.core.exceptions import UserError
from intentlab.core.files import digest_of
from intentlab.core.formats import reader_for
from intentlab.core.formats.base import File, Format, Reading, Table, one_line, quoted
from intentlab.core.formats.headings import SPLIT_NAMES, in_milliseconds, roles_of
from intentlab.core.formats.records import encode
from intentlab.core.paths import readable
from intentlab.core.transfer import times
from intentlab.core.transfer.cells import Cells
from intentlab.core.transfer.label_column import Labels, read_labels
from intentlab.core.transfer.layout import Layout, lay_out

MAX_FILE = 1_000_000_000  # bytes


@dataclass(frozen=True)
class Parsed:
    """A file's utterances, column by column. An empty cell is None."""

    name: str
    digest: str
    columns: dict[str, list[Any]]  # by role, and `extra` as JSON
    extra_names: list[str]
    labels: dict[str, int]  # how often each intent occurs
    notes: list[str]
    several: int = 0  # rows that have several labels

    def __len__(self) -> int:
        return len(self.columns["text"])

    @property
    def seconds(self) -> float | None:
        """Where the last utterance ends, if these are the timed utterances of one recording."""
        starts = self.columns.get("start", ())
        if all(start is None for start in starts) or len(set(self.columns.get("sequence", ()))) > 1:
            return None
        return float(
            max(time for time in (*starts, *self.columns.get("end", ())) if time is not None)
        )


def format_of(file: File) -> Format:
    if file.path.is_dir():
        raise UserError(f"{file.path} is a folder. Name the files in it.")
    if file.path.stat().st_size > MAX_FILE:
        raise UserError(f"{file.name} is over {MAX_FILE // 10**9} GB. Import it in parts.")
    return reader_for(file)


def read_table(file: File, format: Format) -> Table:
    assert format.read is not None
    table = format.read(file)
    if file.reading.parts and not table.parts:
        raise UserError(f"{file.name} has no sheets or tiers to choose from.")
    return table


def parse(path: Path, reading: Reading) -> Parsed:
    with without_collection():
        file = File(path, reading)
        table = read_table(file, format_of(file))
        return interpret(file, table, lay_out(file.name, table, reading))


def interpret(file: File, table: Table, layout: Layout) -> Parsed:
    reading, roles = file.reading, layout.roles
    cells = Cells(file.name, table, layout)
    size = len(cells.texts)
    columns: dict[str, list[Any]] = {"text": cells.texts}
    for role in ("id", "sequence", "speaker", "flag_note"):
        if role in roles:
            columns[role] = [cell.strip() or None for cell in cells.column(roles[role])]
    labels = Labels([], {}, {})
    if "label" in roles:
        labels = read_labels(cells, reading.join_labels)
        columns["label"] = labels.column
        flags = columns.get("flag_note", [None] * size)
        for at, note in labels.several.items():
            flags[at] = f"{flags[at]}. {note}" if flags[at] else note
            columns["flag_note"] = flags
    if reading.split:
        if reading.split not in SPLIT_NAMES:
            raise UserError(f"A split is train, val or test, not “{reading.split}”.")
        columns["split"] = [SPLIT_NAMES[reading.split]] * size
    elif "split" in roles:
        columns["split"] = cells.converted("split", _split)
    for role in filter(roles.__contains__, ("start", "end")):
        scale = 1000 if in_milliseconds(layout.names[roles[role]]) else 1
        columns[role] = cells.converted(role, partial(times.seconds, scale))
    if "words" in roles:
        columns["words"] = cells.converted("words", times.words)
    _check_times(cells, columns)
    timeline = "sequence" not in columns and (
        table.transcript or times.is_timeline(columns.get("start", []))
    )
    if reading.sequence_per_file or timeline:
        columns["sequence"] = [readable(file.path.stem)] * size

    if extra := _extra(cells):
        columns["extra"] = list(map(encode, zip(*extra.values(), strict=True)))
        if "label" not in roles and not reading.columns and not table.transcript:
            cells.notes.append(f"Found no labels. Kept {quoted(list(extra))} as extra (--columns).")

    digest = digest_of(file.path)
    if len(table.parts) > 1:  # another sheet of the same file is not a repeat
        digest = hashlib.sha256(repr((digest, table.chosen)).encode()).hexdigest()
    notes = [*_encoding_note(file), *cells.notes]
    return Parsed(
        file.name, digest, columns, list(extra), labels.totals, notes, len(labels.several)
    )


def _extra(cells: Cells) -> dict[str, list[str]]:
    """The columns that have no role, by name."""
    names, roles = cells.layout.names, cells.layout.roles
    found = {name: cells.column(at) for at, name in enumerate(names) if at not in roles.values()}
    more = [name for name in found if "label" in roles_of([name.rstrip("0123456789")])]
    if more and "label" in roles:
        taken = names[roles["label"]]
        cells.notes.append(f"The labels come from “{taken}”. Kept {quoted(more)} as extra.")
    # A separator at the end of each line makes a column with neither name nor content.
    return {n: each for n, each in found.items() if any(each) or not re.fullmatch(r"column \d+", n)}


def _encoding_note(file: File) -> list[str]:
    """Only Unicode says what it is. Anything else was a guess, which the user should see."""
    if not file.encoding or file.reading.encoding or file.encoding.startswith(("utf", "ascii")):
        return []
    foreign = re.search(r"[^\x00-\x7f]", file.text)
    at = foreign.start() if foreign else 0
    return [
        f"Read as {file.encoding}, as in “{one_line(file.text[max(0, at - 12) : at + 12])}”."
        " If that looks wrong, name the encoding (--encoding)."
    ]


def _split(cell: str) -> str:
    if cell.lower() not in SPLIT_NAMES:
        raise ValueError("train, val or test")
    return SPLIT_NAMES[cell.lower()]


def _check_times(cells: Cells, columns: dict[str, list[Any]]) -> None:
    spans = zip(columns.get("start", ()), columns.get("end", ()), strict=False)
    for index, (start, end) in enumerate(spans):
        if start is not None and end is not None and end < start:
            cells.refuse(index, f"it ends ({end:g} s) before it starts ({start:g} s).")


@contextmanager
def without_collection() -> Iterator[None]:
    """Millions of new lists, none of them garbage, would keep the collector busy for nothing."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
