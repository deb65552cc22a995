"""Telling sound from silence, whatever the recording's loudness and background noise.

Silence is whatever stays level with the quietest moment nearby, in every band of frequencies. That
skips steady hiss and hum, and errs towards keeping: a word that is skipped is lost for good.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from intentlab.asr.samples import RATE, Samples

FRAME = 320  # samples
FRAMES_A_SECOND = RATE // FRAME

_BANDS = np.array([150, 600, 1200, 2400, 4000, 7000]) * FRAME // RATE  # edges, Hz to FFT bins
_WINDOW = np.hanning(FRAME).astype(np.float32)
_ABOVE_FLOOR = 3.0  # power ratio (4.8 dB), which steady noise reaches less than once a minute
_INAUDIBLE = 1e-9  # band power some 25 dB below the rounding noise of 16-bit audio
_MARGIN = 15  # frames kept on each side of a sound
_STEP, _BEFORE, _AFTER = 400, 400, 100  # frames judged at once, and their context

_BLEED = 1600  # samples compared between channels at once
_SAME_SOUND = 0.9  # correlation


@dataclass(frozen=True)
class Frames:
    """Frames of a recording, in order but with gaps where silence was skipped."""

    numbers: NDArray[np.int64]
    samples: Samples  # a row a frame
    power: Samples
    sound: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, part: slice | NDArray[np.bool_]) -> "Frames":
        return Frames(*(column[part] for column in vars(self).values()))

    def __add__(self, other: "Frames") -> "Frames":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Frames(*(np.concatenate(pair) for pair in pairs))


NO_FRAMES = Frames(
    np.empty(0, np.int64),
    np.empty((0, FRAME), np.float32),
    np.empty(0, np.float32),
    np.empty(0, bool),
)


class Gate:
    """Takes a stream of samples, and lets through the frames in or near a sound."""

    def __init__(self) -> None:
        self._waiting = np.empty(0, np.float32)
        self._before = np.empty((0, len(_BANDS) - 1), np.float32)
        self._judged = 0

    def feed(self, samples: Samples) -> Frames:
        self._waiting = np.concatenate([self._waiting, samples])
        passed = NO_FRAMES
        while len(self._waiting) >= (_STEP + _AFTER) * FRAME:
            passed += self._judge(_STEP, _AFTER)
        return passed

    def finish(self) -> Frames:
        self._waiting = np.pad(self._waiting, (0, -len(self._waiting) % FRAME))
        return self._judge(len(self._waiting) // FRAME, 0) if len(self._waiting) else NO_FRAMES

    def _judge(self, count: int, after: int) -> Frames:
        rows = self._waiting[: (count + after) * FRAME].reshape(-1, FRAME)
        spectrum = np.abs(np.fft.rfft((rows - rows.mean(axis=1, keepdims=True)) * _WINDOW)) ** 2
        bands = np.concatenate([self._before, np.add.reduceat(spectrum, _BANDS, axis=1)[:, :-1]])
        sound = np.zeros(len(bands), bool)
        for band in bands.T:
            sound |= smoothed(band, 5) > _ABOVE_FLOOR * smoothed(band, 15).min() + _INAUDIBLE
        near = smoothed(sound, 2 * _MARGIN + 1) > 0
        own = slice(len(self._before), len(self._before) + count)
        numbers = np.arange(self._judged, self._judged + count)
        frames = Frames(numbers, rows[:count], bands[own].sum(axis=1), sound[own])
        self._waiting = self._waiting[count * FRAME :]
        self._before = bands[: own.stop][-_BEFORE:]
        self._judged += count
        return frames[near[own]]


def smoothed(values: Samples | NDArray[np.bool_], width: int) -> NDArray[np.float64]:
    """The mean of the odd number `width` of values around each."""
    padded = np.pad(values.astype(np.float64), width // 2, mode="reflect")
    return np.convolve(padded, np.full(width, 1 / width), mode="valid")


def without_bleed(block: Samples) -> Samples:
    """Two channels, each muted wherever it only repeats the other more faintly."""
    length = block.shape[1]
    pieces = np.pad(block, ((0, 0), (0, -length % _BLEED))).reshape(2, -1, _BLEED)
    left, right = np.square(pieces, dtype=np.float64).sum(axis=2)
    same = np.abs((pieces[0] * pieces[1]).sum(axis=1)) > _SAME_SOUND * np.sqrt(left * right)
    left_leads = left >= 0.8 * right  # a tie, as in mono stored twice, must always fall one way
    pieces[0, same & ~left_leads] = 0
    pieces[1, same & left_leads] = 0
    return pieces.reshape(2, -1)[:, :length]
