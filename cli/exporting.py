"""`intentlab export`."""

from pathlib import Path
from typing import Any

import click

from intentlab.cli.common import PATH, json_option, print_json, project_argument, terminal_report
from intentlab.cli.picking import condition_options, meeting
from intentlab.core.formats import WRITABLE
from intentlab.core.store.project import Project
from intentlab.core.transfer.exporting import CLIP_ENDINGS, export
from intentlab.core.wording import count


@click.command()
@project_argument
@click.argument("file", type=PATH)
@click.option("--format", type=click.Choice(WRITABLE), help="Write this, whatever FILE's ending.")
@condition_options
@click.option("--id", help="Only the utterance that has this id in exports.")
@json_option
def command(project: Path, file: Path, format: str | None, as_json: bool, **only: Any) -> None:
    """Write the utterances of PROJECT to FILE, whose ending picks the format.

    The ending .wav writes one utterance's audio, and .zip a clip of each.
    """
    with Project(project) as opened:
        ids = meeting(opened, only)
    with terminal_report() as report:
        if format is None and file.suffix.lower() in CLIP_ENDINGS:
            from intentlab.asr.clips import export_clips

            written = export_clips(project, file, report, ids)
        else:
            written = export(project, file, report, ids, format)
    if as_json:
        print_json({"utterances": written, "file": str(file)})
    else:
        click.echo(f"Exported {count(written, 'utterance')} to {file}.")
