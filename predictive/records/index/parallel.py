"""Parallel parsing of record files, with one process per CPU, including the caller.

Workers are new interpreters: forking a threaded process is unsafe, and `multiprocessing` would
execute the caller's main script again.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import batched
from pathlib import Path
from queue import Queue

from predictive.records.index.rows import IndexTask, RowBatch, RowBuilder
from predictive.records.index.scanner import read_record_bytes
from predictive.records.schema.definitions import Schema

FILES_PER_BATCH = 50
MIN_FILES_PER_WORKER = 600  # parsing fewer files takes less time than starting a worker
_MAX_WORKER_COUNT = 6  # beyond this, the single process that writes the index is the bottleneck
_PIPE_BYTES = 1 << 20  # holds a batch, so that a worker need not wait for the reading thread
_WORKER_SCRIPT = f"""\
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from {__name__} import run_worker
run_worker()
"""

# The first item of each is the batch number.
type NumberedTasks = tuple[int, tuple[IndexTask, ...]]
type NumberedBatch = tuple[int, RowBatch]


@contextmanager
def read_batches(
    root: Path, schema: Schema, tasks: Sequence[IndexTask], on_idle: Callable[[], None] | None
) -> Iterator[Iterator[RowBatch]]:
    """Start workers on `tasks` immediately, and yield an iterator of row batches in any order.

    If there are workers, call `on_idle` while they start.
    """
    pending = dict(enumerate(batched(tasks, FILES_PER_BATCH, strict=False)))
    cpu_count = os.process_cpu_count() or 1
    worker_count = min(cpu_count - 1, _MAX_WORKER_COUNT, len(tasks) // MIN_FILES_PER_WORKER)

    def collect_batches(workers: _ParserProcesses) -> Iterator[RowBatch]:
        # Workers start at the first batch, and this process at the last. It also builds any batch
        # on which a worker fails, so that the exception propagates.
        builder = RowBuilder(schema)
        while pending:
            if not (received := workers.poll_batch()):
                yield _build_batch(root, builder, pending.popitem()[1])
            elif pending.pop(received[0], None):
                yield received[1]

    with closing(_ParserProcesses(queue_size=16 * worker_count)) as workers:
        with suppress(OSError):
            for index in range(worker_count):
                workers.start_worker(root, schema, list(pending.items())[index::worker_count])
        if on_idle and worker_count:
            on_idle()
        yield collect_batches(workers)


class _ParserProcesses:
    """Worker processes, each with a thread that queues its batches, and then None on exit."""

    def __init__(self, *, queue_size: int) -> None:
        self._queue: Queue[NumberedBatch | None] = Queue(queue_size)
        self._processes: list[subprocess.Popen[bytes]] = []
        self._running_count = 0

    def start_worker(self, root: Path, schema: Schema, task_groups: list[NumberedTasks]) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER_SCRIPT],
            env=os.environ | {"PYDANTIC_DISABLE_PLUGINS": "1"},  # finding them scans every package
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pipesize=_PIPE_BYTES,
        )
        self._processes.append(process)
        # Pickle in this thread, whose parsing adds cached properties to `schema`.
        request = pickle.dumps(sys.path) + pickle.dumps((root, schema, task_groups))
        threading.Thread(target=self._communicate, args=(process, request), daemon=True).start()
        self._running_count += 1

    def poll_batch(self) -> NumberedBatch | None:
        """Return a batch if one has arrived, without waiting."""
        while not self._queue.empty():
            if numbered_batch := self._queue.get():
                return numbered_batch
            self._running_count -= 1
        return None

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        while self._running_count:  # a thread may be blocked on the full queue
            if self._queue.get() is None:
                self._running_count -= 1

    def _communicate(self, process: subprocess.Popen[bytes], request: bytes) -> None:
        assert process.stdin and process.stdout
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError), process:
                with process.stdin:
                    process.stdin.write(request)
                while True:
                    self._queue.put(pickle.load(process.stdout))
        finally:
            self._queue.put(None)


def run_worker() -> None:
    """Read a pickled request from stdin, and write each pickled batch to stdout."""
    gc.disable()  # parsing allocates many objects and no reference cycles
    for numbered_batch in _build_batches(*pickle.load(sys.stdin.buffer)):
        sys.stdout.buffer.write(pickle.dumps(numbered_batch))
        sys.stdout.buffer.flush()
    os._exit(0)  # finalization is slow


def _build_batches(
    root: Path, schema: Schema, task_groups: list[NumberedTasks]
) -> Iterator[NumberedBatch]:
    builder = RowBuilder(schema)
    for number, tasks in task_groups:
        yield number, _build_batch(root, builder, tasks)


def _build_batch(root: Path, builder: RowBuilder, tasks: Sequence[IndexTask]) -> RowBatch:
    return builder.build_batch((task, read_record_bytes(root, task.path)) for task in tasks)
