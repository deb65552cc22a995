"""Edits of many rows, which leave the window's thread free."""

import threading
import time

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer

from intentlab.core.embedding import encoders
from intentlab.core.store import history, intents, labels
from intentlab.core.store.project import Project
from intentlab.core.store.snapshot import Snapshot

ROWS = 40_000
CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def window(load, project, open_window):
    load("text,label\n" + "".join(f"row {n},{'yes' if n % 2 else 'no'}\n" for n in range(ROWS)))
    encoders.set_encoder(project, encoders.NONE)
    intents.assign_keys(project)
    return open_window(project)


@pytest.fixture
def ticks(window):
    """Grows whenever the event loop turns."""
    seen = []
    timer = QTimer(window, interval=1)
    timer.timeout.connect(lambda: seen.append(None))
    timer.start()
    return seen


def counts(snapshot):
    return {snapshot.intents[i].name: n for i, n in snapshot.label_counts().items()}


def test_labelling_every_row_and_undoing_it_keep_the_event_loop_turning(
    window, project, press, ticks
):
    press("a", modifier=CTRL)
    press("y")
    assert ticks
    assert counts(window.session.snapshot) == counts(Snapshot(project)) == {"no": 0, "yes": ROWS}
    ticks.clear()
    press("z", modifier=CTRL)
    assert ticks
    assert counts(window.session.snapshot) == {"no": ROWS // 2, "yes": ROWS // 2}


def test_an_edit_that_turns_out_long_is_done_once(window, project, ticks):
    before = history.revision(project)
    no, yes = (intents.find(project, name).id for name in ("no", "yes"))
    assert window.session.edit(intents.merge, no, yes)
    assert ticks
    assert history.revision(project) == before + 1
    assert counts(window.session.snapshot) == {"yes": ROWS}


def test_a_long_edit_in_blind_mode_is_a_vote_under_the_annotators_name(window, project, press):
    window.session.set_annotator("second")
    window.session.set_blind(True)
    press("a", modifier=CTRL)
    press("y")
    assert counts(window.session.snapshot) == {"no": 0, "yes": ROWS}
    assert labels.count_unsettled(project) == ROWS // 2
    assert project.value("SELECT count(*) FROM labels WHERE annotator = 'second'") == ROWS


def test_a_job_that_ends_during_a_long_catching_up_loses_no_change(window, project):
    session, yes = window.session, intents.find(project, "yes").id
    labels.label(project, range(1, ROWS + 1), yes)

    def meanwhile():
        labels.label(project, [7], None)
        session.sync()

    QTimer.singleShot(0, meanwhile)
    session.sync()
    assert np.flatnonzero(session.snapshot.intent != yes).tolist() == [0, 7]


def test_a_key_waits_for_another_writer_that_soon_ends(window, project, press, ticks):
    holding = threading.Event()

    def hold():
        with Project(project.folder) as other, other.writing():
            holding.set()
            while len(ticks) < 5:
                time.sleep(0.001)

    threading.Thread(target=hold).start()
    holding.wait()
    press("y")
    assert counts(Snapshot(project))["yes"] == ROWS // 2 + 1


def test_closing_the_project_waits_for_the_edit_under_way(window, shell, project, press, qtbot):
    press("a", modifier=CTRL)
    QTimer.singleShot(0, lambda: shell.open(None))
    press("y")
    assert shell.page is window
    qtbot.waitUntil(lambda: shell.page is not window)
    assert counts(Snapshot(project)) == {"no": 0, "yes": ROWS}
