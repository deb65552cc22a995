"""Labelling a file or a pipe of any length, a batch at a time."""

import codecs
import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from intentlab.core.exceptions import UserError
from intentlab.core.formats import READERS, json_lines, plain, reader_for
from intentlab.core.formats.base import File, Reading, Table
from intentlab.core.formats.delimited import NO_SEPARATOR
from intentlab.core.store.utterances import MAX_TEXT
from intentlab.core.training.predictor import Prediction, Predictor
from intentlab.core.training.rows import ALONE, Rows
from intentlab.core.transfer.layout import Layout, lay_out
from intentlab.core.transfer.parsing import parse

_BLOCK = 1 << 17  # bytes read at a time
_HEAD = 1 << 20  # bytes that tell a file's encoding and layout
_BATCH = 4_096  # utterances; a longer sequence is cut here, so that memory stays flat
_MAX_LINE = 10_000_000  # characters
_ROLES = ("text", "speaker", "sequence")


class Said(NamedTuple):
    """An utterance to label. An empty text ends a dialogue."""

    text: str
    speaker: str | None = None
    sequence: str | None = None


class Lines:
    """The lines of a binary stream, each as soon as it is complete."""

    def __init__(self, stream: io.BufferedIOBase, name: str, encoding: str | None) -> None:
        self._stream, self.name = stream, name
        self._encoding = "utf-8" if encoding in (None, "ascii") else str(encoding)
        self.number = 0
        self.drained = False  # whether asking for the next line may have to wait

    def __iter__(self) -> Iterator[str]:
        try:
            "x".encode(self._encoding)  # refuses such codecs as zlib
            decoder = codecs.getincrementaldecoder(self._encoding)()
        except LookupError:
            raise UserError(f"“{self._encoding}” is not an encoding. Try utf-8 or cp932.") from None
        newlines, rest, more = io.IncrementalNewlineDecoder(decoder, translate=True), "", True
        while more:
            more = bool(block := self._stream.read1(_BLOCK))
            try:
                *lines, rest = (rest + newlines.decode(block, not more)).split("\n")
            except UnicodeError as error:
                self.number += block.count(b"\n", 0, getattr(error, "start", 0)) + 1
                raise self.refusal(
                    f"not {self._encoding}. Name its encoding (--encoding)"
                ) from None
            if len(rest) > _MAX_LINE or (rest and not more):
                lines.append(rest)
            for at, line in enumerate(lines, 1):
                self.number, self.drained = self.number + 1, at == len(lines)
                if len(line) > _MAX_LINE:
                    raise self.refusal("the line is too long. Put each utterance on its own")
                yield line.removeprefix("\ufeff") + "\n"

    def refusal(self, reason: str) -> UserError:
        return UserError(f"{self.name}, line {self.number}: {reason}.")


def predict_stream(
    predictor: Predictor, stream: io.BufferedIOBase, name: str, encoding: str | None, dialogue: bool
) -> Iterator[list[Prediction]]:
    """Label one utterance a line. In a `dialogue`, a blank line starts the next one."""
    lines = Lines(stream, name, encoding)
    said = (Said(*predictor.turn(line.strip())) if dialogue else Said(line) for line in lines)
    return map(predictor.predict, _batches(said, dialogue, lines))


def predict_file(
    predictor: Predictor, path: Path, reading: Reading, dialogue: bool
) -> Iterator[list[Prediction]]:
    """Text, CSV, TSV and JSON Lines are streamed. Any other format is read as an import is."""
    said: Iterable[Said]
    with path.open("rb") as stream:
        if not path.is_file() or not path.stat().st_size:  # a named pipe can be read only once
            yield from predict_stream(predictor, stream, path.name, reading.encoding, dialogue)
            return
        file = File(path, reading, _HEAD if path.stat().st_size > _HEAD else None)
        format = reader_for(file) if path.suffix.lower() in READERS else plain.PLAIN
        assert format.read is not None
        if format.key not in (plain.PLAIN.key, json_lines.JSON_LINES.key, "csv", "tsv"):
            columns = parse(path, replace(reading, join_labels=True)).columns
            said = map(Said, *(columns.get(role, repeat(None)) for role in _ROLES))
            yield from map(predictor.predict, _batches(said, dialogue))
            return
        table = format.read(file)
        layout = lay_out(file.name, table, reading)
        lines = Lines(stream, file.name, file.encoding)
        if format is plain.PLAIN and not (table.separator and "text" in layout.roles):
            yield from predict_stream(predictor, stream, file.name, file.encoding, dialogue)
            return
        if "text" not in layout.roles:
            raise UserError(
                f"{file.name}: cannot tell which column holds the text. Name the columns in order"
                " (--columns text,label) or by heading (--columns text=Frage)."
            )
        is_json = format is json_lines.JSON_LINES
        said = _objects(lines, layout) if is_json else _cells(lines, file, table, layout)
        yield from map(predictor.predict, _batches(said, dialogue, lines))


def _objects(lines: Lines, layout: Layout) -> Iterator[Said]:
    names = [layout.names[layout.roles[role]] if role in layout.roles else None for role in _ROLES]
    for line in filter(str.strip, lines):
        try:
            record = json.loads(line)
            text, *rest = (None if (c := record.get(name)) is None else str(c) for name in names)
        except (ValueError, AttributeError, RecursionError):
            raise lines.refusal('expected an object, like {"text": "…"}') from None
        if text:
            yield Said(text.encode(errors="replace").decode(), *rest)  # JSON allows lone surrogates


def _cells(lines: Lines, file: File, table: Table, layout: Layout) -> Iterator[Said]:
    separator = table.separator or NO_SEPARATOR
    # As the importer judged by the file's start, quotation marks may belong to the texts.
    marked = [(at, line) for at, line in enumerate(file.lines) if '"' in line]
    literal = all(table.rows[at : at + 1] == [line.split(separator)] for at, line in marked)
    quote = None if literal and separator not in ",;" else '"'
    rows = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)
    places = [layout.roles.get(role) for role in _ROLES]
    try:
        for row in islice(rows, layout.first, None):
            cells = [row[at].strip() if at is not None and at < len(row) else "" for at in places]
            if cells[0]:
                yield Said(cells[0], cells[1] or None, cells[2] or None)
    except csv.Error:
        raise lines.refusal("a quotation mark is left open. Close it") from None


def _batches(said: Iterable[Said], dialogue: bool, lines: Lines | None = None) -> Iterator[Rows]:
    """What has come is let go whenever the input pauses, unless a sequence is still open."""
    texts: list[str] = []
    speakers: list[str | None] = []
    sequences: list[int] = []
    number, named, begun = 0, None, 0  # the open sequence, and where it starts among `texts`
    for text, speaker, sequence in said:
        text = text.strip()
        if len(text) > MAX_TEXT and lines is not None:
            raise lines.refusal(f"the text is over the limit of {MAX_TEXT:,} characters")
        if sequence != named or not text:
            number, named, begun = number + 1, sequence, len(texts)
        if text:
            texts.append(text)
            speakers.append(speaker)
            sequences.append(number if dialogue else ALONE)
        ready = begun if dialogue and len(texts) - begun < _BATCH else len(texts)
        if ready and (len(texts) >= _BATCH or (lines is not None and lines.drained)):
            yield Rows(texts[:ready], speakers[:ready], np.array(sequences[:ready]))
            del texts[:ready], speakers[:ready], sequences[:ready]
            begun = 0
    if texts:
        yield Rows(texts, speakers, np.array(sequences))
