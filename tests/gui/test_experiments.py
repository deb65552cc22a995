import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QFileDialog

from intentlab.core.jobs import Report
from intentlab.core.models.adaboost import AdaBoost
from intentlab.core.models.crf import Crf
from intentlab.core.store import labels
from intentlab.core.training.plan import Plan
from intentlab.core.training.train import train
from intentlab.gui.experiments.panel import ExperimentPanel
from intentlab.gui.train.transitions import Transitions

LEFT = Qt.MouseButton.LeftButton
PATIENCE = 180_000  # ms


@pytest.fixture
def panel_of(qtbot):
    def panel_of(session, path):
        qtbot.addWidget(panel := ExperimentPanel(session))
        panel.resize(510, 560)
        panel.show()
        panel.open_file(path)
        return panel

    return panel_of


def test_a_grid_is_stopped_resumed_saved_and_found_again(
    open_window, commentary, panel_of, qtbot, tmp_path
):
    session, path = open_window(commentary).session, tmp_path / "mine.toml"
    path.write_text('seeds = 30\n[[grid]]\nmodel = ["crf", "adaboost"]\nfeatures = "bow"\n')
    panel = panel_of(session, path)
    qtbot.mouseClick(panel.run_button, LEFT)
    qtbot.waitUntil(lambda: bool(panel.results and panel.results.done), timeout=PATIENCE)
    assert any(panel.table.item(row, 1).text().strip() for row in (0, 1))
    qtbot.mouseClick(panel.run_button, LEFT)
    qtbot.waitUntil(lambda: panel.job is None, timeout=PATIENCE)
    assert panel.run_button.text() == "Resume"

    qtbot.mouseClick(panel.run_button, LEFT)
    qtbot.waitUntil(lambda: panel.job is None, timeout=PATIENCE)
    assert panel.results.done == 60
    assert panel.figure.count() == 2
    assert len(panel.overlay.listDataItems()) == 1

    panel.save_button.menu().actions()[1].trigger()
    dialog = panel.findChild(QFileDialog)
    dialog.filesSelected.emit([str(tmp_path / "table.md")])
    dialog.close()
    figure = panel.table.item(0, 1).text()
    assert "±" in figure
    assert figure.strip() in (tmp_path / "table.md").read_text("utf-8")

    later = panel_of(session, path)
    assert later.table.item(0, 1).text() == figure
    assert "changed" not in later.status.text()
    session.edit(labels.label, np.flatnonzero(session.snapshot.intent)[:1].tolist(), None)
    qtbot.waitUntil(lambda: "labels have changed" in later.status.text())


def test_a_faulty_file_is_explained_and_starts_nothing(
    open_window, commentary, panel_of, qtbot, tmp_path
):
    (tmp_path / "bad.toml").write_text('[[grid]]\nmodel = "<b>tree</b>"')
    panel = panel_of(open_window(commentary).session, tmp_path / "bad.toml")
    qtbot.mouseClick(panel.run_button, LEFT)
    assert panel.job is None
    assert panel.problem.isVisible()
    assert "no model “<b>tree</b>”" in panel.problem.text()


def test_the_heat_map_draws_and_names_the_strongest_transition(commentary, qtbot):
    qtbot.addWidget(view := Transitions())
    view.resize(500, 400)
    view.show()
    boosted = train(commentary.folder, AdaBoost(features="bow", rounds=2), Plan(), Report())
    assert not view.show_run(commentary, boosted)
    assert view.show_run(commentary, train(commentary.folder, Crf(), Plan(), Report()))
    qtbot.wait(1)

    heat, cells = view.map, view.map.cells()
    size = len(heat.names)
    before, after = np.unravel_index(heat.weights.argmax(), heat.weights.shape)
    offset = QPointF((after + 0.5) * cells.width() / size, (before + 0.5) * cells.height() / size)
    point = (cells.topLeft() + offset).toPoint()
    colour = heat.grab().toImage().pixelColor(point + QPoint(6, 0))  # beside its sign
    assert colour.blue() > colour.red() + 50
    qtbot.mouseMove(heat, point)
    assert view.readout.text().startswith(f"{heat.names[before]} → {heat.names[after]}: +")
