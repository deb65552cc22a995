"""A run's report: one HTML file with its plots inside, and no script."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from intentlab.core.files import replacing
from intentlab.core.folders import resource
from intentlab.core.inspection import tables
from intentlab.core.inspection.facts import Facts, run_facts
from intentlab.core.jobs import Report
from intentlab.core.models import MODELS
from intentlab.core.store.project import Project
from intentlab.core.training import runs

_WORST, _PAIRS = 50, 20
_LETTER, _LONGEST = 7, 30  # the pixels of a Latin letter, and how many of them a label may take
_WIDTH, _HEIGHT = 400, 220  # of a chart's plotting area

Points = list[tuple[float, float]]


class Cell(NamedTuple):
    row: int
    column: int
    rows: int
    share: float  # of its row


@dataclass(frozen=True)
class Chart:
    """Lines of a share against `x`, which runs from 0 to `most`."""

    x: str
    y: str
    lines: dict[str, Points]
    most: float = 1.0
    x_format: str = ".0%"
    diagonal: bool = False
    band: Points | None = None

    def placed(self, points: Points) -> Points:
        return [(round(x / self.most * _WIDTH, 1), round((1 - y) * _HEIGHT, 1)) for x, y in points]

    def ticks(self) -> list[tuple[float, str, str]]:
        """Shares of an axis, each with its x and y label."""
        shares = np.linspace(0, 1, 5).tolist()
        return [(each, format(each * self.most, self.x_format), f"{each:.0%}") for each in shares]


def write_report(folder: Path, run: int, path: Path, report: Report, level: str = "intent") -> Path:
    """The job that writes a run's report to `path`."""
    from jinja2 import Environment, StrictUndefined

    report.progress(0, 0, "Writing the report")
    with Project(folder) as project, replacing(path) as draft:
        record = runs.find(project, run)
        facts = run_facts(project, record, level, _WORST)
        del facts["confused_pairs"][_PAIRS:]
        short_labels = list(map(_shortened, facts["confusion"]["labels"]))
        template = resource("report.html").read_text(encoding="utf-8")
        page = Environment(autoescape=True, undefined=StrictUndefined).from_string(template)
        text = page.render(
            title=f"{project.name}: run {record.title}",
            notice=project.setting("notice", ""),
            preamble=tables.preamble(facts),
            options=facts["options"],
            sections=tables.run_sections(facts),
            charts=_charts(facts),
            training=_training(record),
            labels=facts["confusion"]["labels"],
            short_labels=short_labels,
            margin=_LETTER * max(map(_letters, short_labels)) + 16,
            cells=_cells(np.array(facts["confusion"]["counts"])),
            width=_WIDTH,
            height=_HEIGHT,
        )
        draft.write_text(text, encoding="utf-8")
    return path


def _letters(text: str) -> int:
    """The room that `text` takes, where a Japanese character is two letters wide."""
    return sum(1 + (east_asian_width(each) in "WF") for each in text)


def _shortened(label: str) -> str:
    if _letters(label) <= _LONGEST:
        return label
    kept = max(size for size in range(_LONGEST) if _letters(label[:size]) < _LONGEST)
    return f"{label[:kept]}…"


def _cells(counts: np.typing.NDArray[np.int64]) -> list[Cell]:
    totals = counts.sum(axis=1)
    return [
        Cell(row, column, int(counts[row, column]), float(counts[row, column] / totals[row]))
        for row, column in np.argwhere(counts).tolist()
    ]


def _charts(facts: Facts) -> dict[str, Chart]:
    """By the title of the section that each belongs to."""

    def points(rows: list[Facts], x: str, y: str) -> Points:
        return [(row[x], row[y]) for row in rows if row[y] is not None]

    bins = points(facts["reliability"], "confidence", "accuracy")
    answered = points(facts["coverage"], "coverage", "accuracy")
    charts = {
        "Reliability": Chart("Confidence", "Accuracy", {"": bins}, diagonal=True),
        "Coverage": Chart("Answered", "Right", {"": answered}),
    }
    if facts["growth"]:
        steps = facts["growth"]["steps"]
        band = points(steps, "labels", "low") + points(steps, "labels", "high")[::-1]
        lines = {"": points(steps, "labels", "mean")}
        grown = Chart("Labels", "Accuracy", lines, steps[-1]["labels"], ",.0f", band=band)
        charts["Will more labels help?"] = grown
    return charts


def _training(run: runs.Run) -> Chart | None:
    """The accuracy curves, where they are over steps that count up from nothing."""
    lines = run.log.curves.get("accuracy", {})
    steps = [x for points in lines.values() for x, _ in points]
    if run.model not in MODELS or len(set(steps)) < 4 or min(steps) < 0:
        return None
    return Chart(MODELS[run.model].step.capitalize(), "Accuracy", lines, max(steps), ",.0f")
