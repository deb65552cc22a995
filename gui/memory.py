"""Keeping the window's memory to what it uses."""

import ctypes
import gc
import platform

from PySide6.QtCore import QTimer

_M_MMAP_THRESHOLD = -3


def collect_soon() -> None:
    """A closed project's arrays hang in cycles, some of which only the first collection loosens."""
    for delay in (500, 1_000):
        QTimer.singleShot(delay, gc.collect)


def return_freed_arrays() -> None:
    """glibc would keep them in every thread's heap, which at a million rows wastes 130 MB."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 1 << 20)
