"""Exporting utterances' audio: one as a WAV file, or many in a zip with an index."""

import io
import wave
import zipfile
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from intentlab.asr import recordings
from intentlab.asr.samples import RATE, pcm
from intentlab.core.exceptions import UserError
from intentlab.core.files import replacing
from intentlab.core.formats import delimited
from intentlab.core.formats.base import Cell, Export
from intentlab.core.jobs import Report
from intentlab.core.store import intents, utterances
from intentlab.core.store.project import Project
from intentlab.core.store.utterances import Utterance
from intentlab.core.transfer.exporting import clips_problem, select
from intentlab.core.wording import clock, count

_INDEX = ["file", "text", "label", "speaker", "recording", "start", "end"]


def export_clips(
    folder: Path, path: Path, report: Report, ids: Collection[int] | None = None
) -> int:
    """The clips job: 16 kHz mono. `path` ends in .wav or .zip. Returns how many were written."""
    with Project(folder) as project, project.reading():
        audio = recordings.load(project)
        names = {each.id: each.name for each in intents.load(project).values()}
        chosen = select(project) if ids is None else ids
        rows = utterances.fetch(project, chosen).values()
    heard = [row for row in rows if row.source in audio and None not in (row.start, row.end)]
    heard.sort(key=lambda row: (row.source, row.start, row.id))
    if problem := clips_problem(path.suffix.lower(), len(heard)):
        raise UserError(problem)
    clips = (
        clip
        for source, group in groupby(heard, lambda row: row.source)
        for clip in _cut(audio[source], list(group))
    )
    with replacing(path) as draft:
        if path.suffix.lower() == ".wav":
            draft.write_bytes(next(clips))
        else:
            with zipfile.ZipFile(draft, "w") as archive, TemporaryDirectory() as scratch:
                index: list[Sequence[Cell]] = []
                for row, clip in zip(heard, clips, strict=True):
                    name = f"{len(index) + 1:05}.wav"
                    archive.writestr(name, clip)
                    label, recording = names.get(row.intent or 0), audio[row.source].name
                    index.append(
                        (name, row.text, label, row.speaker, recording, row.start, row.end)
                    )
                    report.progress(len(index), len(heard), "Cutting clips")
                delimited.write(Path(scratch, "clips.csv"), Export(_INDEX, index))
                archive.write(Path(scratch, "clips.csv"), "clips.csv")
    if silent := len(chosen) - len(heard):
        report.note(f"Left out {count(silent, 'utterance')} with no audio.")
    return len(heard)


def _cut(recording: recordings.Recording, rows: list[Utterance]) -> Iterator[bytes]:
    """A WAV file for each of `rows`, which are in order of start, in one pass over the audio."""
    from intentlab.asr.decode import Decoder  # the window names this job without FFmpeg

    blocks = map(pcm, Decoder(recording.path).mono())
    held = np.empty(0, np.int16)
    offset = 0  # of the first sample held
    for row in rows:
        first, last = round((row.start or 0) * RATE), round((row.end or 0) * RATE)
        while offset + len(held) < last and (block := next(blocks, None)) is not None:
            passed = min(first - offset, len(held))
            held, offset = np.concatenate([held[passed:], block]), offset + passed
        if first > offset + len(held):
            raise UserError(
                f"{recording.name} ends before {clock(first / RATE)}, where “{row.text[:40]}”"
                " starts. Check that the transcript and the recording belong together."
            )
        yield _wav(held[first - offset : last - offset].tobytes())


def _wav(samples: bytes) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples)
    return buffer.getvalue()
