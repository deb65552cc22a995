"""Imports are all or nothing, can be undone, and are previewed as they will happen."""

import pytest

from intentlab.core.exceptions import UserError
from intentlab.core.formats.base import Reading
from intentlab.core.jobs import Progress, Report
from intentlab.core.store import history, intents
from intentlab.core.store.project import VISIBLE, Project
from intentlab.core.transfer.importing import import_files
from intentlab.core.transfer.preview import preview_files


def labelled(project):
    return project.execute(
        "SELECT text, name FROM utterances LEFT JOIN intents ON intents.id = intent"
        f" WHERE {VISIBLE} ORDER BY utterances.id"
    ).fetchall()


def files(folder, **contents):
    for name, content in contents.items():
        (folder / f"{name}.csv").write_text(content, encoding="utf-8")
    return [(folder / f"{name}.csv", Reading()) for name in contents]


def test_several_files_are_one_undo_step_with_their_intents(project, tmp_path):
    given = files(tmp_path, a="text,label\none,LOC:city\n", b="text,label\ntwo,loc: City\nthree,\n")
    imported = import_files(project.folder, given, Report(), annotator="Ana")
    assert str(imported) == "Imported 3 utterances (2 labelled) and 1 new intent."
    expected = [("one", "LOC:city"), ("two", "LOC:city"), ("three", None)]
    assert labelled(project) == expected
    assert (
        project.execute("SELECT annotator, origin FROM labels").fetchall()
        == [("Ana", "imported")] * 2
    )
    history.undo(project)
    assert (labelled(project), intents.load(project)) == ([], {})
    history.redo(project)
    assert labelled(project) == expected


def test_one_bad_file_imports_nothing_and_makes_no_project(tmp_path):
    given = files(tmp_path, good="text\none\n", bad="text,start\ntwo,soon\n")
    with pytest.raises(UserError, match=r"bad\.csv, row 2"):
        import_files(tmp_path / "new", given, Report())
    assert not (tmp_path / "new").exists()


def test_an_import_that_fails_midway_shows_nothing_and_is_swept(project, load, tmp_path):
    def interrupt(event):
        if isinstance(event, Progress) and event.text == "Importing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_files(project.folder, files(tmp_path, a="text,label\none,a\n"), Report(interrupt))
    assert (labelled(project), intents.load(project)) == ([], {})
    load("text\ntwo\n")
    assert project.value("SELECT count(*) FROM utterances") == 1


def test_an_intent_made_during_the_import_is_used(project, tmp_path):
    def meddle(event):
        if event.text == "Importing":
            with Project(project.folder) as other:
                intents.ensure(other, ["Greet"])

    import_files(project.folder, files(tmp_path, a="text,label\nhi,greet\n"), Report(meddle))
    assert labelled(project) == [("hi", "Greet")]


def test_the_same_bytes_are_noticed_until_undone(project, load, tmp_path):
    load("text\none\n", "first.csv")
    given = files(tmp_path, renamed="text\none\n")
    with pytest.raises(UserError, match=r"already imported.*first\.csv"):
        import_files(project.folder, given, Report())
    import_files(project.folder, given, Report(), again=True)
    assert len(labelled(project)) == 2
    history.undo(project)
    history.undo(project)
    assert import_files(project.folder, given, Report()).utterances == 1


def test_too_many_intents_across_files_are_refused(tmp_path):
    contents = {
        name: "text,label\n" + "".join(f"t{n},{name}{n % 1500}\n" for n in range(3000))
        for name in "ab"
    }
    with pytest.raises(UserError, match="3,000 intents"):
        import_files(tmp_path / "new", files(tmp_path, **contents), Report())
    assert not (tmp_path / "new").exists()


def previews(project, given):
    events = []
    preview_files(project.folder, given, Report(events.append))
    return [event.value[1] for event in events]


def test_a_large_file_previews_its_start_first(project, load, tmp_path):
    load("text,label\nhi,GREET\n")
    rows = "".join(f"こんにちは、{n}回目です,{'greet' if n else 'first'}\n" for n in range(40_000))
    start, whole = previews(project, files(tmp_path, large="text,label\n" + rows))
    assert (start.complete, start.rows, start.layout) == (False, whole.rows, whole.layout)
    assert (whole.utterances, whole.labels) == (40_000, {"first": 1, "greet": 39_999})
    assert whole.existing == {"greet": "GREET"}
    assert len(labelled(project)) == 1


def test_a_preview_shows_the_rows_along_with_their_problem(project, tmp_path):
    (seen,) = previews(project, files(tmp_path, a="text,start\nhi,soon\n"))
    assert seen.rows == [["hi", "soon"]]
    assert "row 2" in seen.problem
