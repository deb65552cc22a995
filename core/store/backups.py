"""Copies of a project's database, kept in its `backups` folder. `restoring.py` puts one back."""

import os
import re
import shutil
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from intentlab.core.exceptions import UserError
from intentlab.core.files import replacing, sweep_drafts
from intentlab.core.paths import SQL_PATH

FOLDER = "backups"
REASONS = {
    "rolling": "While working",
    "asked": "Asked for",
    "merge": "Before a merge",
    "restore": "Before a restore",
    "upgrade": "Before an upgrade",
}
_LATEST = 4  # of each reason
_DAYS = 5  # on which the last rolling backup is kept too
_ABANDONED = 3600  # seconds after which a draft is surely a killed process's
_STAMP = "%Y%m%d-%H%M%S-%f"  # UTC, so that names sort the same in any time zone
_NAME = re.compile(rf"(\d{{8}}-\d{{6}}-\d{{6}})-({'|'.join(REASONS)})\.sqlite")


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime
    reason: str

    @property
    def when(self) -> str:
        return f"{self.made.astimezone():%Y-%m-%d %H:%M:%S}"


def listed(folder: Path) -> list[Backup]:
    """A project's backups, the latest first."""
    return [
        Backup(path, datetime.strptime(match[1], _STAMP).replace(tzinfo=UTC), match[2])
        for path in sorted((folder / FOLDER).glob("*.sqlite"), reverse=True)
        if (match := _NAME.fullmatch(path.name))
    ]


def make(connection: sqlite3.Connection, folder: Path, reason: str) -> Backup:
    """Copy the database as it is at one moment. Writers carry on meanwhile."""
    (size,) = connection.execute(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    ).fetchone()
    if shutil.disk_usage(folder).free < 2 * size:  # the room that is left belongs to new labels
        raise UserError(f"The disk is too full for a backup. Free {2 * size / 1e6:,.0f} MB.")
    made = datetime.now(UTC)
    path = folder / FOLDER / f"{made:{_STAMP}}-{reason}.sqlite"
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as draft:
        connection.execute(f"VACUUM INTO {SQL_PATH}", (os.fsencode(draft),))
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
    prune(folder)
    return Backup(path, made, reason)


def prune(folder: Path) -> None:
    backups = listed(folder)
    by_reason = {reason: [b for b in backups if b.reason == reason] for reason in REASONS}
    last_of_day = {each.made.astimezone().date(): each for each in reversed(by_reason["rolling"])}
    kept = {each for group in by_reason.values() for each in group[:_LATEST]}
    kept.update(list(last_of_day.values())[-_DAYS:], by_reason["upgrade"], by_reason["asked"])
    for backup in set(backups) - kept:
        with suppress(OSError):  # Windows refuses while another process reads it
            backup.path.unlink()
    sweep_drafts((folder / FOLDER).glob(".*-draft*"), _ABANDONED)
