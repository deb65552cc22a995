"""Real speech and a real model. A test module names this one in `pytest_plugins`."""

import csv
import json
from dataclasses import dataclass
from itertools import islice

import av
import numpy as np
import pytest

from intentlab.asr import catalogue, corrections
from intentlab.asr.decode import BLOCK_SECONDS, RATE, Decoder
from intentlab.core import folders
from intentlab.tests import speech_model


@dataclass(frozen=True)
class Speech:
    samples: np.ndarray
    text: str
    words: list  # each with its start and end

    @property
    def seconds(self):
        return len(self.samples) / RATE

    def errors(self, heard):
        return corrections.error_rate([(self.text, heard)]).rate


@pytest.fixture(scope="session")
def vosk():
    """The folder of a Vosk model."""
    return speech_model.fetch()


@pytest.fixture(scope="session")
def speech():
    """Some lines of the demo's commentary, as `speech(first, last)`."""
    game = folders.resource("demos", "commentary", "game1.csv")
    with game.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    blocks = islice(Decoder(game.with_suffix(".opus")).mono(), 80 // BLOCK_SECONDS)
    samples = np.concatenate(list(blocks))

    def speech(first, last):
        lines = rows[first : last + 1]
        start, end = float(lines[0]["start"]) - 0.3, float(lines[-1]["end"]) + 0.3
        words = [word for line in lines for word in json.loads(line["words"])]
        return Speech(
            samples[round(start * RATE) : round(end * RATE)],
            " ".join(line["text"] for line in lines),
            [(word[0], word[1] - start, word[2] - start) for word in words],
        )

    return speech


@pytest.fixture
def record(tmp_path):
    """Write one row of samples, or two, to a file whose ending picks the format."""

    def record(samples, name="talk.wav", codec=None, *, video=False, audio=True):
        path, rows = tmp_path / name, np.atleast_2d(samples).astype(np.float32)
        path.parent.mkdir(exist_ok=True)
        layout = "mono" if len(rows) == 1 else "stereo"
        with av.open(str(path), "w") as file:
            if video:
                pictures = file.add_stream("mpeg4", rate=5, width=160, height=120)
            if audio:
                sound = file.add_stream(codec or file.default_audio_codec, RATE, layout=layout)
            if video:
                noise = np.random.default_rng(0)
                for _ in range(5 * rows.shape[1] // RATE):
                    picture = noise.integers(0, 255, (120, 160, 3), np.uint8)
                    file.mux(pictures.encode(av.VideoFrame.from_ndarray(picture)))
                file.mux(pictures.encode())
            if audio:
                for at in range(0, rows.shape[1], 1600):
                    piece = np.ascontiguousarray(rows[:, at : at + 1600])
                    frame = av.AudioFrame.from_ndarray(piece, "fltp", layout)
                    frame.sample_rate, frame.pts = RATE, at
                    file.mux(sound.encode(frame))
                file.mux(sound.encode())
        return path

    return record


@pytest.fixture
def mirror(server, tmp_path, monkeypatch):
    """The folder that stands in for Vosk's site. No model of this machine's own is in sight."""
    address, served = server
    # First, since the library reads the environment once, on import, and later tests need it.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv(catalogue.MIRROR_VARIABLE, address)
    monkeypatch.delenv("VOSK_MODEL_PATH", raising=False)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "user"))
    monkeypatch.setenv("HF_ENDPOINT", address)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    return served
