"""Whether the time that `skills mine` takes grows in step with the history."""

import random
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from daybook.common import paths
from daybook.store import copies
from daybook.store.copies import EDIT, RUN, Step, Turn
from daybook.store.store import Store
from evaluation import corpus
from evaluation.mining import REQUESTS, ROUTINES
from evaluation.processes import Result, measure
from evaluation.report import isolate, table

_SIZES = (10_000, 100_000)  # turns
_TURNS_A_CONVERSATION = 10
_START = datetime(2025, 1, 1)
_ROUTINE = 0.1  # the share of turns that ask for one
_FAILURE = 0.1
_TURNS_A_SCRIPT = 50  # so that a longer history has more different commands, too
_FILES = 300


def _turn(number: int, size: int, pool: list[str], chance: random.Random) -> Turn:
    prompt = chance.choice(pool)
    path = f"src/part{chance.randrange(_FILES)}.py"
    script = f"./tools/job{chance.randrange(size // _TURNS_A_SCRIPT)}.sh"
    commands = [f"grep -n total {path}", f"pytest {path} -q", script, f"git add {path}"]
    if chance.random() < _ROUTINE:
        requests, steps = chance.choice(list(zip(REQUESTS, ROUTINES, strict=True)))
        prompt = chance.choice(requests).format(v=f"v{number}")
        commands = [step.format(v=f"v{number}") for step in steps]
    runs = (Step(RUN, command, failed=chance.random() < _FAILURE) for command in commands)
    at = (_START + timedelta(minutes=number)).isoformat()
    return Turn(f"{number:012x}", at=at, prompt=prompt, steps=(Step(EDIT, path), *runs))


def _fill(project: Path, size: int) -> None:
    """Mining reads only the transcript copies."""
    pool, chance = corpus.sentences(), random.Random(size)
    project.mkdir()
    store = Store(project, workspace=True)
    with store.writing():
        for first in range(0, size, _TURNS_A_CONVERSATION):
            numbers = range(first, first + _TURNS_A_CONVERSATION)
            turns = [_turn(number, size, pool, chance) for number in numbers]
            copies.append(store, copies.name(f"session-{first}"), turns)


def _mined(size: int) -> Result:
    with tempfile.TemporaryDirectory() as temporary:
        project = Path(temporary) / "project"
        _fill(project, size)
        return measure([sys.executable, str(paths.ROOT / "scripts/skills.py"), "mine"], project)


def report() -> None:
    results = {size: _mined(size) for size in _SIZES}
    least = results[_SIZES[0]].processor_seconds
    rows = []
    for size, result in results.items():
        seconds = result.processor_seconds
        rows.append([size, f"{seconds:.1f}", f"{seconds / least:.1f}", round(result.mebibytes)])
    table("Mining for skills", ["Turns", "Processor seconds", "Ratio", "Peak MiB"], rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        isolate(Path(temporary))
        report()


if __name__ == "__main__":
    main()
