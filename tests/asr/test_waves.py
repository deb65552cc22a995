"""The decoded-audio cache, the samples that are played, and relinking."""

import shutil

import numpy as np
import pytest

from intentlab.asr import decode, recordings, relink, waves
from intentlab.asr.playback import stream
from intentlab.asr.waves import RATE
from intentlab.core.exceptions import UserError
from intentlab.core.files import digest_of
from intentlab.core.jobs import Report
from intentlab.core.store import utterances
from intentlab.core.store.project import Project

pytest_plugins = ["intentlab.tests.speech_fixtures"]

BEEPS = np.arange(1, 19, 1.37)


def beeping(seconds=20):
    """Faint noise, and a tenth of a second of 440 Hz at each of `BEEPS`."""
    samples = np.random.default_rng(0).normal(0, 0.002, seconds * RATE)
    for at in np.rint(BEEPS * RATE).astype(int):
        samples[at : at + 1600] += 0.5 * np.sin(np.arange(1600) * 2 * np.pi * 440 / RATE)
    return samples


def onsets(loud, rate):
    places = np.flatnonzero(loud)
    return places[np.diff(places, prepend=-rate) > rate / 4] / rate


@pytest.fixture
def keep(project):
    def keep(file):
        return recordings.get(project, recordings.add(project, file, digest_of(file)))

    return keep


@pytest.fixture
def prepared(project, keep):
    def prepared(file):
        recording = keep(file)
        waves.prepare(project.folder, recording.source, Report())
        return waves.of(recording)

    return prepared


def test_the_cache_counts_samples_as_the_decoder_does():
    assert decode.RATE == RATE


@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.m4a"])
def test_a_sound_is_drawn_where_it_is(prepared, record, name):
    wave = prepared(record([beeping(), beeping() / 2], name))
    for step in (0.001, 0.02):  # from the samples, and from the peaks
        drawn = 0.5 + onsets(wave.outline(0.5, step, round(19 / step)) > 0.2, 1 / step)
        assert drawn == pytest.approx(BEEPS, abs=0.03)
    assert not wave.outline(25, 0.02, 10).any()


def test_at_normal_speed_the_very_samples_are_played(prepared, record):
    wave = prepared(record(beeping()))
    played = np.concatenate(list(stream(wave, 2.25, 4.5, 1, RATE, 2)))
    assert np.abs(played - beeping()[36_000:72_000, None] * 32768).max() <= 1
    assert sum(map(len, stream(wave, 19, float("inf"), 1, RATE, 1))) == RATE


@pytest.mark.parametrize("speed", [0.5, 0.75, 1.5, 2])
def test_speed_keeps_time_and_pitch(prepared, record, speed):
    played = np.concatenate(list(stream(prepared(record(beeping())), 0.5, 19.5, speed, 48_000, 1)))
    assert len(played) == round(19 / speed * 48_000)
    heard = 0.5 + onsets(np.abs(played[:, 0]) > 6000, 48_000) * speed
    assert heard == pytest.approx(BEEPS, abs=0.03)
    loudest = np.abs(np.fft.rfft(played[:, 0])).argmax() * 48_000 / len(played)
    assert loudest == pytest.approx(440, abs=10)


def test_an_interrupted_cache_can_be_read_and_is_made_again(project, keep, record):
    recording = keep(record(beeping()))
    blocks = waves.keeping(recording, decode.Decoder(recording.path).mono())
    next(blocks)
    wave = waves.of(recording)
    assert 3 < wave.seconds < 10
    # A second writer leaves the files to the first, and still gets all its audio.
    second = waves.keeping(recording, decode.Decoder(recording.path).mono())
    assert sum(map(len, second)) == 20 * RATE
    blocks.close()
    assert not wave.complete
    waves.prepare(project.folder, recording.source, Report())
    assert (wave.complete, wave.seconds) == (True, 20)
    wave.stem.with_suffix(".samples").write_bytes(b"half a copy")
    assert not wave.complete


def test_a_zipped_project_finds_its_audio_and_its_cache(project, prepared, record, tmp_path):
    prepared(record(beeping()))
    project.checkpoint()
    archive = shutil.make_archive(tmp_path / "sent", "zip", project.folder)
    shutil.unpack_archive(archive, tmp_path / "受信")
    with Project(tmp_path / "受信") as moved:
        assert not relink.missing(moved)
        assert waves.of(recordings.get(moved, 1)).complete


def test_missing_audio_is_found_by_its_bytes(project, keep, record, tmp_path, cli):
    recording = keep(file := record(beeping()))
    recording.path.unlink()
    assert "talk.wav is missing" in cli("relink", project.folder).stdout
    file.rename(record(beeping(), "disk/renamed.wav"))
    record(np.zeros(RATE), "disk/talk.wav")
    assert "renamed.wav" in cli("relink", project.folder, tmp_path / "disk").stdout
    assert waves.of(recordings.get(project, 1)).seconds == 20


def test_other_audio_replaces_the_wave_and_costs_no_label(commentary, record, tmp_path):
    before, notes = utterances.of_source(commentary, 1), []
    waves.prepare(commentary.folder, 1, Report())
    (junk := tmp_path / "junk.wav").write_text("not audio")
    with pytest.raises(UserError, match="not audio"):
        relink.relink(commentary.folder, 1, junk, Report())
    relink.relink(commentary.folder, 1, record(beeping()), Report(notes.append))
    assert waves.of(recordings.get(commentary, 1)).seconds == 20
    assert len(list(commentary.folder.glob("cache/audio/*.samples"))) == 1
    assert any("ends at 0:20" in note.text for note in notes)
    assert utterances.of_source(commentary, 1) == before


def test_a_source_without_times_takes_no_audio(questions, record, cli):
    name = questions.value("SELECT name FROM sources")
    refused = cli("relink", questions.folder, record(beeping()), "--source", name, fails=True)
    assert "has no times" in refused.stderr
