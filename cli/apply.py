"""`intentlab apply`."""

from pathlib import Path

import click

from intentlab.cli.common import json_option, project_argument, terminal_report
from intentlab.cli.predict import print_batches
from intentlab.core.store.project import VISIBLE, Project
from intentlab.core.training import runs
from intentlab.core.training.applying import apply_run, suggestions


@click.command()
@project_argument
@click.argument("run")
@json_option
def command(project: Path, run: str, as_json: bool) -> None:
    """Print what RUN suggests for each unlabelled utterance of PROJECT, new ones included.

    Each line has the id, the intent, its confidence and the text. No label is changed: the
    suggestions are kept with the run, for the window to offer.
    """
    with Project(project) as opened:
        found = runs.find(opened, run)
        with terminal_report() as report:
            apply_run(project, found.id, report)
        if not opened.value(f"SELECT 1 FROM utterances WHERE intent IS NULL AND {VISIBLE} LIMIT 1"):
            click.echo("Every utterance has a label, so there is nothing to suggest.", err=True)
        print_batches(suggestions(opened, found.id), as_json)
