import numpy as np
import pytest

from intentlab.api import Lab, UserError
from intentlab.core.store import intents, labels


@pytest.fixture
def lab(project):
    return Lab(project.folder)


@pytest.fixture
def table(tmp_path):
    rows = [f"{noise} number {n}|{noise}" for n in range(10) for noise in ("bark", "purr")]
    (path := tmp_path / "rows.txt").write_text("\n".join(rows))
    return path


def test_importing_takes_what_the_command_does_and_answers_alike(lab, table):
    imported = lab.import_files(table, columns="text,label", split="dev", annotator="Ann")
    assert (imported["utterances"], imported["new_intents"]) == (20, 2)
    assert {row["split"] for row in lab.utterances()} == {"val"}


def test_a_bad_import_is_a_user_error_and_changes_nothing(lab, table):
    for files, reading, reason in (
        ([], {}, "Name a file"),
        (["absent.csv"], {}, "absent.csv"),
        ([table], {"splt": "test"}, "no option “splt”"),
        ([table], {"split": "spare"}, "train, val or test"),
    ):
        with pytest.raises(UserError, match=reason):
            lab.import_files(*files, **reading)
    assert lab.utterances() == []


def test_a_model_takes_what_a_notebook_holds(lab, table):
    lab.import_files(table)
    assert lab.train("svm", c=np.float64(1), seed=np.int64(3))["seed"] == 3
    model = lab.model()
    assert [each.label for each in model.predict(iter(["bark", "purr"]))] == ["bark", "purr"]
    assert len(model.predict_dialogue("bark")) == 1
    assert "vocabulary" not in repr(model)
    with pytest.raises(UserError, match="Item 2 is nan"):
        model.predict(["bark", np.nan])


def test_a_score_on_accepted_suggestions_comes_with_a_warning(lab, table, project):
    lab.import_files(table)
    assert "accepted" not in " ".join(lab.train("svm")["notes"])
    barks = [row["id"] for row in lab.utterances() if row["label"] == "bark"]
    lab.label(barks, None)
    labels.label(project, barks, intents.find(project, "bark").id, "accepted")
    assert "helped to make the suggestions" in " ".join(lab.train("svm")["notes"])
