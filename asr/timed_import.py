"""Importing timed transcripts together with their recordings, so that none needs recognising."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

from intentlab.asr import recordings, waves
from intentlab.core.exceptions import UserError
from intentlab.core.formats.base import Reading
from intentlab.core.jobs import Report
from intentlab.core.store.project import Project
from intentlab.core.transfer.importing import DEFAULT_ANNOTATOR, Imported, import_parsed, parse_all
from intentlab.core.transfer.parsing import Parsed
from intentlab.core.wording import clock

# In order of preference, where a transcript has several recordings beside it.
MEDIA_ENDINGS = (
    *(".wav", ".flac", ".aiff", ".aif", ".m4a", ".mp3", ".opus", ".ogg", ".aac", ".wma"),
    *(".mp4", ".mkv", ".webm", ".mov", ".avi", ".mpg"),
)


@dataclass(frozen=True)
class _Audio:
    path: Path
    seconds: float | None


def beside(transcript: Path) -> Path | None:
    """The recording named like a transcript: `talk.wav` for `talk.srt`, `talk.en.srt`..."""
    pieces = transcript.name.split(".")
    for stem in (".".join(pieces[:kept]) for kept in range(len(pieces) - 1, 0, -1)):
        for ending in (*MEDIA_ENDINGS, *map(str.upper, MEDIA_ENDINGS)):
            if (path := transcript.parent / f"{stem}{ending}").is_file():
                return path
        if pieces[stem.count(".")].isdigit():  # `game.1.srt` is not a transcript of `game.wav`
            break
    return None


def import_with_audio(
    folder: Path,
    files: Sequence[tuple[Path, Reading]],
    report: Report,
    *,
    audio: Mapping[Path, Path | None] | None = None,
    annotator: str = DEFAULT_ANNOTATOR,
    again: bool = False,
) -> Imported:
    """The import job. A timed file gets the recording that `audio` names, or the one beside it."""
    parsed = parse_all(files, report)
    found = []
    for at, (path, _) in enumerate(files):
        recording, notes = _recording(path, parsed[at], audio or {})
        found.append(recording)
        parsed[at] = replace(parsed[at], notes=parsed[at].notes + notes)

    def attach(project: Project, source_ids: Sequence[int]) -> None:
        for done, (source, recording) in enumerate(zip(source_ids, found, strict=True)):
            if recording:
                report.progress(done, len(found), "Copying audio")
                recordings.attach(project, source, recording.path, recording.seconds)

    imported = import_parsed(folder, parsed, report, annotator, again, attach)
    for source in compress(imported.sources, found):
        with suppress(UserError, OSError):  # the timeline tries again, and says what is wrong
            waves.prepare(folder, source, report)
    return imported


def _recording(
    path: Path, file: Parsed, chosen: Mapping[Path, Path | None]
) -> tuple[_Audio | None, list[str]]:
    ends = file.seconds
    if ends is None:
        if chosen.get(path):
            raise UserError(
                f"{path.name} does not hold the times of one recording, so it cannot take audio."
            )
        return None, []
    media = chosen[path] if path in chosen else beside(path)
    if media is None:
        return None, []
    from intentlab.asr.decode import probe

    try:
        seconds = probe(media).seconds
    except UserError as error:
        if path in chosen:
            raise
        return None, [f"Imported without audio. {error}"]
    notes = [f"Attached the recording {media.name}."]
    if seconds and recordings.falls_short(seconds, ends):
        notes.append(
            f"It runs to {clock(ends)}, but {media.name} ends at {clock(seconds)}."
            " Check that they belong together."
        )
    return _Audio(media, seconds), notes
