"""The `intentlab` command. A command's module is imported only when that command is used."""

import io
import os
import sys
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click

from intentlab.core.exceptions import explain

# Each is the click command `command` of the module in this folder, with its line for --help.
COMMANDS = {
    "open": ("window", "Open a project in the window."),
    "demo": ("demo", "Create a demo project."),
    "import": ("importing", "Import utterances from files."),
    "transcribe": ("transcribe", "Transcribe recordings into a project."),
    "models": ("speech_models", "List, download and add speech models."),
    "relink": ("relink", "Find a project's missing audio, or give a source other audio."),
    "split": ("splitting", "Cut an utterance in two."),
    "join": ("joining", "Make neighbouring utterances one."),
    "train": ("train", "Train a model and score it on the test split."),
    "experiment": ("experiment", "Train a grid of models and tabulate their scores."),
    "runs": ("runs", "List, name, repeat or delete a project's runs."),
    "errors": ("errors", "Show where a run goes wrong."),
    "map": ("map", "Write the map's coordinates or picture, or align two texts."),
    "doubts": ("doubts", "List labels that the rest of the data contradicts."),
    "simulate": ("simulate", "Replay labelling, most useful first against at random."),
    "predict": ("predict", "Label new text with a run."),
    "apply": ("apply", "Suggest labels for a project's unlabelled utterances."),
    "export-run": ("export_run", "Export a run as a folder for Python, or its report as HTML."),
    "export": ("exporting", "Export a project's utterances."),
    "send": ("send", "Write a part of a project for a colleague to label."),
    "merge": ("merge", "Merge a colleague's labels into a project."),
    "agreement": ("agreement", "Show how far annotators agree."),
    "settle": ("settle", "List disagreements, or settle one."),
    "history": ("history", "Show who labelled an utterance, and when."),
    "progress": ("progress", "Show labels and pace by annotator."),
    "backups": ("backups", "List a project's backups, or make one."),
    "restore": ("restore", "Put a project back as it was in a backup."),
    "undo": ("undo", "Undo or redo the latest edit."),
}


class _App(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # A pipe or file gets UTF-8 on every system. A terminal gets what it can show.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if not ctx.resilient_parsing and (close := get_close_matches(cmd_name, COMMANDS, 1)):
                ctx.fail(f"No such command '{cmd_name}'. Did you mean '{close[0]}'?")
            return None
        command: click.Command = import_module(f"intentlab.cli.{COMMANDS[cmd_name][0]}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # such as `| head`, which is no fault
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except Exception as error:
            if (sentence := explain(error)) is None:
                raise
            raise click.ClickException(sentence) from error


@click.group(
    cls=_App, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="intentlab")
@click.pass_context
def app(context: click.Context) -> None:
    """Transcribe, label and train intent models.

    With no command, opens the last project, or the welcome screen.
    """
    if context.invoked_subcommand is None:
        from intentlab.cli.window import show_window

        show_window(None)
