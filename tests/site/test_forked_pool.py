import subprocess
import sys
import threading

import psutil
import pytest

from predictive.site.forked_pool import can_fork

POOL_SCRIPT = """\
import os, sys
from predictive.errors import PredictiveError
from predictive.site.forked_pool import open_forked_pool

try:
    with open_forked_pool(lambda status: os._exit(status) if status else os.getpid(), 2) as submit:
        print(submit(int(sys.argv[1])).result(), flush=True)
        sys.stdin.read()
except PredictiveError as error:
    print(error)
"""

requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def test_can_fork_is_false_while_another_thread_runs():
    stop_event = threading.Event()
    (thread := threading.Thread(target=stop_event.wait)).start()
    try:
        assert not can_fork()
    finally:
        stop_event.set()
        thread.join()


@requires_linux
def test_open_forked_pool_reports_dead_worker():
    assert b"--jobs 1" in subprocess.check_output([sys.executable, "-c", POOL_SCRIPT, "1"])


@requires_linux
def test_open_forked_pool_stops_workers_if_parent_is_killed():
    command = [sys.executable, "-c", POOL_SCRIPT, "0"]
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert int(parent.stdout.readline()) in [child.pid for child in parent.children()]
        parent.kill()
        assert parent.stdout.read() == b""  # returns once every worker has closed its copy
