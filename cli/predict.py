"""`intentlab predict`."""

import io
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, cast

import click

from intentlab.cli.common import columns_option, json_option, project_argument
from intentlab.core.exceptions import UserError
from intentlab.core.formats.base import Reading, one_line
from intentlab.core.store.project import Project
from intentlab.core.training import runs
from intentlab.core.training.predictor import Prediction, load_predictor
from intentlab.core.training.streaming import predict_file, predict_stream

Batch = list[dict[str, Any]]


@click.command()
@project_argument
@click.argument("run")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="Give no label where the confidence is below this.",
)
@click.option(
    "--dialogue/--alone",
    default=None,
    help="Read the lines as dialogues, parted by blank lines, or each on its own."
    " The default follows what the run was trained on.",
)
@columns_option
@click.option("--encoding", help="Such as cp932. A file's is detected; standard input is UTF-8.")
@json_option
def command(
    project: Path,
    run: str,
    file: str,
    threshold: float,
    dialogue: bool | None,
    columns: tuple[str, ...],
    encoding: str | None,
    as_json: bool,
) -> None:
    """Label each utterance of FILE with RUN (a number, a name or `last`).

    FILE has one utterance a line, or is a table with a text column; `-` is standard input.
    Each line of output has the label, its confidence and the text, parted by tabs.
    """
    if file != "-" and not Path(file).exists():
        raise UserError(
            f"There is no file “{file}”. To label a text, give - for FILE and pipe it in."
        )
    if file == "-" and columns:
        raise click.UsageError("--columns needs a file. Standard input has one utterance a line.")
    with Project(project) as opened:
        predictor = load_predictor(opened, runs.find(opened, run).id)
    dialogue = predictor.sequential if dialogue is None else dialogue
    if file == "-":
        stdin = cast(io.BufferedIOBase, sys.stdin.buffer)
        encoding = encoding or (sys.stdin.encoding if stdin.isatty() else None)
        found = predict_stream(predictor, stdin, "Standard input", encoding, dialogue)
    else:
        reading = Reading(encoding=encoding, columns=columns)
        found = predict_file(predictor, Path(file), reading, dialogue)
    print_batches(_answers(found, threshold), as_json)


def _answers(batches: Iterable[list[Prediction]], threshold: float) -> Iterator[Batch]:
    for batch in batches:
        yield [
            {"text": text, "label": label if sure >= threshold else None, "confidence": sure}
            for text, label, sure in batch
        ]


def print_batches(batches: Iterable[Batch], as_json: bool) -> None:
    """One JSON list or lines of tab-separated cells, written as each batch arrives."""
    opening = "["
    for batch in filter(None, batches):
        if as_json:
            click.echo(opening + json.dumps(batch, ensure_ascii=False)[1:-1], nl=False)
            opening = ",\n"
        else:
            click.echo("\n".join(map(_line, batch)))
    if as_json:
        click.echo("[]" if opening == "[" else "]")


def _line(row: dict[str, Any]) -> str:
    text = row["text"] if row["text"].isprintable() else one_line(row["text"])
    line = f"{row['label'] or ''}\t{row['confidence']:.3f}\t{text}"
    return f"{row['id']}\t{line}" if "id" in row else line
