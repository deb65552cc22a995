"""`intentlab export-run`."""

from pathlib import Path

import click

from intentlab.cli.common import PATH, project_argument, terminal_report
from intentlab.core.inspection.report import write_report
from intentlab.core.store.project import Project
from intentlab.core.training import runs
from intentlab.core.training.exporting import export_run


@click.command()
@project_argument
@click.argument("run")
@click.argument("target", type=PATH)
def command(project: Path, run: str, target: Path) -> None:
    """Export RUN to TARGET: a folder for Python to load, or a report if it ends in .html."""
    with Project(project) as opened:
        found = runs.find(opened, run)
    is_report = target.suffix.lower() in (".html", ".htm")
    with terminal_report() as report:
        (write_report if is_report else export_run)(project, found.id, target, report)
    what, where = ("report", target) if is_report else ("model", f"the folder {target}")
    click.echo(f"Exported the {what} of run {found.id} to {where}.")
