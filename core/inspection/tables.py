"""A run's facts as titled tables of text, which the terminal and the report both show."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from intentlab.core.inspection.facts import Facts
from intentlab.core.training.runs import SCORE_TITLES
from intentlab.core.wording import count


class Section(NamedTuple):
    title: str
    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    remark: str = ""

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold only figures."""
        columns = zip(*self.rows, strict=True)
        return [all(re.fullmatch(r"[\d.,%–+-]+", cell) for cell in column) for column in columns]


def percent(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def span(bounds: Sequence[float]) -> str:
    return f"{100 * bounds[0]:.1f}–{percent(bounds[1])}"


def changed_since(labels: int) -> str:
    return f"{count(labels, 'label')} changed since this run." if labels else ""


def preamble(facts: Facts) -> list[str]:
    folds = facts["options"].get("folds")
    tested = f"cross-validated in {folds} folds" if folds else f"tested on {facts['n_test']:,}"
    lines = [
        f"{facts['model']} trained on {count(facts['n_train'], 'utterance')} and {tested},"
        f" with {count(facts['n_errors'], 'error')} at {facts['level']} level.",
        changed_since(facts["labels_changed"]),
        *facts["notes"],
    ]
    return [line for line in lines if line]


def run_sections(facts: Facts) -> list[Section]:
    baseline = facts["baseline"]
    sections = [
        Section(
            "Scores",
            ("Score", "Run", "95% interval", "Baseline"),
            [
                (SCORE_TITLES[name], percent(facts[name]), span(bounds), percent(baseline[name]))
                for name, bounds in facts["intervals"].items()
            ],
            f"The intervals resample {facts['resampled']}."
            f" The baseline always answers {baseline['label']}.",
        ),
        _section(
            "Most confused pairs",
            facts["confused_pairs"],
            {"label": "Label", "predicted": "Taken for", "count": "Times", "reverse": "And back"},
        ),
        _section(
            "Worst errors",
            facts["worst_errors"],
            {"id": "Id", "text": "Text", "label": "Label", "predicted": "Model"}
            | {"confidence": "Confidence"},
            "The errors that the model was surest of. Some may be mistakes in the labels.",
        ),
        _section(
            "Intents",
            sorted(facts["intents"], key=lambda each: (each["f1"], -each["support"])),
            {"label": "Intent", "precision": "Precision", "recall": "Recall", "f1": "F"}
            | {"support": "Support"},
        ),
        *(
            _section(
                f"By {title.lower()}",
                parts,
                {"name": title, "rows": "Rows", "errors": "Errors", "accuracy": "Accuracy"}
                | {"interval": "95% interval"},
            )
            for title, parts in facts["slices"].items()
        ),
        _section(
            "Reliability",
            facts["reliability"],
            {"confidence": "Confidence", "accuracy": "Accuracy", "rows": "Rows"},
            f"Confidence is off by {100 * facts['calibration_error']:.1f} points on average.",
        ),
        _section(
            "Coverage",
            facts["coverage"],
            {"threshold": "Threshold", "coverage": "Answered", "accuracy": "Right"},
            "Below the threshold, the answer is “not sure”.",
        ),
    ]
    if growth := facts["growth"]:
        columns = {"labels": "Labels", "mean": "Accuracy", "low": "Lowest", "high": "Highest"}
        sections.append(
            _section("Will more labels help?", growth["steps"], columns, growth["verdict"])
        )
    return [section for section in sections if section.rows]


def comparison_sections(facts: Facts) -> list[Section]:
    columns = {"id": "Id", "text": "Text"}
    scores = [(str(facts["run"]), percent(facts["accuracy"]))]
    scores.append((str(facts["other"]), percent(facts["other_accuracy"])))
    return [
        Section(f"On {facts['unit']}", ("Run", "Accuracy"), scores, facts["verdict"]),
        _section(f"Fixed: {facts['n_fixed']:,}", facts["fixed"], columns),
        _section(f"Broken: {facts['n_broken']:,}", facts["broken"], columns),
    ]


def utterance_sections(facts: Facts) -> list[Section]:
    said = {"id": "Id", "text": "Text", "label": "Label"}
    sections = [
        _section("Utterance", [facts], said),
        _section("Model", facts["predictions"], {"label": "Intent", "confidence": "Confidence"}),
        Section(
            f"Words for and against {facts['explained']}",
            ("Word", "Weight"),
            [(each["word"], f"{each['weight']:+.2f}") for each in facts["words"]],
            "A weight is how far the log-odds fall when the word is left out.",
        ),
        _section("Context", facts["context"], {"speaker": "Speaker"} | said),
        _section("Nearest labelled examples", facts["nearest"], said | {"likeness": "Likeness"}),
    ]
    return [section for section in sections if section.rows]


def _section(title: str, rows: list[Facts], columns: dict[str, str], remark: str = "") -> Section:
    cells = [tuple(_cell(row[key]) for key in columns) for row in rows]
    return Section(title, tuple(columns.values()), cells, remark)


def _cell(value: object) -> str:
    if isinstance(value, list):
        return span(value)
    if value is None or isinstance(value, float):
        return percent(value)
    return " ".join(str(value).split())
