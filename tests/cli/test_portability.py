"""What another system, or another person's account, would bring."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from intentlab.asr import recordings
from intentlab.core.store.project import Project

pytest_plugins = ["intentlab.tests.speech_fixtures"]
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs names of any bytes")


def test_a_pipe_gets_utf8_whatever_the_code_page(cli, project, load):
    load("text,label\n駅はどこ,道案内\n")
    western = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "道案内" in cli("history", project.folder, 1, env=western).stdout


def test_a_number_of_cores_must_be_one(cli, commentary):
    done = cli("map", commentary.folder, env=os.environ | {"INTENTLAB_CORES": "all"}, fails=True)
    assert "INTENTLAB_CORES" in done.stderr


@only_linux
def test_names_from_another_system_are_stored_portably(cli, vosk, speech, record, tmp_path):
    unzipped = os.fsdecode("テスト".encode("cp932"))
    (table := tmp_path / f"{unzipped}.csv").write_text("text\nhello\n")
    cli("import", "p", table, "--sequence-per-file", cwd=tmp_path)
    names = (f"{unzipped}.wav", "Take 10:30.wav", "take 10:30.wav")
    audio = [record(speech(n, n).samples).rename(tmp_path / name) for n, name in enumerate(names)]
    cli("transcribe", "p", *audio, "--model", vosk, cwd=tmp_path)
    with Project(tmp_path / "p") as project:
        kept = [each.path.name for each in recordings.load(project).values()]
    assert kept == ["_e_X_g.wav", "Take 10_30.wav", "take 10_30 2.wav"]


@only_linux
def test_a_japanese_account_in_a_legacy_locale(cli, vosk, speech, record, tmp_path):
    locale = "ja_JP.EUC-JP"
    if shutil.which("localedef"):
        subprocess.run(["localedef", "-i", "ja_JP", "-f", "EUC-JP", tmp_path / locale])
    if not (tmp_path / locale).is_dir():
        pytest.skip("this machine has no Japanese locale")
    (home := tmp_path / os.fsdecode("山田 太郎".encode("euc-jp"))).mkdir()
    account = dict.fromkeys(("HOME", "TMPDIR", "INTENTLAB_HOME"), str(home))
    env = os.environ | account | {"LOCPATH": str(tmp_path), "LC_ALL": locale}

    def run(command, *arguments):
        return cli(command, home / "project", *arguments, env=env).stdout

    assert "山田 太郎" in run("demo")
    model = shutil.copytree(vosk, home / "model")
    assert "1 utterance" in run("transcribe", record(speech(2, 2).samples), "--model", model)
    quickly = ("--features", "bow", "--epochs", 3, "--json")
    assert json.loads(run("train", "crf", "--trainer", "crfsuite", *quickly))["run"] == 1
    run("send", home / "back.zip", "--back")
    assert "no new labels" in run("merge", home / "back.zip")
