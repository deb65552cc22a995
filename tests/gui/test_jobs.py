import gc
import weakref
from multiprocessing import active_children


def test_closing_a_project_ends_its_processes(commentary, shell, open_window, qtbot):
    others = set(active_children())
    open_window(commentary)
    qtbot.wait(1_500)  # the learner starts after a second
    qtbot.waitUntil(lambda: bool(set(active_children()) - others), timeout=30_000)
    shell.open(None)
    qtbot.waitUntil(lambda: not set(active_children()) - others, timeout=30_000)


def test_a_job_that_has_ended_does_not_keep_its_project_in_memory(
    commentary, shell, open_window, qtbot
):
    session = open_window(commentary).session
    job = session.jobs.start("Looking", repr)
    job.finished.connect(lambda _, held=session: held.refresh())
    snapshot = weakref.ref(session.snapshot)
    job.cancel()
    shell.open(None)
    del session, job
    qtbot.waitUntil(lambda: gc.collect() >= 0 and snapshot() is None, timeout=30_000)
