import locale
import multiprocessing
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from intentlab.asr import corrections, passes, recordings, waves
from intentlab.asr.decode import RATE
from intentlab.asr.settings import Settings
from intentlab.asr.transcribe import Request, resume, transcribe
from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Report
from intentlab.core.store import history, intents, labels, utterances
from intentlab.core.store.project import Project

pytest_plugins = ["intentlab.tests.speech_fixtures"]

PASSABLE = 0.45  # word error rate; the small model does not know the demo's names


@pytest.fixture
def run(project, vosk):
    def run(*items, report=None, again=False, executor=None, **settings):
        request = Request(items, str(vosk), Settings(**settings), again, workers=2)
        return transcribe(project.folder, request, report or Report(), executor)

    return run


def rows(project, source=1):
    return utterances.of_source(project, source)


def text(found):
    return " ".join(row.text for row in found)


def stop_after_first_stretch(project):
    def stopping():
        recording = recordings.get(project, 1)
        return bool(recording and any(recording.details.get("reached", ())))

    return Report(stopping=stopping)


def test_speech_becomes_timed_utterances(project, run, speech, record):
    said = speech(2, 9)
    (outcome,) = run(record(np.pad(said.samples, (300 * RATE, 0))))
    found = rows(project)
    assert (outcome.status, outcome.utterances) == ("done", len(found))
    assert 8 <= len(found) <= 14
    assert said.errors(text(found)) < PASSABLE
    assert all(before.end <= after.start for before, after in pairwise(found))
    words = [word for row in found for word in row.timed_words]
    assert all(0 < word.confidence <= 1 for word in words)
    for wanted in ("night", "seats"):
        (true,) = [start for word, start, _ in said.words if word.startswith(wanted)]
        (ours,) = [word.start for word in words if word.text == wanted]
        assert ours == pytest.approx(300 + true, abs=0.12)
    assert recordings.get(project, 1).seconds == pytest.approx(300 + said.seconds, abs=0.01)
    assert project.language == "en"
    assert waves.of(recordings.get(project, 1)).complete


def test_very_quiet_and_opposite_phase_recordings_transcribe(project, run, speech, record):
    said = speech(2, 3)
    quiet = record(said.samples * 1e-4, "quiet.wav", "pcm_f32le")
    run(quiet, record([said.samples, -said.samples], "opposed.wav"))
    assert said.errors(text(rows(project, 1))) < PASSABLE
    assert said.errors(text(rows(project, 2))) < PASSABLE


def test_a_call_has_one_speaker_a_channel(project, run, speech, record):
    first, second = speech(2, 2), speech(10, 10)
    call = np.zeros((2, 4 * RATE))
    call[0, : len(first.samples)], call[1, -len(second.samples) :] = first.samples, second.samples
    run(record(call + 0.05 * call[::-1]), channels=True)
    for speaker, said in (("Left", first), ("Right", second)):
        assert said.errors(text(row for row in rows(project) if row.speaker == speaker)) < PASSABLE


def test_a_folder_is_a_queue_that_goes_on_past_bad_files(run, speech, record):
    good = record(speech(2, 2).samples, "in/a.wav")
    good.with_name("b.mp3").write_text("not audio")
    shutil.copy(good, good.with_name("c.wav"))
    good.with_name("d.wav").write_bytes(good.read_bytes()[:50_000])
    record(np.zeros(RATE), "in/e.flac")
    good.with_name("notes.txt").touch()
    outcomes = run(good.parent)
    assert [each.status for each in outcomes] == ["done", "failed", "skipped", "truncated", "done"]
    assert "truncated" in str(outcomes[3])
    assert "No speech" in str(outcomes[4])
    assert run(good)[0].status == "skipped"


def test_a_stopped_transcription_is_partial_and_resumes(project, run, speech, record):
    said = speech(2, 11)
    (outcome,) = run(record(said.samples), report=stop_after_first_stretch(project))
    early = rows(project)
    assert outcome.status == recordings.get(project, 1).status == "partial"
    assert 0 < early[-1].end < 21
    (outcome,) = resume(project.folder, Report())
    found = rows(project)
    assert outcome.status == "done"
    assert found[: len(early)] == early
    assert all(before.end <= after.start for before, after in pairwise(found))
    assert said.errors(text(found)) < PASSABLE


