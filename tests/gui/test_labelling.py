import sys

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication

from intentlab.core.store import history, intents, utterances
from intentlab.core.store.project import Project
from intentlab.gui.chooser import Chooser
from intentlab.gui.dialogs import Dialog
from intentlab.gui.labelling.table_model import Column

Key = Qt.Key
CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def stored(project):
    """Each row's label as another connection sees it."""
    with Project(project.folder) as other:
        rows = other.execute(
            "SELECT name FROM utterances LEFT JOIN intents ON intents.id = intent"
            " ORDER BY utterances.id"
        )
        return [name for (name,) in rows]


def listed(window):
    ids = window.session.listing.ids.tolist()
    found = utterances.fetch(window.session.project, ids)
    return [found[each].text for each in ids]


def click_row(qtbot, window, row, modifier=Qt.KeyboardModifier.NoModifier):
    table = window.desk.table
    place = table.visualRect(table.model().index(row, Column.TEXT)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, modifier, place)


@pytest.fixture
def window(project, load, open_window):
    """Sixty unlabelled rows, and the intents `yes` and `no` on the keys y and n."""
    load("text\n" + "".join(f"row {n}\n" for n in range(60)))
    for name in ("yes", "no"):
        intents.describe(
            project, intents.create(project, name), key=name[0], description="", event=False
        )
    return open_window(project)


def test_a_burst_of_keys_puts_each_label_on_its_row(window, project):
    keys = np.random.default_rng(0).choice(["y", "n", "/maybe\r", "maybe\r"], 50).tolist()
    for character in "".join(keys):  # all are queued before the window sees the first
        code = Key.Key_Return if character == "\r" else ord(character.upper())
        event = QKeyEvent(QEvent.Type.KeyPress, code, Qt.KeyboardModifier.NoModifier, character)
        QApplication.postEvent(window.window().windowHandle(), event)
    QApplication.processEvents()
    wanted = [{"y": "yes", "n": "no"}.get(key, "maybe") for key in keys]
    assert stored(project) == wanted + [None] * 10


def test_labelled_rows_stay_put_under_the_unlabelled_filter(window, project, press):
    window.session.listing.narrow(state="unlabelled")
    press("yn", Key.Key_Up, "y")
    assert stored(project)[:3] == ["yes", "yes", None]
    assert len(listed(window)) == 60
    window.session.listing.narrow(state="unlabelled")
    assert listed(window)[0] == "row 2"


def test_every_one_of_200_intents_is_reached_by_its_name(project, load, open_window, press):
    names = [f"topic {n % 7}:item {n}" for n in range(193)] + [f"topic {n}" for n in range(7)]
    load("text\n" + "".join(f"row {n}\n" for n in range(200)))
    intents.ensure(project, names)
    window = open_window(project)
    for name in names:
        press("/")
        QApplication.focusWidget().setText(name.rpartition(":")[2])
        press(Key.Key_Return)
    assert stored(project) == names
    assert len(window.session.snapshot.intents) == 200


def test_the_picker_forgives_a_typo_and_can_still_create(window, project, press):
    intents.create(project, "timetable")
    window.session.sync()
    press("timetabel", Key.Key_Return, "time", Key.Key_Down, Key.Key_Return)
    assert stored(project)[:2] == ["timetable", "time"]
    press("z", modifier=CTRL)
    assert intents.find(project, "time") is None


def test_many_rows_take_one_key_and_one_undo(window, project, qtbot, press):
    click_row(qtbot, window, 1)
    click_row(qtbot, window, 3, SHIFT)
    click_row(qtbot, window, 5, CTRL)
    press("y")
    assert stored(project)[:7] == [None, "yes", "yes", "yes", None, "yes", None]
    assert window.session.current().text == "row 6"
    press("z", modifier=CTRL)
    assert set(stored(project)) == {None}
    assert window.session.current().text == "row 1"


def test_labels_undo_and_place_survive_a_restart(window, project, shell, open_window, press):
    press("yny")
    shell.open(None)
    window = open_window(project)
    assert window.session.current().text == "row 3"
    press("z", modifier=CTRL)
    assert stored(project)[:3] == ["yes", "no", None]


def test_keys_work_under_a_cyrillic_layout(window, project):
    for letter, scan_code, virtual_key in (("н", 29, 0x59), ("т", 57, 0x4E)):
        no_modifier = Qt.KeyboardModifier.NoModifier
        code = ord(letter.upper())
        event = QKeyEvent(
            QEvent.Type.KeyPress, code, no_modifier, scan_code, virtual_key, 0, letter
        )
        QApplication.sendEvent(window.desk.table, event)
    assert stored(project)[:3] == ["yes", "no", None]


def test_the_slash_key_opens_the_picker_under_a_russian_layout(window):
    no_modifier = Qt.KeyboardModifier.NoModifier
    event = QKeyEvent(QEvent.Type.KeyPress, Key.Key_Period, no_modifier, 61, 0xBF, 0, ".")
    QApplication.sendEvent(window.desk.table, event)
    assert window.window().findChild(Chooser).isVisible()


