"""Everything known about a run's errors, as plain values for JSON, the terminal and the report."""

from typing import Any

import numpy as np

from intentlab.core.inspection import reliability
from intentlab.core.inspection.comparison import Comparison
from intentlab.core.inspection.confusion import confused_pairs, confusion
from intentlab.core.inspection.evaluation import Evaluation, evaluate
from intentlab.core.inspection.growth import load_growth
from intentlab.core.inspection.inspector import Inspector
from intentlab.core.inspection.intervals import intervals
from intentlab.core.inspection.slices import slices
from intentlab.core.store import intents, utterances
from intentlab.core.store.project import Project
from intentlab.core.store.snapshot import Snapshot
from intentlab.core.training import runs
from intentlab.core.training.predictions import load_predictions
from intentlab.core.training.rows import Indexes

Facts = dict[str, Any]
_THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


def run_facts(project: Project, run: runs.Run, level: str = "intent", top: int = 20) -> Facts:
    """`top` limits the confused pairs and the worst errors."""
    predictions = load_predictions(project, run.id)
    found = evaluate(project, run.id, level, predictions)
    names = [each.name for each in found.classes]
    spread, baseline, counts = intervals(found), found.baseline(), confusion(found)
    bins, answered = reliability.reliability(found), reliability.coverage(found)
    growth = load_growth(project, run.id)
    with project.reading():
        cuts = slices(project, run.id, found)
    return {
        "run": run.id,
        "name": run.name,
        "model": run.model,
        "options": run.options | run.plan,
        "level": level,
        "n_train": run.facts["n_train"],
        "n_test": len(found.ids),
        "n_errors": int(found.wrong.sum()),
        "labels_changed": len(predictions.changed_labels(Snapshot(project))),
        "notes": run.log.notes,
        **found.scores(),
        "intervals": {name: list(bounds) for name, bounds in spread.bounds.items()},
        "resampled": spread.unit,
        "baseline": {"label": names[found.majority], **baseline},
        "intents": _per_class(found),
        "confusion": {"labels": names, "counts": counts.tolist()},
        "confused_pairs": [
            {"label": names[first], "predicted": names[second], "count": forth, "reverse": back}
            for first, second, forth, back in confused_pairs(counts, top)
        ],
        "slices": {
            title: [
                {"name": each.name, "rows": len(each.ids), "errors": each.errors}
                | {"accuracy": each.accuracy, "interval": list(each.interval)}
                for each in parts
            ]
            for title, parts in cuts.items()
        },
        "reliability": [each._asdict() for each in bins],
        "calibration_error": reliability.calibration_error(bins),
        "coverage": [answered.at(threshold)._asdict() for threshold in _THRESHOLDS],
        "growth": growth
        and {"steps": [each._asdict() for each in growth.steps()], "verdict": growth.verdict()},
        "worst_errors": _worst(project, found, top),
    }


def comparison_facts(project: Project, found: Comparison, top: int = 20) -> Facts:
    def listed(ids: Indexes) -> list[Facts]:
        rows = utterances.fetch(project, ids[:top].tolist())
        return [{"id": each.id, "text": each.text} for each in rows.values()]

    return vars(found) | {
        "n_fixed": len(found.fixed),
        "n_broken": len(found.broken),
        "fixed": listed(found.fixed),
        "broken": listed(found.broken),
        "verdict": found.verdict(),
    }


def utterance_facts(project: Project, run: runs.Run, utterance: int) -> Facts:
    inspector, known = Inspector(project), intents.load(project)
    stored = inspector.stored_answer(run.id, utterance)
    why = inspector.explain(run.id, utterance, stored[0][0] if stored else None)
    rows = {each.id: each for each in inspector.context(utterance)}
    ranked = [(known[each].name, chance) for each, chance in stored if each in known] or why.ranked

    def described(row: utterances.Utterance) -> Facts:
        label = known[row.intent].name if row.intent else None
        return {"id": row.id, "speaker": row.speaker, "text": row.text, "label": label}

    return described(rows[utterance]) | {
        "predictions": [{"label": name, "confidence": chance} for name, chance in ranked[:5]],
        "explained": why.label,
        "words": [{"word": why.text[p.start : p.end], "weight": p.weight} for p in why.parts],
        "context": list(map(described, rows.values())) if len(rows) > 1 else [],
        "nearest": [each._asdict() for each in inspector.nearest(why.text, utterance)],
    }


def _per_class(found: Evaluation) -> list[Facts]:
    each = found.per_class()
    return [
        {
            "label": found.classes[at].name,
            "precision": float(each.precision[at]),
            "recall": float(each.recall[at]),
            "f1": float(each.f1[at]),
            "support": int(each.support[at]),
        }
        for at in np.flatnonzero(each.support + each.called)
    ]


def _worst(project: Project, found: Evaluation, top: int) -> list[Facts]:
    """The errors that the model was surest of. An utterance deleted since has no text."""
    rows = found.rows(wrong=True)[:top]
    texts = utterances.fetch(project, found.ids[rows].tolist())
    return [
        {
            "id": utterance,
            "text": texts[utterance].text if utterance in texts else None,
            "label": found.classes[found.true[row]].name,
            "predicted": found.classes[found.predicted[row]].name,
            "confidence": float(found.confidence[row]),
        }
        for row, utterance in zip(rows, found.ids[rows].tolist(), strict=True)
    ]
