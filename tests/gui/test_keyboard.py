"""Every workspace and dialog, by keyboard alone."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenuBar,
    QRadioButton,
    QScrollArea,
    QScrollBar,
    QStackedWidget,
    QTabBar,
    QTabWidget,
    QToolButton,
    QWidget,
)

from intentlab.api import Lab
from intentlab.core.store import history
from intentlab.gui.features import WORKSPACES
from intentlab.gui.labelling.text_line import TextLine
from intentlab.gui.later import Later
from intentlab.gui.steering import Steered

Key, SHIFT = Qt.Key, Qt.KeyboardModifier.ShiftModifier
PATIENCE = 120_000  # ms for a child process
CONTROLS = (
    QAbstractButton | QAbstractScrollArea | QAbstractSlider | QAbstractSpinBox | QComboBox
) | (QLineEdit | QTabBar | Steered)
DIALOGS = (
    *(
        "new",
        "export",
        "transcribe",
        "speech models",
        "new intent",
        "add intents",
        "flag",
        "speaker",
    ),
    *("accept all", "encoder", "simulate", "send", "merge labels", "restore", "shortcuts"),
)


@pytest.fixture
def window(commentary, open_window):
    Lab(commentary.folder).train("crf", features="bow")
    return open_window(commentary)


def controls(top):
    """What a pointer could use, but for parts of other controls and buttons of menu commands."""
    return [
        each
        for each in top.findChildren(QWidget)
        if isinstance(each, CONTROLS) and each.isVisible() and each.isEnabled()
        if not isinstance(each, QScrollArea | QScrollBar | QHeaderView)
        if not isinstance(each.parent(), QAbstractSpinBox | QLineEdit | QMenuBar)
        if not (isinstance(each, QToolButton) and each.defaultAction())
        if not (isinstance(each, TextLine) and each.isReadOnly())  # F2 makes it a control
        if not (isinstance(each, QRadioButton) and not each.isChecked())  # the arrows reach it
    ]


def name_of(control):
    captions = [each for each in control.window().findChildren(QLabel) if each.buddy() is control]
    texts = [
        each.text() for each in (*captions, control) if isinstance(each, QLabel | QAbstractButton)
    ]
    return control.accessibleName() or "".join(texts)


def gaps(top, press):
    """Tab once round `top` each way, and say what is wrong."""
    found = [f"has no name: {each}" for each in controls(top) if not name_of(each)]
    for key in (Key.Key_Tab, Key.Key_Backtab):
        wanted, reached = controls(top), []
        press(key)
        while (focus := QApplication.focusWidget()) not in reached:
            reached.append(focus)
            focused = focus.grab().toImage()
            press(key)
            if len(wanted) > 1 and focus.grab().toImage() == focused:
                found.append(f"keeps or hides its focus: {name_of(focus) or focus}")
        found += [f"out of reach: {name_of(each)}" for each in wanted if each not in reached]
    return found


def pages(widget):
    """Show in turn each page of the tabs in sight, or of the Errors workspace's questions."""
    yield
    stacks = filter(QWidget.isVisible, widget.findChildren(QStackedWidget))
    if stack := next((each for each in stacks if switch_of(each)), None):
        for index in range(stack.count()):
            switch_of(stack).setCurrentIndex(index)
            yield from pages(stack.widget(index))


def switch_of(stack):
    if isinstance(stack.parent(), QTabWidget):
        return stack.parent()
    return stack if isinstance(stack.widget(0), Later) else None


def test_tab_reaches_every_control_of_every_workspace(shell, window, press, qtbot):
    found = {}
    for workspace in WORKSPACES:
        window.show_workspace(workspace.title)
        for _ in pages(window.panels[workspace.title]):
            qtbot.wait(1)
            found |= dict.fromkeys(gaps(shell, press), workspace.title)
    assert found == {}


