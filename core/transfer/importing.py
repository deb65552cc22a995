"""Importing files: all of them or none, as one undo step.

Rows go in as short transactions under a source id that is only reserved, so labelling carries on
meanwhile and nothing shows. One small edit at the end adds the sources and their intents.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from pathlib import Path

from filelock import FileLock

from intentlab.core.exceptions import UserError
from intentlab.core.formats.base import Reading
from intentlab.core.jobs import Report
from intentlab.core.store import intents, sources
from intentlab.core.store.history import edit
from intentlab.core.store.project import AMONG, Project, id_list
from intentlab.core.store.utterances import searchable
from intentlab.core.text.normalise import guess_language
from intentlab.core.transfer.parsing import Parsed, parse
from intentlab.core.wording import count, some

DEFAULT_ANNOTATOR = "imported"
_BATCH = 5_000  # rows; about as many as can be written between two key presses
_RENAMED = {"id": "given_id", "label": "intent", "flag_note": "note"}

# More work on the new sources, done while they are still hidden, so that a failure imports nothing.
Prepare = Callable[[Project, Sequence[int]], None]


@dataclass(frozen=True)
class Imported:
    sources: list[int]
    utterances: int
    labelled: int
    new_intents: int  # that rows are labelled with, so not mere parents
    notes: list[str]

    def __str__(self) -> str:
        return (
            f"Imported {count(self.utterances, 'utterance')} ({self.labelled:,} labelled)"
            f" and {count(self.new_intents, 'new intent')}."
        )


def import_files(
    folder: Path,
    files: Sequence[tuple[Path, Reading]],
    report: Report,
    *,
    annotator: str = DEFAULT_ANNOTATOR,
    again: bool = False,
) -> Imported:
    """The import job. It creates the project if there is none, once every file has been read."""
    return import_parsed(folder, parse_all(files, report), report, annotator, again)


def parse_all(files: Sequence[tuple[Path, Reading]], report: Report) -> list[Parsed]:
    parsed = []
    for done, (path, reading) in enumerate(files):
        report.progress(done, len(files), "Reading")
        parsed.append(parse(path, reading))
    return parsed


def import_parsed(
    folder: Path,
    files: Sequence[Parsed],
    report: Report,
    annotator: str,
    again: bool,
    prepare: Prepare | None = None,
) -> Imported:
    if not files:
        raise UserError("Name a file to import.")
    if not annotator.strip():
        raise UserError("The annotator needs a name.")
    _refuse_too_many(_identities(name for file in files for name in file.labels))
    if not again:
        _refuse_repeats({}, files)
    with Project(folder, create=True) as project:
        if not again:
            _refuse_repeats({s.digest: s.name for s in sources.load(project).values()}, files)
        return store(project, files, report, annotator.strip(), prepare)


def store(
    project: Project,
    files: Sequence[Parsed],
    report: Report,
    annotator: str = DEFAULT_ANNOTATOR,
    prepare: Prepare | None = None,
) -> Imported:
    names = list(dict.fromkeys(name for file in files for name in file.labels))
    total = sum(map(len, files))
    with FileLock(project.folder / ".import.lock"):
        sources.sweep(project)  # what a killed or undone import left
        source_ids = project.reserve_ids("sources", len(files))
        expected = _expected_ids(project, names)
        intent_of = {name: expected[intents.identity(name)] for name in names}
        done = 0
        for source, file in zip(source_ids, files, strict=True):
            for written in _write_rows(project, source, file, intent_of, annotator):
                done += written
                report.progress(done, total, "Importing")
        if prepare:
            prepare(project, source_ids)

        title = files[0].name if len(files) == 1 else count(len(files), "file")
        with edit(project, f"Import {title}"):
            if not project.value("SELECT 1 FROM sources"):
                project.set_setting("language", guess_language(max(files, key=len).columns["text"]))
            before = intents.load(project).keys()
            used = intents.ensure(project, names, expected)
            for name, actual in used.items():
                if actual != intent_of[name]:  # the user changed the intents meanwhile
                    _repoint(project, source_ids, intent_of[name], actual)
            for source, file in zip(source_ids, files, strict=True):
                sources.add(project, file.name, file.digest, file.extra_names, reserved=source)
    created = len(set(used.values()) - before)
    labelled = sum(sum(file.labels.values()) for file in files)
    return Imported(list(source_ids), total, labelled, created, _notes(files))


def _notes(files: Sequence[Parsed]) -> list[str]:
    """Each note once, however many files it is about."""
    about: dict[str, list[str]] = {}
    for file in files:
        for note in file.notes:
            about.setdefault(note, []).append(file.name)
    return [f"{some(names, 2)}: {note}" for note, names in about.items()]


def _identities(names: Iterable[str]) -> list[str]:
    """Of these intents and their parents."""
    paths = (path for name in dict.fromkeys(names) for path in intents.lineage(name))
    return list(dict.fromkeys(map(intents.identity, paths)))


def _refuse_too_many(identities: Collection[str]) -> None:
    if len(identities) > intents.MAX_INTENTS:
        raise UserError(
            f"The project would have {len(identities):,} intents, and the limit is"
            f" {intents.MAX_INTENTS:,}. Check that the right column is taken for the labels."
        )


def _refuse_repeats(seen: dict[str, str], files: Sequence[Parsed]) -> None:
    for file in files:
        if file.digest in seen:
            raise UserError(
                f"{file.name} is already imported, or given twice (as {seen[file.digest]})."
                " Nothing was changed. Its rows can be added a second time (--again)."
            )
        seen[file.digest] = file.name


def _expected_ids(project: Project, names: Sequence[str]) -> dict[str, int]:
    """By identity: the id that each intent has, or will get."""
    known = {intents.identity(each.name): each.id for each in intents.load(project).values()}
    missing = [path for path in _identities(names) if path not in known]
    _refuse_too_many([*known, *missing])
    return known | dict(zip(missing, project.reserve_ids("intents", len(missing)), strict=True))


def _write_rows(
    project: Project, source: int, file: Parsed, intent_of: dict[str, int], annotator: str
) -> Iterator[int]:
    """Write a file's rows and their labels, yielding the size of each batch."""
    columns = {_RENAMED.get(role, role): iter(cells) for role, cells in file.columns.items()}
    if "intent" in columns:
        columns["intent"] = map(intent_of.get, columns["intent"])
    columns["folded"] = map(searchable, file.columns["text"])
    columns["source"] = repeat(source, len(file))
    columns["position"] = iter(range(len(file)))
    names = ", ".join(f'"{name}"' for name in columns)
    insert = f"INSERT INTO utterances ({names}) VALUES ({', '.join('?' * len(columns))})"
    rows = zip(*columns.values(), strict=True)
    now = time.time()
    while batch := list(islice(rows, _BATCH)):
        with project.writing():
            last = project.value("SELECT coalesce(max(id), 0) FROM utterances")
            project.execute_many(insert, batch)
            project.execute(
                "INSERT INTO labels (utterance, annotator, intent, time, origin)"
                " SELECT id, ?, intent, ?, 'imported' FROM utterances"
                " WHERE id > ? AND intent IS NOT NULL",
                *(annotator, now, last),
            )
        yield len(batch)


def _repoint(project: Project, source_ids: Sequence[int], old: int, new: int) -> None:
    ours = f"IN (SELECT id FROM utterances WHERE source {AMONG})"
    for table, column in (("labels", "utterance"), ("utterances", "id")):
        project.execute(
            f"UPDATE {table} SET intent = ? WHERE intent = ? AND {column} {ours}",
            *(new, old, id_list(source_ids)),
        )
