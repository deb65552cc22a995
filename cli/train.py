"""`intentlab train`, with one sub-command for each model."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from intentlab.cli.common import (
    flags_of,
    from_flags,
    json_option,
    print_json,
    project_argument,
    terminal_report,
)
from intentlab.core.child import run_in_child
from intentlab.core.models import MODELS
from intentlab.core.models.base import Model
from intentlab.core.training.plan import Plan
from intentlab.core.training.runs import SCORE_TITLES
from intentlab.core.training.train import train

_HINT = f"Name the project, and then one of the models {', '.join(MODELS)}."


class _Models(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODELS and not ctx.resilient_parsing:
            ctx.fail(f"There is no model “{cmd_name}”. {_HINT}")
        return super().get_command(ctx, cmd_name)


@click.group(
    cls=_Models,
    invoke_without_command=True,
    options_metavar="",
    subcommand_metavar="MODEL [OPTIONS]",
)
@project_argument
@click.pass_context
def command(context: click.Context, project: Path) -> None:
    """Train a model on PROJECT and score it on the test split.

    A model's options follow its name: see `intentlab train PROJECT dnn --help`.
    Ctrl+C stops and keeps the best so far; a second Ctrl+C cancels.
    """
    if context.invoked_subcommand is None:
        context.fail(_HINT)
    context.obj = project


def _add(model: type[Model]) -> None:
    @command.command(model.name, help=model.summary(), short_help=model.summary())
    @flags_of(model)
    @flags_of(Plan)
    @json_option
    @click.pass_obj
    def train_model(project: Path, /, as_json: bool, **values: Any) -> None:
        options = from_flags(model, values), from_flags(Plan, values)
        job = partial(train, project, *options)
        with terminal_report(stoppable=True) as report:
            run = run_in_child(job, report)
        if as_json:
            print_json(run.summary())
            return
        click.echo(
            f"Run {run.id}: {run.model} trained on {run.facts['n_train']:,} utterances"
            f" in {run.seconds:.1f} s, and tested on {run.facts['n_test']:,}."
        )
        for name, value in run.scores.items():
            click.echo(f"{SCORE_TITLES[name]}: {value:.1%}")


for _model in MODELS.values():
    _add(_model)
