"""Transcription: error rates, speed against a plain Vosk loop, and memory over three hours.

Name any of `errors`, `speed`, `whisper` and `memory` to run only those parts.
"""

import csv
import json
import random
import sys
import wave
from pathlib import Path

import numpy as np
from harness import data, intentlab, measure, scratch, show

from intentlab.asr.corrections import error_rate
from intentlab.asr.decode import Decoder
from intentlab.asr.samples import RATE, pcm
from intentlab.core.store import utterances
from intentlab.core.store.project import Project
from intentlab.tests import speech_model

# One recogniser a file, fed a quarter of a second at a time, as in Vosk's own example.
PLAIN = """
import json, sys, wave, vosk
vosk.SetLogLevel(-1)
model = vosk.Model(sys.argv[1])
for path in sys.argv[2:]:
    recogniser, results = vosk.KaldiRecognizer(model, 16000), []
    recogniser.SetWords(True)
    with wave.open(path) as file:
        while chunk := file.readframes(4000):
            if recogniser.AcceptWaveform(chunk):
                results.append(recogniser.Result())
    print(" ".join(json.loads(each)["text"] for each in [*results, recogniser.FinalResult()]))
"""
MODEL = speech_model.fetch()


def clips(corpus):
    with (data() / corpus / "index.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [(data() / corpus / row["path"], row["transcript"]) for row in rows]


def samples(path):
    return pcm(np.concatenate(list(Decoder(path).mono())))


def write(path, pieces):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        for piece in pieces:
            file.writeframes(piece.tobytes())
    return path


def long_recording(path, minutes, gap=0):
    """The English clips, shuffled anew each time round, with `gap` seconds of hiss after each."""
    chance, spoken = random.Random(0), [(samples(file), text) for file, text in clips("speech-en")]
    hiss = np.random.default_rng(0).normal(0, 30, gap * RATE).astype(np.int16)
    chosen, length = [], 0
    while length < minutes * 60 * RATE:
        chosen += chance.sample(spoken, len(spoken))
        length += sum(len(audio) + len(hiss) for audio, _ in spoken)
    write(path, (piece for audio, _ in chosen for piece in (audio, hiss)))
    return path, " ".join(text for _, text in chosen)


def transcribe(files, model=MODEL, *flags):
    """The whole command, and each file's text."""
    with scratch() as folder:
        run = intentlab("transcribe", folder / "p", *files, "--model", model, "--json", *flags)
        with Project(folder / "p") as project:
            found = [
                utterances.of_source(project, each["source"]) for each in json.loads(run.output)
            ]
    return run, [" ".join(row.text for row in rows) for rows in found]


def plain(files):
    run = measure(sys.executable, "-c", PLAIN, MODEL, *files)
    return run, run.output.splitlines()


def percent(right, heard):
    return 100 * error_rate(list(zip(right, heard, strict=True))).rate


def errors(folder):
    paths, right = zip(*clips("speech-en"), strict=True)
    waves = [write(folder / f"{path.stem}.wav", [samples(path)]) for path in paths]
    # Vosk dithers at random, which moves these 299 words by about half a point from run to run.
    peer = np.mean([percent(right, plain(waves)[1]) for _ in range(3)])
    ours = np.mean([percent(right, transcribe(paths)[1]) for _ in range(3)])
    show("speech-en, word errors of a plain Vosk loop, mean of 3", peer, "%")
    show("speech-en, word errors with Vosk, mean of 3", ours, "%", at_most=round(peer, 2))
    formats = json.loads(transcribe([data() / "audio-formats"])[0].output)
    done = sum(each["status"] == "done" for each in formats)
    show("audio-formats, files transcribed", done, at_least=len(formats))


def speed(folder):
    for name, gap in (("dense speech", 0), ("speech with long silences", 13)):
        path, right = long_recording(folder / "long.wav", 10, gap)
        (peer, peer_text), (ours, text) = plain([path]), transcribe([path])
        allowed = round(percent([right], peer_text) + 0.5, 2)
        show(f"{name}: a plain Vosk loop", peer.seconds, "s")
        show(
            f"{name}: the whole command, times as fast",
            peer.seconds / ours.seconds,
            "x",
            at_least=1.8,
        )
        show(f"{name}: word errors of the plain loop", percent([right], peer_text), "%")
        show(f"{name}: word errors", percent([right], text), "%", at_most=allowed)
        if not gap:
            single, _ = transcribe([path], MODEL, "--workers", 1)
            show(f"{name}: all workers against one", single.seconds / ours.seconds, "x")


def whisper(folder):
    for model in ("openai/whisper-tiny", "openai/whisper-base"):
        for corpus, unit in (("speech-en", "word"), ("speech-ja", "character")):
            paths, right = zip(*clips(corpus), strict=True)
            show(
                f"{corpus}, {unit} errors with {model}",
                percent(right, transcribe(paths, model)[1]),
                "%",
            )


def memory(folder):
    model = plain([])[0].megabytes - measure(sys.executable, "-c", "import vosk").megabytes
    show("the speech model", model, "MB")
    for minutes in (20, 180):
        run, _ = transcribe(
            [long_recording(folder / "long.wav", minutes)[0]], MODEL, "--workers", 2
        )
        beyond = run.megabytes - model
        show(
            f"{minutes} minutes of dense speech: all processes, beyond the model",
            beyond,
            "MB",
            at_most=300,
        )
    show("180 minutes of dense speech: the whole command", run.seconds, "s")


if __name__ == "__main__":
    with scratch() as shared:
        for part in (errors, speed, whisper, memory):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(shared))
