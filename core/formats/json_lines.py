"""JSON Lines: one object a line."""

import re
from pathlib import Path
from typing import Any

from intentlab.core.formats import records
from intentlab.core.formats.base import Export, File, Format, Table, write_lines


def _fits(file: File) -> bool:
    """Many programs give such a file the ending .json."""
    return re.match(r"\s*\{.*\}\s*\n\s*\{", file.text) is not None


def _read(file: File) -> Table:
    found: list[Any] = [
        file.decode_json(line, n) if line.strip() else {} for n, line in enumerate(file.lines, 1)
    ]
    return records.table(file, found, "line")


def _write(path: Path, export: Export) -> None:
    write_lines(path, map(records.encode, export.records()))


JSON_LINES = Format(
    "jsonl", "JSON Lines", (".jsonl", ".ndjson", ".json"), _read, _write, _fits, by_line=True
)
