import pytest
from click.testing import CliRunner

from intentlab.api import Lab
from intentlab.cli.app import app


@pytest.fixture
def run(project, load):
    load("id,text,label,start,end\na,the band and the ball,x,0,4\nb,is low,y,4,5\n")

    def run(command, *arguments, fails=False):
        done = CliRunner().invoke(app, [command, str(project.folder), *arguments])
        assert (done.exit_code != 0) == fails, done.output
        return done.output

    return run


def rows(project):
    return [(row["text"], row["label"]) for row in Lab(project.folder).utterances()]


def test_an_utterance_is_split_and_joined(run, project):
    assert run("split", "a", "--before", "and") == "a: the band\n3: and the ball\n"
    assert run("join", "3", "b") == "and the ball is low\n"
    assert rows(project) == [("the band", "x"), ("and the ball is low", "x")]
    run("undo")
    run("split", "b", "--at", "4.4")
    assert rows(project)[2:] == [("is", "y"), ("low", "y")]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["split", "a"], "one of --before and --at"),
        (["split", "a", "--at", "9"], "runs from 0.0 to 4.0"),
        (["split", "b", "--before", "is"], "follows no other word"),
        (["join", "a", "z"], "No utterance has the id z"),
        (["train"], "one of the models dnn"),
        (["train", "bert"], "no model “bert”"),
        (["trian"], "Did you mean 'train'"),
        (["errors", "last"], "no run yet"),
        (["predict", "last", "hello there"], "pipe it in"),
    ],
)
def test_a_slip_is_named_and_changes_nothing(run, project, arguments, reason):
    assert reason in run(*arguments, fails=True)
    assert len(rows(project)) == 2
