"""Worker processes that end with their block, even mid-task, and never outlive their parent."""

import multiprocessing
import os
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from intentlab.core.child import ignore_interrupts, limit_cores
from intentlab.core.jobs import cores


@contextmanager
def local_workers(count: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    line, held = context.Pipe(duplex=False)
    share = max(1, cores() // count)
    with ProcessPoolExecutor(count, context, _begin, (line, share)) as pool, line, held:
        yield pool


def _begin(line: Any, threads: int) -> None:
    ignore_interrupts()
    limit_cores(threads)
    threading.Thread(target=_end_with, args=(line,), daemon=True).start()


def _end_with(line: Any) -> None:
    with suppress(EOFError, OSError):
        line.recv()
    os._exit(0)
