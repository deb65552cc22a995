import random

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from intentlab.core.store import intents

Key, Modifier = Qt.Key, Qt.KeyboardModifier


def test_the_rows_on_screen_are_what_painting_them_all_would_give(
    project, load, open_window, press, qtbot
):
    """A key repaints only the rows that it changes, and scrolling moves the rest."""
    load("text,label\n" + "".join(f"row {n},{('yes', 'no', '')[n % 3]}\n" for n in range(200)))
    intents.assign_keys(project)
    window = open_window(project)
    window.session.jobs.started.connect(lambda job: job.cancel())
    view, chance = window.desk.table.viewport(), random.Random(0)
    letters = [each.key for each in window.session.snapshot.intents.values()]
    plain = [*letters, Key.Key_Down, Key.Key_Up, Key.Key_PageDown, Key.Key_Delete]
    keys = [(key, Modifier.NoModifier) for key in plain]
    keys += [(Key.Key_Down, Modifier.ShiftModifier), ("z", Modifier.ControlModifier)]

    def on_screen():
        qtbot.wait(1)
        corner, top = view.mapTo(window.window(), view.rect().topLeft()), window.window()
        whole = QApplication.primaryScreen().grabWindow(top.winId()).toImage()
        return whole.copy(view.rect().translated(corner))

    press("yn" * 15)  # so that undoing never reaches the import
    pictures = set()
    for _ in range(80):
        for key, modifier in chance.choices(keys, k=chance.choice([1, 1, 3])):
            press(key, modifier=modifier)
        qtbot.wait(1)
        shown = on_screen()
        view.update()
        assert shown == on_screen()
        pictures.add(bytes(shown.constBits()))
    assert len(pictures) > 40
