"""Runs as they are kept: a record in the database, and a folder with the model and predictions."""

import json
import shutil
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Event, Mark, Note, Point, Report
from intentlab.core.models import MODELS, model_named
from intentlab.core.models.base import Model
from intentlab.core.options import describe
from intentlab.core.store.project import Project
from intentlab.core.training.plan import Plan

MAX_NAME = 100  # characters
GROWTH_FILE = "growth.json"  # in a run's folder, once it has been trained on growing shares
SCORE_TITLES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro F",
    "event_f1": "Event detection F",
    "event_accuracy": "Event accuracy",
}


@dataclass
class Log:
    """What a training reported: its curves by plot and series, their marks, and its notes."""

    curves: dict[str, dict[str, list[tuple[float, float]]]] = field(default_factory=dict)
    marks: list[tuple[float, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, event: Event) -> None:
        match event:
            case Point(plot, series, x, y):
                self.curves.setdefault(plot, {}).setdefault(series, []).append((x, y))
            case Mark(x, text) if (x, text) not in self.marks:
                self.marks.append((x, text))
            case Note(text) if text not in self.notes:
                self.notes.append(text)

    def recording(self, report: Report) -> Report:
        """`report`, with all that it sends also added here."""

        def send(event: Event) -> None:
            self.add(event)
            report.send(event)

        return Report(send, report.stopping)


@dataclass(frozen=True)
class Run:
    model: str
    options: dict[str, Any]  # the model's
    plan: dict[str, Any]  # the training's: seeds and text
    fingerprint: str  # of the labels that it saw
    finished: float  # seconds since 1970
    seconds: float
    stopped: bool
    scores: dict[str, float]  # on the test split
    facts: dict[str, Any]  # `n_train`, `n_test` and whatever the model adds
    log: Log
    name: str = ""
    id: int = 0

    @property
    def title(self) -> str:
        return f"{self.id} {self.name or self.model}"

    def recipe(self) -> tuple[Model, Plan]:
        """What to give `train` to repeat the run."""
        model = model_named(self.model)
        known = {each.name for each in describe(model)}
        options = {name: value for name, value in self.options.items() if name in known}
        return model(**options), Plan(**self.plan)

    def changed_options(self) -> str:
        """The options that differ from today's defaults, such as `layers 3, seed 1`."""
        declared = describe(Plan) + (describe(MODELS[self.model]) if self.model in MODELS else ())
        defaults = {each.name: each.default for each in declared}
        changed = [
            f"{name.replace('_', ' ')} {value}"
            for name, value in (self.options | self.plan).items()
            if value != defaults.get(name)
        ]
        return ", ".join(changed + ["stopped early"] * self.stopped)

    def summary(self) -> dict[str, Any]:
        """The run as one flat JSON object, without its curves."""
        return {
            "run": self.id,
            "name": self.name,
            "model": self.model,
            **self.scores,
            **self.facts,
            "seconds": self.seconds,
            "stopped": self.stopped,
            **self.plan,
            "options": self.options,
            "notes": self.log.notes,
        }


def folder_of(project: Project, run: int) -> Path:
    return project.folder / "runs" / str(run)


def damaged(run: int) -> UserError:
    return UserError(f"The files of run {run} are missing or damaged. Train it again.")


def load_all(project: Project) -> list[Run]:
    return [_read(*row) for row in project.execute("SELECT id, record FROM runs ORDER BY id")]


def find(project: Project, wanted: int | str) -> Run:
    """A run by its number or name, or `last`."""
    runs = load_all(project)
    found = [run for run in runs if str(run.id) == str(wanted)] or [
        run for run in runs if wanted in (run.name or None, "last")
    ]
    if not runs:
        raise UserError(f"{project.name} has no run yet. Train a model first.")
    if not found:
        known = ", ".join(run.title for run in runs[-10:])
        raise UserError(f"{project.name} has no run “{wanted}”. Its runs are {known}.")
    return found[-1]


def add(project: Project, run: Run, draft: Path) -> Run:
    """Record a run whose files are in `draft`. It is in the project whole or not at all."""
    with project.writing():
        run = replace(run, id=project.value("INSERT INTO runs VALUES (NULL, '') RETURNING id"))
        _write(project, run)
        # A kill between the rename and the commit leaves a folder under an id that is still free.
        shutil.rmtree(folder_of(project, run.id), ignore_errors=True)
        draft.rename(folder_of(project, run.id))
    return run


def rename(project: Project, run: int, name: str) -> None:
    """Name a run, or with an empty name take its name away. A name must find one run."""
    name = " ".join(name.split())
    if name.isdecimal() or name == "last":
        raise UserError(f"“{name}” already means a run, as numbers and “last” do. Add a word.")
    if len(name) > MAX_NAME:
        raise UserError(f"A run's name has at most {MAX_NAME} characters.")
    with project.writing():
        for other in load_all(project):
            if name and other.name == name and other.id != run:
                raise UserError(f"Run {other.id} is already called “{name}”. Pick another name.")
        _write(project, replace(find(project, run), name=name))


def delete(project: Project, run: int) -> None:
    project.execute("DELETE FROM runs WHERE id = ?", run)
    shutil.rmtree(folder_of(project, run), ignore_errors=True)


def _write(project: Project, run: Run) -> None:
    project.execute("UPDATE runs SET record = ? WHERE id = ?", json.dumps(asdict(run)), run.id)


def _read(run: int, stored: str) -> Run:
    record = json.loads(stored)
    return Run(**record | {"id": run, "log": Log(**record["log"])})
