"""`intentlab transcribe`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from intentlab.asr.settings import Settings
from intentlab.asr.transcribe import FAILED, Request, resume, transcribe
from intentlab.cli.common import (
    EXISTING_PATH,
    cluster_option,
    flags_of,
    from_flags,
    json_option,
    print_json,
    print_table,
    project_argument,
    terminal_report,
)
from intentlab.core.child import run_in_child
from intentlab.core.exceptions import UserError
from intentlab.core.wording import clock


@click.command()
@project_argument
@click.argument("audio", metavar="AUDIO...", nargs=-1, type=EXISTING_PATH)
@click.option(
    "--model",
    metavar="NAME|FOLDER",
    help="A Vosk or Whisper model.  [default: the project's last, or an installed Vosk model]",
)
@click.option("--workers", type=click.IntRange(1, 256), help="Cores to use.  [default: all]")
@cluster_option
@flags_of(Settings)
@click.option(
    "--again", is_flag=True, help="Start over, keeping corrections and labels. With no AUDIO: all."
)
@click.option("--list", "listing", is_flag=True, help="List the recordings and their error rates.")
@json_option
def command(
    project: Path,
    audio: tuple[Path, ...],
    model: str | None,
    workers: int | None,
    cluster: str | None,
    again: bool,
    listing: bool,
    as_json: bool,
    **values: Any,
) -> None:
    """Transcribe each AUDIO file or folder into PROJECT, which is created if it is missing.

    Ctrl+C stops. The same command carries on from there, and so does one with no AUDIO.
    """
    settings = from_flags(Settings, values)
    if listing:
        _list(project, as_json)
        return
    if audio or again:
        request = Request(audio or _sources(project), model, settings, again, workers, cluster)
        job = partial(transcribe, project, request)
    elif model or settings != Settings():
        raise UserError("Name a file, or add --again to do all the project's recordings that way.")
    else:
        job = partial(resume, project, workers=workers, cluster=cluster)
    with terminal_report(stoppable=True) as report:
        outcomes = run_in_child(job, report)
    if as_json:
        print_json([asdict(outcome) | {"item": str(outcome.item)} for outcome in outcomes])
    else:
        for outcome in outcomes:
            if outcome.status != FAILED:
                click.echo(outcome)
    if failures := [outcome.remark for outcome in outcomes if outcome.status == FAILED]:
        raise UserError("\n".join(failures))


def _sources(folder: Path) -> list[int]:
    from intentlab.asr import recordings
    from intentlab.core.store.project import Project

    with Project(folder) as project:
        if sources := list(recordings.load(project)):
            return sources
    raise UserError(f"{folder} has no recordings. Name a file to transcribe.")


def _list(folder: Path, as_json: bool) -> None:
    from intentlab.asr import passes, recordings
    from intentlab.core.store.project import Project

    with Project(folder) as project:
        found = [
            (each, passes.measured(project, each)) for each in recordings.load(project).values()
        ]
    if as_json:
        print_json(
            [
                {
                    "source": each.source,
                    "name": each.name,
                    "seconds": each.seconds,
                    "status": each.status,
                    "passes": [
                        way.record() | {"error_rate": way.errors and way.errors.rate}
                        for way in ways
                    ],
                }
                for each, ways in found
            ]
        )
        return
    if not found:
        click.echo("There are no recordings yet.")
        return
    rows = []
    for each, ways in found:
        about = [each.name, clock(each.seconds) if each.seconds else "", each.status]
        for way in reversed(ways):
            rows.append([*about, way.title, way.errors or "no corrections"])
            about = ["", "", "earlier"]
        rows += [] if ways else [[*about, "", ""]]
    print_table(("Recording", "Length", "Status", "Model", "Errors"), rows)