def test_enter_during_a_composition_labels_nothing(window, project, press):
    assert not window.desk.table.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
    press("/")
    field = QApplication.focusWidget()
    QApplication.sendEvent(field, QInputMethodEvent("よやく", []))
    press(Key.Key_Return)
    assert set(stored(project)) == {None}
    commit = QInputMethodEvent()
    commit.setCommitString("予約")
    QApplication.sendEvent(field, commit)
    press(Key.Key_Return)
    assert stored(project)[0] == "予約"


def test_a_held_key_labels_one_row(window, project):
    for repeated in (False, True, True):
        event = QKeyEvent(
            QEvent.Type.KeyPress, Key.Key_Y, Qt.KeyboardModifier.NoModifier, "y", repeated
        )
        QApplication.sendEvent(window.desk.table, event)
    assert stored(project)[:2] == ["yes", None]


@pytest.mark.skipif(sys.platform != "linux", reason="how X11 sends repeats")
def test_a_held_key_labels_one_row_though_its_repeats_are_not_marked(window, project):
    press, release = QEvent.Type.KeyPress, QEvent.Type.KeyRelease
    for kind, time in ((press, 1), (release, 500), (press, 500), (release, 540), (press, 700)):
        event = QKeyEvent(kind, Key.Key_Y, Qt.KeyboardModifier.NoModifier, "y")
        event.setTimestamp(time)
        QApplication.sendEvent(window.desk.table, event)
    assert stored(project)[:3] == ["yes", "yes", None]


def test_editors_keep_their_keys(window, project, press):
    press(Key.Key_F2, " yn", Key.Key_Return)
    press("f", modifier=CTRL)
    press("yn", Key.Key_Return)
    assert listed(window) == ["row 0 yn"]
    assert set(stored(project)) == {None}
    press("y")
    assert stored(project)[0] == "yes"


def test_escape_drops_an_edit_and_closes_the_picker(window, project, press, qtbot):
    press(Key.Key_F2, "oops", Key.Key_Escape, "/ye", Key.Key_Escape, "n")
    assert (listed(window)[0], stored(project)[0]) == ("row 0", "no")
    qtbot.waitUntil(lambda: not window.window().findChildren(Chooser))


@pytest.mark.parametrize(
    ("query", "found"),
    [("予約", [0, 1]), ("を予約", [0, 1]), ("wifi", [2]), ("100%", [3]), ("_", []), ("'", [3])],
)
def test_search(project, load, open_window, qtbot, query, found):
    texts = ["席を予約する", "会議 を 予約", "ＷｉＦｉ password", "it's 100% free", "1000 yen"]
    load("\n".join(texts), "rows.txt")
    window = open_window(project)
    window.desk.filters.search.setText(query)
    qtbot.waitUntil(lambda: listed(window) == [texts[n] for n in found])


def test_flag_filter_clear_and_delete(window, project, press, qtbot):
    press("y", Key.Key_Up, Key.Key_Delete, Key.Key_Down)
    assert stored(project)[0] is None
    press("d", modifier=CTRL)
    qtbot.waitUntil(window.findChild(Dialog).isActiveWindow)
    press("<b>odd</b>", Key.Key_Return)
    window.session.listing.narrow(state="flagged")
    assert (listed(window), window.session.current().note) == (["row 1"], "<b>odd</b>")
    window.session.actions.run("delete")
    assert len(stored(project)) == 59
    assert history.next_undo(project).title == "Delete 1 row"


def test_the_sidebar_filters_by_source_and_by_family(commentary, open_window, qtbot):
    window = open_window(commentary)
    snapshot = window.session.snapshot
    talk = intents.find(commentary, "talk").id
    for tree, chosen in ((window.sidebar.sources, 2), (window.sidebar.intents, talk)):
        tree.scrollToItem(item := tree.items_by_id[chosen])
        place = tree.visualItemRect(item).center()
        qtbot.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=place)
    ids = window.session.listing.ids
    assert set(snapshot.source[ids]) == {2}
    assert {snapshot.intents[each].parent for each in snapshot.intent[ids]} == {"talk"}


def test_a_key_conflict_is_refused_and_changes_nothing(window, project, press, qtbot):
    press("t", modifier=CTRL)
    dialog = window.findChild(Dialog)
    qtbot.waitUntil(dialog.isActiveWindow)
    press("yearly", Key.Key_Tab, "y", Key.Key_Return)
    assert "already belongs to yes" in dialog.problem.text()
    assert intents.find(project, "yearly") is None


def test_merging_from_the_palette_carries_the_labels(window, project, press):
    press("yn")
    press("k", modifier=CTRL)
    press("merge two", Key.Key_Return, "no", Key.Key_Return, "yes", Key.Key_Return)
    assert stored(project)[:2] == ["yes", "yes"]
    press("z", modifier=CTRL)
    assert stored(project)[:2] == ["yes", "no"]
