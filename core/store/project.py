"""A project: one folder with one SQLite file, its audio and its runs."""

import getpass
import json
import shutil
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count, islice
from math import inf
from pathlib import Path
from typing import Any, Self

from sqlite_utils import Database

from intentlab.core.exceptions import Damaged, UserError, is_damage
from intentlab.core.files import replacing
from intentlab.core.store import backups
from intentlab.core.store.schema import migrations

DATABASE = "project.sqlite"
SUSPECT = ".damaged"  # while this file is there, every opening checks the whole database
LOCK_TIMEOUT = 10  # seconds to wait for another writer
_BRIEF_TIMEOUT = 1.5
_BRIEF_STEPS = 40  # of 10,000 SQLite instructions each
_CHECKED = 32_000_000  # bytes; a database up to this size is checked whenever it is opened
_CHECKED_FOR_WINDOW = 8_000_000
# Between checkpoints the main file rests and the log only grows, so the folder can be copied in any
# order while it is in use. This makes them rare: one in about 1,500 labels.
_LOG_PAGES = 16_000

AMONG = "IN (SELECT value FROM json_each(?))"  # takes `id_list(ids)`
VISIBLE = "+source IN (SELECT id FROM sources)"  # the + keeps SQLite to a plain scan


class TooLong(Exception):
    """See `Project.briefly`."""


def id_list(ids: Iterable[int]) -> str:
    """Any number of ids, NumPy's included, as the one parameter of `AMONG`."""
    digits = map(str, ids)
    pieces = iter(lambda: ",".join(islice(digits, 10_000)), "")  # other threads run between them
    return f"[{','.join(piece for piece in pieces)}]"


def is_project(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


def read_only(database: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True))


def copy_database(database: Path, folder: Path) -> None:
    """Copy a database and its log, where they exist, without opening them."""
    for ending in ("", "-wal"):
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{database}{ending}", folder / f"{DATABASE}{ending}")


