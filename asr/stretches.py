"""Cutting a recording into stretches that can be recognised side by side.

A stretch is speech with its long silences squeezed out. It ends in a pause. Where there is none,
neighbours share a second on each side of the seam, and `sentences.after_seam` picks each word once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

import numpy as np
from numpy.typing import NDArray

from intentlab.asr.activity import FRAMES_A_SECOND, NO_FRAMES, Frames, Gate, smoothed
from intentlab.asr.samples import Samples, pcm
from intentlab.core.store.utterances import Word

OVERLAP = 1  # seconds
SHORTEST = 20  # seconds, of the first stretch and the last few

_PAUSE = 11  # frames
_QUIET = 1e-3  # power (-30 dB), against the loud tenth of a stretch
_FAINT, _AUDIBLE = 0.05, 0.25  # a stretch that peaks below the first is raised to the second


@dataclass(frozen=True)
class Stretch:
    audio: bytes  # 16-bit samples
    numbers: NDArray[np.int64]  # of its frames in the recording
    loud: NDArray[np.bool_]  # for each frame
    since: float  # the seams on either side, in the recording's seconds
    until: float

    def place(self, word: Word) -> Word:
        """Move a word from the stretch's clock to the recording's. It never spans a silence."""
        first = min(max(round(word.start * FRAMES_A_SECOND), 0), len(self.numbers) - 1)
        last = min(max(round(word.end * FRAMES_A_SECOND), first + 1), len(self.numbers))
        numbers, loud = self.numbers[first:last], self.loud[first:last]
        if loud.any():  # Whisper counts a pause as part of the word beside it
            heard = numbers[loud]
            burst = _longest_run(heard, _PAUSE)
            start = numbers[0] if burst[0] - numbers[0] < _PAUSE else burst[0]
            end = numbers[-1] if numbers[-1] - burst[-1] < _PAUSE else burst[-1]
        else:
            start, end = _longest_run(numbers, 1)[[0, -1]]
        return word._replace(start=int(start) / FRAMES_A_SECOND, end=int(end + 1) / FRAMES_A_SECOND)


class Cutter:
    """Turns one channel's samples into stretches of up to `longest` seconds.

    Audio before `since` is passed over. Stretches shrink towards the `expected` end, so that the
    workers finish together, and the first is short, so that labelling can start at once.
    """

    def __init__(self, longest: float, since: float = 0, expected: float | None = None) -> None:
        self._gate = Gate()
        self._held = NO_FRAMES
        self._longest = longest
        self._start = self._since = since
        self._expected = expected or inf

    def feed(self, samples: Samples) -> Iterator[Stretch]:
        return self._cut(self._gate.feed(samples))

    def finish(self) -> Iterator[Stretch]:
        yield from self._cut(self._gate.finish())
        if self._held.sound.any():
            yield _stretch(self._held, self._since, inf)

    def _cut(self, frames: Frames) -> Iterator[Stretch]:
        self._held += frames[frames.numbers >= round(self._start * FRAMES_A_SECOND)]
        overlap = OVERLAP * FRAMES_A_SECOND
        while len(self._held) > (limit := self._limit()) + overlap:
            seam, in_pause = _seam(self._held[: limit + overlap], limit // 2, limit)
            shared = 0 if in_pause else overlap
            until = int(self._held.numbers[seam]) / FRAMES_A_SECOND
            yield _stretch(self._held[: seam + shared], self._since, until)
            self._held, self._since = self._held[seam - shared :], until

    def _limit(self) -> int:
        left = self._expected - self._since
        wanted = left / 3 if left > 0 else inf  # a header may understate the length
        seconds = SHORTEST if self._since == self._start else max(wanted, SHORTEST)
        return int(min(seconds, self._longest - OVERLAP) * FRAMES_A_SECOND)


def _loud(frames: Frames) -> NDArray[np.bool_]:
    return frames.sound & (frames.power > _QUIET * np.quantile(frames.power, 0.9))


def _seam(frames: Frames, earliest: int, latest: int) -> tuple[int, bool]:
    """The best frame to cut before, and whether it lies in a pause."""
    power = frames.power * np.where(frames.sound, 1, 1e-3)
    # The wide mean prefers the pause between sentences to one inside a sentence.
    cost = smoothed(power, _PAUSE) + 0.1 * smoothed(power, 3 * _PAUSE)
    cost[1:][np.diff(frames.numbers) > 1] = 0
    seam = latest - 1 - int(cost[earliest:latest][::-1].argmin())
    around = slice(seam - _PAUSE // 2, seam + _PAUSE // 2 + 1)
    return seam, not _loud(frames)[around].any()


def _stretch(frames: Frames, since: float, until: float) -> Stretch:
    samples = frames.samples.ravel()
    # The peak of all but the loudest frames, so that a click does not count.
    peak = float(np.quantile(np.ptp(frames.samples, axis=1), 0.98)) / 2
    if 0 < peak < _FAINT:
        samples = (samples - samples.mean()) * np.float32(_AUDIBLE / peak)
    return Stretch(pcm(samples).tobytes(), frames.numbers, _loud(frames), since, until)


def _longest_run(numbers: NDArray[np.int64], step: int) -> NDArray[np.int64]:
    return max(np.split(numbers, np.flatnonzero(np.diff(numbers) > step) + 1), key=len)
