"""Calls that run in a thread. `concurrent.futures` would add 10 ms of imports to a look-up."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def run_in_background[T](function: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Call `function` in a thread, which is joined on exit.

    Yield a function that waits for the call, and returns its result or raises its exception.
    """
    results: list[T] = []
    errors: list[BaseException] = []

    def store_result() -> None:
        try:
            results.append(function())
        except BaseException as error:
            errors.append(error)

    def wait_for_result() -> T:
        thread.join()
        if errors:
            raise errors[0]
        return results[0]

    thread = threading.Thread(target=store_result)
    thread.start()
    try:
        yield wait_for_result
    finally:
        thread.join()
