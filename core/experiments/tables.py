"""An experiment's results as a table, and as files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from intentlab.core.exceptions import UserError
from intentlab.core.experiments.figures import svg
from intentlab.core.experiments.results import Results, Spread
from intentlab.core.files import check_parent, replacing
from intentlab.core.formats import delimited
from intentlab.core.formats.base import Export
from intentlab.core.training.runs import SCORE_TITLES


def table(results: Results) -> tuple[list[str], list[list[str]]]:
    """Headings and rows, for people to read."""
    scores = results.scores
    rows = [
        [
            row.label,
            *(_shown(row.spread(score)) for score in scores),
            f"{len(row.outcomes)} of {len(row.cells)}",
        ]
        for row in results.rows
    ]
    return ["Model", *(SCORE_TITLES[score] for score in scores), "Trained"], rows


def records(results: Results) -> list[dict[str, Any]]:
    """The same for programs: scores from 0 to 1, each beside its standard deviation."""
    found, scores = [], results.scores
    for row in results.rows:
        record: dict[str, Any] = {"model": row.label, "trained": len(row.outcomes)}
        for score in scores:
            record[score], record[f"{score}_sd"] = row.spread(score) or (None, None)
        found.append(record | {"seconds": round(sum(each.seconds for each in row.outcomes), 2)})
    return found


def markdown(results: Results) -> str:
    from tabulate import tabulate

    headings, rows = table(results)
    body = tabulate(rows, headings, "github", disable_numparse=True)
    return "\n\n".join([f"# {results.title}", results.method, body, *results.notes]) + "\n"


def _shown(spread: Spread | None) -> str:
    if spread is None:
        return ""
    return " ± ".join(f"{100 * value:.1f}" for value in spread if value is not None)


def _write_csv(path: Path, results: Results) -> None:
    found = records(results)
    delimited.write(path, Export(list(found[0]), [list(record.values()) for record in found]))


WRITERS: dict[str, Callable[[Path, Results], object]] = {
    ".csv": _write_csv,
    ".md": lambda path, results: path.write_text(markdown(results), encoding="utf-8"),
    ".svg": lambda path, results: path.write_text(svg(results), encoding="utf-8"),
}


def check_target(path: Path) -> None:
    if path.suffix.lower() not in WRITERS:
        raise UserError(
            f"{path.name} must end in .csv or .md for the table, or .svg for the curves."
        )
    check_parent(path)


def write_results(results: Results, path: Path) -> None:
    """The file's ending picks the table or the curves."""
    check_target(path)
    with replacing(path) as draft:
        WRITERS[path.suffix.lower()](draft, results)
