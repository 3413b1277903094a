import threading

import pytest

from predictive.background import run_in_background


def test_run_in_background_returns_result_from_another_thread():
    with run_in_background(threading.get_ident) as wait_for_result:
        assert wait_for_result() not in (None, threading.get_ident())


def test_run_in_background_raises_exception_of_function():
    with run_in_background(lambda: 1 / 0) as wait_for_result, pytest.raises(ZeroDivisionError):
        wait_for_result()
