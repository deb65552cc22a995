"""Running a job in a process of its own, where it can hold the GIL, crash or be killed."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from intentlab.core.exceptions import UserError, explain
from intentlab.core.jobs import CORES_VARIABLE, Event, Report, cores

T = TypeVar("T")
Job = Callable[[Report], T]  # must pickle: a module's function, or a `partial` of one

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")
_BELOW_NORMAL = 0x4000  # a priority class of Windows


@dataclass(frozen=True)
class Done:
    result: object


@dataclass(frozen=True)
class Failed:
    """`details` holds a traceback when the fault is ours."""

    message: str
    details: str = ""


class _Stop:
    pass


class Child:
    """A running job. In the `background` it leaves a core free and yields to other processes."""

    def __init__(self, job: Job[object], *, background: bool = False) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(job, far_end, background))
        self._process.start()
        far_end.close()
        atexit.register(self.kill)  # or Python would wait, on leaving, for a job that never ends

    def messages(self) -> Iterator[Event | Done | Failed]:
        """Block for each event in turn. The last message is `Done` or `Failed`."""
        while True:
            try:
                message = self._pipe.recv()
            except InterruptedError:  # on Windows, Ctrl+C ends the wait
                continue
            except (EOFError, OSError):
                self._process.join()
                message = Failed(
                    f"The background process crashed (exit code {self._process.exitcode}). "
                    "Nothing that was already in the project is lost."
                )
            yield message
            if isinstance(message, Done | Failed):
                self._process.join()
                atexit.unregister(self.kill)
                return

    def stop(self) -> None:
        """Ask the job to finish early and keep the best so far."""
        self.send(_Stop())

    def send(self, request: object) -> None:
        """Put `request` in the inbox of the job's report."""
        with suppress(OSError):  # it has just ended
            self._pipe.send(request)

    def kill(self) -> None:
        self._process.kill()


def run_in_child(job: Job[T], report: Report) -> T:
    """Call `job` as if here, but survive its crash."""
    child = Child(job)
    try:
        for message in child.messages():
            if isinstance(message, Done):
                return cast(T, message.result)
            if isinstance(message, Failed):
                if message.details:
                    raise RuntimeError(message.details)
                raise UserError(message.message)
            report.send(message)
            if report.stopping():
                child.stop()
    finally:
        child.kill()
    raise AssertionError("a child's messages end with Done or Failed")


def ignore_interrupts() -> None:
    """For a process that was spawned: its parent decides what Ctrl+C means."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def limit_cores(allowed: int) -> None:
    """For this process, and any that it starts."""
    from threadpoolctl import threadpool_limits

    os.environ.update(dict.fromkeys((CORES_VARIABLE, *_THREAD_VARIABLES), str(allowed)))
    threadpool_limits(allowed)  # for the libraries that are loaded already


def _serve(job: Job[object], pipe: Any, background: bool) -> None:
    ignore_interrupts()
    if background:
        limit_cores(max(1, cores() - 1))
        _lower_priority()
    stop = threading.Event()
    sending = threading.Lock()

    def send(message: Event | Done | Failed) -> None:
        with sending:
            pipe.send(message)

    report = Report(send, stop.is_set)
    threading.Thread(target=_listen, args=(pipe, stop, report), daemon=True).start()
    try:
        send(Done(job(report)))
    except Exception as error:
        sentence = explain(error)
        send(Failed(sentence) if sentence else Failed(repr(error), traceback.format_exc()))


def _lower_priority() -> None:
    if sys.platform == "win32":
        import ctypes

        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL)
    else:
        os.nice(10)


def _listen(pipe: Any, stop: threading.Event, report: Report) -> None:
    with suppress(EOFError, OSError):
        while True:
            if isinstance(request := pipe.recv(), _Stop):
                stop.set()
            else:
                report.inbox.put(request)
    os._exit(1)  # the parent is gone, and nobody is left to want the result
