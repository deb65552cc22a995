"""The learner, the doubts, the simulation and the `quick` run, with the smallest real encoder."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from intentlab.core.embedding import encoders
from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Report
from intentlab.core.learning.doubts import confirm, find_doubts
from intentlab.core.learning.learner import Learner
from intentlab.core.learning.simulate import simulate
from intentlab.core.learning.suggestions import accept, gather, offer
from intentlab.core.models.quick import Quick
from intentlab.core.store import history, intents, labels, utterances
from intentlab.core.store.snapshot import Snapshot
from intentlab.core.training import runs
from intentlab.core.training.corpus import accepted_in_bulk, read_corpus
from intentlab.core.training.plan import Plan
from intentlab.core.training.predictions import load_predictions
from intentlab.core.training.predictor import Predictor
from intentlab.core.training.split import make_split
from intentlab.core.training.train import train

QUIET = Report()


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(autouse=True)
def embed_once(home, shared_home, monkeypatch):
    monkeypatch.setenv("INTENTLAB_HOME", str(shared_home))


@pytest.fixture(scope="module")
def encoder():
    return encoders.obtain(encoders.ENGLISH, QUIET)


def settle(learner, table=None):
    while learner.stale.any():
        table = gather(table, learner.refresh())
    return table


def blank(corpus):
    return replace(corpus, labels=np.zeros_like(corpus.labels))


@pytest.mark.parametrize(("embedded", "least"), [(True, 0.6), (False, 0.3)])
def test_names_give_a_first_guess(questions, encoder, embedded, least):
    corpus = read_corpus(questions)
    table = settle(Learner(blank(corpus), encoder if embedded else None, QUIET))
    known = corpus.labels > 0
    assert np.mean(table.best(corpus.ids[known]) == corpus.labels[known]) > least
    assert intents.find(questions, "transport").id not in table.intents  # a mere heading


def test_the_first_labels_do_not_drown_the_names(questions, encoder):
    corpus = read_corpus(questions)
    learner, known = Learner(blank(corpus), encoder, QUIET), np.flatnonzero(corpus.labels)
    before = np.mean(settle(learner).best(corpus.ids[known]) == corpus.labels[known])
    learner.teach(known[:10], corpus.labels[known[:10]], QUIET)
    assert np.mean(settle(learner).best(corpus.ids[known]) == corpus.labels[known]) > before - 0.06


def test_percentages_mean_what_they_say(questions, encoder):
    corpus = read_corpus(questions)
    learner, known = Learner(blank(corpus), encoder, QUIET), np.flatnonzero(corpus.labels)
    learner.teach(known[::2], corpus.labels[known[::2]], QUIET)
    table, ids = settle(learner), corpus.ids[known[1::2]]
    right = np.mean(table.best(ids) == corpus.labels[known[1::2]])
    assert table.chances[ids, 0].mean() == pytest.approx(right, abs=0.07)


def test_test_rows_teach_nothing_and_are_neither_queued_nor_suggested(questions):
    utterances.set_split(questions, range(1, 101), "test")
    corpus = read_corpus(questions)
    learner = Learner(corpus, None, QUIET)
    table, tested = settle(learner), corpus.ids <= 100
    assert np.array_equal(table.best(corpus.ids) == 0, tested & (corpus.labels == 0))
    assert sorted(learner.useful()) == list(np.flatnonzero(~tested & (corpus.labels == 0)))

    texts = [
        "zebra" if test else text for test, text in zip(tested, corpus.rows.texts, strict=True)
    ]
    wrong = np.where(tested, corpus.labels.max(), corpus.labels)
    other = replace(corpus, labels=wrong, rows=replace(corpus.rows, texts=texts))
    ids = corpus.ids[~tested]
    found = settle(Learner(other, None, QUIET)).chances[ids]
    assert found == pytest.approx(table.chances[ids], abs=1e-5)


def test_edits_of_every_kind_are_followed(questions):
    learner = Learner(read_corpus(questions), None, QUIET)
    table, (one, two, three, four) = (
        settle(learner),
        learner.corpus.ids[learner.taught()[:4]].tolist(),
    )
    free = int(learner.corpus.ids[learner.useful()[0]])
    for utterance in (one, free):
        utterances.set_text(questions, utterance, "zebra crossing giraffes")
    labels.label(questions, [one], zoo := intents.create(questions, "animals"))
    utterances.delete(questions, [two])
    utterances.set_split(questions, [three], "test")
    labels.label(questions, [four], None)
    learner.update(read_corpus(questions), QUIET)
    table = settle(learner, table)
    assert table.ranked(free)[0][0] == zoo
    assert table.ranked(one)[0][0] != zoo  # a label is never its own evidence
    assert not {two, three, four} & set(learner.ridge.examples.keys)


def test_a_dialogue_is_read_with_its_context(project, load):
    chance, lines = np.random.default_rng(0), ["sequence,speaker,text,label"]
    for number in range(120):
        asked = (
            ["shall we go", "question", "answer"]
            if chance.random() < 0.5
            else ["it rains", "remark", "nod"]
        )
        lines += [f"{number // 6},A,{asked[0]},{asked[1]}", f"{number // 6},B,yeah,{asked[2]}"]
    load("\n".join(lines))
    scores = [
        train(project.folder, Quick("none", context), Plan(), QUIET).scores["accuracy"]
        for context in (True, False)
    ]
    assert scores[0] == 1
    assert scores[1] < 0.9
    corpus = read_corpus(project)
    assert np.array_equal(settle(Learner(corpus, None, QUIET)).best(corpus.ids), corpus.labels)


def test_the_queue_starts_diverse_and_holds_back_repeats(project, load):
    topics = ("lost card today", "train to leeds", "pizza with olives")
    texts = [f"{topic} {number}" for topic in topics for number in range(30)]
    load("text\n" + "\n".join(texts + ["something else"] * 10))
    learner = Learner(read_corpus(project), None, QUIET)
    assert len({row // 30 for row in learner.useful()[:4]}) == 4

    for topic in range(3):
        labels.label(
            project, range(topic * 30 + 1, topic * 30 + 11), intents.create(project, f"t{topic}")
        )
    learner.update(read_corpus(project), QUIET)
    settle(learner)
    queue = learner.useful()
    assert queue[0] >= 90  # like no label
    assert min(queue[-9:]) >= 90
    assert set(learner.neighbours(35, 29)) == set(range(30, 60))


def test_nothing_is_suggested_until_there_are_two_intents(project, load):
    load("text,label\nhello,greet\nhi,\n")
    learner = Learner(read_corpus(project), None, QUIET)
    assert not settle(learner).intents.any()
    intents.create(project, "leave")
    learner.update(read_corpus(project), QUIET)
    assert settle(learner).best(np.array([2])) > 0


def test_accepting_all_is_one_step_that_spares_labels_and_test_rows(questions):
    snapshot = Snapshot(questions)
    everything = offer(snapshot, settle(Learner(read_corpus(questions), None, QUIET)), snapshot.ids)
    sure = everything.above(0.6)
    assert 2 < len(sure.ids) < len(everything.ids) == np.sum(snapshot.intent[snapshot.ids] == 0)
    assert 0 < sure.expected_errors < 0.4 * len(sure.ids)
    labels.label(questions, sure.ids[:1], intents.create(questions, "mine"))
    utterances.set_split(questions, sure.ids[1:2], "test")
    before = Snapshot(questions).intent

    assert accept(questions.folder, "ann", sure, QUIET) == len(sure.ids) - 2
    after = Snapshot(questions).intent
    assert sorted(np.flatnonzero(after != before)) == sorted(sure.ids[2:])
    assert np.array_equal(after[sure.ids[2:]], sure.intents[2:])
    assert set() < set(accepted_in_bulk(questions)) <= set(sure.ids[2:])
    read = int(accepted_in_bulk(questions)[0])
    labels.label(questions, [read], int(Snapshot(questions).intent[read]))
    assert read not in accepted_in_bulk(questions)
    for _ in range(2):
        history.undo(questions)
    assert np.array_equal(Snapshot(questions).intent, before)


def test_a_planted_error_is_doubted_until_it_is_confirmed(questions, encoder):
    slip = questions.value("SELECT id FROM utterances WHERE text LIKE '%airport coach%'")
    right = questions.value("SELECT intent FROM utterances WHERE id = ?", slip)
    labels.label(questions, [slip], intents.find(questions, "food:drinks").id)

    def doubted():
        return {each.id: each.suggested for each in find_doubts(questions.folder, QUIET)[:5]}

    assert doubted()[slip] == right
    confirm(questions, [slip])
    assert slip not in doubted()
    labels.label(questions, [slip], intents.find(questions, "help:medical").id)
    assert slip in doubted()  # what was confirmed no longer stands
    utterances.set_split(questions, [slip], "test")
    assert slip not in doubted()
    assert slip in [each.id for each in find_doubts(questions.folder, QUIET, with_test=True)]


def test_the_same_text_with_another_label_is_doubted(project, load):
    rows = [
        "good morning,hi",
        "morning all,hi",
        "Good  Morning,bye",
        "see you,bye",
        "see you soon,bye",
    ]
    load("text,label\n" + "\n".join(rows))
    first, *_ = found = find_doubts(project.folder, QUIET, encoder="none")
    assert (first.id, first.twin) == (3, 1)
    assert [each.id for each in found if each.twin] == [3]


def test_a_simulation_ends_at_its_budget_repeats_and_changes_nothing(questions):
    revision = history.revision(questions)
    split = make_split(read_corpus(questions), 0)
    everything = len(split.train) + len(split.val)
    active, random = simulate(questions.folder, everything, 1, QUIET, encoder="none").values()
    assert active[-1] == pytest.approx(random[-1], abs=0.015)  # the same labels in the end
    assert active[-1][0] == everything
    assert active[-1][1] > active[0][1]
    twice = [simulate(questions.folder, 9, 1, QUIET, encoder="none") for _ in range(2)]
    assert twice[0] == twice[1]
    assert history.revision(questions) == revision
    with pytest.raises(UserError, match="budget runs from 1 to"):
        simulate(questions.folder, everything + 1, 0, QUIET)


def test_a_saved_run_predicts_alike_and_can_carry_its_encoder(questions, encoder, tmp_path):
    (place := tmp_path / "place").mkdir()
    encoders.copy_encoder(encoder, place)
    run = train(questions.folder, Quick(str(place / "encoder")), Plan(), QUIET)
    assert run.scores["accuracy"] > 0.7
    folder, corpus = runs.folder_of(questions, run.id), read_corpus(questions)
    exported = shutil.copytree(folder, tmp_path / "exported")
    Predictor.load(folder).classifier.bundle(exported)
    shutil.rmtree(place)
    with pytest.raises(UserError, match="not on this computer"):
        Predictor.load(folder)
    found = Predictor.load(exported).probabilities(corpus.rows).max(axis=1)
    assert found == pytest.approx(load_predictions(questions, run.id).chances[:, 0], abs=1e-4)
