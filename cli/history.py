"""`intentlab history`."""

from dataclasses import asdict
from pathlib import Path

import click

from intentlab.cli.common import json_option, print_json, print_table, project_argument
from intentlab.cli.picking import one_utterance, source_option
from intentlab.core.sharing import records
from intentlab.core.store.project import Project


@click.command()
@project_argument
@click.argument("id")
@source_option
@json_option
def command(project: Path, id: str, source: str | None, as_json: bool) -> None:
    """Show every label given to the utterance that has this ID in exports, the latest first."""
    with Project(project) as opened:
        entries = records.history(opened, one_utterance(opened, id, source))
    if as_json:
        print_json(list(map(asdict, entries)))
    elif entries:
        rows = [(e.label or "(none)", e.annotator, e.how, records.when(e.time)) for e in entries]
        print_table(["Label", "By", "How", "When"], rows)
    else:
        click.echo("Nobody has labelled it yet.")
