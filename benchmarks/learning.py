"""The suggestions: accuracy, calibration, labels saved, planted errors, latency and memory.

Name some parts to run only those: accuracy japanese active doubts embedding live memory.
The first run also embeds each corpus, and 100,000 made-up texts for the last two parts.
"""

import csv
import json
import re
import sys
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from harness import corpus_project, data, intentlab, large_csv, scratch, show

from intentlab.core.child import Child, Failed
from intentlab.core.embedding import encoders
from intentlab.core.embedding.embed import embed, sentence_vectors
from intentlab.core.jobs import Partial, Report
from intentlab.core.learning.doubts import find_doubts
from intentlab.core.learning.service import Queue, Status, serve
from intentlab.core.learning.suggestions import Guesses, gather
from intentlab.core.store import labels
from intentlab.core.store.project import Project
from intentlab.core.store.snapshot import TEST
from intentlab.core.training.corpus import read_corpus
from intentlab.core.training.predictions import load_predictions

SEEDS = (0, 1, 2)
ROWS = 100_000


def train_quick(project: Path, *options: str) -> dict:
    return json.loads(intentlab("train", project, "quick", "--json", *options).output)


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """Over 15 bins of equal width."""
    bins = np.minimum((confidence * 15).astype(int), 14)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def accuracy(folder: Path) -> None:
    """`quick` has no random choices, so one run stands for any seed."""
    for name, target in (("trec", 89.0), ("banking77", 94.0), ("maptask", None)):
        project = corpus_project(name, folder)
        run = train_quick(project)
        show(f"quick, {name}: accuracy", round(100 * run["accuracy"], 2), "%", at_least=target)
        with Project(project) as opened:
            found = load_predictions(opened, run["run"])
        test = found.splits == TEST
        error = calibration_error(found.chances[test, 0], (found.intents[:, 0] == found.true)[test])
        show(f"quick, {name}: expected calibration error", error, at_most=0.05)
        plain = train_quick(project, "--encoder", "none")
        show(f"quick, {name}: accuracy on n-grams alone", 100 * plain["accuracy"], "%")


def japanese(folder: Path) -> None:
    with (table := folder / "xsid.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label", "split"])
        for name, split in (("valid", "train"), ("test", "test")):
            conll = (data() / "xsid-ja" / f"ja.{name}.conll").read_text(encoding="utf-8")
            found = (re.findall(f"^# {key} = (.*)$", conll, re.M) for key in ("text", "intent"))
            writer.writerows((*row, split) for row in zip(*found, strict=True))
    intentlab("import", folder / "xsid", table)
    for options in ((), ("--encoder", "none")):
        run = train_quick(folder / "xsid", *options)
        what = f"quick, xsid-ja, {run['n_train']} labels, {encoders.short_name(run['encoder'])}"
        show(what, 100 * run["accuracy"], "%")


def active(folder: Path) -> None:
    for name, target in (("banking77", 90.5), ("trec", None)):
        command = ("simulate", corpus_project(name, folder), "--budget", 1_000, "--json", "--seed")
        curves = [json.loads(intentlab(*command, seed).output)["curves"] for seed in SEEDS]
        for order, least in (("active", target), ("random", None)):
            reached = 100 * np.mean([each[order][-1]["accuracy"] for each in curves])
            show(f"{name} after 1,000 labels, {order}", reached, "%", at_least=least)


def doubts(folder: Path) -> None:
    """5% of the training labels go to one of the five intents whose mean embedding is nearest."""
    encoder = encoders.obtain(encoders.ENGLISH, Report())
    for name, target in (("trec", 77), ("banking77", 86)):
        with Project(corpus_project(name, folder)) as project:
            corpus = read_corpus(project)
            rows = np.flatnonzero(corpus.splits != TEST)
            vectors = sentence_vectors(corpus.rows.texts_at(rows), encoder, Report())
            intents, true = np.unique(corpus.labels[rows], return_inverse=True)
            means = np.eye(len(intents))[true].T @ vectors
            means /= np.linalg.norm(means, axis=1, keepdims=True)
            nearest = np.argsort(-means @ means.T, axis=1)[:, 1:6]
            ours, theirs = [], []
            for seed in SEEDS:
                chance, given, k = np.random.default_rng(seed), true.copy(), len(rows) // 20
                planted = chance.choice(len(rows), k, replace=False)
                given[planted] = nearest[true[planted], chance.integers(0, 5, k)]
                changes = zip(intents[given].tolist(), corpus.ids[rows].tolist(), strict=True)
                project.execute_many("UPDATE utterances SET intent = ? WHERE id = ?", changes)
                top = [each.id for each in find_doubts(project.folder, Report())[:k]]
                ours.append(np.isin(top, corpus.ids[rows[planted]]).sum() / k)
                if find_spec("cleanlab"):
                    theirs.append(
                        [np.isin(r[:k], planted).mean() for r in cleanlab(vectors, given)]
                    )
        show(f"{name}: planted errors among the top k", 100 * np.mean(ours), "%", at_least=target)
        if theirs:
            best = np.mean(theirs, axis=0).max()
            show(f"{name}: cleanlab, the better of its two rankings", 100 * best, "%")
        else:
            print("Install cleanlab to run it side by side.")


