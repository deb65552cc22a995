"""The window's part of `scale.py`: `tour.py FOLDER` uses each feature in turn, and prints JSON.

FOLDER holds `rows.csv`. Jobs that only wait for the user are left running, as they would be.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from driving import Watch, idle, open_shell, painted, wait_for
from harness import intentlab
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from intentlab.core.embedding import encoders
from intentlab.core.models.dnn import Dnn
from intentlab.core.store import intents
from intentlab.core.store.project import Project
from intentlab.core.training.plan import Plan
from intentlab.gui.dialogs import Dialog
from intentlab.gui.learning.live import Live
from intentlab.gui.learning.review import Review


class Tour:
    """Each public method is a feature, and may return a better measure of its seconds."""

    def __init__(self, folder):
        self._folder = folder
        with Project(folder / "window", create=True) as project:
            encoders.set_encoder(project, encoders.NONE)
        (few := folder / "few.csv").write_text("text,label\n" + "yes,agree\n" * 5_000)
        intentlab("import", folder / "other", few)
        with Project(folder / "other") as other:
            intents.assign_keys(other)
        self._shell = open_shell(project.folder)

    @property
    def _window(self):
        return self._shell.page

    @property
    def _session(self):
        return self._shell.page.session

    def _run(self, action):
        self._session.actions.run(action)

    def _working(self):
        return not all(job.quiet for job in self._session.jobs.running)

    def _finish(self):
        wait_for(lambda: not self._working())

    def _start_import(self):
        self._session.import_requested.emit([self._folder / "rows.csv"])
        self._accept()

    def _accept(self):
        dialog = self._window.findChildren(Dialog)[-1]
        wait_for(dialog.main_button.isEnabled)
        QTest.mouseClick(dialog.main_button, Qt.MouseButton.LeftButton)

    def _save_as(self, name):
        dialog = self._window.findChildren(QFileDialog)[-1]
        dialog.filesSelected.emit([str(self._folder / name)])
        dialog.reject()
        self._finish()

    def _keys(self, presses):
        times = []
        for _ in range(presses):
            before = self._session.selection.current
            times.append(painted(partial(QTest.keyClick, self._window.desk.table, "a")))
            assert self._session.selection.current != before
            idle(40)
        return np.percentile(times, 95) / 1000

    def importing(self):
        self._start_import()
        self._finish()

    def opening(self):
        self._session.edit(intents.assign_keys)
        idle(100)
        return painted(partial(self._shell.open, self._session.folder)) / 1000

    def suggestions(self):
        live = self._session.findChild(Live)
        wait_for(lambda: live.status and live.status.guessing)

    def searching(self):
        field, times = self._window.desk.filters.search, []
        for query in ("card", "top up", "zebra", "exchange rate", "e", "refund", "pin"):
            enter = partial(QTest.keyClick, field, Qt.Key.Key_Return)
            times.append(painted(lambda q=query, enter=enter: (field.setText(q), enter())))
            idle(100)
        self._run("show all")
        return np.median(times) / 1000

    def filtering(self):
        states = ("unlabelled", "labelled", "flagged", "all")
        narrow = self._session.listing.narrow
        return max(painted(partial(narrow, state=state)) for state in states) / 1000

    def labelling(self):
        return self._keys(100)

    def useful_order(self):
        self._run("useful")
        wait_for(lambda: self._session.findChild(Live).ordering)
        taken = self._keys(100)
        self._run("show all")
        return taken

    def counting_sure_suggestions(self):
        self._run("accept all")
        idle(1)
        self._window.findChildren(Dialog)[-1].reject()

    def doubts(self):
        self._run("doubts")
        wait_for(lambda: self._session.findChild(Review).job is None)
        self._run("show all")

    def training(self):
        self._window.show_workspace("Train")
        trainer = self._window.panels["Train"].trainer
        trainer.form.choice.setCurrentText("svm")
        idle(1)
        trainer.start()
        self._finish()
        assert self._session.run

    def labelling_while_training(self):
        trainer = self._window.panels["Train"].trainer
        trainer.form.set_value(Dnn(epochs=10_000, patience=0), Plan())
        trainer.start()
        wait_for(lambda: trainer.job.progress.done)
        taken = self._keys(100)
        trainer.job.cancel()
        return taken

    def errors(self):
        self._run("show errors")
        tabs = self._window.panels["Errors"].tabs
        for tab in range(tabs.count()):
            idle(1)
            tabs.setCurrentIndex(tab)
        self._run("show all")

    def mapping(self):
        self._window.show_workspace("Map")
        panel, rows = self._window.panels["Map"], len(self._session.snapshot.ids)
        wait_for(lambda: len(panel.canvas.scene.ids) == rows and not panel.feed.progress)

    def agreement(self):
        self._window.show_workspace("Team")
        wait_for(self._window.panels["Team"].summary.text)
        self._window.show_workspace("Label")

    def exporting(self):
        self._run("export")
        idle(100)
        self._accept()
        self._save_as("window.csv")

    def labelling_all(self):
        self._run("select all")
        idle(1)
        QTest.keyClick(self._window.desk.table, "a")
        assert self._session.snapshot.intent[self._session.snapshot.ids].all()

    def undoing(self):
        self._run("undo")

    def labelling_while_importing(self):
        self._session.jobs.cancel_all()
        self._shell.open(self._folder / "other")
        idle(100)
        self._start_import()
        times = []
        while self._working():
            times.append(self._keys(1))
        return np.percentile(times, 95)

    def _close(self):
        self._session.jobs.cancel_all()
        self._shell.close()


def main():
    tour, watch = Tour(Path(sys.argv[1])), Watch()
    for name in (name for name in vars(Tour) if not name.startswith("_")):
        watch.reset()
        start = time.perf_counter()
        better = getattr(tour, name)()
        QApplication.processEvents()
        seconds = better or time.perf_counter() - start
        idle(500)  # for what the feature has set off
        figures = seconds, watch.stall, watch.window_megabytes, watch.job_megabytes
        print(json.dumps([name, *figures]), flush=True)
    tour._close()


if __name__ == "__main__":
    main()
