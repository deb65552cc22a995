"""What a file format is: a reader that yields a `Table`, a writer that takes an `Export`."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from intentlab.core.exceptions import UserError
from intentlab.core.paths import readable
from intentlab.core.wording import some

OWN_COLUMNS = ("id", "text", "label", "split", "sequence", "speaker", "start", "end")
MAX_DEPTH = 50  # levels of JSON, YAML or XML

Cell = str | float | None

# A few bytes fit dozens of code pages, so until there are enough only the likely ones compete.
_ENOUGH = 500  # bytes outside ASCII
_LIKELY = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LIKELY_LEGACY = ("cp1252", "cp932", "euc-jp", "iso-2022-jp")
_FENCED = re.compile(r"```\w*([\r\n].*)```\s*", re.DOTALL)  # as copied from a chat or a README


@dataclass(frozen=True)
class Reading:
    """What the user says about a file. Whatever is left unsaid is worked out."""

    encoding: str | None = None
    # Roles in order (`speaker`, `text`, `label`) or by heading (`text=Frage`).
    columns: tuple[str, ...] = ()
    header: bool | None = None  # whether a row of headings comes before the data
    parts: tuple[str, ...] = ()  # the sheets or tiers
    split: str | None = None
    sequence_per_file: bool = False
    format: str | None = None  # a `Format.key`
    separator: str | None = None
    join_labels: bool = False  # whether a row's several labels make one intent, `a+b`


@dataclass(frozen=True)
class Table:
    """A file's cells, all text. Blank rows stay in, so that row `n` is `rows[n - 1]`."""

    rows: list[list[str]]
    names: Sequence[str] | None = None  # None where a header, if any, is among the rows
    unit: str = "line"  # what a row is called in messages
    places: Sequence[str] | None = None  # what each row is called, where a number will not do
    parts: tuple[str, ...] = ()  # the sheets or tiers to choose from
    chosen: tuple[str, ...] = ()
    separator: str | None = None
    transcript: bool = False  # whether the rows are those of one recording
    notes: tuple[str, ...] = ()  # what the user should know about how it was read
    problem: str | None = None  # why there are no rows, where other parts can still be chosen

    def place(self, index: int) -> str:
        return self.places[index] if self.places else f"{self.unit} {index + 1}"


class Number(str):
    """A JSON number as it was written, so that 1.10 does not become 1.1."""

    __slots__ = ()


_DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number)


class File:
    """A file being imported, decoded at most once. With `head`, only that many bytes of lines."""

    def __init__(self, path: Path, reading: Reading, head: int | None = None) -> None:
        self.path, self.name, self.reading, self._head = path, readable(path.name), reading, head
        self.encoding: str | None = None  # known once the text has been asked for

    @cached_property
    def text(self) -> str:
        text, self.encoding = read_text(self.path, self.reading, self._head)
        fenced = _FENCED.fullmatch(text) if text.startswith("```") else None
        return fenced[1] if fenced else text

    @cached_property
    def lines(self) -> list[str]:
        return lines_of(self.text)

    @property
    def first_lines(self) -> list[str]:
        """Enough of the filled lines to tell the format by."""
        return [line for line in lines_of(self.text[:50_000])[:100] if line.strip()]

    @cached_property
    def json(self) -> Any:
        return self.decode_json(self.text)

    def decode_json(self, text: str, line: int = 1) -> Any:
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError as error:
            place = f"line {line + error.lineno - 1}, column {error.colno}"
            raise UserError(f"{self.name}, {place}: not valid JSON ({error.msg}).") from None
        except RecursionError:
            raise self.too_deep() from None

    def too_deep(self) -> UserError:
        return UserError(f"{self.name} is nested too deeply. The limit is {MAX_DEPTH} levels.")

    @contextmanager
    def parsed_as(self, kind: str) -> Iterator[None]:
        """A library answers a damaged file with any exception at all."""
        try:
            yield
        except (UserError, MemoryError):
            raise
        except Exception as error:
            detail = " ".join(str(error).split())[:150]
            raise UserError(
                f"{self.name} is damaged, or is not {kind} ({detail})."
                " Save it again from the program that made it."
            ) from error


