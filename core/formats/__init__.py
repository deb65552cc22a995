"""The file formats. A new one is a file in this folder and a line here."""

from pathlib import Path

from intentlab.core.exceptions import UserError
from intentlab.core.formats import (
    audacity,
    delimited,
    doccano,
    elan,
    excel,
    fasttext,
    json_array,
    json_lines,
    label_studio,
    plain,
    rasa,
    subtitles,
    textgrid,
    trec,
    whisper,
)
from intentlab.core.formats.base import File, Format

# A format's first ending is its own. It reads a file with another's ending if the file `fits` it.
FORMATS: tuple[Format, ...] = (
    delimited.CSV,
    delimited.TSV,
    excel.EXCEL,
    json_lines.JSON_LINES,
    json_array.JSON_ARRAY,
    doccano.DOCCANO,
    label_studio.LABEL_STUDIO,
    rasa.RASA,
    plain.PLAIN,
    fasttext.FASTTEXT,
    trec.TREC,
    subtitles.SRT,
    subtitles.WEBVTT,
    textgrid.TEXTGRID,
    elan.ELAN,
    audacity.AUDACITY,
    whisper.WHISPER,
)
READABLE = {each.key: each for each in FORMATS if each.read}
WRITABLE = {each.key: each for each in FORMATS if each.write}
READERS: dict[str, list[Format]] = {}  # by a file's last ending, in lower case
for _format in READABLE.values():
    for _ending in dict.fromkeys(Path(f"file{each}").suffix for each in _format.endings):
        READERS.setdefault(_ending.lower(), []).append(_format)


def reader_for(file: File) -> Format:
    if file.reading.format:
        return _named(READABLE, file.reading.format)
    possible = READERS.get(ending := file.path.suffix.lower())
    if not possible:
        raise UserError(
            f"{file.name}: only files ending in {', '.join(READERS)} can be imported."
            " Rename it, or say which format it has (--format)."
        )
    usual = next((each for each in possible if each.endings[0] == ending), possible[0])
    return next((e for e in possible if e is not usual and e.fits and e.fits(file)), usual)


def writer_for(path: Path, key: str | None = None) -> Format:
    """The format called `key`, or the one whose own ending, the longest, `path` has."""
    if key:
        return _named(WRITABLE, key)
    name = path.name.lower()
    own = {each.endings[0]: each for each in WRITABLE.values()}
    aliases = {".yaml": rasa.RASA, ".ndjson": json_lines.JSON_LINES}
    matches = {e: each for e, each in (own | aliases).items() if name.endswith(e.lower())}
    if not matches:
        raise UserError(f"{path.name or path}: end the name in one of {', '.join(own)}.")
    return matches[max(matches, key=len)]


def _named(formats: dict[str, Format], key: str) -> Format:
    if key not in formats:
        raise UserError(f"“{key}” is not one of the formats {', '.join(formats)}.")
    return formats[key]
