"""A pool of forked processes, which inherit the loaded site instead of loading it again."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from predictive.errors import PredictiveError

_worker_function: Callable[[Any], Any]


def can_fork() -> bool:
    """Return True on Linux, if this process has one thread. Forking is unsafe otherwise."""
    if sys.platform != "linux" or multiprocessing.current_process().daemon:
        return False
    try:
        multiprocessing.get_context("fork").Lock()  # some sandboxes have no semaphores
        if threading.active_count() == 1 < _count_threads():
            # OpenBLAS stops its threads on a fork. A child that exits at once is always safe.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                os.waitpid(os.fork() or os._exit(0), 0)
        return _count_threads() == 1
    except OSError, ImportError:
        return False


def _count_threads() -> int:
    return len(os.listdir("/proc/self/task"))


@contextmanager
def open_forked_pool[Task, Result](
    function: Callable[[Task], Result], worker_count: int
) -> Iterator[Callable[[Task], Future[Result]]]:
    """Fork `worker_count` processes now, and yield a function that submits a task to `function`.

    The caller must have checked `can_fork`, and must hold no open SQLite file.
    """
    context = multiprocessing.get_context("fork")
    executor = ProcessPoolExecutor(worker_count, context, _initialize_worker, (function,))
    try:
        executor.submit(int)  # the first task forks all workers, before any thread starts
        yield lambda task: executor.submit(_run_task, task)
    except BrokenExecutor as error:
        raise PredictiveError(
            "A process that was rendering pages was killed, probably for lack of memory. "
            "Run the build again with `--jobs 1`."
        ) from error
    finally:
        executor.shutdown(cancel_futures=True)


def _initialize_worker(function: Callable[[Any], Any]) -> None:
    global _worker_function
    _worker_function = function
    gc.freeze()  # a collection would copy every inherited memory page
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent shuts the pool down
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _run_task(task: object) -> Any:
    return _worker_function(task)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
