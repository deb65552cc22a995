"""The samples that a sound device is given, at any speed and with the pitch kept."""

from collections.abc import Iterator
from contextlib import suppress

import av
import numpy as np
from numpy.typing import NDArray

from intentlab.asr.samples import RATE
from intentlab.asr.waves import Wave

_BLOCK = RATE // 10  # samples
_ENDLESS = 1e9  # seconds
_TAIL = 3  # blocks of silence that push the last sound out of the filters


def stream(
    wave: Wave, start: float, end: float, speed: float, rate: int, channels: int
) -> Iterator[NDArray[np.int16]]:
    """Blocks of shape (frames, channels). Frame n is the moment `start + speed * n / rate`."""
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add("abuffer", f"sample_rate={RATE}:sample_fmt=s16:channel_layout=mono"),
        graph.add("aresample", str(rate)),
        *([] if speed == 1 else [graph.add("atempo", str(speed))]),
        graph.add("abuffersink"),
    ).configure()
    first, last = round(start * RATE), round(min(end, _ENDLESS) * RATE)
    at, given, silent = first, 0, 0
    while silent < _TAIL:
        block = wave.samples(at, min(at + _BLOCK, last))
        at += len(block)
        if not len(block):
            block, silent, last = np.zeros(_BLOCK, np.int16), silent + 1, at
        frame = av.AudioFrame.from_ndarray(block[None], "s16", "mono")
        frame.sample_rate = RATE
        graph.push(frame)
        with suppress(BlockingIOError):  # the filters want more
            while isinstance(pulled := graph.pull(), av.AudioFrame):
                due = round((last - first) / RATE / speed * rate) - given
                if len(samples := pulled.to_ndarray()[0, :due].astype(np.int16)):
                    given += len(samples)
                    yield np.repeat(samples[:, None], channels, axis=1)
