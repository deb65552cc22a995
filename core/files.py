"""Writing files so that a failure leaves what was there."""

import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from intentlab.core.exceptions import UserError

# Windows replaces no file that is open, if only for a moment in the window or a virus scanner.
_RETRIES = 20 if sys.platform == "win32" else 0
_PAUSE = 0.05  # seconds


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place only if the block succeeds."""
    check_parent(path)
    draft = path.with_name(f".{path.stem}-{os.getpid()}-draft{path.suffix}")
    try:
        yield draft
        _replace(draft, path)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """An empty folder under `parent`, which is deleted unless the block moves it into place."""
    # One level down, since a temporary folder itself may be read by its owner alone.
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=parent) as holder:
        (draft := Path(holder, "draft")).mkdir()
        yield draft


def sweep_drafts(drafts: Iterable[Path], seconds: float) -> None:
    """Delete the files and folders that have not changed for so long: a killed job left them."""
    for draft in drafts:
        with suppress(OSError):
            if draft.stat().st_mtime < time.time() - seconds:
                (shutil.rmtree if draft.is_dir() else os.unlink)(draft)


def check_parent(path: Path) -> None:
    if not path.parent.is_dir():
        raise UserError(f"{path} cannot be written: the folder {path.parent} does not exist.")


def unused(path: Path) -> Path:
    """`path`, or the first of `name 2`, `name 3`... that is free even where case is ignored."""
    taken = {each.name.casefold() for each in path.parent.glob("*")}
    numbered = (path.with_stem(f"{path.stem} {number}") for number in count(2))
    return next(
        each
        for each in chain([path], numbered)
        if each.name.casefold() not in taken and not each.exists()
    )


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _replace(draft: Path, path: Path) -> None:
    for _ in range(_RETRIES):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(_PAUSE)
    try:
        draft.replace(path)
    except PermissionError as error:
        raise UserError(
            f"{path} cannot be replaced. Close it in any other program, or pick another name."
        ) from error
