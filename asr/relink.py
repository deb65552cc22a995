"""Giving a source its audio back, or its first audio. No utterance or label is touched."""

from collections.abc import Sequence
from pathlib import Path

from intentlab.asr import recordings, waves
from intentlab.asr.recordings import Recording
from intentlab.core.exceptions import UserError
from intentlab.core.files import digest_of
from intentlab.core.jobs import Report
from intentlab.core.store import sources
from intentlab.core.store.project import Project
from intentlab.core.wording import clock


def missing(project: Project) -> list[Recording]:
    return [each for each in recordings.load(project).values() if not each.path.is_file()]


def relink(folder: Path, source: int, file: Path, report: Report) -> None:
    """The job that copies `file` into the project as a source's audio."""
    from intentlab.asr.decode import probe

    with Project(folder) as project:
        if (known := sources.load(project).get(source)) is None:
            raise UserError("That source is no longer in the project.")
        query = 'SELECT max(coalesce("end", start)) FROM utterances WHERE source = ?'
        ends = project.value(query, source)
        if ends is None and known.audio is None:
            raise UserError(f"{known.name} has no times, so it cannot take audio.")
        seconds = probe(file).seconds
        report.progress(0, 0, f"Copying {file.name}")
        recordings.attach(project, source, file, seconds)
        if recording := recordings.get(project, source):
            waves.forget(recording)
    if seconds and recordings.falls_short(seconds, ends):
        report.note(
            f"{known.name} runs to {clock(ends)}, but {file.name} ends at {clock(seconds)}."
            " If they do not belong together, relink it again."
        )
    waves.prepare(folder, source, report)


def relink_found(folder: Path, places: Sequence[Path], report: Report) -> dict[str, Path]:
    """The job that looks among files and folders for all missing audio. Answers by source name.

    A file with the very bytes that were transcribed is taken, whatever it is called by now.
    Otherwise it takes the only file with the recording's name.
    """
    with Project(folder) as project:
        wanted = missing(project)
    endings = {Path(name).suffix.lower() for each in wanted for name in _names(each)}
    files = sorted(
        {
            file.resolve()
            for place in places
            for file in (place.rglob("*") if place.is_dir() else [place])
            if file.suffix.lower() in endings and file.is_file()
        }
    )
    digests: dict[Path, str] = {}
    found = {}
    for done, recording in enumerate(wanted):
        report.progress(done, len(wanted), "Looking for audio")
        named = [file for file in files if file.name in _names(recording)]
        match = named[0] if len(named) == 1 else None
        for file in named + files:
            digests[file] = digests.get(file) or digest_of(file)
            if digests[file] == recording.digest:
                match = file
                break
        if match is not None:
            relink(folder, recording.source, match, report)
            found[recording.name] = match
    return found


def _names(recording: Recording) -> tuple[str, str]:
    return recording.name, recording.path.name
