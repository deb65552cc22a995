"""Our statistics against scikit-learn's, SciPy's and slow, obvious versions."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from intentlab.core.inspection import confusion, reliability
from intentlab.core.inspection.comparison import sign_flip_test
from intentlab.core.inspection.evaluation import Class, Evaluation
from intentlab.core.inspection.intervals import independent_units, intervals, wilson
from intentlab.core.training import calibration, metrics

SIZE = 6
classes = st.integers(0, SIZE - 1)
rows = st.lists(st.tuples(classes, classes, st.floats(0, 1)), min_size=1, max_size=40)


def evaluation(true, predicted, confidence=None, sequences=None, events=()):
    size = len(true)
    return Evaluation(
        np.arange(size) + 1,
        np.full(size, -1) if sequences is None else np.array(sequences),
        np.array(true),
        np.array(predicted),
        np.ones(size) if confidence is None else np.array(confidence),
        [Class(str(each), "#000000", each) for each in range(SIZE)],
        list(events),
        0,
    )


@given(rows, st.booleans())
def test_scores_equal_scikit_learns(rows, weighted):
    true, predicted, sure = map(np.array, zip(*rows, strict=True))
    weights = 1 + np.round(3 * sure) if weighted else None
    both, options = (true, predicted), {"sample_weight": weights, "zero_division": 0}
    expected = {
        "accuracy": sk.accuracy_score(*both, sample_weight=weights),
        "macro_f1": sk.f1_score(*both, average="macro", **options),
    }
    if (true < 2).any():
        expected["event_f1"] = sk.f1_score(true < 2, predicted < 2, **options)
        expected["event_accuracy"] = sk.recall_score(
            *both, labels=[0, 1], average="micro", **options
        )
    assert metrics.score(*both, [0, 1], weights) == pytest.approx(expected)
    theirs = sk.precision_recall_fscore_support(*both, labels=range(SIZE), **options)
    np.testing.assert_allclose(metrics.per_class(*both, SIZE, weights)[:4], theirs)


@given(rows)
def test_the_matrix_equals_scikit_learns_and_its_cells_list_their_rows(rows):
    found = evaluation(*zip(*rows, strict=True))
    counts = confusion.confusion(found)
    assert (counts == sk.confusion_matrix(found.true, found.predicted, labels=range(SIZE))).all()
    for true, predicted in product(range(SIZE), repeat=2):
        expected = [at for at, row in enumerate(rows) if row[:2] == (true, predicted)]
        assert sorted(found.rows(true, predicted)) == expected
    pairs = confusion.confused_pairs(counts, 100)
    assert sum(pair.forth + pair.back for pair in pairs) == found.wrong.sum()
    assert all(pair.forth == counts[pair[:2]] >= pair.back for pair in pairs)
    assert sorted(confusion.order_by_confusion(counts)) == list(range(SIZE))


def test_confused_classes_become_neighbours():
    counts = 10 * np.eye(SIZE, dtype=int)
    counts[0, 5], counts[5, 2], counts[4, 1] = 5, 3, 2
    place = np.argsort(confusion.order_by_confusion(counts))
    assert [abs(place[a] - place[b]) for a, b in ((0, 5), (5, 2), (4, 1))] == [1, 1, 1]


@given(rows, st.floats(0, 1))
def test_reliability_and_coverage(rows, threshold):
    found = evaluation(*zip(*rows, strict=True))
    right, sure = calibration_curve(~found.wrong * 1, found.confidence, n_bins=10, pos_label=1)
    bins = reliability.reliability(found)
    np.testing.assert_allclose([each[:2] for each in bins], np.c_[sure, right], atol=1e-12)
    kept = [true == predicted for true, predicted, sure in rows if sure >= threshold]
    answered = reliability.coverage(found).at(threshold)
    assert answered.coverage == len(kept) / len(rows)
    assert answered.accuracy == (sum(kept) / len(kept) if kept else None)


@given(st.integers(1, 3000), st.floats(0, 1))
def test_wilson_and_mcnemar_equal_scipys(total, share):
    theirs = stats.binomtest(won := round(share * total), total)
    assert wilson(won, total) == pytest.approx(theirs.proportion_ci(method="wilson"), abs=1e-6)
    gains = np.repeat([1, -1, 0], [won, total - won, 7])
    assert sign_flip_test(gains) == pytest.approx(theirs.pvalue, abs=1e-9)


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=8))
def test_the_paired_test_equals_trying_every_sign(gains):
    totals = np.array(list(product((1, -1), repeat=len(gains)))) @ gains
    expected = np.mean(np.abs(totals) >= abs(sum(gains)))
    assert sign_flip_test(np.array(gains)) == pytest.approx(expected)


def test_intervals_match_a_plain_bootstrap():
    chance = np.random.default_rng(1)
    true = chance.integers(SIZE, size=400)
    predicted = np.where(chance.random(400) < 0.7, true, chance.integers(SIZE, size=400))
    draws = chance.integers(400, size=(2000, 400))
    plain = [metrics.score(true[each], predicted[each]) for each in draws]
    for name, bounds in intervals(evaluation(true, predicted)).bounds.items():
        expected = np.percentile([each[name] for each in plain], (2.5, 97.5))
        assert bounds == pytest.approx(expected, abs=0.008)


def test_sequences_that_fail_together_widen_the_interval():
    sequences = np.repeat(np.arange(20), 50)
    true, predicted = np.zeros(1000, int), sequences % 2
    assert np.ptp(intervals(evaluation(true, predicted)).bounds["accuracy"]) < 0.07
    together = intervals(evaluation(true, predicted, sequences=sequences))
    assert together.bounds["accuracy"] == pytest.approx((0.3, 0.7), abs=0.051)
    assert together.unit == "20 whole sequences"


def test_one_sequence_or_no_error_still_has_an_interval():
    assert independent_units(np.full(100, 4))[1] == "20 blocks cut from 1 sequence"
    low, high = intervals(evaluation([0, 1] * 10, [0, 1] * 10), 20).bounds["accuracy"]
    assert 0.8 < low < 0.85 < high == 1


def test_calibration_finds_the_temperature_that_made_the_data():
    chance = np.random.default_rng(0)
    parts = []
    for width in (4, 7):
        scores = chance.normal(size=(2000, width)).astype("f4")
        targets = np.argmax(scores / 0.4 + chance.gumbel(size=scores.shape), axis=1)
        parts.append(calibration.HeldOut(scores, targets))
    assert calibration.pooled_temperature(parts) == pytest.approx(0.4, rel=0.06)