@dataclass(frozen=True)
class Export:
    """Rows to write, which can be gone through once."""

    names: list[str]
    rows: Iterable[Sequence[Cell]]

    def records(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.names, row, strict=True)) for row in self.rows)


@dataclass(frozen=True)
class Format:
    key: str
    title: str
    endings: tuple[str, ...]
    read: Callable[[File], Table] | None = None
    write: Callable[[Path, Export], None] | None = None
    fits: Callable[[File], bool] | None = None  # tells it from others with the same ending
    by_line: bool = False  # whether the start of a file can be read without the rest
    keeps: tuple[str, ...] | None = None  # the columns that it can hold, or None for all
    needs: str | None = None  # `label` or `times`: rows without are left out
    one_line: bool = False  # whether line breaks in a text become spaces
    caveat: str = ""  # anything else that writing changes


def read_text(path: Path, reading: Reading, head: int | None = None) -> tuple[str, str]:
    """A file's text, or the lines within its first `head` bytes, and its encoding."""
    import chardet

    with path.open("rb") as file:
        data = file.read(head)
    sparse = len(data.translate(None, bytes(range(128)))) < _ENOUGH
    encoding = (
        reading.encoding
        or chardet.detect(
            data,
            max_bytes=len(data) or 1,
            prefer_superset=not data.isascii(),
            include_encodings=_LIKELY + _LIKELY_LEGACY if sparse else None,
            no_match_encoding="cp932",  # a line of kana alone matches nothing
        )["encoding"]
    )
    if encoding is None:
        raise UserError(f"{path.name} is not a text file. If it is, name its encoding.")
    if not reading.encoding and not encoding.lower().startswith("utf") and _mostly_utf8(data):
        encoding = "utf-8"  # to name the odd line, where a code page would garble all the others
    try:
        text = data.decode(encoding, "ignore" if head else "strict").removeprefix("\ufeff")
    except LookupError:
        raise UserError(f"“{encoding}” is not an encoding. Try utf-8, cp932 or cp1252.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise UserError(
            f"{path.name}, line {line}: not {encoding}. Mend it, or name the encoding."
        ) from None
    return text[: text.rfind("\n") + 1] if head else text, encoding.lower()


def _mostly_utf8(data: bytes) -> bool:
    text = data.decode(errors="replace")
    foreign = len(text) - len(text.encode("ascii", "ignore"))
    return foreign > 4 * text.count("\ufffd")


def lines_of(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves separators such as U+2028 inside their line."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def one_line(text: str) -> str:
    """Line breaks, tabs and other control characters as single spaces."""
    return " ".join(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text).split())


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def label_cell(labels: Iterable[str]) -> str:
    """One label as it is, and several as a JSON list, which importing knows not to cut."""
    names = list(dict.fromkeys(labels))
    return json.dumps(names, ensure_ascii=False) if len(names) > 1 else "".join(names)


def choose(file: File, noun: str, parts: Sequence[str], usual: Sequence[str]) -> tuple[str, ...]:
    """The sheets or tiers that the user named, or else the `usual` ones."""
    for name in file.reading.parts:
        if name not in parts:
            raise UserError(f"{file.name} has no {noun} “{name}”. It has {quoted(parts)}.")
    return tuple(name for name in parts if name in (file.reading.parts or usual))


def choice_note(noun: str, parts: Sequence[str], chosen: Sequence[str]) -> tuple[str, ...]:
    if len(parts) < 2:
        return ()
    took = f"Took the {noun}{'s' * (len(chosen) > 1)} {quoted(chosen)}"
    others = [name for name in parts if name not in chosen]
    return (f"{took}, and not {quoted(others)} (--{noun})." if others else f"{took}.",)


def quoted(names: Sequence[str]) -> str:
    return some([f"“{one_line(name)[:40]}”" for name in names], 10)