def cleanlab(vectors: np.ndarray, given: np.ndarray) -> list[np.ndarray]:
    """Over five-fold logistic regression on the same embeddings, as its tutorial has it."""
    from cleanlab.rank import get_label_quality_scores
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    model = LogisticRegression(C=20, max_iter=300)
    chances = cross_val_predict(model, vectors, given, method="predict_proba")
    methods = ("self_confidence", "normalized_margin")
    return [np.argsort(get_label_quality_scores(given, chances, method=each)) for each in methods]


def embedding(folder: Path) -> None:
    """Beside the recipe of the encoder's own card: float32, sorted, in batches of 32."""
    import torch

    from intentlab.core.embedding.network import encode, load_encoder

    encoder = encoders.obtain(encoders.ENGLISH, Report())
    with Project(corpus_project("banking77", folder)) as project:
        texts = sorted(read_corpus(project).rows.texts[::5], key=len)
    tokenizer, model = load_encoder(encoder)
    model.float()
    encode(texts[:50], encoder)
    times = [time.perf_counter()]
    with torch.inference_mode():
        for start in range(0, len(texts), 32):
            model(**tokenizer(texts[start : start + 32], padding=True, return_tensors="pt"))
    times.append(time.perf_counter())
    encode(texts, encoder)
    plain, ours = np.diff([*times, time.perf_counter()])
    show("embedding BANKING77: texts a second", len(texts) / ours)
    show("embedding BANKING77: speed against plain transformers", plain / ours, "x")


def large_project(folder: Path) -> Path:
    """All labelled, and already embedded."""
    intentlab("import", project := folder / "large", large_csv(folder / "large.csv", ROWS, 1.0))
    with Project(project) as opened:
        texts = read_corpus(opened).rows.texts
    embed(texts, encoders.obtain(encoders.ENGLISH, Report()), Report())
    return project


def live(folder: Path) -> None:
    """From storing a label to hearing of it from the learner, as the window does."""
    with Project(large_project(folder)) as project:
        truth = dict(project.execute("SELECT id, intent FROM utterances"))
        project.execute("UPDATE utterances SET intent = NULL WHERE id > 5000")
        started, child = time.perf_counter(), Child(partial(serve, project.folder), background=True)
        messages, heard = child.messages(), {"table": None}

        def wait_for(wanted) -> float:
            start = time.perf_counter()
            for message in messages:
                assert not isinstance(message, Failed), message
                value = message.value if isinstance(message, Partial) else None
                if isinstance(value, Guesses):
                    heard["table"] = gather(heard["table"], value)
                elif isinstance(value, Queue):
                    heard["queue"] = value.ids
                elif isinstance(value, Status) and wanted(value):
                    break
            return time.perf_counter() - start

        try:
            wait_for(lambda status: status.guessing)
            show(
                "100,000 rows, 5,000 labels: first suggestions", time.perf_counter() - started, "s"
            )
            wait_for(lambda status: status.settled)
            waits = []
            for spent in range(5_001, 5_021):
                labels.label(project, [chosen := int(heard["queue"][0])], truth[chosen])
                waits.append(wait_for(lambda status, spent=spent: status.labels == spent))
                if spent == 5_001:
                    early = heard["table"].intents[:, 0].copy()
                    rest = wait_for(lambda status: status.settled)
                    late = np.sum(early != heard["table"].intents[:, 0])
                    show("  every other row rescored after", rest, "s")
                    show("  rows whose first suggestion changed only then", late)
            show("  a new label shows in the suggestions: median", np.median(waits), "s", at_most=1)
            show("  a new label shows in the suggestions: worst of 20", max(waits), "s", at_most=1)
        finally:
            child.kill()


def memory(folder: Path) -> None:
    project = large_project(folder)
    with Project(project) as opened:  # so that all 100,000 are trained on
        opened.execute("UPDATE utterances SET split = 'train'")
    intentlab("import", project, data() / "banking77" / "test.csv", "--split", "test")
    measured = intentlab("train", project, "quick", "--json")
    show("train quick, 100,000 labels: memory", measured.megabytes, "MB", at_most=3_000)
    show("train quick, 100,000 labels: time, once embedded", measured.seconds, "s")
    right = 100 * json.loads(measured.output)["accuracy"]
    show("train quick, 100,000 spliced labels: BANKING77's test accuracy", right, "%")


if __name__ == "__main__":
    for part in (accuracy, japanese, active, doubts, embedding, live, memory):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with scratch() as temporary:
                part(temporary)
