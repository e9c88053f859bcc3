"""Time whole fresh processes side by side, through the launcher that hosts run."""

import argparse
import compileall
import shutil
import tempfile
from collections import defaultdict
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from daybook.common import paths
from daybook.store.settings import Settings
from daybook.store.store import Store
from daybook.vectors import models
from evaluation import corpus
from evaluation.datasets import SAMPLE, rows
from evaluation.jobs import FLOOR, PEER, WARM_UP, Bench, Job, chunks_indexed, first_search, floor
from evaluation.peer import MemSearch
from evaluation.processes import Result
from evaluation.report import isolate, table

Runs = dict[str, list[Result]]  # by job, one for each round

_IMPORT = "import, to the first keyword search"
_QUERY_STRIDE = 3  # the sample is sorted by kind, so this takes some of each
_LARGEST_EMBEDDED_BY_PEER = 1000


def main() -> None:
    arguments = _parser().parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        models.fetch(models.chosen(Settings()))
        _compile(paths.ROOT)
        if arguments.against:
            _compile(arguments.against)
        if arguments.transcripts:
            _benchmark_import(work, arguments)
        for size in arguments.sizes:
            _benchmark(size, work, arguments)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sizes", type=int, nargs="*", default=[1000, 10_000, 100_000], help="in entries")
    add("--rounds", type=int, default=15)
    add("--against", type=Path, metavar="DIR", help="another checkout, to time in turn with this")
    add("--memsearch", default=shutil.which("memsearch"), help="its program, if not on PATH")
    add("--milvus", nargs="?", const="lite", metavar="URI", help="also on Lite, or on a server")
    add("--transcripts", type=Path, metavar="DIR", help="also time importing these")
    add("--lessons", type=int, default=0, metavar="N", help="add so many to the store")
    add("--searches", action="store_true", help="time only searches")
    add("--work", type=Path, metavar="DIR", help="keep the stores here, to reuse them")
    return parser


def _compile(checkout: Path) -> None:
    """An installed daybook has its bytecode."""
    for name in ("lib", "scripts", "hooks"):
        compileall.compile_dir(checkout / name, quiet=2)


def _seed(size: int, work: Path) -> Path:
    seed = work / str(size) / "seed"
    if not seed.exists():
        corpus.fill(seed, size)
    return Store(seed).root


def _benchmark(size: int, work: Path, arguments: argparse.Namespace) -> None:
    folder, seed = work / str(size), _seed(size, work)
    ours = Bench(folder / "ours", paths.ROOT, seed)
    benches = [ours]
    corpus.add_lessons(ours.root, arguments.lessons)
    built = ours.first_index()
    if arguments.against:
        name = arguments.against.resolve().name
        theirs = Bench(folder / f"against-{name}", arguments.against, seed)
        benches.append(theirs)
        built |= {f"{tool} ({name})": result for tool, result in theirs.first_index().items()}

    sides = [_jobs(bench, arguments) for bench in benches]
    sides[0] = {FLOOR: floor(ours.project)} | sides[0]
    if arguments.memsearch:
        peer = MemSearch(arguments.memsearch, seed, folder / "peer")
        built |= peer.first_index(stand_ins=size > _LARGEST_EMBEDDED_BY_PEER)
        sides[0][PEER] = peer.search
    if built:
        _report_first_index(f"First index, {size:,} entries", built)

    runs = _take_turns(sides, arguments.rounds)
    for bench in benches:
        bench.check_captured()
    _report_times(f"{size:,} entries", runs[0])
    if arguments.against:
        _report_ratios(f"{size:,} entries, against {arguments.against}", runs[0], runs[1])


def _benchmark_import(work: Path, arguments: argparse.Namespace) -> None:
    checkouts = filter(None, (paths.ROOT, arguments.against))
    job = partial(first_search, work, arguments.transcripts.resolve())
    sides: list[dict[str, Job]] = [{_IMPORT: partial(job, checkout)} for checkout in checkouts]
    sides[0] = {FLOOR: floor(work)} | sides[0]
    runs = _take_turns(sides, arguments.rounds)
    _report_times("Import", runs[0])
    if arguments.against:
        _report_ratios(f"Import, against {arguments.against}", runs[0], runs[1])


def _jobs(bench: Bench, arguments: argparse.Namespace) -> dict[str, Job]:
    others = {} if arguments.searches else bench.jobs()
    return others | _searches(bench, arguments.milvus)


def _searches(bench: Bench, milvus: str | None) -> dict[str, Job]:
    if milvus:
        bench.send_to_milvus(milvus)
    return bench.searches(milvus or "")


def _queries(count: int) -> list[str]:
    english = [row["question"] for row in rows(SAMPLE / "questions.jsonl") if row["lang"] == "en"]
    return list(islice(cycle(english[::_QUERY_STRIDE]), count))


def _take_turns(sides: list[dict[str, Job]], rounds: int) -> list[Runs]:
    """Jobs and sides take turns, so that a slow moment on the machine hits them all.

    An extra first round fills the caches, and is thrown away.
    """
    runs: list[Runs] = [defaultdict(list) for _ in sides]
    order = list(zip(sides, runs, strict=True))
    for number, query in enumerate(_queries(rounds + 1)):
        for name in sides[0]:
            for jobs, results in order:
                if name not in jobs:
                    continue
                result = jobs[name](query)
                if number > 0 and name != WARM_UP:
                    results[name].append(result)
        order.reverse()  # the side that goes second finds warmer caches
    return runs


def _wall(results: list[Result]) -> float:
    return median(result.seconds for result in results)


def _processor(results: list[Result]) -> float:
    return median(result.processor_seconds for result in results)


def _all(results: list[Result]) -> float:
    return median(result.processor_seconds + result.detached_seconds for result in results)


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def _report_first_index(title: str, built: dict[str, Result]) -> None:
    lines = []
    for tool, result in built.items():
        chunks = chunks_indexed(result)
        rates = [round(chunks / seconds) for seconds in (result.seconds, result.processor_seconds)]
        lines.append([tool, chunks, *rates, round(result.mebibytes)])
    table(title, ["Tool", "Chunks", "A second", "A processor second", "Peak MiB"], lines)


def _report_times(title: str, runs: Runs) -> None:
    head = ["Process", "Wall ms", "Processor ms", "Peak MiB", f"Wall × `{FLOOR}`"]
    head += ["Processor ×", "With its child ×"]
    if PEER in runs:
        head += ["Times as fast as MemSearch", "In processor time"]
    lines = []
    for name, results in runs.items():
        line: list[object] = [name]
        line += [_milliseconds(_wall(results)), _milliseconds(_processor(results))]
        line.append(round(max(result.mebibytes for result in results)))
        line += [
            f"{clock(results) / clock(runs[FLOOR]):.2f}" for clock in (_wall, _processor, _all)
        ]
        if PEER in runs:
            line += [f"{clock(runs[PEER]) / clock(results):.1f}" for clock in (_wall, _processor)]
        lines.append(line)
    table(title, head, lines)


def _report_ratios(title: str, ours: Runs, theirs: Runs) -> None:
    """A ratio below 1 means that this checkout is the faster."""
    head = ["Process", "Wall ms", "Theirs", "Ratio", "Processor ms", "Theirs", "Ratio"]
    lines = []
    for name in theirs:
        line: list[object] = [name]
        for clock in (_wall, _processor):
            mine = clock(ours[name])
            other = clock(theirs[name])
            line += [_milliseconds(mine), _milliseconds(other), f"{mine / other:.2f}"]
        lines.append(line)
    table(title, head, lines)
