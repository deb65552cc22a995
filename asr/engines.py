"""The one interface to the recognisers: some audio in, timed words out."""

import gc
import platform
import threading
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from intentlab.core.exceptions import UserError

if TYPE_CHECKING:  # the store is slow to import, and a command that starts a job has no use for it
    from intentlab.core.store.utterances import Word


@dataclass(frozen=True)
class Engine:
    title: str
    module: str  # has `load(folder, hurried) -> Recogniser`; imported only where it runs
    longest: float  # seconds of audio in one task
    most_tasks: int  # at once; any further cores go to each task as threads


ENGINES = {
    "vosk": Engine("Vosk", "intentlab.asr.vosk_engine", longest=45, most_tasks=256),
    "whisper": Engine("Whisper", "intentlab.asr.whisper_engine", longest=29, most_tasks=2),
}


@dataclass(frozen=True)
class Task:
    """All that a worker needs, besides the model's files."""

    engine: str
    folder: Path
    audio: bytes = bytes(8000)  # 16-bit samples at 16 kHz
    name: str = ""  # of the model, for a worker that does not have that folder
    language: str = "auto"
    likely_language: str = "en"
    phrases: tuple[str, ...] = ()  # wording to favour
    threads: int = 1
    hurried: bool = False  # whether a rare extra error is a fair price for twice the speed


class Recogniser(Protocol):
    def check(self, task: Task) -> None:
        """Raise `UserError` unless tasks like this one can be done."""

    def recognise(self, task: Task) -> list["Word"]:
        """Times count from the start of the task's audio. Many threads may call this at once."""


_loading = threading.Lock()


def check(task: Task) -> None:
    """Load the model in this process, and try it."""
    _recogniser(task).check(task)


def recognise(task: Task) -> list["Word"]:
    return _recogniser(task).recognise(task)


def unload() -> None:
    """Let go of the model's files, which Windows cannot move while they are mapped."""
    _load.cache_clear()
    gc.collect()


def _recogniser(task: Task) -> Recogniser:
    with _loading:
        return _load(task.engine, task.folder, task.name, task.hurried)


@lru_cache(maxsize=1)
def _load(engine: str, folder: Path, name: str, hurried: bool) -> Recogniser:
    if not folder.is_dir():
        from intentlab.asr.models import find

        if not (own := find(name)) or not own.folder:
            raise UserError(f"The worker on {platform.node()} lacks {name}. Install it there.")
        folder = own.folder
    recogniser: Recogniser = import_module(ENGINES[engine].module).load(folder, hurried)
    return recogniser
