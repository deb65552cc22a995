"""JSON objects as the rows of a table, and back."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from intentlab.core.exceptions import UserError
from intentlab.core.formats.base import MAX_DEPTH, File, Number, Table

MAX_COLUMNS = 500

encode = json.JSONEncoder(ensure_ascii=False).encode


def table(file: File, records: Sequence[Any], unit: str) -> Table:
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise UserError(
                f'{file.name}, {unit} {number}: expected an object, like {{"text": "…"}}.'
            )
    names = list(dict.fromkeys(name for record in records for name in record))
    if len(names) > MAX_COLUMNS:
        raise UserError(f"{file.name} has {len(names):,} fields, and the limit is {MAX_COLUMNS}.")
    rows = [
        [value if type(value) is str else cell(file, value) for value in map(record.get, names)]
        for record in records
    ]
    return Table(rows, names, unit)


def cell(file: File, value: object) -> str:
    """A string as it is, null as nothing, and anything else as JSON."""
    if value is None or (isinstance(value, Number) and value == "NaN"):
        return ""
    return str(value) if isinstance(value, str) else _as_json(file, value, 2)


def _as_json(file: File, value: object, depth: int) -> str:
    if depth > MAX_DEPTH:
        raise file.too_deep()
    if isinstance(value, list):
        return f"[{', '.join(_as_json(file, each, depth + 1) for each in value)}]"
    if isinstance(value, dict):
        pairs = (f"{encode(k)}: {_as_json(file, each, depth + 1)}" for k, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    return value if isinstance(value, Number) else encode(value)


def write_array(path: Path, records: Iterable[object]) -> None:
    """One record a line, in flat memory."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("[")
        file.writelines(f"{',' * (at > 0)}\n{encode(each)}" for at, each in enumerate(records))
        file.write("\n]\n")
