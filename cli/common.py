"""What commands share: arguments, flags made from options, progress and output."""

import json
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from intentlab.core.jobs import Event, Note, Progress, Report
from intentlab.core.options import Options, describe

F = TypeVar("F", bound=Callable[..., Any])
Opts = TypeVar("Opts", bound=Options)

PATH = click.Path(path_type=Path)
EXISTING_PATH = click.Path(exists=True, path_type=Path)

project_argument = click.argument("project", type=PATH)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Do the work on the Dask cluster with this scheduler."
)

columns_option = click.option(
    "--columns",
    default="",
    callback=lambda _context, _option, text: tuple(text.split(",")) if text else (),
    metavar="LIST",
    help="What the columns hold, in order (speaker,text,label) or by heading (text=Frage).",
)


def flags_of(options: type[Options]) -> Callable[[F], F]:
    """Give a command one flag for each option. `from_flags` reads them back."""

    def decorate(function: F) -> F:
        for each in reversed(describe(options)):
            flag = each.name.replace("_", "-")
            function = click.option(
                f"--{flag}/--no-{flag}" if each.type is bool else f"--{flag}",
                type=click.Choice(each.choices) if each.choices else each.type,
                default=each.default,
                show_default=True,
                help=each.help,
            )(function)
        return function

    return decorate


def from_flags(options: type[Opts], values: dict[str, Any]) -> Opts:
    return options(**{each.name: values[each.name] for each in describe(options)})


@contextmanager
def terminal_report(*, stoppable: bool = False) -> Iterator[Report]:
    """Progress and notes on standard error. If `stoppable`, Ctrl+C keeps the best so far."""
    bar = _Bar()
    stop = threading.Event()

    def interrupt(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        bar.show(Note("Stopping with the best so far. Press Ctrl+C again to cancel."))

    before = signal.signal(signal.SIGINT, interrupt) if stoppable else None
    try:
        yield Report(bar.show, stop.is_set)
    finally:
        bar.close()
        if before is not None:
            signal.signal(signal.SIGINT, before)


class _Bar:
    """A bar for each stage on a terminal, and a line for each anywhere else."""

    def __init__(self) -> None:
        self._stage = ""
        self._bar: Any = None

    def show(self, event: Event) -> None:
        if isinstance(event, Note):
            self.close()
            click.echo(event.text, err=True)
        elif isinstance(event, Progress):
            if event.text != self._stage:
                self._begin(event)
            if self._bar is not None:
                self._bar.update(event.done - self._bar.n)

    def _begin(self, event: Progress) -> None:
        self.close()
        self._stage = event.text
        if not sys.stderr.isatty():
            click.echo(f"{event.text}...", err=True)
            return
        from tqdm import tqdm

        layout = "{desc} {percentage:3.0f}% {bar} {remaining} left" if event.total else "{desc}..."
        self._bar = tqdm(desc=event.text, total=event.total, leave=False, bar_format=layout)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar, self._stage = None, ""


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    from tabulate import tabulate

    click.echo(tabulate(rows, headings, disable_numparse=True))
