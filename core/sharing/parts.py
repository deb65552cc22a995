"""A part: some of a project's utterances and all of its intents, as a project with no labels."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path, PurePosixPath
from random import Random

from intentlab.core.exceptions import Damaged, UserError
from intentlab.core.files import check_parent, draft_folder, replacing, unused
from intentlab.core.jobs import Report
from intentlab.core.paths import SQL_PATH
from intentlab.core.store import history, sources
from intentlab.core.store.project import (
    AMONG,
    DATABASE,
    VISIBLE,
    Project,
    copy_database,
    id_list,
    is_project,
)
from intentlab.core.wording import count

PACKED = ".zip"
_RUN = 20  # consecutive utterances of a sequence that are drawn together, for their context
# Notes and extra columns stay behind with the labels, which they may well give away.
_SENT = (
    'id, source, position, text, folded, split, sequence, speaker, start, "end", given_id, heard,'
    " words"
)
_SETTINGS = "('identity', 'language', 'notice')"


@dataclass(frozen=True)
class Sent:
    path: Path
    colleague: str
    utterances: int
    recordings: int

    def __str__(self) -> str:
        audio = f" and {count(self.recordings, 'recording')}" if self.recordings else ""
        rows = count(self.utterances, "utterance")
        return f"Wrote {rows}{audio} for {self.colleague} to {self.path}."


def overlap(
    project: Project, size: int, seed: int, among: Sequence[int] | None = None
) -> list[int]:
    """`size` utterances at random. Labelled ones come first, as they can be compared at once."""
    where, parameters = _among(among)
    rows = project.execute(
        "SELECT id, intent IS NULL, source, sequence FROM utterances"
        f" WHERE {where} ORDER BY source, sequence, position, id",
        *parameters,
    )
    groups: tuple[list[list[int]], list[list[int]]] = [], []
    for (unlabelled, _, sequence), group in groupby(rows, lambda row: row[1:]):
        ids, step = [row[0] for row in group], 1 if sequence is None else _RUN
        groups[unlabelled].extend(ids[at : at + step] for at in range(0, len(ids), step))
    drawn: list[int] = []
    for runs in groups:
        chosen = Random(seed).sample(runs, min(len(runs), max(size - len(drawn), 0)))
        drawn += [utterance for run in chosen for utterance in run]
    return sorted(drawn[:size])


def send(
    folder: Path,
    path: Path,
    colleague: str,
    report: Report,
    ids: Sequence[int] | None = None,
    *,
    random: int | None = None,
    seed: int = 0,
    audio: bool = True,
) -> Sent:
    """The job that writes `ids` or else everything, or so many at `random`, to a folder or .zip."""
    if not (colleague := " ".join(colleague.split())):
        raise UserError("Name the colleague, so that their labels come back under that name.")
    packed = path.suffix.lower() == PACKED
    if path.exists() and not (packed and path.is_file()):
        raise UserError(f"{path} already exists. Name a new folder, or a file that ends in .zip.")
    check_parent(path)
    report.progress(0, 0, "Copying the utterances")
    with draft_folder(path.parent) as draft:
        with Project(folder) as project, Project(draft, create=True) as part:
            _fill(
                part, project, ids if random is None else overlap(project, random, seed, ids), audio
            )
            part.set_setting("annotator", colleague)
            part.set_setting("blind", [colleague])
            size = part.value("SELECT count(*) FROM utterances")
            files = {name for (name,) in part.execute("SELECT audio FROM recordings")}
        if not size:
            raise UserError("There are no utterances to send. Select some, or ask for more.")
        recordings = {name: folder / name for name in files if _is_recording(folder, name)}
        if packed:
            _pack(path, {DATABASE: draft / DATABASE} | recordings, report)
        else:
            for name, file in recordings.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, draft / name)
            draft.rename(path)
    return Sent(path, colleague, size, len(recordings))


def send_back(folder: Path, path: Path, report: Report) -> Path:
    """The job that packs a project's database, without audio or runs, for a colleague to merge."""
    if path.suffix.lower() != PACKED:
        raise UserError(f"Labels are sent back as a .zip file, and {path.name} is none.")
    with Project(folder) as project, tempfile.TemporaryDirectory() as holder:
        project.execute(f"VACUUM INTO {SQL_PATH}", os.fsencode(copy := Path(holder, DATABASE)))
        with Project(holder) as packed:  # without what has been deleted or undone
            history.forget(packed)
            sources.sweep(packed)
            packed.execute("VACUUM")
        _pack(path, {DATABASE: copy}, report)
    return path


def is_packed(path: Path) -> bool:
    """Whether `path` is a zipped project or part."""
    if path.suffix.lower() != PACKED or not zipfile.is_zipfile(path):
        return False
    with _unzipping(path) as archive:
        return _root(archive) is not None


