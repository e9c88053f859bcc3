"""Running daybook in fresh processes, the way hosts do, and measuring them."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from daybook import hosts
from daybook.common import files, paths

# For a run whose speed does not matter.
DAYBOOK = [sys.executable, str(paths.ROOT / "scripts/_boot.py")]

_MAXRSS_PER_MEBIBYTE = 1 << 20 if sys.platform == "darwin" else 1 << 10
# The launcher is the first file of the plan in every release.
_PRINT_LAUNCHER = """import sys
sys.path.insert(0, sys.argv[1])
from daybook.install import plans
sys.stdout.buffer.write(next(iter(plans.command().files.values())).encode())"""
# A small parent takes the measurement, because a child's peak memory starts at its parent's.
# On Linux it also adopts a hook's detached child and waits for that, so that no job competes.
_METER = """import ctypes, os, sys, time
if sys.platform == "linux":
    ctypes.CDLL(None).prctl(36, 1)  # PR_SET_CHILD_SUBREAPER
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ)
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - start
detached = 0
try:
    while True:
        detached += sum(os.wait3(0)[2][:2])
except ChildProcessError:
    print("\\n", seconds, sum(usage[:2]), usage.ru_maxrss, status, detached)"""


class Launcher(NamedTuple):
    """A copy of the launcher that `setup` writes. Its methods give command lines."""

    path: Path

    def command(self, *words: str) -> list[str]:
        return [str(self.path), *words]

    def hook(self, name: str) -> list[str]:
        return self.command("hook", name, "--host", hosts.DEFAULT)


class Result(NamedTuple):
    seconds: float
    processor_seconds: float
    mebibytes: float
    output: str
    detached_seconds: float = 0.0  # of processor time, for which nobody waits


def write_launcher(folder: Path, checkout: Path = paths.ROOT) -> Launcher:
    """Ask a checkout's own code for its launcher, and put that in `folder`."""
    library = checkout.resolve() / "lib"
    if not (library / "daybook").is_dir():
        raise SystemExit(f"{checkout} is not a checkout of daybook: it has no lib/daybook")
    text = subprocess.check_output([sys.executable, "-c", _PRINT_LAUNCHER, str(library)])
    path = folder / paths.launcher().name
    files.write(path, text, mode=0o755)
    return Launcher(path)


def measure(command: list[str], project: Path, given: str = "", **env: str) -> Result:
    """Run a command to its end. One that fails, or falls back to keywords, ends the evaluation."""
    done = subprocess.run(
        [sys.executable, "-IS", "-c", _METER, *command],
        cwd=project,
        input=given,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | env,
    )
    failure = SystemExit(f"{' '.join(command)} failed: {done.stderr}")
    if done.returncode:  # it could not be started
        raise failure
    output, _, figures = done.stdout.rstrip().rpartition("\n")
    seconds, processor_seconds, peak, status, detached = map(float, figures.split())
    if status or "keyword search only" in done.stderr:
        raise failure
    return Result(seconds, processor_seconds, peak / _MAXRSS_PER_MEBIBYTE, output, detached)
