"""Any audio or video file as a stream of 16 kHz samples, in flat memory.

All times in a project count these samples from the first one, whatever the file's own stamps say.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from intentlab.asr.samples import RATE, Samples
from intentlab.asr.truncation import ends_early, ends_inside_frame
from intentlab.core.exceptions import UserError

BLOCK_SECONDS = 4


_OPPOSED = 4  # how much more energy the channels' difference has than their sum, if out of phase


@dataclass(frozen=True)
class Facts:
    """What a file's header claims. Its length may be missing or wrong."""

    seconds: float | None
    channels: int
    video: bool


def open_media(path: Path) -> InputContainer:
    """A file that has an audio track."""
    with path.open("rb"):  # a missing or forbidden file is explained as any other is
        pass
    try:
        # A playlist in disguise must not reach the network; `rec:1.mp3` must not pass for a URL.
        container = av.open(
            str(path.resolve()), options={"protocol_whitelist": "file"}, metadata_errors="ignore"
        )
    except av.FFmpegError as error:
        raise UserError(
            f"{path.name} is not audio or video, or is damaged or truncated. Check that it plays."
        ) from error
    if not container.streams.audio or not container.streams.audio[0].codec_context:
        container.close()
        raise UserError(f"{path.name} has no audio track. Pick a file with sound.")
    return container


def probe(path: Path) -> Facts:
    """Read a file's header, and refuse the file unless some of it decodes."""
    with open_media(path) as container:
        stream = container.streams.audio[0]
        seconds = container.duration / av.time_base if container.duration else None
        if stream.duration and stream.time_base:
            seconds = float(stream.duration * stream.time_base)
        cover = av.stream.Disposition.attached_pic
        video = any(not each.disposition & cover for each in container.streams.video)
        first = next(Decoder(path).frames(container), None)
        if first is None:
            raise UserError(f"{path.name} has no audio in it. Pick a file with sound.")
        return Facts(seconds, first.layout.nb_channels, video)


class Decoder:
    """One pass over a file. `seconds` and `truncated` are final once its blocks run out."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.seconds = 0.0
        self.truncated = False
        self.damaged = 0  # packets that would not decode, and are silence instead

    def mono(self) -> Iterator[Samples]:
        """Blocks of a few seconds."""
        return mixed(self.stereo())

    def stereo(self) -> Iterator[Samples]:
        """Blocks of shape (2, samples). One channel is doubled, and more than two are mixed."""
        total = 0
        with open_media(self.path) as container:
            # A file may change its rate or channels midway, which a resampler cannot follow.
            for _, frames in groupby(self.frames(container), _shape):
                for block in _resampled(frames):
                    total += block.shape[1]
                    self.seconds = total / RATE
                    yield np.broadcast_to(block, (2, block.shape[1]))
            self.truncated |= ends_early(self.path, container, self.seconds)

    def frames(self, container: InputContainer) -> Iterator[av.AudioFrame]:
        """The first audio track as it is stored, as far as it can be read."""
        last, lost, final = None, 0, None
        try:
            for packet in container.demux(container.streams.audio[0]):
                final = packet if packet.size else final
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    lost += last is not None
                    continue
                for frame in frames:
                    if last is not None and lost:  # so that what follows keeps its time
                        yield from (_silence_like(last) for _ in range(lost))
                        self.damaged, lost = self.damaged + lost, 0
                    yield (last := frame)
        except (av.FFmpegError, IndexError):  # PyAV's word for a track that appears midway
            self.truncated = True
        if final is not None and container.format.name == "mp3":
            self.truncated |= ends_inside_frame(bytes(final))


def mixed(blocks: Iterator[Samples]) -> Iterator[Samples]:
    """Two channels as one. If they are in opposite phase, they add up instead of cancelling."""
    sign = 1
    for left, right in blocks:
        same, opposite = left + right, left - right
        alike, unlike = float(np.square(same).sum()), float(np.square(opposite).sum())
        if unlike > _OPPOSED * alike:
            sign = -1
        elif alike > unlike:
            sign = 1
        yield (same if sign > 0 else opposite) * np.float32(0.5)


def _shape(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _silence_like(frame: av.AudioFrame) -> av.AudioFrame:
    silence = av.AudioFrame(frame.format.name, frame.layout.name, frame.samples)
    silence.sample_rate = frame.sample_rate
    for plane in silence.planes:
        plane.update(bytes(plane.buffer_size))
    return silence


def _resampled(frames: Iterator[av.AudioFrame]) -> Iterator[Samples]:
    resampler = None
    for batch in _batches(frames):
        layout = "mono" if batch.layout.nb_channels == 1 else "stereo"
        resampler = resampler or av.AudioResampler("fltp", layout, RATE)
        yield from map(_samples, resampler.resample(batch))
    if resampler:
        yield from map(_samples, resampler.resample(None))


def _batches(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """A codec's frames last about 20 ms, and resampling each alone costs more than decoding it."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        if queue.samples >= BLOCK_SECONDS * frame.sample_rate and (batch := queue.read()):
            yield batch
    if queue.samples and (batch := queue.read()):
        yield batch


def _samples(frame: av.AudioFrame) -> Samples:
    return np.nan_to_num(frame.to_ndarray().astype(np.float32, copy=False), posinf=0, neginf=0)
