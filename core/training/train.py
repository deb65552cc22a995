"""Training a model, scoring it on the test split and saving the run."""

import time
from dataclasses import asdict
from pathlib import Path

import numpy as np

from intentlab.core.files import draft_folder, sweep_drafts
from intentlab.core.jobs import Report
from intentlab.core.models.base import Model
from intentlab.core.store.project import Project
from intentlab.core.store.snapshot import TEST, TRAIN
from intentlab.core.training import metrics, runs
from intentlab.core.training.corpus import Corpus, fingerprint, read_corpus
from intentlab.core.training.crossvalidation import checked_folds, cross_validate
from intentlab.core.training.fitting import fit
from intentlab.core.training.overlap import shared_texts
from intentlab.core.training.plan import Plan
from intentlab.core.training.predictions import Predictions, predict_corpus
from intentlab.core.training.rows import Indexes
from intentlab.core.training.split import Split, make_split
from intentlab.core.wording import count

_ABANDONED = 24 * 3600  # seconds after which a draft folder is surely a killed job's


def train(folder: Path, model: Model, plan: Plan, report: Report) -> runs.Run:
    """The training job. The run appears in the project only when it is complete."""
    started = time.perf_counter()
    log = runs.Log()
    logged = log.recording(report)
    with Project(folder) as project:
        report.progress(0, 0, "Reading the labels")
        corpus = read_corpus(project, plan.text)
        corpus.report_unsettled(logged)
        if plan.folds:
            splits = checked_folds(corpus, plan, logged)
            shared = _warn_of_shared(corpus, splits, logged)
            predictor, predictions, facts = cross_validate(corpus, splits, model, plan.seed, logged)
            stopped = report.stopping()
        else:
            split = make_split(corpus, plan.split_seed)
            shared = _warn_of_shared(corpus, [split], logged)
            predictor, facts = fit(corpus, split, model, plan.seed, logged)
            stopped = report.stopping()
            predictions = predict_corpus(predictor, corpus, split, facts["refitted"], report)
        test = np.flatnonzero(predictions.splits == TEST)
        _warn_of_accepted(corpus, predictions, logged)
        (shelf := project.folder / "runs").mkdir(exist_ok=True)
        sweep_drafts(shelf.glob(".draft-*"), _ABANDONED)
        with draft_folder(shelf) as draft:
            predictor.save(draft)
            predictions.save(draft)
            run = runs.Run(
                model=model.name,
                options=asdict(model),
                plan=asdict(plan),
                fingerprint=fingerprint(corpus.ids, corpus.labels),
                finished=time.time(),
                seconds=round(time.perf_counter() - started, 2),
                stopped=stopped,
                scores=score(corpus, test, predictions.intents[test, 0]),
                facts=facts | {"n_shared": shared, "n_unsettled": corpus.unsettled},
                log=log,
            )
            return runs.add(project, run, draft)


def repeat(folder: Path, run: int | str, report: Report) -> runs.Run:
    """The job that trains again with a run's options, on the labels as they are now."""
    with Project(folder) as project:
        model, plan = runs.find(project, run).recipe()
    return train(folder, model, plan, report)


def score(corpus: Corpus, rows: Indexes, predicted: metrics.Labels) -> dict[str, float]:
    events = [intent.id for intent in corpus.intents.values() if intent.event]
    return metrics.score(corpus.labels[rows], predicted, events)


def _warn_of_shared(corpus: Corpus, splits: list[Split], report: Report) -> int:
    shared = shared_texts(corpus.rows, splits)
    if len(shared):
        report.note(
            f"The training rows hold the text of {count(len(shared), 'test utterance')}, such as"
            f" “{corpus.rows.texts[shared[0]][:60]}”, which may flatter the scores."
        )
    return len(shared)


def _warn_of_accepted(corpus: Corpus, predictions: Predictions, report: Report) -> None:
    parts = predictions.splits[np.isin(corpus.ids, corpus.accepted)]
    if tested := int(np.sum(parts == TEST)):
        doubt = f"The test labels include {count(tested, 'suggestion')} accepted in bulk"
    elif np.any(parts == TRAIN) and not np.any(corpus.splits[corpus.labels > 0] == TEST):
        doubt = "The test labels helped to make the suggestions that were accepted in bulk"
    else:
        return
    report.note(
        f"{doubt}, which flatters the scores. For a fair score, put random unlabelled rows in the"
        " test split and label them."
    )