def unpack(path: Path, into: Path) -> Path:
    """The project folder made from a .zip. Unpacking it again leads to the same, as it is now."""
    with _unzipping(path) as archive:
        root = _root(archive)
        if root is None:
            raise UserError(f"{path} holds no IntentLab project.")
        stamp = f".unpacked-{archive.getinfo(root + DATABASE).CRC:08x}"
        for earlier in into.glob(f"*/{stamp}"):
            if is_project(earlier.parent):
                return earlier.parent
        into.mkdir(parents=True, exist_ok=True)
        _check_room(path, archive.infolist(), into)
        with draft_folder(into) as draft:
            archive.extractall(draft)
            (draft / root / stamp).touch()
            return (draft / root).rename(unused(into / path.stem))


@contextmanager
def received(path: Path) -> Iterator[Project]:
    """A scratch copy of the project in a folder, .zip or database file, which stays untouched."""
    with tempfile.TemporaryDirectory() as holder:
        copy = Path(holder)
        if path.is_file() and path.suffix.lower() == PACKED:
            with _unzipping(path) as archive:
                root = _root(archive)
                wanted = () if root is None else (root + DATABASE, f"{root}{DATABASE}-wal")
                members = [each for each in archive.infolist() if each.filename in wanted]
                _check_room(path, members, copy)
                archive.extractall(copy, members)
                copy /= root or ""
        else:
            copy_database(path / DATABASE if path.is_dir() else path, copy)
        if not is_project(copy):
            raise UserError(f"{path} holds no IntentLab project.")
        try:
            project = Project(copy)
        except Damaged as error:
            raise UserError(
                f"{path} is damaged, or is no IntentLab project. Ask for the part's folder or"
                " .zip file again."
            ) from error
        except UserError as error:
            raise UserError(str(error).replace(str(copy.resolve()), str(path))) from error
        with project:
            yield project


def returns_to(project: Project, path: Path) -> bool:
    """Whether `path` is a labelled part or copy of `project`, which is itself no part."""
    with received(path) as theirs:
        related = theirs.setting("identity") == project.setting("identity")
        labelled = theirs.value("SELECT 1 FROM labels LIMIT 1")
    return bool(related and labelled and not project.setting("annotator"))


def _among(ids: Sequence[int] | None) -> tuple[str, list[str]]:
    return (VISIBLE, []) if ids is None else (f"{VISIBLE} AND id {AMONG}", [id_list(ids)])


def _fill(part: Project, project: Project, ids: Sequence[int] | None, audio: bool) -> None:
    """Everything keeps its id, by which merging finds it again."""

    def copy(table: str, columns: str, where: str = "true", *parameters: object) -> None:
        rows = project.execute(f"SELECT {columns} FROM {table} WHERE {where}", *parameters)
        names = [f'"{column[0]}"' for column in rows.description]
        places = ", ".join("?" * len(names))
        part.execute_many(f"REPLACE INTO {table} ({', '.join(names)}) VALUES ({places})", rows)

    with project.reading(), part.writing():
        where, parameters = _among(ids)
        copy("utterances", _SENT, where, *parameters)
        used = part.value("SELECT json_group_array(DISTINCT source) FROM utterances")
        copy("sources", "id, name, digest", f"id {AMONG}", used)
        if audio:
            copy("recordings", "source, audio, seconds", f"source {AMONG}", used)
        copy("marks", "*")
        copy("intents", "*")
        copy("settings", "*", f"name IN {_SETTINGS}")
        part.execute("DELETE FROM sqlite_sequence")
        copy("sqlite_sequence", "*")


def _is_recording(folder: Path, name: str) -> bool:
    """Only a file in the project's own folder is ever sent."""
    file = (folder / name).resolve()
    return file.is_file() and file.is_relative_to(folder.resolve()) and ".." not in Path(name).parts


def _pack(path: Path, files: dict[str, Path], report: Report) -> None:
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
        for done, (name, file) in enumerate(files.items()):
            report.progress(done, len(files), "Packing")
            method = zipfile.ZIP_DEFLATED if name == DATABASE else zipfile.ZIP_STORED
            archive.write(file, name, method, compresslevel=1)


@contextmanager
def _unzipping(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise UserError(f"{path} has a password. Unzip it first, and use the folder.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise UserError(f"{path} cannot be unzipped ({error}). Ask for it again.") from error


def _root(archive: zipfile.ZipFile) -> str | None:
    """What precedes the database's name: nothing, or `folder/` if a whole folder was zipped."""
    for name in sorted(archive.namelist(), key=len):
        path = PurePosixPath(name)
        if path.name == DATABASE and not path.is_absolute() and ".." not in path.parts:
            return name.removesuffix(DATABASE)
    return None


def _check_room(path: Path, members: Sequence[zipfile.ZipInfo], folder: Path) -> None:
    if (size := sum(each.file_size for each in members)) > shutil.disk_usage(folder).free:
        raise UserError(f"{path} unpacks to {size / 1e6:,.0f} MB, for which the disk is too full.")
