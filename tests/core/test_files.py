import os
from pathlib import Path

import pytest

from intentlab.core import files
from intentlab.core.exceptions import UserError
from intentlab.core.paths import ascii_path, portable


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("rec 10:30?.mp3", "rec 10_30_.mp3"),
        ("aux.wav", "_aux.wav"),
        ("auxiliary.wav", "auxiliary.wav"),
        ("take.", "take_"),
        ("試合 1.wav", "試合 1.wav"),
    ],
)
def test_a_portable_name_suits_windows(name, wanted):
    assert portable(name) == wanted


def test_an_unused_name_differs_in_more_than_case(tmp_path):
    (tmp_path / "Talk.wav").touch()
    assert files.unused(tmp_path / "talk.WAV").name == "talk 2.WAV"
    assert files.unused(tmp_path / "new" / "talk.wav").name == "talk.wav"


def test_any_folder_can_be_named_in_ascii(tmp_path):
    (folder := tmp_path / "山田").mkdir()
    before = Path.cwd()
    with ascii_path(folder) as name:
        assert name.isascii()
        assert folder.samefile(name)
    assert Path.cwd() == before


@pytest.mark.parametrize(("refusals", "kept"), [(2, "new"), (3, "old")])
def test_a_file_that_is_held_open_is_waited_for(tmp_path, monkeypatch, refusals, kept):
    (path := tmp_path / "a.txt").write_text("old")
    answers, replace = iter(range(refusals)), Path.replace

    def as_on_windows(draft, target):
        if next(answers, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(files, "_RETRIES", 2)
    monkeypatch.setattr(Path, "replace", as_on_windows)
    problem = ""
    try:
        with files.replacing(path) as draft:
            draft.write_text("new")
    except UserError as error:
        problem = str(error)
    assert ("Close it" in problem) == (kept == "old")
    assert [each.read_text() for each in tmp_path.iterdir()] == [kept]


def test_only_abandoned_drafts_are_swept(tmp_path):
    (tmp_path / "folder" / "inside").mkdir(parents=True)
    for name in ("file", "fresh"):
        (tmp_path / name).touch()
    for name in ("file", "folder"):
        os.utime(tmp_path / name, (0, 0))
    files.sweep_drafts(tmp_path.iterdir(), 600)
    assert [each.name for each in tmp_path.iterdir()] == ["fresh"]
