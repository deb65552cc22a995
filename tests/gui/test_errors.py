"""The Errors workspace, by mouse and keys."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from intentlab.api import Lab, load_model
from intentlab.core.store import history, segments

LEFT = Qt.MouseButton.LeftButton
PATIENCE = 120_000  # ms for a child process


@pytest.fixture
def errors(commentary, open_window):
    """The panel, on a run of the commentary demo."""
    Lab(commentary.folder).train("svm", c=1.0)
    window = open_window(commentary)
    window.show_workspace("Errors")
    return window.panels["Errors"]


@pytest.fixture
def session(errors):
    return errors.inspection.session


@pytest.fixture
def click(qtbot):
    """Click a widget, a tab by its title, or a row of a grid."""

    def click(widget, where=None):
        if where is None:
            qtbot.mouseClick(widget, LEFT)
        elif isinstance(where, str):
            bar = widget.tabBar()
            at = [bar.tabText(n) for n in range(bar.count())].index(where)
            qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(at).center())
        else:
            place = widget.visualItemRect(widget.topLevelItem(where)).center()
            qtbot.mouseClick(widget.viewport(), LEFT, pos=place)
        qtbot.wait(1)

    return click


@pytest.fixture
def wait(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)


def cells(grid, column):
    return [grid.topLevelItem(at).text(column) for at in range(grid.topLevelItemCount())]


def test_with_no_run_it_says_what_it_is_for(questions, open_window, press):
    window = open_window(questions)
    window.show_workspace("Errors")
    assert window.panels["Errors"].empty.isVisible()
    told = []
    window.session.told.connect(lambda text, _: told.append(text))
    window.session.actions.run("export model")
    assert told == ["There is no run yet. Train a model first."]


def test_from_a_score_to_a_mended_label_and_a_new_run(errors, session, click, press, wait):
    accuracy = session.run.scores["accuracy"]
    assert cells(errors.scores.headline, 1)[0] == f"{accuracy:.1%}"
    wait(lambda: "–" in cells(errors.scores.headline, 2)[0])
    click(errors.scores.errors)
    wrong = len(session.listing.ids)
    assert wrong == round((1 - accuracy) * session.run.facts["n_test"])
    press(Qt.Key.Key_Return)  # agree with the model
    wait(errors.notice.isVisible)
    assert errors.changes.text() == "1 label changed since this run."

    click(errors.again)
    wait(lambda: session.run.id == 2)
    assert not errors.notice.isVisible()
    click(errors.tabs, "Analysis")
    errors.question.setFocus()
    press(Qt.Key.Key_Down, Qt.Key.Key_Down)
    page = errors.answers.currentWidget().view
    wait(lambda: "equally accurate" in page.verdict.text())


def test_intents_sort_by_number_and_fold_into_parents(errors, qtbot):
    support = [int(each) for each in cells(errors.scores.intents, 4)]
    assert support == sorted(support, reverse=True)
    qtbot.keyClick(errors.level, Qt.Key.Key_Down)
    assert sorted(cells(errors.scores.intents, 0)) == ["event", "talk"]
    assert sum(map(int, cells(errors.scores.intents, 4))) == sum(support)


def test_a_cell_lists_its_utterances_at_any_zoom(errors, session, click, qtbot):
    click(errors.tabs, "Confusion")
    matrix, found = errors.confusion.matrix, errors.inspection.evaluation
    for zoom, row in zip((1, 2.5), found.rows(wrong=True), strict=False):
        true, predicted = int(found.true[row]), int(found.predicted[row])
        matrix.zoom(zoom, matrix.centre_of(true, predicted))
        qtbot.mouseClick(matrix.viewport(), LEFT, pos=matrix.centre_of(true, predicted).toPoint())
        ids = session.listing.ids
        assert found.ids[row] in ids
        assert set(session.snapshot.intent[ids]) == {found.classes[true].intent}
        assert set(session.predictions.best(ids)) == {found.classes[predicted].intent}
        assert errors.confusion.readout.text().startswith(f"{len(ids)} of ")
    label = matrix.centre_of(true, predicted).toPoint()
    label.setX(20)
    qtbot.mouseClick(matrix.viewport(), LEFT, pos=label)
    assert len(session.listing.ids) == sum(found.true == true)


def test_merging_a_pair_removes_its_errors_until_undone(errors, session, click):
    click(errors.tabs, "Confusion")
    page, before = errors.confusion, errors.inspection.evaluation.wrong.sum()
    assert not page.merge.isEnabled()
    click(page.pairs, 0)
    listed = len(session.listing.ids)
    page.merge.menu().actions()[0].trigger()
    assert errors.inspection.evaluation.wrong.sum() == before - listed
    session.edit(history.undo)
    assert errors.inspection.evaluation.wrong.sum() == before


def test_one_utterance_and_the_try_it_box(errors, session, click, press, wait):
    click(errors.tabs, "Utterance")
    press(*[Qt.Key.Key_Down] * 3)
    page, text = errors.utterance, session.current().text
    wait(lambda: page.verdict.words.explanation and page.verdict.words.explanation.text == text)
    wait(page.verdict.nearest.topLevelItemCount)
    assert any(each.startswith("▸") and text in each for each in cells(page.context, 0))

    revision = history.revision(session.project)
    click(errors.tabs, "Try it")
    press("announcer: Here's the pitch.", Qt.Key.Key_Return, "Ball <b>two")
    words = errors.trial.verdict.words
    wait(lambda: words.explanation and words.explanation.text == "Ball <b>two")
    assert cells(errors.trial.lines, 0)[0] == "Here's the pitch."
    assert cells(errors.trial.lines, 1) == ["event:pitch", "event:ball"]
    assert "<b>" not in words.text()
    assert history.revision(session.project) == revision  # typing labelled nothing


def test_slices_threshold_and_growth(errors, session, click, wait, qtbot):
    click(errors.tabs, "Analysis")
    grid = errors.answers.currentWidget().view.grid
    wait(grid.topLevelItemCount)
    click(grid, cells(grid, 0).index("Speaker") + 1)
    assert len(session.listing.ids) == int(grid.currentItem().text(1))

    qtbot.keyClick(errors.question, Qt.Key.Key_Down)
    page, found = errors.answers.currentWidget().view, errors.inspection.evaluation
    qtbot.keyClick(page.slider, Qt.Key.Key_PageUp)
    click(page.unsure)
    assert len(session.listing.ids) == sum(found.confidence < 0.6) > 0
    assert f"answers {(found.confidence >= 0.6).mean():.1%}" in page.outcome.text()

    qtbot.keyClick(errors.question, Qt.Key.Key_End)
    page = errors.answers.currentWidget().view
    click(page.start)
    wait(lambda: page.start.text() == "Measure again")
    assert len(page.mean.getData()[0]) == 5


def test_an_applied_run_suggests_for_what_is_imported_or_reworded_later(session, tmp_path, wait):
    session.actions.run("apply run")
    (path := tmp_path / "later.txt").write_text("Here's the pitch.\n")
    Lab(session.folder).import_files(path)
    session.refresh()
    newest = int(session.snapshot.ids[-1])
    wait(lambda: session.suggestions.ranked(newest))
    assert session.snapshot.intents[session.suggestions.ranked(newest)[0][0]].name == "event:pitch"
    assert not session.snapshot.intent[newest]
    session.edit(segments.correct, newest, "Low and away, ball two.")
    known = session.snapshot.intents
    wait(lambda: known[session.suggestions.ranked(newest)[0][0]].name == "event:ball")


def test_exports(session, tmp_path, wait):
    for action, chosen in (("export report", tmp_path / "out.html"), ("export model", tmp_path)):
        session.actions.run(action)
        dialog = next(each for each in session.window.findChildren(QFileDialog) if each.isVisible())
        dialog.filesSelected.emit([str(chosen)])
        dialog.close()
    wait(lambda: (tmp_path / "out.html").exists() and (tmp_path / "commentary-run-1").exists())
    model = load_model(tmp_path / "commentary-run-1")
    assert model.predict("Here's the pitch.")[0].label == "event:pitch"