class Project:
    """An open project. Each thread and each process opens its own.

    An `interactive` one, the window's, waits only briefly for a lock, and leaves the check of a
    large database to its owner.
    """

    def __init__(
        self, folder: Path | str, *, create: bool = False, interactive: bool = False
    ) -> None:
        self.folder = Path(folder).resolve()
        if not is_project(self.folder):
            if backups.listed(self.folder):
                raise Damaged(self.folder)
            if not create:
                raise UserError(f"{folder} holds no project. Import a file to start one there.")
            _create(self.folder)
        self._patience = _BRIEF_TIMEOUT if interactive else LOCK_TIMEOUT
        self._gave_up = -inf  # when a wait for the lock last failed
        self._hurried = False  # see `briefly`
        # With no isolation level, no statement opens a transaction that nobody will commit.
        connection = sqlite3.connect(self.folder / DATABASE, self._patience, isolation_level=None)
        self.db = Database(connection, execute_plugins=False)
        self.blind = False  # whether this connection's user is shown only their own labels
        try:
            self._open(interactive)
            # A part that was sent to a colleague carries their name.
            self.annotator = str(self.setting("annotator") or _user_name())
        except BaseException as error:
            self.abandon()
            if is_damage(error):
                raise Damaged(self.folder) from error
            raise

    def _open(self, interactive: bool) -> None:
        applied = {migration.name for migration in migrations.applied(self.db)}
        known = {migration.name for migration in migrations.pending(Database(memory=True))}
        if applied - known:
            raise UserError(
                f"{self.folder} was saved by a newer IntentLab. Upgrade IntentLab to open it."
            )
        if not applied:
            if self.db.table_names() and not backups.listed(self.folder):
                raise UserError(f"{self.folder / DATABASE} is not an IntentLab database.")
            raise Damaged(self.folder)
        size = (self.folder / DATABASE).stat().st_size
        small = size <= (_CHECKED_FOR_WINDOW if interactive else _CHECKED)
        if small or known - applied or (self.folder / SUSPECT).exists():
            self.check()
        if interactive:  # or each key press would write a temporary file too
            self.execute("PRAGMA temp_store = MEMORY")
        # With a write-ahead log, a job reading a million rows never holds up a key press.
        self.execute("PRAGMA journal_mode = WAL")
        self.execute("PRAGMA synchronous = FULL")
        self.execute(f"PRAGMA wal_autocheckpoint = {_LOG_PAGES}")
        self.execute("PRAGMA journal_size_limit = 0")
        if known - applied:
            backups.make(self.db.conn, self.folder, "upgrade")
            with self.writing():
                migrations.apply(self.db)

    def check(self) -> None:
        """Read every page, at about 500 MB a second, and raise if one is damaged."""
        try:
            if self.value("PRAGMA quick_check(1)") != "ok":
                raise Damaged(self.folder)
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                raise Damaged(self.folder) from error
            raise
        (self.folder / SUSPECT).unlink(missing_ok=True)

    def distrust(self) -> None:
        """Write no more, and have every later opening check the whole database."""
        with suppress(OSError, sqlite3.Error):
            (self.folder / SUSPECT).touch()
            self.execute("PRAGMA query_only = ON")

    def abandon(self) -> None:
        """Close without moving the write-ahead log into the main file, which stays as it is."""
        log = self.folder / f"{DATABASE}-wal"
        with ExitStack() as stack:
            # The last connection to close moves the log, unless it is read-only.
            with suppress(OSError, sqlite3.Error):
                if log.stat().st_size:
                    last = stack.enter_context(read_only(self.folder / DATABASE))
                    last.execute("PRAGMA schema_version")
            self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is not None and is_damage(error):
            self.distrust()
            self.abandon()
        else:
            self.close()

    def close(self) -> None:
        self.db.close()

    @property
    def name(self) -> str:
        return self.folder.name

    def execute(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self.db.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.writing():
            self.db.conn.executemany(sql, rows)

    def value(self, sql: str, *parameters: object) -> Any:
        """The first cell of a query, or None if it has no rows."""
        rows = self.execute(sql, *parameters).fetchall()
        return rows[0][0] if rows else None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing, outside the undo history. Blocks nest."""
        if self.db.conn.in_transaction:
            yield
            return
        # Taking the lock first makes a second writer wait instead of fail.
        self._take_lock()
        try:
            yield
            self.db.commit()
        except BaseException:
            self.db.rollback()
            raise

    def _take_lock(self) -> None:
        """SQLite's own wait backs off, and can miss every gap between an import's batches."""
        now = time.monotonic()
        # Just after a failure the wait is short, or a burst of keys would freeze the window.
        deadline = now + self._patience / (10 if now - self._gave_up < self._patience else 1)
        self.execute("PRAGMA busy_timeout = 2")
        try:
            while not self.db.conn.in_transaction:
                try:
                    self.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                        raise
                    if self._hurried:
                        raise TooLong from error
                    if time.monotonic() > deadline:
                        self._gave_up = time.monotonic()
                        raise
        finally:
            self.execute(f"PRAGMA busy_timeout = {1000 * self._patience:.0f}")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Several queries that see the project at one moment."""
        with self.db.atomic():
            yield

    @contextmanager
    def briefly(self) -> Iterator[None]:
        """Raise `TooLong`, and so roll back, rather than wait for the lock or work for 10 ms."""
        calls, self._hurried = count(), True
        self.db.conn.set_progress_handler(lambda: next(calls) == _BRIEF_STEPS, 10_000)
        try:
            yield
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname == "SQLITE_INTERRUPT":
                raise TooLong from error
            raise
        finally:
            self._hurried = False
            self.db.conn.set_progress_handler(None, 0)

    def reserve_ids(self, table: str, number: int) -> range:
        """Ids for rows that will be inserted later, which other rows may already refer to."""
        with self.writing():
            last = self.value(
                "UPDATE sqlite_sequence SET seq = seq + ? WHERE name = ? RETURNING seq",
                number,
                table,
            )
        return range(last - number + 1, last + 1)

    def setting(self, name: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM settings WHERE name = ?", name)
        return default if stored is None else json.loads(stored)

    def set_setting(self, name: str, value: object) -> None:
        self.execute("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    @property
    def language(self) -> str:
        """`en`, `ja` or `other`."""
        return str(self.setting("language", "en"))

    def has_long_log(self) -> bool:
        """Whether the next commit may have to move or cut the write-ahead log, which is slow."""
        with suppress(OSError):
            return (self.folder / f"{DATABASE}-wal").stat().st_size > _LOG_PAGES * 4_096 // 2
        return False

    def checkpoint(self) -> None:
        """Move the write-ahead log into the main file, without waiting for anyone."""
        self.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()


def _create(folder: Path) -> None:
    """The database appears whole or not at all, so an empty one always means damage."""
    from filelock import FileLock  # slow to import, and seldom needed

    if folder.is_file():
        raise UserError(f"{folder} is a file, and a project is a folder. Pick another name.")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".import.lock"):
        if not is_project(folder):
            with replacing(folder / DATABASE) as draft, closing(Database(draft)) as db:
                with db.atomic():
                    migrations.apply(db)
                db.execute("PRAGMA journal_mode = WAL")


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # an account with no name, as in some containers
        return "annotator"
