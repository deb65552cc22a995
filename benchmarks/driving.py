"""Driving a real window, and watching its event loop and its memory."""

import os
import time
from contextlib import suppress

import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from intentlab.gui.application import Shell, prepare


def open_shell(folder):
    """Off screen, unless there is a display."""
    if "DISPLAY" not in os.environ:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    prepare(QApplication.instance() or QApplication([]))
    shell = Shell(folder)
    shell.resize(1366, 740)
    shell.show()
    return shell


def idle(milliseconds):
    """Run the event loop. Unlike `QTest.qWait`, this lets the window's other threads run."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_for(condition):
    while not condition():
        idle(5)


def painted(action):
    """Milliseconds from an event to the end of the painting that it causes."""
    start = time.perf_counter()
    action()
    for _ in range(2):  # the first pass asks for the painting
        QApplication.processEvents()
    return 1000 * (time.perf_counter() - start)


class Watch:
    """The longest that a 5 ms timer has been kept waiting, and the peaks of memory."""

    def __init__(self):
        self._process = psutil.Process()
        self._timers = [
            QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer, timeout=self._tick),
            QTimer(interval=250, timeout=self._weigh_jobs),
        ]
        for timer in self._timers:
            timer.start()
        self.reset()

    def reset(self):
        self.stall = self.window_megabytes = self.job_megabytes = 0.0
        self._last = time.perf_counter()

    def _tick(self):
        now = time.perf_counter()
        self.stall, self._last = max(self.stall, 1000 * (now - self._last)), now
        self.window_megabytes = max(self.window_megabytes, self._process.memory_info().rss / 1e6)

    def _weigh_jobs(self):
        with suppress(psutil.Error):
            held = sum(each.memory_info().rss for each in self._process.children(recursive=True))
            self.job_megabytes = max(self.job_megabytes, held / 1e6)
