"""Runs as they are inspected, kept and applied, on a small project whose errors are known."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from intentlab.api import Lab, UserError, load_model
from intentlab.core.inspection.comparison import compare
from intentlab.core.inspection.evaluation import evaluate
from intentlab.core.inspection.facts import utterance_facts
from intentlab.core.inspection.growth import grow, load_growth
from intentlab.core.inspection.inspector import Inspector
from intentlab.core.jobs import Partial, Progress, Report
from intentlab.core.models.linear import Svm
from intentlab.core.store import history, intents, labels, utterances
from intentlab.core.store.snapshot import TEST
from intentlab.core.training import runs
from intentlab.core.training.applying import apply_run, suggestions
from intentlab.core.training.plan import Plan
from intentlab.core.training.predictions import load_predictions
from intentlab.core.training.train import repeat, train

KINDS = {"pet:cat": "purring", "pet:dog": "barking", "bird": "singing"}
TESTS = [
    "it is purring today,pet:cat,test,Ann",
    "it is barking today,pet:dog,test,Ann",
    "it is singing today,bird,test,Ann",
    "<script>alert(1)</script> it is barking zzz,pet:cat,test,Bo",
]


@pytest.fixture
def lab(project, load):
    """One run, which takes the last test row for a dog."""
    rows = [
        f"it is {word} in room {n},{name},train,"
        for name, word in KINDS.items()
        for n in range(16 if name == "bird" else 12)
    ]
    load("\n".join(["text,label,split,speaker", *TESTS, *rows]))
    (lab := Lab(project.folder)).train("svm")
    return lab


def intent(project, name):
    return intents.find(project, name).id


def test_the_facts_of_a_known_error(lab):
    facts = lab.errors()
    assert (facts["accuracy"], facts["n_errors"], facts["labels_changed"]) == (0.75, 1, 0)
    assert facts["baseline"] == {"label": "bird", "accuracy": 0.25, "macro_f1": 0.4 / 3}
    assert facts["confusion"] == {
        "labels": ["bird", "pet:cat", "pet:dog"],
        "counts": [[1, 0, 0], [0, 1, 1], [0, 0, 1]],
    }
    assert [each["id"] for each in facts["worst_errors"]] == [4]
    cuts = {
        title: {each["name"]: (each["rows"], each["errors"]) for each in parts}
        for title, parts in facts["slices"].items()
    }
    assert cuts["Speaker"] == {"Bo": (1, 1), "Ann": (3, 0)}
    assert cuts["Unknown words"] == {"1 word": (3, 0), "3 or more": (1, 1)}
    parents = lab.errors(parents=True)
    assert (parents["accuracy"], parents["baseline"]["label"]) == (1, "pet")


def test_recogniser_confidence_is_a_slice(lab, project):
    for utterance, sure in ((1, 0.99), (4, 0.4)):
        words = f'[["it", 0, 1, {sure}]]'
        project.execute("UPDATE utterances SET words = ? WHERE id = ?", words, utterance)
    found = lab.errors()["slices"]["Recogniser confidence"]
    assert [(each["name"], each["errors"]) for each in found] == [
        ("Below 60%", 1),
        ("95% and up", 0),
    ]


def test_a_run_reads_correctly_after_renames_merges_and_deletions(lab, project, tmp_path):
    before = lab.model().predict("it is barking")[0]
    intents.rename(project, intent(project, "bird"), "lark")
    intents.merge(project, intent(project, "pet:dog"), intent(project, "pet:cat"))
    facts = lab.errors()
    assert (facts["accuracy"], facts["labels_changed"]) == (1, 0)
    assert facts["confusion"]["labels"] == ["lark", "pet:cat"]
    lab.export_model(tmp_path / "model")
    after = load_model(tmp_path / "model").predict("it is barking")[0]
    assert after.label == "pet:cat"
    assert after.confidence > before.confidence
    history.undo(project)
    intents.delete(project, intent(project, "lark"))
    utterances.delete(project, [4])
    facts = lab.errors()
    assert (facts["accuracy"], facts["labels_changed"]) == (0.75, 18)
    assert facts["confusion"]["labels"][0] == "bird (deleted)"
    assert facts["worst_errors"][0]["text"] is None


def test_a_mended_label_counts_for_neither_run(lab, project):
    labels.label(project, [4], intent(project, "pet:dog"))
    assert lab.errors()["labels_changed"] == 1
    assert repeat(project.folder, 1, Report()).scores["accuracy"] == 1
    for found in (compare(project, 2, 1), compare(project, 1, 2)):
        assert (found.accuracy, found.other_accuracy, found.p) == (1, 1, 1)


def test_comparing_lists_what_was_fixed_and_broken(lab, project):
    labels.label(project, range(5, 17), intent(project, "bird"))  # every cat in training
    lab.train("svm")
    found = compare(project, 2, 1)
    assert (found.fixed.tolist(), found.broken.tolist()) == ([], [1])
    assert compare(project, 1, 2).fixed.tolist() == [1]
    assert "25.0 points below run 1, which could be chance" in found.verdict()


def test_the_telling_word_weighs_most(lab, project):
    why = Inspector(project).explain(1, 4)
    top = max(why.parts, key=lambda part: part.weight)
    assert (why.label, why.text[top.start : top.end]) == ("pet:dog", "barking")
    assert top.chance_without < why.chance


@pytest.mark.parametrize(("text", "parts"), [("猫が鳴いている", 5), ("word " * 600, 60), ("?", 1)])
def test_any_text_can_be_tried(lab, project, text, parts):
    assert len(Inspector(project).try_out(1, text).last.parts) == parts


def test_nearest_examples_follow_edits(lab, project):
    inspector = Inspector(project)
    assert inspector.nearest("it is singing today")[0][:3] == (3, "it is singing today", "bird")
    assert 3 not in [each.id for each in inspector.nearest("it is singing today", but=3)]
    utterances.set_text(project, 2, "a quiet goldfish")
    labels.label(project, [2], intent(project, "pet"))
    assert [each[:3] for each in inspector.nearest("goldfish")] == [(2, "a quiet goldfish", "pet")]
    labels.label(project, [2], None)
    assert inspector.nearest("goldfish") == []


def test_a_small_project_is_calibrated_on_inner_folds(lab):
    assert lab.runs()[0]["n_calibration"] == 40
    assert lab.model().predict("it is purring in room 99")[0].confidence > 0.9


def test_shared_texts_are_warned_of(lab, load):
    assert lab.runs()[0]["n_shared"] == 0
    load("text,label\nIT IS  singing today,bird\n", "more.csv", split="train")
    run = lab.train("svm")
    assert run["n_shared"] == 1
    assert any("“it is singing today”" in note for note in run["notes"])


def test_cross_validation_holds_out_every_row(project, load):
    """No text says anything of its label, so only a model that had seen it could be right."""
    load("text,label\n" + "".join(f"w{n} x{n},{'ab'[n % 2]}\n" for n in range(60)) + "new,\n")
    lab = Lab(project.folder)
    run = lab.train("svm", folds=5)
    assert (run["n_train"], run["n_test"]) == (60, 60)
    assert run["accuracy"] < 0.65
    answers = lab.model().predict([f"w{n} x{n}" for n in range(60)])
    assert [each.label for each in answers] == ["a", "b"] * 30
    unknown = lab.errors()["slices"]["Unknown words"]
    assert [(each["name"], each["rows"]) for each in unknown] == [("2 words", 60)]
    assert len(evaluate(project, 1).ids) == 60


def test_stopping_cross_validation_keeps_the_finished_folds(lab, project):
    events = []

    def stopping():
        return any(isinstance(e, Progress) and e.text.startswith("Fold 3") for e in events)

    run = train(project.folder, Svm(), Plan(folds=4), Report(events.append, stopping))
    found = load_predictions(project, run.id)
    assert run.stopped
    assert set(found.folds[found.splits == TEST]) == {1, 2}
    assert run.facts["n_test"] == 22


def test_folds_that_cannot_work_are_refused(project, load):
    load("text,label\none,a\ntwo,a\nthree,b\n")
    for folds in (1, 3):
        with pytest.raises(UserError, match="folds"):
            Lab(project.folder).train("svm", folds=folds)
    assert runs.load_all(project) == []


def test_applying_adds_suggestions_and_no_label(lab, project, load):
    before = load_predictions(project, 1)
    load("loud barking\nsoft purring\n", "new.txt")
    assert [apply_run(project.folder, 1, Report()) for _ in range(2)] == [2, 0]
    (found,) = suggestions(project, 1)
    assert [each["label"] for each in found] == ["pet:dog", "pet:cat"]
    assert [each["label"] for each in lab.utterances()[-2:]] == [None, None]
    np.testing.assert_array_equal(load_predictions(project, 1).chances[:-2], before.chances)
    assert lab.errors()["accuracy"] == 0.75


@pytest.mark.parametrize("early_run", [False, True])
def test_a_reworded_utterance_is_predicted_afresh(lab, project, load, early_run):
    load("loud barking\n", "new.txt")
    apply_run(project.folder, 1, Report())
    stored, new = load_predictions(project, 1), lab.utterances()[-1]["id"]
    if early_run:
        replace(stored, texts=None).save(runs.folder_of(project, 1))
    for utterance in (new, *stored.ids[stored.splits == TEST]):
        utterances.set_text(project, utterance, "soft purring")

    assert utterance_facts(project, runs.find(project, 1), new)["explained"] == "pet:cat"
    assert [apply_run(project.folder, 1, Report()) for _ in range(2)] == [1, 0]
    ((found,),) = suggestions(project, 1)
    assert (found["text"], found["label"]) == ("soft purring", "pet:cat")
    assert lab.errors()["accuracy"] == 0.75


def test_growth_is_reported_live_and_kept(lab, project):
    events = []
    growth = grow(project.folder, 1, Report(events.append))
    assert [len(each) for each in growth.accuracies.values()] == [3, 3]
    assert sum(isinstance(each, Partial) for each in events) == 6
    assert load_growth(project, 1) == growth
    with ThreadPoolExecutor(1) as executor:
        assert grow(project.folder, 1, Report(), executor).steps() == growth.steps()
    assert lab.errors()["growth"]["verdict"] == growth.verdict()


def test_the_report_is_one_file_in_which_text_stays_text(lab, project, tmp_path):
    intents.rename(project, intent(project, "bird"), '<img src="x">')
    grow(project.folder, 1, Report())
    lab.export_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;script&gt;alert(1)" in page
    assert not re.search(r"<(script|img|link)|https?://", page)
    assert page.count("<svg") == 4


def test_refusals_change_nothing(lab, project, tmp_path):
    (taken := tmp_path / "taken").mkdir()
    (taken / "mine.txt").write_text("mine")
    lab.train("maxent")
    runs.rename(project, 1, "best")
    for refused in (
        lambda: lab.export_model(taken),
        lambda: load_model(taken),
        lambda: lab.train("svm", layers=2),
        lambda: lab.label([1, 999], "new intent"),
        *(lambda name=name: runs.rename(project, 2, name) for name in ("best", "7", "last")),
    ):
        with pytest.raises(UserError):
            refused()
    assert [path.name for path in taken.iterdir()] == ["mine.txt"]
    assert [run["name"] for run in lab.runs()] == ["best", ""]
    assert intents.find(project, "new intent") is None


def test_the_reports_matrix_has_room_for_japanese_names(lab, project, tmp_path):
    intents.rename(project, intents.find(project, "pet:dog").id, "犬" * 40)
    lab.export_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f">{'犬' * 14}…<" in page
    assert float(re.search(r"translate\((\d+)", page)[1]) > 15 * 12  # characters of 12 pixels
