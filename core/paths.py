"""File names that work on every system, and in libraries that know only one encoding."""

import re
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

# Takes `os.fsencode(path)`. SQLite would open a text as UTF-8, whatever the locale.
SQL_PATH = "CAST(? AS TEXT)"

# What Windows refuses: some characters, a dot or space at the end, and the names of devices.
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_UNDECODED = re.compile(r"[\ud800-\udfff]")


def readable(name: str) -> str:
    """A file's name as text that can be stored, though it came from an archive in Shift JIS."""
    return _UNDECODED.sub("\ufffd", name)


def portable(name: str) -> str:
    """`name`, changed as little as it takes to be a file's name on any system."""
    name = _FORBIDDEN.sub("_", _UNDECODED.sub("_", name))
    return f"_{name}" if _DEVICE.match(name) else name


@contextmanager
def ascii_path(folder: str | Path) -> Iterator[str]:
    """A name for `folder` that C libraries can open on Windows, and in a locale not of UTF-8.

    It may change the working folder meanwhile, so other threads must use absolute paths.
    """
    if str(folder).isascii():
        yield str(folder)
    else:
        with chdir(folder):
            yield "."
