"""Naming utterances on the command line: several by conditions, or one by its id in exports."""

from typing import Any

import click

from intentlab.cli.common import F
from intentlab.core.exceptions import UserError
from intentlab.core.store.project import Project
from intentlab.core.store.utterances import SPLITS
from intentlab.core.transfer.exporting import select

source_option = click.option(
    "--source", metavar="NAME", help="Only this imported file or recording."
)
_CONDITIONS = (
    source_option,
    click.option("--sequence", metavar="NAME", help="Only this sequence."),
    click.option("--split", type=click.Choice(SPLITS), help="Only this split."),
    click.option(
        "--labelled/--unlabelled", default=None, help="Only rows with, or without, a label."
    ),
)


def condition_options(function: F) -> F:
    for option in reversed(_CONDITIONS):
        function = option(function)
    return function


def meeting(project: Project, conditions: dict[str, Any]) -> list[int] | None:
    """The utterances that meet the `condition_options`, or None if none was given."""
    if all(value is None for value in conditions.values()):
        return None
    if not (ids := select(project, **conditions)):
        raise UserError("No utterance meets those conditions, so nothing was written.")
    return ids


def one_utterance(project: Project, id: str, source: str | None) -> int:
    found = select(project, source=source, id=id)
    if not found:
        raise UserError(f"No utterance has the id {id}. An export shows the ids.")
    if len(found) > 1:
        raise UserError(f"Several utterances have the id {id}. Pick one with --source.")
    return found[0]
