"""`intentlab join`."""

from pathlib import Path

import click

from intentlab.cli.common import project_argument
from intentlab.cli.picking import one_utterance, source_option
from intentlab.core.store import segments, utterances
from intentlab.core.store.project import Project


@click.command()
@project_argument
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@source_option
def command(project: Path, ids: tuple[str, ...], source: str | None) -> None:
    """Make neighbouring utterances one, or join one to the next. An ID is as in exports.

    Of different labels, the longest text's stands, and a flag names the others.
    """
    with Project(project) as opened:
        kept = segments.merge(opened, {one_utterance(opened, each, source) for each in ids})
        click.echo(utterances.fetch(opened, [kept])[kept].text)
