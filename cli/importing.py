"""`intentlab import`."""

from dataclasses import asdict
from pathlib import Path

import click

from intentlab.asr.timed_import import import_with_audio
from intentlab.cli.common import (
    EXISTING_PATH,
    columns_option,
    json_option,
    print_json,
    project_argument,
    terminal_report,
)
from intentlab.core.exceptions import UserError
from intentlab.core.formats import READABLE
from intentlab.core.formats.base import Reading
from intentlab.core.formats.delimited import SEPARATORS
from intentlab.core.store.utterances import SPLITS
from intentlab.core.transfer.importing import DEFAULT_ANNOTATOR

_SEPARATORS = {name: sign for sign, name in SEPARATORS.items()}


@click.command()
@project_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING_PATH)
@click.option("--split", type=click.Choice(SPLITS), help="Put every row in this split.")
@columns_option
@click.option(
    "--header/--no-header", default=None, help="Whether headings come first, if that is unclear."
)
@click.option("--encoding", help="The files' encoding, such as cp932, if it is guessed wrongly.")
@click.option(
    "--separator",
    type=click.Choice(_SEPARATORS),
    help="What stands between cells, if it is guessed wrongly.",
)
@click.option(
    "--format", type=click.Choice(READABLE), help="The files' format, if their ending misleads."
)
@click.option(
    "--sheet",
    "--tier",
    "--part",
    "parts",
    multiple=True,
    metavar="NAME",
    help="A sheet or tier to take. Repeat it for several.",
)
@click.option(
    "--join-labels",
    is_flag=True,
    help="Make a row's several labels one intent, a+b, instead of flagging the row.",
)
@click.option(
    "--audio",
    type=EXISTING_PATH,
    multiple=True,
    help="A timed transcript's recording, once for each FILE. By default, its namesake.",
)
@click.option("--no-audio", is_flag=True, help="Do not look for recordings beside transcripts.")
@click.option("--sequence-per-file", is_flag=True, help="Each file is one dialogue or recording.")
@click.option("--annotator", default=DEFAULT_ANNOTATOR, help="Who made the files' labels.")
@click.option("--again", is_flag=True, help="Import a file even if it is already in the project.")
@json_option
def command(
    project: Path,
    files: tuple[Path, ...],
    split: str | None,
    columns: tuple[str, ...],
    header: bool | None,
    encoding: str | None,
    separator: str | None,
    format: str | None,
    parts: tuple[str, ...],
    join_labels: bool,
    audio: tuple[Path, ...],
    no_audio: bool,
    sequence_per_file: bool,
    annotator: str,
    again: bool,
    as_json: bool,
) -> None:
    """Import each FILE into PROJECT, which is created if it is missing. All or nothing."""
    reading = Reading(
        encoding=encoding,
        columns=columns,
        header=header,
        split=split,
        sequence_per_file=sequence_per_file,
        parts=parts,
        format=format,
        separator=_SEPARATORS.get(separator or ""),
        join_labels=join_labels,
    )
    if audio and (no_audio or len(audio) != len(files)):
        raise UserError("Give --audio once for each FILE, in the same order, and no --no-audio.")
    recordings = dict.fromkeys(files) if no_audio else dict(zip(files, audio, strict=False))
    with terminal_report() as report:
        readings = [(file, reading) for file in files]
        imported = import_with_audio(
            project, readings, report, audio=recordings, annotator=annotator, again=again
        )
        for note in imported.notes:
            report.note(note)
    if as_json:
        print_json(asdict(imported))
    else:
        click.echo(imported)
