"""Starting a training and watching it, and looking back at earlier runs."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTabWidget, QWidget

from intentlab.core.jobs import Event
from intentlab.core.models.base import Model
from intentlab.core.training import runs
from intentlab.core.training.plan import Plan
from intentlab.core.training.train import train
from intentlab.core.wording import count
from intentlab.gui.dialogs import ask_text, confirm
from intentlab.gui.jobs import Job
from intentlab.gui.session import Session
from intentlab.gui.train.downloads import after_asking
from intentlab.gui.train.model_form import ModelForm
from intentlab.gui.train.run_plots import RunPlots
from intentlab.gui.train.run_table import RunTable
from intentlab.gui.train.transitions import Transitions
from intentlab.gui.waiting import breathe
from intentlab.gui.widgets import (
    GAP,
    Empty,
    Remark,
    button,
    column,
    holder,
    icon_button,
    label,
    row,
    set_hint,
    tip,
)

_REDRAW = 300  # ms


class Trainer(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.job: Job | None = None
        self._model, self._log = "", runs.Log()
        self.start_button = button("Start", self.start, primary=True)
        self.stop_button = button("Stop", self._stop, "stop")
        set_hint(self.stop_button, "Finish now and keep the best model so far")
        self.cancel_button = button("Cancel", self._cancel, "x")
        set_hint(self.cancel_button, "Throw this training away")
        self.form = ModelForm(self.start_button, self.cancel_button, self.stop_button)
        if session.run is not None:
            self.form.choice.setCurrentText(session.run.model)
        self.result = label(wrap=True)
        self.notes = Remark("dim")
        breathe()
        self.plots, self.transitions = RunPlots(), Transitions()
        breathe()
        self._views = QTabWidget()
        self._views.tabBar().setAccessibleName("Views of the run")
        self._views.addTab(self.plots, "Curves")
        self._views.addTab(self.transitions, "Transitions")
        self._empty = Empty(
            "No runs yet",
            "Start trains a model on your labels and draws its curves as it learns. It is scored on"
            " rows that it never saw, and its guesses appear in the table.",
        )
        self.table = RunTable(session)
        self._tools = holder(
            row(
                icon_button("repeat", "Train this run again on today's labels", self._repeat),
                icon_button("pencil-simple", "Name this run", self._rename),
                icon_button("trash", "Delete the selected runs", self._delete),
            )
        )
        layout = column(
            self.form,
            self._empty,
            self._views,
            row(self.result, self._tools, grow=self.result),
            self.notes,
            self.table,
            margin=GAP,
        )
        for growing in (self._empty, self._views):
            layout.setStretchFactor(growing, 1)
        self.setLayout(layout)
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW)
        self._redraw.timeout.connect(self._show)
        session.labelled.connect(self._give_way)
        self.table.chosen.connect(self._show)
        session.settled.connect(self._describe)
        self._show()

    def start(self) -> None:
        if self.job is None:
            self._session.attempt(self._ask_and_start)

    def showEvent(self, event: object) -> None:
        self._show()

    def _ask_and_start(self) -> None:
        model, plan = self.form.value()
        after_asking(self._session, [model], partial(self._start, model, plan))

    def _start(self, model: Model, plan: Plan) -> None:
        self._model, self._log = model.name, runs.Log()
        work = partial(train, self._session.folder, model, plan)
        self.job = self._session.jobs.start(f"Training {model.name}", work, notes=False)
        self.job.reported.connect(self._hear)
        self.job.finished.connect(self._choose)
        self.job.ended.connect(self._end)
        self.stop_button.setEnabled(True)
        self._session.window.setFocus()  # so that labelling can go on
        self._show()

    def _stop(self) -> None:
        if self.job is not None:
            self.job.stop()
            self._session.window.setFocus()
            self.stop_button.setEnabled(False)

    def _cancel(self) -> None:
        if self.job is not None:
            self._session.window.setFocus()
            self.job.cancel()

    def _hear(self, event: Event) -> None:
        self._log.add(event)
        if not self._redraw.isActive():
            self._redraw.start()

    def _give_way(self) -> None:
        """Painting the curves takes longer than a key may, so they wait for a gap in the keys."""
        if self._redraw.isActive():
            self._redraw.start()

    def _choose(self, run: runs.Run) -> None:
        if self._session.run is None or self._session.run.id != run.id:
            self._session.choose_run(run.id)

    def _end(self) -> None:
        self.job = None
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        training, selected = self.job is not None, self.table.selected_runs()
        self.start_button.setVisible(not training)
        for each in (self.stop_button, self.cancel_button):
            each.setVisible(training)
        self._empty.setVisible(not training and not self._session.runs)
        self._views.setVisible(self._empty.isHidden())
        self.table.setVisible(bool(self._session.runs) and not training)  # the curves need the room
        self._tools.setVisible(bool(selected) and not training)
        single = selected[0] if len(selected) == 1 and not training else None
        if training:
            self.plots.show_log(self._model, self._log)
        else:
            self.plots.show_runs(selected)
        chained = single is not None and self.transitions.show_run(self._session.project, single)
        self._views.tabBar().setVisible(chained)
        if not chained:
            self._views.setCurrentWidget(self.plots)
        notes = self._log.notes if training else single.log.notes if single else []
        self.notes.setText(" ".join(notes)[:400])
        self.notes.setToolTip(tip("\n".join(notes)))
        self._describe()

    def _describe(self) -> None:
        if not self.isVisible():
            return
        session, selected = self._session, self.table.selected_runs()
        text = ""
        if self.job is not None:
            text = f"{self.job.progress.text}…"
        elif len(selected) > 1:
            text = f"The validation curves of {len(selected)} runs."
        elif selected and (run := session.run) and session.predictions:
            scores = [
                f"{runs.SCORE_TITLES[name]} {value:.1%}" for name, value in run.scores.items()
            ]
            text = f"{' · '.join(scores)}, on {count(run.facts['n_test'], 'test row')}."
            if changed := len(session.predictions.changed_labels(session.snapshot)):
                text += f" Changed since: {count(changed, 'label')}."
        self.result.setText(text)

    def _repeat(self) -> None:
        if run := self._session.run:
            self.form.set_value(*run.recipe())
            self.start()

    def _rename(self) -> None:
        if run := self._session.run:

            def store(name: str) -> None:
                self._session.store(runs.rename, run.id, name)
                self._session.refresh()

            ask_text(self, f"Name run {run.id}", "Name", run.name, "Rename", store)

    def _delete(self) -> None:
        selected = self.table.selected_runs()

        def delete() -> None:
            for run in selected:
                self._session.store(runs.delete, run.id)
            self._session.refresh()

        text = (
            f"Delete {count(len(selected), 'run')} with the trained models? This cannot be undone."
        )
        confirm(self, "Delete runs", text, "Delete", delete)
