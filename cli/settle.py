"""`intentlab settle`."""

from pathlib import Path

import click

from intentlab.cli.common import json_option, print_json, print_table, project_argument
from intentlab.cli.picking import source_option
from intentlab.core.exceptions import UserError
from intentlab.core.sharing import records
from intentlab.core.store.project import Project
from intentlab.core.transfer.exporting import select


@click.command()
@project_argument
@click.argument("id", required=False)
@click.argument("intent", required=False)
@source_option
@click.option("--annotator", metavar="NAME", help="Who settles it. The default is your user name.")
@json_option
def command(
    project: Path,
    id: str | None,
    intent: str | None,
    source: str | None,
    annotator: str | None,
    as_json: bool,
) -> None:
    """List the disagreements in PROJECT, or settle the one with this ID on INTENT."""
    with Project(project) as opened:
        wanted = set(select(opened, source=source, id=id))
        cases = [case for case in records.disagreements(opened) if case.utterance in wanted]
        if intent is None:
            _list(cases, as_json)
            return
        if not cases:
            raise UserError(f"There is no disagreement to settle on utterance {id}.")
        if len(cases) > 1:
            raise UserError(f"Several utterances have the id {id}. Pick one with --source.")
        opened.annotator = (annotator or "").strip() or opened.annotator
        records.settle(opened, cases[0].utterance, intent)
    if as_json:
        print_json({"id": id, "label": intent})
    else:
        click.echo(f"Settled {id} on {intent}.")


def _list(cases: list[records.Disagreement], as_json: bool) -> None:
    if as_json:
        print_json([{"id": case.id, "text": case.text, "votes": case.votes} for case in cases])
    elif not cases:
        click.echo("There is no disagreement to settle.")
    else:
        rows = [
            (c.id, c.text[:60], "; ".join(f"{k} ({', '.join(who)})" for k, who in c.votes.items()))
            for c in cases
        ]
        print_table(["Id", "Text", "Labels"], rows)
