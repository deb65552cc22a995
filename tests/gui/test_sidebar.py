"""The lists of sources and intents."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from intentlab.gui.dialogs import Dialog

CTRL = Qt.KeyboardModifier.ControlModifier


def test_a_pasted_list_of_intents_is_one_step(project, open_window, press, qtbot, shell):
    session = open_window(project).session
    session.actions.run("add intents")
    qtbot.waitUntil(lambda: isinstance(QApplication.activeWindow(), Dialog))
    QApplication.clipboard().setText("card:lost\tIt is gone\r\n\r\nrefund\t\r\nRefund\r\n")
    press("v", modifier=CTRL)
    press(Qt.Key.Key_Tab, Qt.Key.Key_Return)
    described = {each.name: each.description for each in session.snapshot.intents.values()}
    assert described == {"card": "", "card:lost": "It is gone", "refund": ""}
    session.actions.run("undo")
    assert not session.snapshot.intents
