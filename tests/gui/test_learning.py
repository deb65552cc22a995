"""The Label panel, with the real learner in its own process."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from intentlab.core.embedding import encoders
from intentlab.core.jobs import Report
from intentlab.core.store import history, intents, labels, utterances
from intentlab.gui.learning.accept_dialog import AcceptDialog
from intentlab.gui.learning.encoder_dialog import EncoderDialog
from intentlab.gui.learning.live import Live
from intentlab.gui.learning.simulate_dialog import SimulateDialog

CTRL = Qt.KeyboardModifier.ControlModifier
PATIENCE = 180_000  # ms


@pytest.fixture
def learnt(qtbot):
    """Wait until the learner has caught up with a window's project, and return its status."""

    def learnt(window, condition=lambda status: True):
        live, project = window.session.findChild(Live), window.session.project

        def caught_up():
            status = live.status
            settled = status and status.settled and status.revision == history.revision(project)
            return bool(live.failure or (settled and condition(status)))

        qtbot.waitUntil(caught_up, timeout=PATIENCE)
        assert live.failure is None
        return live.status

    return learnt


@pytest.fixture
def window(open_window, questions):
    encoders.set_encoder(questions, encoders.NONE)
    return open_window(questions)


def click(qtbot, button):
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def test_a_late_queue_moves_nothing_under_the_fingers(window, learnt, press):
    press("u", modifier=CTRL)
    press(Qt.Key.Key_Down)
    current = window.session.selection.current
    learnt(window)
    assert (window.session.listing.scope, window.session.selection.current) == (None, current)
    assert "Press Ctrl+U" in window.status.message.text()


def test_labelling_the_most_useful_rows(window, learnt, press, qtbot):
    session, listing = window.session, window.session.listing
    first = learnt(window).labels
    assert "n-grams alone" in window.panels["Label"].status.basis.text()
    press("u", modifier=CTRL)
    assert not session.snapshot.intent[listing.ids].any()
    press("12")
    done, current = listing.ids[:2].tolist(), session.selection.current
    offered = list(window.desk.labeller.offered)
    assert learnt(window).labels == first + 2
    assert (session.selection.current, window.desk.labeller.offered) == (current, offered)

    press(Qt.Key.Key_Up, Qt.Key.Key_Up)
    session.edit(utterances.set_split, [tested := int(listing.ids[-1])], "test")
    learnt(window)
    assert listing.ids[:2].tolist() == done
    assert tested not in listing.ids

    press("l", modifier=CTRL)
    qtbot.waitUntil(lambda: listing.scope.title.startswith("Like"), timeout=PATIENCE)
    assert listing.ids[0] == session.selection.current == done[0]

    before = session.snapshot.intent.copy()
    listing.show_all()
    press("g", modifier=CTRL)
    dialog = window.findChild(AcceptDialog)
    dialog.least.setValue(50)
    counted = len(dialog.chosen.ids)
    assert dialog.outcome.text().startswith(f"{counted} suggestions")
    click(qtbot, dialog.main_button)
    qtbot.waitUntil(lambda: np.sum(session.snapshot.intent != before) == counted, timeout=PATIENCE)
    assert learnt(window).labels == first + 2 + counted
    session.actions.run("undo")
    assert np.array_equal(session.snapshot.intent, before)
    assert learnt(window).labels == first + 2


def test_one_key_fixes_or_confirms_a_doubt(window, press, qtbot):
    session, listing = window.session, window.session.listing
    press(Qt.Key.Key_F3)
    qtbot.waitUntil(lambda: listing.scope is not None, timeout=PATIENCE)
    kept, fixed, third = listing.ids[:3].tolist()
    before = session.snapshot.intent.copy()
    assert window.panels["Label"].card.isVisible()
    press("=", Qt.Key.Key_F4)
    assert session.selection.current == third
    assert np.flatnonzero(session.snapshot.intent != before).tolist() == [fixed]
    shown = listing.scope
    press(Qt.Key.Key_F3)
    qtbot.waitUntil(lambda: listing.scope is not shown, timeout=PATIENCE)
    assert kept not in listing.ids


def test_the_download_is_asked_about_once(open_window, questions, learnt, qtbot, monkeypatch, home):
    monkeypatch.setenv("HF_HUB_CACHE", str(home / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    window = open_window(questions)
    shown = window.panels["Label"].status
    assert learnt(window).guessing
    assert shown.notice.isVisible()
    assert "91 MB" in shown.question.text()
    click(qtbot, shown.download)
    qtbot.waitUntil(lambda: "cannot be reached" in shown.question.text(), timeout=PATIENCE)
    click(qtbot, shown.decline)
    assert learnt(window).encoder == encoders.encoder_of(questions) == encoders.NONE
    assert not shown.notice.isVisible()


def test_a_chosen_encoder_learns_a_new_intent(open_window, project, load, learnt, qtbot):
    load(
        "text\n"
        + "\n".join(["my dog barks", "a puppy howls", "the bus is late", "trains are slow"])
    )
    encoders.set_encoder(project, encoders.NONE)
    window = open_window(project)
    session = window.session
    session.actions.run("encoder")
    dialog = window.findChild(EncoderDialog)
    qtbot.keyClicks(dialog.name, "no such thing")
    click(qtbot, dialog.main_button)
    assert "neither a folder" in dialog.problem.text()
    dialog.name.setText(str(encoders.obtain(encoders.ENGLISH, Report())))
    click(qtbot, dialog.main_button)
    assert not learnt(window, lambda status: status.embedded).guessing
    made = [intents.create(project, name) for name in ("one", "two")]
    for utterance, intent in zip((1, 3), made, strict=True):
        session.edit(labels.label, [utterance], intent)
    learnt(window)
    assert session.suggestions.best(np.array([2, 4])).tolist() == made


def test_a_simulation_is_plotted(window, qtbot):
    window.session.actions.run("simulate")
    dialog = window.findChild(SimulateDialog)
    dialog.budget.setValue(12)
    click(qtbot, dialog.start)
    qtbot.waitUntil(lambda: dialog.job is None, timeout=PATIENCE)
    assert dialog.outcome.text().startswith("After 12 labels")
    assert [line.getData()[0][-1] for line in dialog.lines.values()] == [12, 12]


def test_blind_mode_gives_nothing_away(window, qtbot):
    session = window.session
    session.set_blind(True)
    for name in ("useful", "accept all", "doubts", "confirm"):
        with qtbot.waitSignal(session.told) as told:
            session.actions.run(name)
        assert told.args[0].startswith("Blind mode")
