import pytest
from PySide6.QtCore import Qt

from intentlab.core.jobs import Report
from intentlab.core.models import MODELS
from intentlab.core.models.encoder import Encoder
from intentlab.core.models.linear import Maxent, Svm
from intentlab.core.training import runs
from intentlab.core.training.plan import Plan
from intentlab.core.training.train import train
from intentlab.gui.dialogs import Dialog
from intentlab.gui.fields import Fields
from intentlab.gui.labelling.table_model import Column

LONG = 180_000  # ms
LEFT = Qt.MouseButton.LeftButton


def trainer_of(window, press):
    press("2", modifier=Qt.KeyboardModifier.ControlModifier)
    return window.panels["Train"].trainer


def start_endless(trainer, qtbot):
    trainer.form.forms["dnn"].view.fields.set_values({"layers": 2, "epochs": 10_000, "patience": 0})
    qtbot.mouseClick(trainer.start_button, LEFT)
    accuracy = trainer.plots.plots["accuracy"]
    qtbot.waitUntil(lambda: bool(accuracy.marks), timeout=LONG)
    return accuracy


def test_curves_draw_while_labelling_goes_on_and_stop_keeps_the_run(
    commentary, open_window, press, qtbot
):
    window = open_window(commentary)
    session, trainer = window.session, trainer_of(window, press)
    accuracy = start_endless(trainer, qtbot)
    drawn = len(accuracy.lines["validation"].xData)
    labelled = session.selection.current
    press("p")
    assert session.snapshot.intents[session.snapshot.intent[labelled]].name == "event:pitch"
    qtbot.waitUntil(lambda: len(accuracy.lines["validation"].xData) > drawn + 30, timeout=LONG)
    with qtbot.waitSignal(trainer.job.ended, timeout=LONG):
        qtbot.mouseClick(trainer.stop_button, LEFT)

    assert session.run.stopped
    assert "Changed since: 1 label" in trainer.result.text()
    table = window.desk.table
    assert not table.isColumnHidden(Column.MODEL)
    assert table.model().index(20, Column.MODEL).data().startswith(("event:", "talk:"))
    press(Qt.Key.Key_Down)
    current, (first, _) = session.selection.current, window.desk.labeller.offered[0]
    press(Qt.Key.Key_Return)
    assert session.snapshot.intent[current] == first
    assert commentary.value("SELECT origin FROM labels ORDER BY id DESC") == "accepted"


def test_cancel_leaves_no_run(commentary, open_window, press, qtbot):
    trainer = trainer_of(open_window(commentary), press)
    start_endless(trainer, qtbot)
    qtbot.mouseClick(trainer.cancel_button, LEFT)
    assert trainer.start_button.isVisible()
    assert runs.load_all(commentary) == []


def test_no_labels_are_explained(project, load, open_window, press, qtbot):
    load("text\nhello\nbye\n")
    window = open_window(project)
    press(Qt.Key.Key_Return, modifier=Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(window.banner.isVisible, timeout=LONG)
    assert "Nothing is labelled" in window.banner.text.text()


def test_earlier_runs_are_listed_and_overlaid(questions, open_window, press, qtbot):
    for model in (Svm(), Maxent()):
        train(questions.folder, model, Plan(), Report())
    trainer = trainer_of(open_window(questions), press)
    table = trainer.table
    place = table.visualItemRect(table.topLevelItem(1)).center()
    qtbot.mouseClick(table.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier, place)
    assert list(trainer.plots.plots["accuracy"].lines) == ["1 svm", "2 maxent"]


@pytest.mark.parametrize("model", MODELS.values())
def test_an_untouched_form_gives_the_defaults(qtbot, model):
    assert Fields(model).value() == model()


def test_features_are_ticked(commentary, open_window, press, qtbot):
    window = open_window(commentary)
    trainer = trainer_of(window, press)
    trainer.form.choice.setFocus()
    press("c")
    boxes = trainer.form.forms["crf"].view.fields["features"].boxes
    for name in ("bow", "kpca", "speaker"):
        boxes[name].setFocus()
        press(" ")
    qtbot.mouseClick(trainer.start_button, LEFT)
    assert window.banner.text.text() == "Tick at least one of the features."
    boxes["bow"].setFocus()
    press(" ", Qt.Key.Key_Tab, " ")
    assert trainer.form.value()[0].features == "bow+lsa"


def test_an_encoder_is_not_downloaded_unasked(questions, open_window, press, qtbot):
    window = open_window(questions)
    trainer = trainer_of(window, press)
    trainer.form.set_value(Encoder(encoder="somebody/not-on-this-disk"), Plan())
    qtbot.mouseClick(trainer.start_button, LEFT)
    assert window.findChild(Dialog).windowTitle() == "Download the encoder?"
    assert trainer.job is None
