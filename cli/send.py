"""`intentlab send`."""

from pathlib import Path
from typing import Any

import click

from intentlab.cli.common import PATH, project_argument, terminal_report
from intentlab.cli.picking import condition_options, meeting
from intentlab.core.exceptions import UserError
from intentlab.core.sharing.parts import send, send_back
from intentlab.core.store.project import Project


@click.command()
@project_argument
@click.argument("part", type=PATH)
@click.option("--to", "colleague", metavar="NAME", help="The colleague who will label the part.")
@click.option("--overlap", type=click.IntRange(1), help="This many at random, labelled ones first.")
@click.option("--seed", default=0, show_default=True, help="The same seed draws the same overlap.")
@condition_options
@click.option("--audio/--no-audio", default=True, help="Include the rows' whole recordings.")
@click.option("--back", is_flag=True, help="Instead pack your labels, to be merged by the sender.")
def command(
    project: Path,
    part: Path,
    colleague: str | None,
    overlap: int | None,
    seed: int,
    audio: bool,
    back: bool,
    **only: Any,
) -> None:
    """Write utterances of PROJECT, without their labels, to PART: a .zip file or a new folder.

    A colleague opens and labels it, and `intentlab merge` brings their labels back.
    """
    with Project(project) as opened:
        ids = meeting(opened, only)
    with terminal_report() as report:
        if back:
            if ids or overlap or colleague:
                raise UserError("--back packs all of your labels, and takes no other option.")
            click.echo(f"Wrote your labels to {send_back(project, part, report)}.")
            return
        if colleague is None:
            raise UserError("Name the colleague with --to NAME.")
        click.echo(
            send(project, part, colleague, report, ids, random=overlap, seed=seed, audio=audio)
        )
