"""The Train workspace: single runs, and experiments."""

from functools import partial

from PySide6.QtWidgets import QTabWidget

from intentlab.gui.experiments.panel import ExperimentPanel
from intentlab.gui.later import Later
from intentlab.gui.session import Session
from intentlab.gui.train.trainer import Trainer
from intentlab.gui.widgets import scrolling


class TrainPanel(QTabWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.tabBar().setAccessibleName("Training or experiments")
        self.trainer = Trainer(session)
        self.experiments = Later(partial(ExperimentPanel, session))
        self.addTab(scrolling(self.trainer), "Train")
        self.addTab(self.experiments, "Experiments")

    def start(self) -> None:
        self.setCurrentIndex(0)
        self.trainer.start()
