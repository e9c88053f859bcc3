"""Work that is shared among processes."""

import os
import subprocess
import sys

import pytest
from helpers import ROOT, wait_for

from daybook.common import files, parallel
from daybook.errors import BusyError

pytestmark = pytest.mark.quick

HOLDING_A_LOCK = """
import os, pathlib, sys, time
from daybook.common import files, parallel
parallel.may_fork, os.cpu_count = True, lambda: 2
with files.lock(pathlib.Path(sys.argv[1])):
    for _ in parallel.mapped(time.sleep, [0, 600, 600], is_long=True):
        print(flush=True)
"""


def test_a_program_that_imports_daybook_is_never_forked():
    assert set(parallel.mapped(lambda _: os.getpid(), range(9), is_long=True)) == {os.getpid()}


def test_workers_end_with_a_killed_parent_and_free_its_locks(tmp_path):
    lock = tmp_path / "lock"
    command = [sys.executable, "-c", HOLDING_A_LOCK, lock]
    with subprocess.Popen(command, cwd=ROOT / "lib", stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"\n"
        parent.kill()

    def is_free():
        try:
            with files.lock(lock, wait=0):
                return True
        except BusyError:
            return False

    wait_for(is_free, 20)
    assert is_free()


INTERRUPTED_AT_THE_FORK = """
import os, signal
from daybook.common import parallel
parallel.may_fork, os.cpu_count = True, lambda: 2
os.register_at_fork(after_in_parent=lambda: os.kill(os.getpid(), signal.SIGINT))
try:
    list(parallel.mapped(str, range(99), is_long=True))
except KeyboardInterrupt:
    print("stopped")
"""


def test_an_interrupt_while_the_workers_start_ends_them_quietly():
    command = [sys.executable, "-c", INTERRUPTED_AT_THE_FORK]
    done = subprocess.run(command, cwd=ROOT / "lib", capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("stopped\n", "")
