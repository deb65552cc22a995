"""IntentLab from Python, without the window. These names are the supported ones."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from intentlab.core.exceptions import UserError, explain
from intentlab.core.formats.base import Reading
from intentlab.core.jobs import Report
from intentlab.core.models import model_named
from intentlab.core.store import intents, labels, utterances
from intentlab.core.store.history import edit
from intentlab.core.store.project import Project
from intentlab.core.store.snapshot import Snapshot
from intentlab.core.training import runs
from intentlab.core.training.plan import Plan
from intentlab.core.training.predictor import Prediction, Predictor, load_predictor

__all__ = ["Lab", "Prediction", "Predictor", "UserError", "load_model"]

Record = dict[str, Any]
Place = Path | str


@contextmanager
def _explained() -> Iterator[None]:
    """A missing file or a locked project raises `UserError` too."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        if (sentence := explain(error)) is None:
            raise
        raise UserError(sentence) from error


def _path(place: Place) -> Path:
    return Path(place).expanduser()


def _refuse_unknown(owner: str, given: Iterable[str], *kinds: type) -> None:
    known = [field.name for kind in kinds for field in fields(kind)]
    if unknown := set(given) - set(known):
        raise UserError(f"{owner} has no option “{min(unknown)}”. It has {', '.join(known)}.")


def load_model(folder: Place) -> Predictor:
    """Load a run that was exported as a folder."""
    return Predictor.load(_path(folder))


class Lab:
    """A project. It holds nothing open between calls, so the window may be using it too.

    A `run` is a number, a name or `last`. Bad input raises `UserError` and changes nothing.
    """

    @_explained()
    def __init__(self, folder: Place, *, create: bool = False) -> None:
        with Project(_path(folder), create=create) as project:
            self.folder = project.folder

    def __repr__(self) -> str:
        return f"Lab({str(self.folder)!r})"

    @_explained()
    def import_files(
        self, *files: Place, annotator: str = "imported", again: bool = False, **reading: Any
    ) -> Record:
        """Import as one undo step, and return what `intentlab import --json` prints.

        `reading` takes `split`, `columns`, `sequence_per_file`...
        """
        from intentlab.asr.timed_import import import_with_audio

        _refuse_unknown("Importing", reading, Reading)
        for name in reading.keys() & {"columns", "parts"}:
            given = reading[name]
            if isinstance(given, str):
                given = given.split(",") if name == "columns" else [given]
            reading[name] = tuple(given)
        readings = [(_path(file), Reading(**reading)) for file in files]
        return asdict(
            import_with_audio(self.folder, readings, Report(), annotator=annotator, again=again)
        )

    @_explained()
    def export(self, file: Place) -> None:
        """Write every utterance to a file whose ending picks the format."""
        from intentlab.core.transfer.exporting import export

        export(self.folder, _path(file), Report())

    @_explained()
    def utterances(self) -> list[Record]:
        """Every utterance in order: id, text, label, split, sequence, speaker, start and end."""
        with Project(self.folder) as project, project.reading():
            snapshot = Snapshot(project)
            found = utterances.fetch(project, ids := snapshot.ids.tolist())
        names = {intent.id: intent.name for intent in snapshot.intents.values()}
        return [
            {"id": each.id, "text": each.text, "label": names.get(each.intent or 0)}
            | {key: getattr(each, key) for key in ("split", "sequence", "speaker", "start", "end")}
            for each in map(found.__getitem__, ids)
        ]

    @_explained()
    def label(self, ids: Iterable[int], intent: str | None, annotator: str | None = None) -> None:
        """Label as one undo step, creating the intent if it is new. None clears the labels."""
        ids = [int(each) for each in ids]
        with Project(self.folder) as project, edit(project, "Label from Python"):
            project.annotator = annotator or project.annotator
            if missing := set(ids) - utterances.fetch(project, ids).keys():
                raise UserError(f"{project.name} has no utterance with the id {min(missing)}.")
            chosen = None if intent is None else intents.ensure(project, [intent])[intent]
            labels.label(project, ids, chosen)

    @_explained()
    def train(self, model: str, **options: Any) -> Record:
        """Train with the options of `intentlab train`, and return what its `--json` prints."""
        from intentlab.core.training.train import train

        kind = model_named(model)
        _refuse_unknown(model, options, kind, Plan)
        # A sweep over a NumPy range gives NumPy's own numbers.
        options = {k: v.item() if isinstance(v, np.generic) else v for k, v in options.items()}
        shared = options.keys() & {field.name for field in fields(Plan)}
        plan = Plan(**{name: options.pop(name) for name in shared})
        return train(self.folder, kind(**options), plan, Report()).summary()

    @_explained()
    def runs(self) -> list[Record]:
        with Project(self.folder) as project:
            return [run.summary() for run in runs.load_all(project)]

    @_explained()
    def errors(self, run: int | str = "last", *, top: int = 20, parents: bool = False) -> Record:
        """What `intentlab errors --json` prints."""
        from intentlab.core.inspection.facts import run_facts

        with Project(self.folder) as project:
            level = "parent" if parents else "intent"
            return run_facts(project, runs.find(project, run), level, top)

    @_explained()
    def model(self, run: int | str = "last") -> Predictor:
        with Project(self.folder) as project:
            return load_predictor(project, runs.find(project, run).id)

    @_explained()
    def export_model(self, folder: Place, run: int | str = "last") -> None:
        """Write a folder for `load_model`."""
        from intentlab.core.training.exporting import export_run

        export_run(self.folder, self._number(run), _path(folder), Report())

    @_explained()
    def export_report(self, file: Place, run: int | str = "last") -> None:
        from intentlab.core.inspection.report import write_report

        write_report(self.folder, self._number(run), _path(file), Report())

    def _number(self, run: int | str) -> int:
        with Project(self.folder) as project:
            return runs.find(project, run).id