def test_transcribing_again_keeps_corrections_and_labels(project, run, speech, record):
    said = speech(2, 11)
    run(record(said.samples))
    fixed, labelled, *_ = rows(project)
    utterances.set_text(project, fixed.id, "He has kept the ball low, all right")
    labels.label(project, [labelled.id], pitch := intents.create(project, "pitch"))
    before = rows(project)
    assert corrections.measure(project, recordings.get(project, 1)).length == 8

    run(1, pause=3.0, report=stop_after_first_stretch(project))
    assert rows(project) == before
    resume(project.folder, Report())
    after = rows(project)
    assert len(after) < len(before)
    assert (after[0].id, after[0].text) == (fixed.id, "He has kept the ball low, all right")
    assert (after[1].id, after[1].intent, after[1].start) == (labelled.id, pitch, labelled.start)
    assert said.errors(" ".join(row.heard for row in after)) < PASSABLE
    ways = passes.measured(project, recordings.get(project, 1))
    assert [(way.settings.pause, way.errors.length) for way in ways] == [(0.5, 8), (3.0, 8)]

    history.undo(project)
    assert rows(project) == before
    assert len(passes.measured(project, recordings.get(project, 1))) == 1


def test_deleted_rows_stay_away_unless_all_are_deleted(project, run, speech, record):
    run(record(speech(2, 6).samples))
    first, gone, regretted, *_ = before = rows(project)
    for row in (gone, regretted):
        utterances.delete(project, [row.id])
    history.undo(project)
    for _ in range(2):
        run(1, again=True)
        assert text(rows(project)) == text([first, *before[2:]])

    utterances.delete(project, [row.id for row in rows(project)])
    for _ in range(2):
        run(1, again=True)
        assert text(rows(project)) == text(before)


def test_a_correction_that_a_recogniser_agreed_with_is_still_one(project, run, speech, record):
    run(record(speech(2, 2).samples))
    (row,) = rows(project)
    project.execute("UPDATE utterances SET heard = 'he has cat the ball'")
    run(1, again=True)
    project.execute("UPDATE utterances SET heard = text")
    recording = recordings.get(project, 1)
    assert corrections.corrected(project, recording) == {row.id: (row.text, row.text)}
    assert corrections.measure(project, recording).rate == 0


def test_the_bias_brings_in_the_projects_wording_and_keeps_other_speech(
    project, run, speech, record, load
):
    path = record(speech(0, 2).samples)
    with pytest.raises(UserError, match="no corrected text"):
        run(path, bias=True)
    load("text\nThe Herons are at Lantern Field.\nThe Herons host the Millers.\n")
    (outcome,) = run(path, bias=True)
    heard = text(rows(project, outcome.source))
    assert "herons" in heard
    assert "all night" in heard


def test_a_stretch_is_never_biased_with_its_own_answer():
    found = [corrections.Phrase(*row) for row in (("a", 1, 0, 5), ("b", 1, 70, 75), ("c", 2, 0, 5))]
    assert corrections.elsewhere(found, 1, 0, 60) == ("b", "c")


def test_japanese_errors_count_characters():
    rate = corrections.error_rate([("予約を、１つ。", "予約 が 1 つ")])
    assert (rate.errors, rate.length, rate.unit) == (1, 5, "character")


def test_a_moved_project_transcribes_its_own_audio(project, run, speech, record, tmp_path):
    path = record(speech(2, 2).samples)
    run(path)
    path.unlink()
    project.close()
    moved = project.folder.rename(tmp_path / "moved")
    (outcome,) = transcribe(moved, Request([1], again=True), Report())
    assert (outcome.status, outcome.utterances) == ("done", 1)


def test_workers_can_be_other_processes(project, run, speech, record):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        run(record(speech(2, 2).samples), executor=executor)
    assert "all night" in text(rows(project))


def test_a_decimal_comma_does_no_harm(project, vosk, speech, record, tmp_path, monkeypatch):
    if shutil.which("localedef"):  # few Linux machines have the locale ready
        subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"])
        monkeypatch.setenv("LOCPATH", str(tmp_path))
    try:
        locale.setlocale(locale.LC_NUMERIC, "de_DE.UTF-8")
    except locale.Error:
        pytest.skip("this machine has no German locale")
    try:
        model = shutil.copytree(vosk, tmp_path / "模型 one")
        transcribe(project.folder, Request([record(speech(2, 2).samples)], str(model)), Report())
    finally:
        locale.setlocale(locale.LC_NUMERIC, "C")
    assert "all night" in text(rows(project))


@pytest.mark.parametrize("part", ["am/final.mdl", "graph/HCLr.fst", "ivector/final.ie"])
def test_a_broken_model_is_named_and_makes_no_project(vosk, speech, record, tmp_path, part):
    model = shutil.copytree(vosk, tmp_path / "broken")
    (model / part).write_bytes((model / part).read_bytes()[:1000])
    with pytest.raises(UserError, match="broken is damaged"):
        transcribe(tmp_path / "new", Request([record(speech(2, 2).samples)], str(model)), Report())
    with pytest.raises(UserError, match="holds no project"):
        Project(tmp_path / "new")


def test_every_sample_format_imports(data, run):
    outcomes = run(data / "audio-formats")
    assert [each.status for each in outcomes] == ["done"] * 6
