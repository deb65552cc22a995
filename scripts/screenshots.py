"""Regenerate the pictures in docs/images from the commentary demo. It needs no display."""

import math
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication

from intentlab.core.jobs import Report
from intentlab.core.models.crf import Crf
from intentlab.core.starters import usual_demo
from intentlab.core.training.plan import Plan
from intentlab.core.training.train import train
from intentlab.gui.application import Shell, prepare
from intentlab.gui.theme import choose_mode
from intentlab.gui.timeline.track import Track
from intentlab.gui.window import ProjectWindow

IMAGES = Path(__file__).parents[1] / "docs" / "images"
PICTURES = {"Map": "light", "Train": "light", "Errors": "dark"}


def wait_until(ready: Callable[[], object]) -> None:
    """And a second more, for what is drawn a moment later."""
    due = math.inf
    while time.monotonic() < due:
        QApplication.processEvents()
        time.sleep(0.01)
        if due == math.inf and ready():
            due = time.monotonic() + 1


def is_drawn(window: ProjectWindow) -> bool:
    wave, panel = window.findChild(Track).wave, window.panels[window.workspace]
    mapped = window.workspace != "Map" or (len(panel.canvas.scene.ids) and not panel.feed.progress)
    return bool(mapped and wave and wave.complete)


def main() -> None:
    folder = usual_demo("commentary")
    train(folder, Crf(), Plan(), Report())
    prepare(QApplication([]))
    shell = Shell(folder)
    shell.showNormal()
    shell.resize(1366, 768)
    window = shell.page
    assert isinstance(window, ProjectWindow)
    window.session.actions.qt("annotator").setIconText("you")
    IMAGES.mkdir(exist_ok=True)
    for workspace, mode in PICTURES.items():
        choose_mode(mode)
        window.show_workspace(workspace)
        if workspace == "Errors":
            panel = window.panels[workspace]
            panel.tabs.setCurrentWidget(panel.confusion)
        wait_until(lambda: is_drawn(window))
        shell.grab().save(str(IMAGES / f"{workspace.lower()}.png"))
    window.session.jobs.cancel_all()
    shell.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(INTENTLAB_HOME=home, QT_QPA_PLATFORM="offscreen")
        main()