def test_tab_reaches_every_control_of_every_dialog(shell, window, press, qtbot, tmp_path):
    session, found = window.session, {}

    def check(name, ready=lambda dialog: True):
        qtbot.waitUntil(lambda: isinstance(QApplication.activeWindow(), QDialog))
        dialog = QApplication.activeWindow()
        qtbot.waitUntil(lambda: ready(dialog), timeout=PATIENCE)
        found.update(dict.fromkeys(gaps(dialog, press), name))
        press(Key.Key_Escape)
        assert not dialog.isVisible()
        shell.activateWindow()
        qtbot.waitUntil(shell.isActiveWindow)

    for name in DIALOGS:
        session.actions.run(name)
        check(name)
    for name in ("train.csv", "test.csv"):
        (tmp_path / name).write_text(f"text,label\n{name},a\n")
    session.import_requested.emit(list(tmp_path.glob("*.csv")))
    check("import", lambda dialog: "2 utterances" in dialog.main_button.text())
    assert found == {}


def test_tab_reaches_every_tile_of_the_welcome_screen(shell, press):
    assert gaps(shell, press) == []


def test_the_matrix_keeps_its_keys_and_lists_a_cell(window, press):
    window.show_workspace("Errors")
    session, panel = window.session, window.panels["Errors"]
    panel.tabs.setCurrentWidget(panel.confusion)
    labels = session.snapshot.intent.copy()
    panel.confusion.matrix.setFocus()
    press(Key.Key_Down, "+")
    for _ in session.snapshot.intents:
        if panel.confusion.readout.text().startswith("0 of"):
            press(Key.Key_Down, Key.Key_Right)
    press(Key.Key_Return)
    assert session.listing.scope.title.endswith(", right")
    assert window.desk.table.hasFocus()
    assert (session.snapshot.intent == labels).all()


def test_the_arrows_read_curves_and_transitions(window, press):
    window.show_workspace("Train")
    trainer = window.panels["Train"].trainer
    plot = trainer.plots.plots["loss"]
    title, line = next(iter(plot.lines.items()))
    plot.setFocus()
    press(Key.Key_Left)
    assert plot.readout.text().startswith(f"{title}: {line.yData[-2]:.3g} at ")

    press(Key.Key_Escape)
    assert window.desk.table.hasFocus()
    trainer.findChild(QTabWidget).setCurrentWidget(trainer.transitions)
    heat = trainer.transitions.map
    heat.setFocus()
    press(Key.Key_Down, Key.Key_Right)
    assert trainer.transitions.readout.text().startswith(f"{heat.names[0]} → {heat.names[1]}: ")


def test_the_map_selects_what_is_in_view_or_a_group(window, press, qtbot):
    window.show_workspace("Map")
    session, panel = window.session, window.panels["Map"]
    total = len(session.snapshot.ids)
    qtbot.waitUntil(lambda: len(panel.canvas.scene.ids) == total, timeout=PATIENCE)
    panel.canvas.setFocus()
    press("+", Key.Key_Left, Key.Key_Return)
    assert 1 < len(session.selection.ids) < total
    press(Key.Key_Home, Key.Key_Return)
    assert len(session.selection.ids) == total

    panel.legend.setFocus()
    press(Key.Key_Right, Key.Key_Return)
    assert len(session.selection.ids) == panel.legend.entries[panel.legend.currentRow()][1]


def test_the_enter_that_leaves_a_search_or_a_list_labels_nothing(window, press):
    window.show_workspace("Errors")
    session = window.session
    revision = history.revision(session.project)
    press("f", modifier=Qt.KeyboardModifier.ControlModifier)
    press("medina", Key.Key_Return)
    assert window.desk.table.hasFocus()
    window.panels["Errors"].scores.intents.setFocus()
    press(Key.Key_Down, Key.Key_Return)
    assert session.listing.scope.title.startswith("Labelled or called")
    assert window.desk.table.hasFocus()
    assert history.revision(session.project) == revision


def test_the_arrows_sort_the_scores(window, press):
    window.show_workspace("Errors")
    grid = window.panels["Errors"].scores.intents
    grid.setFocus()
    press(Key.Key_Left)
    scores = [grid.topLevelItem(at).cells[3] for at in range(grid.topLevelItemCount())]
    assert scores == sorted(scores) != scores[::-1]
