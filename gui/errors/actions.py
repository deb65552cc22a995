"""What can be done with the current run, from any workspace."""

from functools import partial
from pathlib import Path
from typing import Any

from intentlab.core.exceptions import UserError
from intentlab.core.files import unused
from intentlab.core.training.exporting import export_run
from intentlab.core.training.runs import Run
from intentlab.gui.actions import Action
from intentlab.gui.dialogs import ask_folder, ask_save
from intentlab.gui.errors.applier import Applier
from intentlab.gui.session import Session

USES = ("apply run", "export model", "export report")
HIDDEN = "Blind mode hides runs. Turn it off in the Team menu."


def install(session: Session) -> None:
    errors, trial = partial(_show_errors, session), partial(_try_it, session)
    model, report = partial(_export_model, session), partial(_export_report, session)
    session.actions.add(
        Action("show errors", "List the run's errors", "Model", errors, ("F7",), starts_group=True),
        Action("try it", "Try the run on new text", "Model", trial, ("F8",)),
        Action(
            USES[0],
            "Suggest labels with this run",
            "Model",
            partial(_toggle_suggesting, session, Applier(session)),
            checked=lambda: session.suggestions.run_pinned,
        ),
        Action(USES[1], "Export the run's model…", "Model", model, icon="package"),
        Action(USES[2], "Export the run's report…", "Model", report, icon="file-text"),
    )


def _toggle_suggesting(session: Session, applier: Applier) -> None:
    if session.suggestions.run_pinned:
        applier.pin(False)
        return
    run = _current(session)
    applier.pin(True)
    session.listing.show_all()
    session.listing.narrow(state="unlabelled")
    session.tell(f"Run {run.title} now suggests labels, for new utterances too. Enter takes one.")


def _current(session: Session) -> Run:
    if session.run is None:
        raise UserError(HIDDEN if session.runs else "There is no run yet. Train a model first.")
    return session.run


def _panel(session: Session) -> Any:
    _current(session)
    session.workspace_requested.emit("Errors")  # which imports it without a stall
    from intentlab.gui.errors.panel import ErrorsPanel

    return session.window.findChild(ErrorsPanel)


def _show_errors(session: Session) -> None:
    _panel(session).inspection.show_errors()


def _try_it(session: Session) -> None:
    panel = _panel(session)
    panel.tabs.setCurrentWidget(panel.trial)
    panel.trial.box.setFocus()


def _export_model(session: Session) -> None:
    run = _current(session)

    def start(parent: Path) -> None:
        target = unused(parent / f"{session.project.name}-run-{run.id}".replace(".", "-"))
        _export(session, "model", partial(export_run, session.folder, run.id, target))

    ask_folder(session.window, "Where to put the model's folder", start)


def _export_report(session: Session) -> None:
    from intentlab.core.inspection.report import write_report

    run = _current(session)

    def start(path: Path) -> None:
        _export(session, "report", partial(write_report, session.folder, run.id, path))

    name = f"{session.project.name}-run-{run.id}.html"
    ask_save(session.window, "Export the run's report", name, ["Web page (*.html)"], start)


def _export(session: Session, what: str, work: partial[Path]) -> None:
    job = session.jobs.start(f"Exporting the {what}", work)
    job.finished.connect(lambda path: session.tell(f"Exported the {what} to {path}."))
