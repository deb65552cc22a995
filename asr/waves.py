"""Recordings decoded once into the project's `cache/`, so that any moment is one seek away.

Each has a file of 16-bit samples and one of peaks. Both only grow, so they can be drawn and played
while they are written. A third, written last, holds the length: without it they are made again.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from intentlab.asr import recordings
from intentlab.asr.recordings import Recording
from intentlab.asr.samples import RATE, Samples, pcm
from intentlab.core.jobs import Report
from intentlab.core.store.project import Project

if TYPE_CHECKING:
    from filelock import BaseFileLock

_STEP = 128  # samples to a peak
_SAMPLE = np.dtype("<i2")
_PROBES = 16  # places in a recording's file that its fingerprint reads


@dataclass(frozen=True)
class Wave:
    """A recording's decoded audio, as far as it has been written. It keeps no file open."""

    stem: Path

    @property
    def seconds(self) -> float:
        return self._count(".samples") / RATE

    @property
    def complete(self) -> bool:
        try:
            length = int(self.stem.with_suffix(".length").read_bytes())
        except (OSError, ValueError):
            return False
        return (self._count(".samples"), self._count(".peaks")) == (length, -(-length // _STEP))

    def samples(self, first: int, last: int) -> NDArray[np.int16]:
        return self._read(".samples", first, last)

    def outline(self, start: float, step: float, columns: int) -> NDArray[np.float32]:
        """The peak, from 0 to 1, of each of `columns` stretches of `step` seconds."""
        suffix, rate = (".samples", RATE) if step * RATE < _STEP else (".peaks", RATE / _STEP)
        edges = np.rint((start + step * np.arange(columns + 1)) * rate).astype(np.int64).clip(0)
        values = _loudness(self._read(suffix, int(edges[0]), int(edges[-1])))
        starts = edges[:-1] - edges[0]
        starts = starts[starts < len(values)]
        peaks = np.zeros(columns, np.float32)
        peaks[: len(starts)] = np.maximum.reduceat(values, starts) / 32768
        return peaks

    def _count(self, suffix: str) -> int:
        try:
            return self.stem.with_suffix(suffix).stat().st_size // _SAMPLE.itemsize
        except OSError:
            return 0

    def _read(self, suffix: str, first: int, last: int) -> NDArray[np.int16]:
        with suppress(OSError), self.stem.with_suffix(suffix).open("rb") as file:
            file.seek(first * _SAMPLE.itemsize)
            read = file.read(max(0, last - first) * _SAMPLE.itemsize)
            return np.frombuffer(read, _SAMPLE, len(read) // _SAMPLE.itemsize)
        return np.empty(0, np.int16)


def of(recording: Recording) -> Wave:
    """It is named after its file's contents, which a move or a zip keeps and other audio lacks."""
    with recording.path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        fingerprint = hashlib.sha256(str(size).encode())
        for probe in range(_PROBES):
            file.seek(size * probe // _PROBES)
            fingerprint.update(file.read(1024))
    return Wave(_folder(recording) / f"{recording.source}-{fingerprint.hexdigest()[:16]}")


def prepare(folder: Path, source: int, report: Report) -> None:
    """The job that decodes a recording, unless that is done. It waits for another writer."""
    from intentlab.asr.decode import Decoder, probe

    with Project(folder) as project:
        recording = recordings.get(project, source)
        if recording is None or (wave := of(recording)).complete:
            return
        total, decoder = probe(recording.path).seconds or 0, Decoder(recording.path)
        with _lock(wave):
            for _ in () if wave.complete else _written(wave, decoder.mono()):
                report.progress(min(decoder.seconds, total), total, "Drawing the waveform")
        paths = list(wave.stem.parent.iterdir())
        others = set(map(str, recordings.load(project).keys() - {source}))
    for path in paths:  # of removed recordings, and of this one's former audio
        if path.stem != wave.stem.name and path.name.partition("-")[0] not in others:
            with suppress(OSError):
                path.unlink()


def keeping(recording: Recording, blocks: Iterable[Samples]) -> Iterator[Samples]:
    """Pass on all of `Decoder.mono()`, and keep it too, so that nobody need decode it again."""
    wave = of(recording)
    with ExitStack() as held:
        with suppress(OSError):  # such as the lock's time-out: someone else is at it
            held.enter_context(_lock(wave).acquire(timeout=0))
            blocks = blocks if wave.complete else _written(wave, blocks)
        yield from blocks


def forget(recording: Recording) -> None:
    """Have a recording decoded afresh."""
    for path in _folder(recording).glob(f"{recording.source}-*.length"):
        path.unlink()


def _folder(recording: Recording) -> Path:
    return recording.path.parents[1] / "cache" / "audio"


def _lock(wave: Wave) -> "BaseFileLock":
    from filelock import FileLock

    wave.stem.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(wave.stem.with_suffix(".lock"))


def _written(wave: Wave, blocks: Iterable[Samples]) -> Iterator[Samples]:
    paths = [wave.stem.with_suffix(suffix) for suffix in (".length", ".samples", ".peaks")]
    for path in paths:
        path.unlink(missing_ok=True)
    with paths[1].open("xb") as samples, paths[2].open("xb") as peaks:
        rest, length = np.empty(0, _SAMPLE), 0
        for block in blocks:
            new = pcm(block).astype(_SAMPLE, copy=False)
            samples.write(new.tobytes())
            rest, length = np.concatenate([rest, _loudness(new)]), length + len(new)
            whole = len(rest) // _STEP * _STEP
            peaks.write(rest[:whole].reshape(-1, _STEP).max(axis=1).astype(_SAMPLE).tobytes())
            rest = rest[whole:]
            peaks.flush()
            yield block
        if len(rest):
            peaks.write(rest.max(keepdims=True).astype(_SAMPLE).tobytes())
        for file in (samples, peaks):
            file.flush()
            os.fsync(file.fileno())
    paths[0].write_text(str(length), encoding="ascii")


def _loudness(samples: NDArray[Any]) -> NDArray[np.int16]:
    loudness: NDArray[np.int16] = np.abs(np.maximum(samples, -32767))  # -32768 has no opposite
    return loudness
