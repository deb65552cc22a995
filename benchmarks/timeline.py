"""The timeline on a 3-hour, stereo, variable-bitrate MP3 with 4,000 utterances. Needs no corpus.

Playback is taken from the stream that a sound device would be given, so its latency is left out.
"""

import json
import os
import random
import sys
from pathlib import Path

import av
import numpy as np
import psutil
from driving import open_shell, painted
from harness import measure, scratch, show
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from intentlab.asr import recordings, waves
from intentlab.asr.playback import stream
from intentlab.core.store import intents
from intentlab.core.store.project import Project

RATE = 22_050
MINUTE = 85
SOUND = MINUTE * 60 + 0.35
PREPARE = (
    "import sys; from intentlab.asr import waves; from intentlab.core.jobs import Report;"
    "waves.prepare(sys.argv[1], 1, Report())"
)


def write_mp3(path: Path, minutes: int) -> None:
    """Noise that swells and stops, so that the bitrate varies, and one loud beep at `SOUND`."""
    noise = np.random.default_rng(0).normal(0, 0.02, (2, RATE)).astype(np.float32)
    with av.open(str(path), "w") as file:
        track = file.add_stream("libmp3lame", RATE, layout="stereo")
        track.options = {"flags": "+qscale", "global_quality": "826", "compression_level": "9"}
        for second in range(minutes * 60):
            samples = noise * np.float32(second % 7 == 0)
            if second == int(SOUND):
                first = round(SOUND % 1 * RATE)
                samples[:, first : first + 2205] += 0.6 * np.sin(np.arange(2205) * 0.125)
            frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
            frame.sample_rate, frame.pts = RATE, second * RATE
            file.mux(track.encode(frame))
        file.mux(track.encode())


def make_project(folder: Path, minutes: int) -> Path:
    write_mp3(audio := folder.with_suffix(".mp3"), minutes)
    text = ["the", "runner", "goes", "and", "the", "throw", "is", "late"]
    with Project(folder, create=True) as project:
        recordings.update(project, recordings.add(project, audio, "digest"), status="done")
        kinds = [intents.create(project, f"event:kind {number}") for number in range(20)]
        rows = [
            (start, " ".join(text), random.choice(kinds), json.dumps(words))
            for start in np.arange(0, minutes * 60 - 2, 2.7).tolist()
            for words in [
                [(w, start + n / 4, start + n / 4 + 0.2, n / 7) for n, w in enumerate(text)]
            ]
        ]
        project.execute_many(
            'INSERT INTO utterances (source, sequence, position, start, "end", text, intent, words)'
            " VALUES (1, 'game', ?1, ?1, ?1 + 2, ?2, ?3, ?4)",
            rows,
        )
    return folder


def timing(wave: waves.Wave) -> None:
    drawn = SOUND - 2 + 0.004 * np.argmax(wave.outline(SOUND - 2, 0.004, 1000) > 0.3)
    show(f"Sound at minute {MINUTE}: drawn off by", abs(drawn - SOUND) * 1e3, "ms", at_most=50)
    for speed in (0.5, 1, 2):
        errors = []
        for _ in range(100):
            next(stream(wave, random.uniform(0, wave.seconds - 1), np.inf, speed, 48_000, 1))
            start = SOUND - random.uniform(0.2, 1)
            played = np.concatenate(list(stream(wave, start, SOUND + 0.3, speed, 48_000, 1)))
            errors.append(start + speed * np.argmax(np.abs(played) > 10_000) / 48_000 - SOUND)
        worst = np.abs(errors).max() * 1e3
        show(f"  played at {speed}x, worst of 100 seeks there and away", worst, "ms", at_most=50)


def window(folder: Path) -> None:
    shell = open_shell(None)
    opening = painted(lambda: shell.open(folder))
    show("Window with its waveform, opened and painted", opening / 1e3, "s", at_most=1)
    page = shell.page
    page.session.jobs.started.connect(lambda job: job.cancel())  # no learner competes
    track, before = page.timeline.track, psutil.Process().memory_info().rss

    def slow(step) -> float:
        return float(np.percentile([painted(step) for _ in range(200)], 95)) / 1e3

    for span in (2, 30, 300, 10_000):
        rate = 1 / slow(lambda span=span: track.show(random.uniform(0, track.seconds - span), span))
        show(f"Scrolling with {span:,} s in view, 95th percentile", rate, "fps", at_least=30)
    show("Growth of the window's memory", (psutil.Process().memory_info().rss - before) / 1e6, "MB")
    track.show(0, 30)
    down = slow(lambda: QTest.keyClick(page.desk.table, Qt.Key.Key_Down))
    show("Next row, painted, 95th percentile", down * 1e3, "ms", at_most=20)
    shell.close()


def main() -> None:
    random.seed(0)
    with scratch() as folder:
        os.environ["INTENTLAB_HOME"] = str(folder / "home")
        for minutes in (10, 180):
            project = make_project(folder / str(minutes), minutes)
            done = measure(sys.executable, "-c", PREPARE, project)
            show(f"Decoding {minutes} minutes, once", done.seconds, "s")
            show("  peak memory", done.megabytes, "MB", at_most=300)
        with Project(project) as opened:
            timing(waves.of(recordings.get(opened, 1)))
        window(project)


if __name__ == "__main__":
    main()
