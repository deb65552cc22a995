"""Taking the audio track out of a video, so that a project need not hold gigabytes of pictures."""

from contextlib import suppress
from pathlib import Path

import av

from intentlab.asr.decode import open_media, probe
from intentlab.asr.truncation import ends_early
from intentlab.core.files import replacing, unused
from intentlab.core.paths import portable


def extract(video: Path, folder: Path) -> Path | None:
    """Copy the track into `folder` as it is, without encoding it again.

    None means that the whole file must do: it has no pictures, its codec fits no audio file, or it
    is truncated, which a copy would hide.
    """
    if not probe(video).video:
        return None
    with suppress(av.FFmpegError, ValueError), open_media(video) as source:
        # Only its own kind of file keeps an MP4's note of how many first samples to skip.
        kind, suffix = ("mp4", ".m4a") if "mp4" in source.format.name else ("matroska", ".mka")
        path, track = unused(folder / portable(f"{video.stem}{suffix}")), source.streams.audio[0]
        with replacing(path) as draft:
            with av.open(str(draft), "w", kind) as copy:
                stream, seconds = copy.add_stream_from_template(track), 0.0
                for packet in source.demux(track):
                    if packet.dts is not None:
                        seconds += float((packet.duration or 0) * (packet.time_base or 0))
                        packet.stream = stream
                        copy.mux(packet)
            if ends_early(video, source, seconds):
                raise ValueError("truncated")
        return path
    return None
