"""Each feature through the window, the command line and Python: `scale.py [ROWS...]`.

Every project has up to 5,000 labels and no encoder, whose pace `learning.py` gives.
"""

import json
import os
import sys
from contextlib import chdir
from functools import partial
from pathlib import Path

from harness import intentlab, large_csv, measure, scratch, seconds, show
from tabulate import tabulate

SIZES = (5_000, 100_000, 1_000_000)
LABELS = 5_000

COMMANDS = {  # each is given the project first
    "importing": "import rows.csv",
    "doubts": "doubts --encoder none",
    "training": "train svm",
    "errors": "errors last",
    "predicting": "predict last rows.csv",
    "mapping": "map map.csv",
    "agreement": "agreement",
    "exporting": "export command.csv",
}
CALLS = {
    "importing": "lab.import_files('rows.csv')",
    "reading": "lab.utterances()",
    "labelling": "lab.label([1], 'new')",
    "training": "lab.train('svm')",
    "errors": "lab.errors()",
    "predicting": "lab.model().predict(open('rows.csv', encoding='utf-8').readlines())",
    "exporting": "lab.export('python.csv')",
    "labelling_all": "lab.label(range(1, ROWS + 1), 'all')",
}
CALL = """
import time
from intentlab.api import Lab
lab, ROWS, start = Lab('python', create=True), {}, time.perf_counter()
{}
print(time.perf_counter() - start)
"""
BARE = """
import csv, sqlite3
with open("rows.csv", encoding="utf-8", newline="") as file, sqlite3.connect("bare.sqlite") as db:
    rows = csv.reader(file)
    next(rows)
    db.execute("CREATE TABLE rows (id INTEGER PRIMARY KEY, text, label)")
    db.executemany("INSERT INTO rows (text, label) VALUES (?, ?)", rows)
"""
# The whole command, which leaves as soon as the table has been painted.
START = """
import os
from intentlab.gui.labelling.table import UtteranceTable
from intentlab.main import main

paint = UtteranceTable.paintEvent
UtteranceTable.paintEvent = lambda table, event: (paint(table, event), os._exit(0))
main()
"""


def python(*arguments):
    return measure(sys.executable, *arguments)


def through_commands():
    found = {}
    for feature, line in COMMANDS.items():
        command, *rest = line.split()
        done = intentlab(command, "command", *rest)
        found[feature] = done.seconds, done.megabytes
    done = sorted(
        (python("-c", START, "open", "command") for _ in range(3)), key=lambda d: d.seconds
    )
    return found | {"opening": (done[1].seconds, done[1].megabytes)}


def through_python(rows):
    done = {feature: python("-c", CALL.format(rows, call)) for feature, call in CALLS.items()}
    return {feature: (float(each.output), each.megabytes) for feature, each in done.items()}


def through_window():
    lines = python(Path(__file__).with_name("tour.py"), Path.cwd()).output.splitlines()
    return {feature: figures for feature, *figures in map(json.loads, lines)}


def compare(rows):
    large_csv(Path("rows.csv"), rows, min(0.5, LABELS / rows))
    bare = python("-c", BARE).seconds
    command, calls, window = through_commands(), through_python(rows), through_window()
    nothing = None, None
    table = [
        (
            name,
            *window.get(name, 2 * nothing),
            *command.get(name, nothing),
            *calls.get(name, nothing),
        )
        for name in window | command | calls
    ]
    headings = "window s", "stall ms", "its MB", "jobs' MB", "command s", "MB", "Python s", "MB"
    formats = "", ".3f", ".0f", ".0f", ".0f", ".2f", ".0f", ".3f", ".0f"
    print(f"\n{tabulate(table, (f'{rows:,} rows', *headings), floatfmt=formats)}\n")

    if rows == 100_000:
        show("import, whole command", command["importing"][0], "s", at_most=1.2)
        show("export CSV, whole command", command["exporting"][0], "s", at_most=1)
        show("search, painted", 1000 * window["searching"][0], "ms", at_most=50)
        show("filter, painted", 1000 * window["filtering"][0], "ms", at_most=50)
        show("start to a painted window", command["opening"][0], "s", at_most=1.2)
    if rows == 1_000_000:
        show("bare csv + sqlite3 load", bare, "s")
        show("import against it", command["importing"][0] / bare, "x", at_most=8)
        show("export against it", command["exporting"][0] / bare, "x", at_most=5)
    show("label and show the next", 1000 * window["labelling"][0], "ms", at_most=20)
    show("longest stall", max(each[1] for each in window.values()), "ms", at_most=100)
    show("the window's memory", max(each[2] for each in window.values()), "MB", at_most=500)


def main():
    show("intentlab --help", seconds(partial(intentlab, "--help"), 5), "s", at_most=0.2)
    if "DISPLAY" not in os.environ:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for rows in map(int, sys.argv[1:] or SIZES):
        with scratch() as folder, chdir(folder):
            os.environ["INTENTLAB_HOME"] = str(folder / "home")
            compare(rows)


if __name__ == "__main__":
    main()
