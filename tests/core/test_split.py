from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Report
from intentlab.core.models.dnn import Dnn
from intentlab.core.models.linear import Maxent, Svm
from intentlab.core.training import runs
from intentlab.core.training.corpus import Corpus, read_corpus
from intentlab.core.training.dataset import UNKNOWN, make_dataset
from intentlab.core.training.plan import Plan
from intentlab.core.training.rows import ALONE, Rows
from intentlab.core.training.split import make_folds, make_split
from intentlab.core.training.train import train


def corpus_of(texts, labels, sequences=None):
    size = len(texts)
    rows = Rows(texts, [None] * size, np.array(sequences or [ALONE] * size))
    splits = np.zeros(size, np.int8)
    return Corpus(np.arange(1, size + 1), rows, np.array(labels), splits, {}, "en", "none")


@given(
    st.lists(st.tuples(st.sampled_from("abcdefghAB"), st.integers(0, 3)), min_size=1, max_size=80),
    st.integers(0, 99),
)
def test_parts_cover_the_labels_and_share_no_text(rows, seed):
    texts, labels = map(list, zip(*rows, strict=True))
    corpus = corpus_of(texts, labels)
    for split in (make_split(corpus, seed), *make_folds(corpus, 3, seed)):
        parts = (split.train, split.val, split.test)
        assert sorted(np.concatenate(parts)) == list(np.flatnonzero(labels))
        seen = [{texts[row].lower() for row in part} for part in parts]
        assert sum(map(len, seen)) == len(set.union(*seen))


@given(st.lists(st.sampled_from("abcdefghijkl"), max_size=40), st.integers(0, 99))
def test_suggestions_accepted_in_bulk_are_never_held_out_and_repeat_no_held_text(accepted, seed):
    texts = [*"abcdefghij", *accepted]
    corpus = corpus_of(texts, [1 + ord(text) % 2 for text in texts])
    corpus = replace(corpus, accepted=corpus.ids[10:])
    for split in (make_split(corpus, seed), *make_folds(corpus, 3, seed)):
        held = np.concatenate([split.val, split.test])
        assert len(split.test)
        assert held.max() < 10
        free = {row for row, text in enumerate(texts) if text not in {texts[at] for at in held}}
        assert set(split.train) == free


@given(st.lists(st.integers(1, 30), min_size=3, max_size=12), st.integers(0, 99))
def test_a_sequence_stays_on_one_side(lengths, seed):
    sequences = [number for number, length in enumerate(lengths) for _ in range(length)]
    corpus = corpus_of(["okay"] * len(sequences), [1] * len(sequences), sequences)
    split = make_split(corpus, seed)
    tested = set(corpus.rows.sequences[split.test])
    assert tested
    assert len(split.train)
    assert not tested & set(corpus.rows.sequences[np.concatenate([split.train, split.val])])


def test_one_recording_is_split_by_blocks():
    split = make_split(corpus_of(list(map(str, range(200))), [1, 2] * 100, [0] * 200), 0)
    assert len(split.test) == 40
    assert np.sum(np.diff(split.test) > 1) <= 1


def test_more_labels_leave_most_test_rows_where_they_were():
    texts, labels = list(map(str, range(1_000))), [1, 2, 3, 4] * 250
    before = make_split(corpus_of(texts, labels[:900] + [0] * 100), 0).test
    after = make_split(corpus_of(texts, labels), 0).test
    assert len(after) == 200
    assert np.isin(before, after).mean() > 0.9


def test_a_model_is_shown_no_test_label(questions):
    corpus = read_corpus(questions)
    split = make_split(corpus, 0)
    data = make_dataset(corpus, split.train, split.val, 0)
    assert set(data.targets[split.test]) == {UNKNOWN}


def test_features_come_from_training_rows_only(project, load):
    load("text,label,split\nhi,a,train\nbye,b,train\nsecret words,a,test\nnot labelled,,train\n")
    assert train(project.folder, Svm(ngrams=1), Plan(), Report()).facts["n_features"] == 2


@pytest.mark.parametrize("model", [Svm(), Maxent(), Dnn(epochs=3)])
@pytest.mark.parametrize(
    ("rows", "explanation"),
    [
        ("hi,\nbye,\n", "Nothing is labelled"),
        ("hi,a\nbye,a\nyo,a\n", "two or more intents"),
        ("hi,a\nbye,b\n", "only one example"),
    ],
)
def test_too_few_labels_are_explained(project, load, model, rows, explanation):
    load("text,label\n" + rows)
    with pytest.raises(UserError, match=explanation):
        train(project.folder, model, Plan(), Report())
    assert runs.load_all(project) == []


@pytest.mark.parametrize("model", [Svm(), Maxent(), Dnn(epochs=3)])
def test_an_intent_with_one_example_is_trained_on_with_a_note(project, load, model):
    load("text,label\nlonely,rare\n" + "".join(f"{w} {n},{w}\n" for w in "ab" for n in range(9)))
    notes = train(project.folder, model, Plan(), Report()).log.notes
    assert any("one training example" in note and "rare" in note for note in notes)
