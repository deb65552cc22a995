"""The one exception that is shown to people as a sentence, not as a traceback."""

import sqlite3
from pathlib import Path


class UserError(Exception):
    """Something the user can mend. The message names the cause and the way out."""


_DAMAGED = (
    "The project's database is damaged, and has been left as it is. Restore a backup in the"
    " window, or with `intentlab restore`."
)


class Damaged(UserError):
    """The database of the project in `folder` failed its check."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.folder = folder

    def __str__(self) -> str:
        return f"{self.folder}: {_DAMAGED}"


_DATABASE_FAULTS = {
    "SQLITE_BUSY": (
        "The project is locked by another program or a long job, so the change was not stored."
        " Wait for it or close it, and try again."
    ),
    "SQLITE_FULL": "The disk is full, so the change was not stored. Free some space and try again.",
    "SQLITE_READONLY": "The project is read-only. Copy it to a folder that you may write to.",
    "SQLITE_CANTOPEN": "The project's database cannot be opened. Check the folder's permissions.",
    "SQLITE_IOERR": "The disk failed or is full, so the change was not stored.",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": _DAMAGED,
}


def is_damage(error: BaseException) -> bool:
    return isinstance(error, Damaged) or explain(error) == _DAMAGED


def explain(error: BaseException) -> str | None:
    """The sentence for a fault of the input or the machine, or None for a bug of ours."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, sqlite3.Error):
        name = getattr(error, "sqlite_errorname", "")
        return _DATABASE_FAULTS.get("_".join(name.split("_")[:2]))
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, ModuleNotFoundError) and error.name == "torch":
        return (
            "Whisper and sentence encoders need PyTorch, which is not installed and has no build"
            " for Intel Macs. Use Vosk, and the encoder “none”."
        )
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs or use less data."
    return None
