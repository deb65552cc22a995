import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from intentlab.asr import models, recordings
from intentlab.core.store import utterances
from intentlab.gui.dialogs import Dialog
from intentlab.gui.speech.dialog import TranscribeDialog
from intentlab.gui.speech.recording_list import ERRORS, STATUS

pytest_plugins = ["intentlab.tests.speech_fixtures"]
pytestmark = pytest.mark.usefixtures("mirror")

PATIENCE = 120_000  # ms


@pytest.fixture
def window(open_window, project):
    return open_window(project)


@pytest.fixture
def installed(vosk, mirror, monkeypatch):
    monkeypatch.setenv("VOSK_MODEL_PATH", str(vosk))


@pytest.fixture
def click(qtbot):
    def click(widget):
        assert widget.isEnabled()
        assert widget.isVisible()
        qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    return click


def dropped(shell, *paths):
    shell.take_files(list(paths))
    return shell.findChild(TranscribeDialog)


def finish(qtbot, dialog):
    qtbot.waitUntil(lambda: dialog.queue.job is None, timeout=PATIENCE)


def click_row(qtbot, tree, item):
    place = tree.visualItemRect(item).center()
    qtbot.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=place)


@pytest.mark.usefixtures("installed")
def test_a_dropped_recording_is_transcribed_corrected_and_done_again(
    shell, window, project, speech, record, qtbot, click, press
):
    bad = record(np.zeros(10), "&bad.wav")
    bad.write_text("not audio")
    dialog = dropped(shell, record(speech(2, 3).samples), bad)
    assert dialog.start_button.text() == "Transcribe 2 files"
    click(dialog.start_button)
    assert not dialog.isVisible()
    sources, shown = window.sidebar.sources, []

    def note():
        shown.extend((item.text(0), item.text(1)) for item in sources.items_by_id.values())

    window.session.settled.connect(note)
    finish(qtbot, dialog)
    qtbot.waitUntil(lambda: shown[-1:] == [(window.session.snapshot.sources[1].name, "0%")])
    assert any(state == "transcribing" and "partial" not in name for name, state in shown)
    assert len(window.session.listing.ids) == 2
    assert "&bad.wav is not audio" in window.banner.text.text()

    first, _ = utterances.of_source(project, 1)
    window.session.edit(utterances.set_text, first.id, f"{first.text} long")
    shell.activateWindow()
    qtbot.waitUntil(lambda: QApplication.activeWindow() is shell)
    press("r", modifier=Qt.KeyboardModifier.ControlModifier)
    row = dialog.list.rows[1]
    length = len(first.text.split()) + 1
    assert (row.text(STATUS), row.text(ERRORS)) == ("Done", f"{1 / length:.1%} of {length} words")
    assert dialog.list.rows[bad].text(STATUS) == "Cannot be read"

    click_row(qtbot, dialog.list, row)
    click(dialog.again_button)
    finish(qtbot, dialog)
    qtbot.waitUntil(lambda: row.childCount() == 1)
    assert utterances.of_source(project, 1)[0].text == f"{first.text} long"


@pytest.mark.usefixtures("installed")
def test_utterances_appear_early_and_a_stopped_recording_resumes(
    shell, window, project, speech, record, qtbot, click
):
    said = speech(2, 14)
    dialog = dropped(shell, record(np.tile(said.samples, 2)))
    click(dialog.start_button)
    dialog.present()
    qtbot.waitUntil(lambda: bool(utterances.of_source(project, 1)), timeout=PATIENCE)
    click(dialog.stop_button)
    qtbot.waitUntil(lambda: len(window.session.listing.ids) > 0)
    qtbot.waitUntil(lambda: dialog.list.rows[1].text(STATUS).startswith("Partial, "))
    click(dialog.resume_button)
    finish(qtbot, dialog)
    assert recordings.get(project, 1).status == "done"
    heard = " ".join(row.text for row in utterances.of_source(project, 1))
    assert heard.count("all night") == 2


def test_with_no_model_a_failed_download_says_what_to_do(
    shell, window, speech, record, qtbot, click
):
    dialog = dropped(shell, record(speech(2, 2).samples))
    assert dialog.start_button.text() == "Download and transcribe 1 file"
    dialog.form.fields["pause"].setText("soon")
    click(dialog.start_button)
    assert "Pause takes a number" in dialog.problem.text()
    dialog.form.fields["pause"].setText("0,7")
    click(dialog.start_button)
    finish(qtbot, dialog)
    assert "by hand" in window.banner.text.text()
    assert len(dialog.queue.files) == 1


def test_the_manager_adds_and_removes_a_model(shell, window, vosk, tmp_path, qtbot, click):
    window.session.actions.run("speech models")
    dialog = shell.findChild(TranscribeDialog)
    manager = dialog.manager
    assert manager.download_button.isEnabled()
    manager.add(shutil.copytree(vosk, tmp_path / "my model"))
    qtbot.waitUntil(lambda: manager.job is None, timeout=PATIENCE)
    assert manager.list.currentItem().text(0) == "my model"
    assert dialog.form.model.currentText().startswith("my model")
    assert not manager.download_button.isEnabled()

    click(manager.remove_button)
    click(manager.findChild(Dialog).main_button)
    assert models.installed() == {}
    assert dialog.form.must_download()
