"""The map with 100,000 points in the real window, and the embedding's layout beside t-SNE's."""

import os
import sys
import time
from itertools import count

import numpy as np
from driving import open_shell, painted, wait_for
from harness import corpus_project, intentlab, large_csv, scratch, show
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from intentlab.core.embedding import encoders
from intentlab.core.embedding.embed import sentence_vectors
from intentlab.core.jobs import Report
from intentlab.core.map.layout import LANDMARKS, Layout, settle
from intentlab.core.store import labels
from intentlab.core.store.project import Project
from intentlab.core.training.corpus import read_corpus

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
NEIGHBOURS = 10


def milliseconds(action, repeats=15):
    return np.median([painted(action) for _ in range(repeats)])


def window(folder, rows):
    project = folder / "large"
    intentlab("import", project, large_csv(folder / "large.csv", rows))
    shell = open_shell(project)
    session, start = shell.page.session, time.perf_counter()
    shell.page.show_workspace("Map")
    panel = shell.page.panels["Map"]
    canvas, turns = panel.canvas, count()
    wait_for(lambda: len(canvas.scene.ids))
    show(f"{rows:,} utterances, DTA-kernel PCA: the first points", time.perf_counter() - start, "s")
    wait_for(lambda: len(canvas.scene.ids) == rows and not panel.feed.progress)
    show("  all of them", time.perf_counter() - start, "s")
    show("  from the cache", milliseconds(lambda: panel.feed.start(panel.feed.choice), 1), "ms")
    for job in list(session.jobs.running):  # so that only the window is timed
        job.cancel()

    middle = canvas.rect().center()

    def wander():
        turn = next(turns)
        QTest.mouseMove(canvas, middle + QPoint(20 + turn * 7 % 40, turn * 11 % 40))

    show("  hover", milliseconds(wander), "ms", at_most=50)
    QTest.mousePress(canvas, RIGHT, pos=middle)
    show("  pan", 1000 / milliseconds(wander, 45), "fps", at_least=30)
    QTest.mouseRelease(canvas, RIGHT, pos=middle)
    canvas.fit()

    def lasso():
        radius = 120 + next(turns) % 10
        circle = radius * np.exp(2j * np.pi * np.arange(200) / 200)
        corners = [middle + QPoint(int(each.real), int(each.imag)) for each in circle]
        QTest.mousePress(canvas, LEFT, pos=corners[0])
        for corner in corners:
            QTest.mouseMove(canvas, corner)
        return milliseconds(lambda: QTest.mouseRelease(canvas, LEFT, pos=corners[-1]), 1)

    taken = np.median([lasso() for _ in range(7)])
    show(f"  lasso of {len(session.selection.ids):,}, with the table", taken, "ms", at_most=50)
    session.listing.show_all()
    session.listing.go_to(0)

    def recolour():
        panel.controls.colouring.setCurrentIndex(next(turns) % 2)

    show("  recolouring, by intent or parent", milliseconds(recolour), "ms", at_most=50)
    session.edit(labels.label, [1], None)
    show("  recolouring after a label", milliseconds(panel.refresh), "ms", at_most=50)

    def step():
        QTest.keyClick(shell.page.desk.table, Qt.Key.Key_Down)

    beside = milliseconds(step, 45)
    panel.hide()
    show("  what the map adds to a key press", beside - milliseconds(step, 45), "ms")
    shell.close()


def layout(folder):
    from sklearn.manifold import TSNE
    from sklearn.neighbors import NearestNeighbors

    with Project(corpus_project("banking77", folder)) as project:
        corpus = read_corpus(project)
    encoder = encoders.obtain(encoders.ENGLISH, Report())
    vectors = sentence_vectors(corpus.rows.texts, encoder, Report())
    landmarks = np.random.default_rng(0).permutation(vectors)[:LANDMARKS]

    def neighbours(points):
        return NearestNeighbors(n_neighbors=NEIGHBOURS).fit(points).kneighbors()[1]

    def ours(marks=landmarks):
        *_, places = settle(marks)
        return Layout(marks, places).place(vectors)

    ours(landmarks[:100])  # loads the compiled code
    true, times = neighbours(vectors), []
    for title, method in (
        ("BANKING77's layout", ours),
        ("scikit-learn's t-SNE", lambda: TSNE(random_state=0).fit_transform(vectors)),
    ):
        start = time.perf_counter()
        points = method()
        times.append(time.perf_counter() - start)
        near = neighbours(points)
        kept = (near[:, :, None] == true[:, None]).any(axis=2).mean()
        same = (corpus.labels[near] == corpus.labels[:, None]).mean()
        show(f"{title}, {len(vectors):,} embeddings", times[-1], "s")
        show(f"  of {NEIGHBOURS} neighbours on the map, those of the same intent", 100 * same, "%")
        show("  those that are neighbours in the embedding too", 100 * kept, "%")
    show("  its time over ours", times[1] / times[0], "x", at_least=2)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with scratch() as folder:
        if len(sys.argv) < 2:
            layout(folder)
        os.environ["INTENTLAB_HOME"] = str(folder / "home")
        window(folder, int(sys.argv[1]) if sys.argv[1:] else 100_000)
