"""Vosk: one model shared by every thread, and a Kaldi recogniser for each stretch."""

import json
import locale
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np
import vosk

from intentlab.asr.engines import Task
from intentlab.asr.samples import RATE
from intentlab.core.exceptions import UserError
from intentlab.core.paths import ascii_path
from intentlab.core.store.utterances import Word
from intentlab.core.text.normalise import fold, has_japanese

_BYTES_A_SECOND = 2 * RATE

# Vosk adapts to a voice over some seconds, which a short stretch lacks, so it hears the opening
# of one twice and the first time does not count.
_SHORT, _REHEARSAL = 22, 10  # seconds
_BREATH = bytes(_BYTES_A_SECOND // 5)
_UNKNOWN = {"[unk]", "<unk>", "<UNK>"}
_LONGEST_WORD = 12  # characters, in text without spaces


class Vosk:
    def __init__(self, folder: Path, hurried: bool) -> None:
        self._folder = folder
        self._spelt = lru_cache(1 << 15)(self._spell)
        with self._explained(), _tuned(folder, hurried) as path:
            self._model = vosk.Model(path)

    def check(self, task: Task) -> None:
        if task.phrases and not _grows_its_graph(self._folder):
            raise UserError(
                f"{self._folder.name} has a fixed vocabulary and cannot be biased."
                " Use a small or an lgraph model, or turn the bias off."
            )
        with self._explained():  # some damage shows only once there is audio
            self._hear(task.audio)

    def recognise(self, task: Task) -> list[Word]:
        short = len(task.audio) <= _SHORT * _BYTES_A_SECOND and not task.hurried
        lead = task.audio[: _REHEARSAL * _BYTES_A_SECOND] + _BREATH if short else b""
        skip = len(lead) / _BYTES_A_SECOND
        return [
            word._replace(start=word.start - skip, end=word.end - skip)
            for word in self._biased(lead + task.audio, task)
            if word.start + word.end > 2 * skip
        ]

    def _biased(self, audio: bytes, task: Task) -> list[Word]:
        words = self._hear(audio)
        if not task.phrases or not words:
            return words
        # A grammar replaces the language model, and would force all speech onto its words. With
        # the first hearing in it, the project's wording wins only where it fits the sound.
        phrases = [*filter(None, map(self._spelt, task.phrases)), " ".join(w.text for w in words)]
        return self._hear(audio, json.dumps(phrases, ensure_ascii=False))

    def _hear(self, audio: bytes, *grammar: str) -> list[Word]:
        # A new one each time: a recogniser keeps all of the graph that it has ever visited.
        recogniser = vosk.KaldiRecognizer(self._model, RATE, *grammar)
        recogniser.SetWords(True)
        # In one piece, since Vosk would otherwise cut it every 20 s, even inside a word.
        recogniser.AcceptWaveform(_dithered(audio))
        return [
            Word(each["word"], each["start"], each["end"], round(each["conf"], 3))
            for each in json.loads(recogniser.FinalResult()).get("result", ())
            if each["word"] not in _UNKNOWN
        ]

    def _spell(self, phrase: str) -> str:
        """A phrase in the model's own words, without those that it lacks."""
        words = []
        for rest in re.findall(r"\w+(?:'\w+)*", fold(phrase)):
            while rest:
                sizes = range(_LONGEST_WORD, 0, -1) if has_japanese(rest) else [len(rest)]
                size = next((size for size in sizes if self._knows(rest[:size])), 0)
                words += [rest[:size]] if size else []
                rest = rest[size or sizes[-1] :]
        return " ".join(words)

    def _knows(self, word: str) -> bool:
        return bool(self._model.vosk_model_find_word(word) >= 0)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError:
            raise
        except Exception as error:  # Vosk raises nothing more exact
            raise UserError(
                f"The speech model in {self._folder} is damaged or incomplete."
                " Download or unpack it again."
            ) from error


def load(folder: Path, hurried: bool) -> Vosk:
    locale.setlocale(locale.LC_NUMERIC, "C")  # with a decimal comma, Vosk writes invalid JSON
    vosk.SetLogLevel(-3)
    return Vosk(folder, hurried)


def _dithered(audio: bytes) -> bytes:
    """Seeded noise in place of Vosk's own, so that the same audio always gives the same words."""
    samples = np.frombuffer(audio, np.int16).clip(-32767, 32766)
    return bytes((samples + np.random.default_rng(0).integers(-1, 2, len(samples), np.int16)).data)


@contextmanager
def _tuned(folder: Path, hurried: bool) -> Iterator[str]:
    """The path of a model like `folder` with our options, which Vosk reads only from a file."""
    if not (folder / "conf" / "model.conf").is_file():  # the old layout has no options
        with ascii_path(folder) as path:
            yield path
        return
    with tempfile.TemporaryDirectory(prefix="intentlab-") as scratch:
        for part in folder.iterdir():
            if part.is_dir() and part.name != "conf":
                _link(part, Path(scratch, part.name))
        Path(scratch, "conf").mkdir()
        for file in (folder / "conf").glob("*.conf"):
            options = file.read_text(encoding="latin-1")
            if file.name == "model.conf":
                options += _faster(options, narrow=hurried and _grows_its_graph(folder))
            elif file.name == "mfcc.conf":
                options += "\n--dither=0\n"
            Path(scratch, "conf", file.name).write_text(options, encoding="latin-1")
        with ascii_path(scratch) as path:
            yield path


def _faster(options: str, *, narrow: bool) -> str:
    """Options that override a model's own, and together halve the work."""
    # Vosk's 0.2 s suits a live microphone; longer chunks make far better matrix products.
    added = ["--frames-per-chunk=150"]
    if narrow:  # every hopeless hypothesis that is kept alive builds more of the graph
        most = re.findall(r"^--max-active=(\d+)", options, re.MULTILINE) or ["7000"]
        added += ["--min-active=20", f"--max-active={max(int(most[-1]) // 4, 750)}"]
    return "".join(f"\n{option}\n" for option in added)


def _grows_its_graph(folder: Path) -> bool:
    """Small and lgraph models compose their search graph as they go, from any grammar."""
    return any(folder.glob("**/HCLr.fst"))


def _link(target: Path, link: Path) -> None:
    if sys.platform == "win32":  # a junction needs no privilege, unlike a symbolic link
        from _winapi import CreateJunction

        CreateJunction(str(target), str(link))
    else:
        link.symlink_to(target)
