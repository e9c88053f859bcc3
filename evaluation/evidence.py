"""Time `skills evidence` on made-up projects of two sizes, in a fresh process."""

import argparse
import random
import tempfile
from pathlib import Path
from statistics import median

from daybook.common import files
from daybook.hosts.turn import RUN, RawStep
from daybook.index.catalog import Filter
from daybook.index.timeline import Location
from daybook.reflect import running
from daybook.store import layout, learned
from daybook.store.entry import HANDOVER, Anchor
from daybook.store.handovers import Handover, Job
from daybook.store.store import Store
from evaluation import corpus, processes, report

_RUNS = 3
_KINDS = 12  # of job, and as many again of routines that no note names
_FAILS_ONE_IN = 10
_TURNS_A_CONVERSATION = 10


def _steps(number: int) -> list[RawStep]:
    """No two turns have the same command, so that no cache helps."""
    chance, kind = random.Random(number), number // _TURNS_A_CONVERSATION % (2 * _KINDS)
    failed = chance.randrange(_FAILS_ONE_IN) == 0
    return [
        RawStep(RUN, f"grep -rn name_{number} src | head -20", "src/cart.py:1"),
        RawStep(RUN, f"./scripts/task_{kind}.sh --id {number}", "error: no ring", failed),
        RawStep(RUN, f"./scripts/task_{kind}.sh --id {number} --ring amber 2>&1 | tail -5", "ok"),
        RawStep(RUN, f"pytest tests/test_{number}.py && git commit -am 'Fix {number}'", "1 passed"),
    ]


def _name_jobs(store: Store) -> None:
    turns: dict[str, list[Location]] = {}
    for place in running.using(store, lambda timeline: timeline.own_turns(Filter())):
        turns.setdefault(place.conversation, []).append(place)
    by_month: dict[str, list[str]] = {}
    for session, own in turns.items():
        kind = int(session.rpartition("-")[2]) // _TURNS_A_CONVERSATION % (2 * _KINDS)
        if kind < _KINDS:
            last, read = own[-1], ",".join(place.id for place in own)
            anchor = Anchor(session, id=last.id[::-1], kind=HANDOVER, read=read, at=last.moment)
            job = Job(f"do task t{kind}", own[0].id, last.id, (own[1].id,))
            note = Handover(anchor, "A task", "It was done.", jobs=(job,))
            by_month.setdefault(last.day[:7], []).append(learned.markdown_of(note))
    for month, notes in by_month.items():
        files.write(store.root / layout.HANDOVERS / f"{month}.md", "\n\n".join(notes).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000], metavar="TURNS")
    parser.add_argument("--work", type=Path, metavar="DIR", help="keep the projects here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.work or Path(scratch)).resolve()
        report.isolate(work)
        rows, times = [], []
        for size in arguments.sizes:
            project = work / f"turns-{size}"
            if not project.exists():
                corpus.fill(project, size, _steps)
                _name_jobs(Store(project))
            command = [*processes.DAYBOOK, "skills", "evidence"]
            results = [processes.measure(command, project) for _ in range(_RUNS)]
            times.append(median(each.seconds for each in results))
            routines = results[0].output.partition("\n\n# The routine")[0].count("\n- ")
            peak = round(max(each.mebibytes for each in results))
            rows.append((size, routines, times[-1], times[-1] / times[0], peak))
        report.table("Evidence", ("Turns", "Routines", "Seconds", "Ratio", "MiB"), rows)
