"""A project's recordings: sources that have audio, kept in the project's own folder."""

import filecmp
import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from intentlab.core.files import replacing, sweep_drafts, unused
from intentlab.core.paths import portable, readable
from intentlab.core.store import sources
from intentlab.core.store.history import edit
from intentlab.core.store.project import Project

FOLDER = "audio"
_ABANDONED = 600  # seconds since a copy last grew
_OVERRUN = 2.0  # seconds by which the last utterance may outlast its recording

PARTIAL = "partial"  # being transcribed, or stopped on the way
DONE = "done"
TRUNCATED = "truncated"  # transcribed as far as the file goes


@dataclass(frozen=True)
class Recording:
    source: int
    name: str
    digest: str  # SHA-256 of the file that the user gave
    path: Path  # may be missing
    seconds: float | None  # the header's claim, until the whole file has been decoded
    status: str
    details: dict[str, Any]


def load(project: Project) -> dict[int, Recording]:
    """Every recording, by source."""
    return {each.source: each for each in _select(project, "true")}


def get(project: Project, source: int) -> Recording | None:
    return next(iter(_select(project, "source = ?", int(source))), None)


def find(project: Project, digest: str) -> Recording | None:
    """The recording that came from the same bytes."""
    return next(iter(_select(project, "digest = ?", digest)), None)


def holding(project: Project, file: Path) -> Recording | None:
    """The imported transcript to which `file` was attached, whose digest is not the audio's."""
    for each in _select(project, "details = '{}'"):
        if each.path.is_file() and filecmp.cmp(each.path, file, shallow=False):
            return each
    return None


def add(project: Project, file: Path, digest: str, seconds: float | None = None) -> int:
    """Make `file` a new source with no utterances yet, as one undo step."""
    audio, name = _keep(project, file), readable(file.name)
    with edit(project, f"Add {name}"):
        source = sources.add(project, name, digest)
        project.execute(
            "INSERT INTO recordings (source, audio, seconds, status) VALUES (?, ?, ?, ?)",
            *(source, audio, seconds, PARTIAL),
        )
    return source


def attach(project: Project, source: int, file: Path, seconds: float | None = None) -> None:
    """Give an existing source its audio, or other audio. Its utterances stay as they are."""
    project.execute(
        "INSERT INTO recordings (source, audio, seconds) VALUES (?1, ?2, ?3)"
        " ON CONFLICT DO UPDATE SET audio = ?2, seconds = coalesce(?3, seconds)",
        *(int(source), _keep(project, file), seconds),
    )


def falls_short(seconds: float, ends: float | None) -> bool:
    """Whether audio of so many `seconds` is too short for a transcript that `ends` then."""
    return ends is not None and ends > seconds + _OVERRUN


def update(
    project: Project,
    source: int,
    *,
    seconds: float | None = None,
    status: str | None = None,
    **details: object,
) -> None:
    """Change what is given. A detail of None is removed."""
    with project.writing():
        stored = project.value("SELECT details FROM recordings WHERE source = ?", source)
        merged = json.loads(stored or "{}") | details
        project.execute(
            "UPDATE recordings SET seconds = coalesce(?, seconds), status = coalesce(?, status),"
            " details = ? WHERE source = ?",
            *(seconds, status, json.dumps({k: v for k, v in merged.items() if v is not None})),
            source,
        )


def sweep(project: Project) -> None:
    """Delete the audio of sources that no undo or redo can bring back, and abandoned copies."""
    sweep_drafts((project.folder / FOLDER).glob(".*-draft*"), _ABANDONED)
    with project.writing():
        gone = project.execute(
            "DELETE FROM recordings WHERE source NOT IN"
            " (SELECT id FROM sources UNION SELECT id FROM past_sources) RETURNING audio"
        ).fetchall()
    for (audio,) in gone:
        if not project.value("SELECT 1 FROM recordings WHERE audio = ?", audio):
            with suppress(OSError):
                _path(project, audio).unlink()


def _select(project: Project, clause: str, *parameters: object) -> list[Recording]:
    rows = project.execute(
        "SELECT source, name, digest, audio, seconds, status, details"
        f" FROM recordings JOIN sources ON id = source WHERE {clause} ORDER BY source",
        *parameters,
    )
    return [
        Recording(source, name, digest, _path(project, audio), seconds, status, json.loads(details))
        for source, name, digest, audio, seconds, status, details in rows
    ]


def _path(project: Project, audio: str) -> Path:
    """Only the name is used, so that a colleague's project cannot point outside itself."""
    return project.folder / FOLDER / Path(audio).name


def _keep(project: Project, file: Path) -> str:
    """Copy `file`'s audio into the project. The answer is relative to the project's folder."""
    from intentlab.asr.soundtrack import extract  # listing recordings needs no FFmpeg

    folder = project.folder / FOLDER
    folder.mkdir(exist_ok=True)
    if file.resolve().parent == folder:
        return f"{FOLDER}/{file.name}"
    if not (copy := extract(file, folder)):
        copy = unused(folder / portable(file.name))
        with replacing(copy) as draft:
            shutil.copyfile(file, draft)
    return f"{FOLDER}/{copy.name}"
