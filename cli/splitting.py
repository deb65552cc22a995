"""`intentlab split`."""

import re
from pathlib import Path

import click

from intentlab.cli.common import project_argument
from intentlab.cli.picking import one_utterance, source_option
from intentlab.core.exceptions import UserError
from intentlab.core.store import segments, utterances
from intentlab.core.store.project import Project


@click.command()
@project_argument
@click.argument("id")
@click.option("--before", metavar="WORDS", help="Cut where these words first follow another.")
@click.option("--at", type=float, metavar="SECONDS", help="Cut at this time in the recording.")
@source_option
def command(
    project: Path, id: str, before: str | None, at: float | None, source: str | None
) -> None:
    """Cut the utterance that has this ID in exports in two. Both parts keep its label."""
    if bool(before) == (at is not None):
        raise click.UsageError("Give one of --before and --at.")
    with Project(project) as opened:
        first = one_utterance(opened, id, source)
        row = utterances.fetch(opened, [first])[first]
        if at is None:
            second = segments.split_at_word(opened, first, _place(row.text, before or ""))
        elif row.start is None or row.end is None:
            raise UserError(f"Utterance {id} has no times. Cut it with --before.")
        elif row.start + segments.SHORTEST <= at <= row.end - segments.SHORTEST:
            second = segments.split_at_time(opened, first, at)
        else:
            raise UserError(f"Utterance {id} runs from {row.start} to {row.end} s. Cut inside it.")
        parts = utterances.fetch(opened, [first, second])
    click.echo(f"{id}: {parts[first].text}\n{second}: {parts[second].text}")


def _place(text: str, words: str) -> int:
    """Where `words` start, but never inside an English word."""
    if not (found := re.search(rf"(?<=[^A-Za-z0-9']){re.escape(words)}", text)):
        raise UserError(f"“{words}” follows no other word in “{text[:100]}”.")
    return found.start()
