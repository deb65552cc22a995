"""The Errors workspace at 150 intents and 100,000 utterances, and `predict` on a million lines."""

import csv
import os
import zlib
from functools import partial
from pathlib import Path

import numpy as np
from driving import idle, open_shell, painted, wait_for
from harness import corpus_project, intentlab, large_csv, scratch, seconds, show
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from intentlab.api import Lab
from intentlab.core.inspection.evaluation import evaluate
from intentlab.core.inspection.inspector import Inspector
from intentlab.core.inspection.intervals import intervals
from intentlab.core.store.project import Project

INTENTS, UTTERANCES, LINES = 150, 100_000, 1_000_000


def large_project(folder: Path) -> Lab:
    """BANKING77's intents, most of them cut in two. All but 3,000 rows are test rows."""
    with large_csv(folder / "rows.csv", UTTERANCES, 1).open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[1:]
    halved = set(sorted({label for _, label in rows})[: INTENTS - 77])
    with (folder / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label", "split"])
        for at, (text, label) in enumerate(rows):
            half = zlib.crc32(text[:3].encode()) % 2 if label in halved else 0
            writer.writerow([text, f"{label}:{half}", "train" if at < 3_000 else "test"])
    lab = Lab(folder / "large", create=True)
    lab.import_files(folder / "rows.csv")
    lab.train("svm", c=1.0, ngrams=1)
    return lab


def window(lab: Lab) -> None:
    shell = open_shell(lab.folder)
    shell.page.show_workspace("Errors")
    panel, session = shell.page.panels["Errors"], shell.page.session
    wait_for(lambda: panel.inspection.evaluation)
    show("Opening the matrix", painted(lambda: panel.tabs.setCurrentIndex(1)), "ms")
    session.jobs.cancel_all()
    idle(100)
    matrix, found = panel.confusion.matrix, panel.inspection.evaluation
    assert len(found.classes) == INTENTS, len(found.classes)
    times, click = [], partial(QTest.mouseClick, matrix.viewport(), Qt.MouseButton.LeftButton)
    for row in np.random.default_rng(0).choice(len(found.ids), 40):
        place = matrix.centre_of(int(found.true[row]), int(found.predicted[row])).toPoint()
        times.append(painted(partial(click, pos=place)))
        assert found.ids[row] in session.listing.ids
    show("A cell's rows, clicked and painted: median", np.median(times), "ms", at_most=50)
    show("  slowest of 40", max(times), "ms", at_most=50)
    shell.close()


def bootstrap(lab: Lab) -> None:
    from sklearn.metrics import accuracy_score, f1_score

    with Project(lab.folder) as project:
        found = evaluate(project, 1)

    def one_resample() -> None:
        rows = np.random.default_rng().integers(len(found.ids), size=len(found.ids))
        accuracy_score(found.true[rows], found.predicted[rows])
        f1_score(found.true[rows], found.predicted[rows], average="macro")

    ours = seconds(lambda: intervals(found))
    show(f"Intervals from 1,000 resamples of {len(found.ids):,} rows", ours, "s")
    peer = 1_000 * seconds(one_resample, 11)
    show("  against scikit-learn's scores of each (scaled from 11)", peer / ours, "x", at_least=2)


def predicting(folder: Path) -> None:
    lab = Lab(corpus_project("banking77", folder))
    lab.train("svm", c=1.0)
    show("BANKING77, svm: calibration error", lab.errors()["calibration_error"])
    with Project(lab.folder) as project:
        inspector, text = Inspector(project), "why was my new card declined at the shop today"

        def answer() -> None:
            inspector.try_out(1, text)
            inspector.nearest(text)

        show("Try it, with words and nearest examples", 1e3 * seconds(answer, 11), "ms")
    with large_csv(folder / "lines.csv", LINES).open(encoding="utf-8", newline="") as file:
        lines = [f"{row[0]}\n" for row in csv.reader(file)][1:]
    peaks = []
    for number in (LINES // 20, LINES):
        (path := folder / "lines.txt").write_text("".join(lines[:number]), encoding="utf-8")
        done = intentlab("predict", lab.folder, 1, path, "--json")
        assert done.output.count('"confidence"') == number
        show(f"predict --json, {number:,} lines", done.seconds, "s")
        show("  peak memory", done.megabytes, "MB")
        peaks.append(done.megabytes)
    show("Memory for twenty times the lines", peaks[1] / peaks[0], "x", at_most=1.1)


if __name__ == "__main__":
    with scratch() as folder:
        os.environ["INTENTLAB_HOME"] = str(folder / "home")
        large = large_project(folder)
        bootstrap(large)
        window(large)
        predicting(folder)
