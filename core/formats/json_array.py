"""JSON: an array of objects, of rows or of texts, or an object that holds such arrays."""

import re
from pathlib import Path
from typing import Any

from intentlab.core.exceptions import UserError
from intentlab.core.formats import records, sheets
from intentlab.core.formats.base import Export, File, Format, Table
from intentlab.core.formats.headings import roles_of


def _fits(file: File) -> bool:
    return re.match(r"\s*\[\s*\{", file.text) is not None


def _read(file: File) -> Table:
    document = file.json
    while isinstance(document, dict) and len(document) == 1:  # such as {"data": {"rows": [...]}}
        (inner,) = document.values()
        if not isinstance(inner, dict):
            break
        document = inner
    if isinstance(document, list):
        return _table(file, document)
    if not isinstance(document, dict):
        raise UserError(f'{file.name}: expected an array, like [{{"text": "…"}}].')
    arrays = {key: value for key, value in document.items() if isinstance(value, list) and value}
    tables = {key: array for key, array in arrays.items() if isinstance(array[0], dict | list)}
    if isinstance(document.get("text"), str) and not any(map(_holds_texts, tables.values())):
        return records.table(file, [document], "item")
    if tables:
        return sheets.combine(file, {k: _table(file, each) for k, each in tables.items()}, "part")
    if "text" not in roles_of(list(arrays)) or len(set(map(len, arrays.values()))) > 1:
        raise UserError(f'{file.name}: expected an array of objects, like [{{"text": "…"}}].')
    rows = [dict(zip(arrays, row, strict=True)) for row in zip(*arrays.values(), strict=True)]
    return records.table(file, rows, "item")


def _holds_texts(array: list[Any]) -> bool:
    return isinstance(array[0], dict) and "text" in roles_of(list(array[0]))


def _table(file: File, items: list[Any]) -> Table:
    if all(isinstance(item, list) for item in items):
        return Table([[records.cell(file, each) for each in item] for item in items], unit="item")
    found = [{"text": item} if type(item) is str else item for item in items]
    return records.table(file, found, "item")


def _write(path: Path, export: Export) -> None:
    records.write_array(path, export.records())


JSON_ARRAY = Format("json", "JSON", (".json", ".jsonl"), _read, _write, _fits)
