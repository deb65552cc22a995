"""Keeping the window's memory to what it uses."""

import ctypes
import platform

_M_MMAP_THRESHOLD = -3


def return_freed_arrays() -> None:
    """glibc would keep them in every thread's heap, which at a million rows wastes 130 MB."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 1 << 20)
