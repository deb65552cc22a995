"""The import and export dialogs."""

import csv
import shutil
import wave

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from intentlab.asr import recordings
from intentlab.core import folders
from intentlab.gui.transfer.export_dialog import ExportDialog
from intentlab.gui.transfer.import_dialog import ImportDialog

WAIT = 60_000  # ms
LEFT = Qt.MouseButton.LeftButton
CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def drop(shell, qtbot):
    """Drop files on the window, and return the dialog once it has read them."""

    def drop(*paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        how = (Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(shell, QDragEnterEvent(QPointF(9, 9), *how))
        QApplication.sendEvent(shell, QDropEvent(QPointF(9, 9), *how))
        return settled(qtbot, shown(shell, ImportDialog))

    return drop


def shown(window, kind):
    return next(each for each in window.findChildren(kind) if each.isVisible())


def settled(qtbot, dialog):
    qtbot.waitUntil(lambda: not dialog.batch.waiting, timeout=WAIT)
    qtbot.wait(120)
    return dialog


def pick(qtbot, choice, title):
    """By keyboard, through the open list."""
    choice.showPopup()
    qtbot.keyClick(choice.view(), Qt.Key.Key_Home)
    for _ in range(choice.findText(title, Qt.MatchFlag.MatchStartsWith)):
        qtbot.keyClick(choice.view(), Qt.Key.Key_Down)
    qtbot.keyClick(choice.view(), Qt.Key.Key_Return)
    assert choice.currentText().startswith(title)


def tick(qtbot, box):
    qtbot.keyClick(box, Qt.Key.Key_Space)


def name_file(window, path):
    browser = shown(window, QFileDialog)
    browser.selectFile(str(path))
    browser.accept()


def finish(qtbot, dialog, window, rows):
    qtbot.mouseClick(dialog.main_button, LEFT)
    qtbot.waitUntil(lambda: len(window.session.snapshot.ids) == rows, timeout=WAIT)


def intents_of(dialog):
    tree = dialog.intents.list
    items = map(tree.topLevelItem, range(tree.topLevelItemCount()))
    return [[item.text(at) for at in range(3)] for item in items]


def stored(project, columns):
    return project.execute(f"SELECT {columns} FROM utterances ORDER BY id").fetchall()


def test_preview_shows_rows_encoding_and_new_intents_and_import_is_undone(
    open_window, project, load, write, qtbot, press
):
    load("text,label\nhello,Greet\n")
    window = open_window(project)
    path = write(
        "ja.csv", "発話;意図\nこんにちは;greet\n<b>予約</b>したい;予約\n予約です;予約\n", "cp932"
    )
    press("i", modifier=CTRL)
    name_file(window, path)
    dialog = settled(qtbot, shown(window, ImportDialog))

    assert dialog.controls.encoding.currentText() == "Japanese (Shift-JIS)"
    assert dialog.controls.separator.currentText() == "Semicolon"
    assert [each.currentText() for each in dialog.rows.choosers] == ["Text", "Label"]
    assert dialog.rows.item(2, 0).text() == "<b>予約</b>したい"
    assert intents_of(dialog) == [["Greet = greet", "1", ""], ["予約", "2", "new"]]
    assert dialog.main_button.text() == "Import 3 utterances"
    assert len(stored(project, "id")) == 1

    finish(qtbot, dialog, window, 4)
    qtbot.waitUntil(lambda: window.session.current().text == "こんにちは")
    window.session.actions.run("undo")
    assert len(window.session.snapshot.ids) == 1


def test_unknown_columns_are_mapped_by_hand_for_all_like_files(
    open_window, project, write, drop, qtbot
):
    window = open_window(project)
    train = write("train.csv", "Nr,Frage,Thema,Ort\n1,Wo ist es?,ort,a\n2,Wann?,zeit,b\n")
    test = write("test.csv", "Nr,Frage,Thema,Ort\n3,Wer?,person,c\n")
    dialog = drop(train, test)
    assert "cannot tell which column" in dialog.problem.text()
    assert "--" not in dialog.problem.text()
    assert not dialog.main_button.isEnabled()

    tick(qtbot, dialog.controls.header)
    pick(qtbot, settled(qtbot, dialog).rows.choosers[1], "Text")
    pick(qtbot, dialog.rows.choosers[2], "Label")
    finish(qtbot, settled(qtbot, dialog), window, 3)
    assert stored(project, "text, split") == [
        ("Wo ist es?", "train"),
        ("Wann?", "train"),
        ("Wer?", "test"),
    ]
    assert {each.name for each in window.session.snapshot.intents.values()} == {
        "ort",
        "zeit",
        "person",
    }


def test_a_repeat_needs_a_tick_and_a_bad_file_can_be_left_out(
    open_window, project, load, write, drop, qtbot, tmp_path
):
    load("text\nhello\n", "once.csv")
    window = open_window(project)
    dialog = drop(write("bad.jsonl", "{oops"), tmp_path / "once.csv")
    assert "bad.jsonl, line 1" in dialog.problem.text()
    qtbot.mouseClick(dialog.files.remove, LEFT)
    assert dialog.problem.text() == "once.csv is already in the project."
    assert not dialog.main_button.isEnabled()
    tick(qtbot, dialog.again)
    finish(qtbot, dialog, window, 2)


def test_another_sheet_is_chosen_in_the_preview(open_window, project, drop, qtbot, tmp_path):
    from xlsxwriter import Workbook

    with Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("old").write_column(0, 0, ["text", "stale"])
        book.add_worksheet("new").write_column(0, 0, ["text", "fresh"])
    window = open_window(project)
    dialog = drop(tmp_path / "book.xlsx")
    assert "Took the sheets “old”, “new”" in dialog.notes.text()
    dialog.controls.parts_menu.actions()[0].trigger()
    finish(qtbot, settled(qtbot, dialog), window, 1)
    assert stored(project, "text") == [("fresh",)]


def test_a_transcript_dropped_with_its_recording_gets_it(
    open_window, project, write, drop, qtbot, tmp_path
):
    audio = shutil.copy(folders.resource("demos", "commentary", "game1.opus"), tmp_path / "a.opus")
    window = open_window(project)
    dialog = drop(audio, write("talk.srt", "1\n00:00:01,000 --> 00:00:02,000\nGood evening\n"))
    assert dialog.recording.text() == "a.opus"
    finish(qtbot, dialog, window, 1)
    assert [each.path.name for each in recordings.load(project).values()] == ["a.opus"]


def test_export_counts_first_takes_the_filter_and_says_what_is_left_out(
    open_window, project, load, qtbot, press, tmp_path
):
    load("text,label,speaker\nred one,a,Ana\nred two,,Ana\nblue,b,Bo\n")
    window = open_window(project)
    window.session.listing.narrow(query="red")
    qtbot.waitUntil(lambda: len(window.session.listing.ids) == 2)
    press("e", modifier=CTRL)
    dialog = shown(window, ExportDialog)
    qtbot.waitUntil(dialog.main_button.isEnabled, timeout=WAIT)
    assert dialog.main_button.text() == "Export 3 rows…"

    tick(qtbot, dialog.scopes[1])
    pick(qtbot, dialog.format, "Rasa")
    assert dialog.main_button.text() == "Export 1 row…"
    assert "speakers" in dialog.left_out.text()
    assert "1 utterance with no label" in dialog.left_out.text()
    pick(qtbot, dialog.format, "SRT")
    assert not dialog.main_button.isEnabled()

    pick(qtbot, dialog.format, "CSV")
    qtbot.mouseClick(dialog.main_button, LEFT)
    name_file(window, tmp_path / "out.csv")
    qtbot.waitUntil((tmp_path / "out.csv").exists, timeout=WAIT)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == ["red one", "red two"]


def test_the_current_utterance_is_exported_as_a_clip(open_window, commentary, qtbot, tmp_path):
    window = open_window(commentary)
    window.session.listing.go_to(1)
    row = window.session.current()
    window.session.actions.run("export clip")
    dialog = shown(window, ExportDialog)
    qtbot.waitUntil(dialog.main_button.isEnabled, timeout=WAIT)
    qtbot.mouseClick(dialog.main_button, LEFT)
    name_file(window, tmp_path / "clip.wav")
    qtbot.waitUntil((tmp_path / "clip.wav").exists, timeout=WAIT)
    with wave.open(str(tmp_path / "clip.wav")) as clip:
        assert clip.getnframes() / 16_000 == pytest.approx(row.end - row.start, abs=1e-3)


def test_an_import_that_ends_leaves_a_user_at_work_where_they_are(
    load, project, open_window, drop, write, qtbot
):
    load("text\none\ntwo\nthree\n")
    session = open_window(project).session
    qtbot.mouseClick(drop(write("more.csv", "text\nfour\n")).main_button, LEFT)
    session.listing.go_to(1)
    qtbot.waitUntil(lambda: all(job.quiet for job in session.jobs.running), timeout=WAIT)
    assert (len(session.listing.ids), session.current().text) == (4, "two")
