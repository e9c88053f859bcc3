"""Time whole fresh processes side by side: python -m evaluation.benchmark [--memsearch PROGRAM] [--milvus]"""

import argparse
import compileall
import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from daybook.common import paths
from daybook.index import chunks, models, terms
from daybook.store import journal
from daybook.store.redact import redact
from evaluation import corpus
from evaluation.datasets import SAMPLE, rows
from evaluation.report import isolate, table

DAYBOOK = [sys.executable, str(paths.ROOT / "scripts/_boot.py")]
FLOOR, IMPORTS = "import json, sqlite3", "import pymilvus, fastembed"
# A small parent takes the measurement, because a child's peak memory starts at its parent's.
_METER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - start, usage.ru_maxrss, status)"""


class Result(NamedTuple):
    seconds: float
    mebibytes: float
    output: str


def measure(command: list[str], project: Path, given: object = None, **env: str) -> Result:
    meter = [sys.executable, "-IS", "-c", _METER, *command]
    done = subprocess.run(
        meter,
        cwd=project,
        input=json.dumps(given),
        capture_output=True,
        text=True,
        env=os.environ | env,
    )
    output, _, figures = done.stdout.rstrip().rpartition("\n")
    seconds, peak, status = figures.split()
    if status != "0" or "keyword search only" in done.stderr:
        raise SystemExit(f"{' '.join(command)} failed: {done.stderr}")
    return Result(
        float(seconds), int(peak) / (1 << 20 if sys.platform == "darwin" else 1 << 10), output
    )


class Bench:
    def __init__(self, project: Path, peer: str | None, milvus: bool) -> None:
        self.project, self.milvus = project, milvus
        self.peer = peer and [
            peer,
            "--provider",
            "onnx",
            "--model",
            models.DEFAULT,
            "--milvus-uri",
            f"{project}/peer.db",
        ]
        self.queries = [
            row["question"] for row in rows(SAMPLE / "questions.jsonl") if row["lang"] == "en"
        ]
        self.keys = (f"{time.time()}-{n}" for n in itertools.count())

    def daybook(self, *words: str, **env: str) -> Result:
        return measure([*DAYBOOK, *words], self.project, None, **env)

    def memsearch(self, *words: str) -> Result:
        assert self.peer
        return measure([self.peer[0], *words, *self.peer[1:]], self.project)

    def hook(self, name: str, session: str, **payload: str) -> Result:
        common = {
            "session_id": session,
            "cwd": str(self.project),
            "transcript_path": f"{self.project}/{session}.jsonl",
        }
        return measure(
            [sys.executable, str(paths.ROOT / f"hooks/{name}.py")], self.project, common | payload
        )

    def turn(self, session: str, padding: int = 0, stop: bool = True) -> Result:
        key = next(self.keys)
        reply = f"Raised the pool size to 40, and reran the migration for job {key}."
        with (self.project / f"{session}.jsonl").open("a") as file:
            file.write(
                corpus.claude_rows(session, key, "Why does the worker time out?", reply, padding)
            )
        return (
            self.hook("stop", session, prompt_id=key, last_assistant_message=reply)
            if stop
            else Result(0, 0, "")
        )

    def first_index(self) -> list[list[object]]:
        def row(tool: str, done: Result) -> list[object]:
            chunks = int(re.findall(r'(?:"chunks":|Indexed) (\d+)', done.output)[0])
            return [
                tool,
                chunks,
                f"{done.seconds:.1f}",
                round(chunks / done.seconds),
                round(done.mebibytes),
            ]

        found = []
        if not (self.project / ".memsearch/index").exists():
            found.append(row("daybook", self.daybook("index", "--json")))
        if self.milvus and not (self.project / ".memsearch/index/milvus.db").exists():
            found.append(
                row(
                    "daybook, then to Milvus Lite",
                    self.daybook("index", "--json", DAYBOOK_MILVUS_URI="lite"),
                )
            )
        if self.peer and not (self.project / "peer.db").exists():
            found.append(row("MemSearch", self.memsearch("index", ".memsearch/memory")))
        return found

    def jobs(self) -> dict[str, Callable[[str], Result]]:
        if not (self.project / "long.jsonl").exists():
            for _ in range(100):
                self.turn("long", 500_000, stop=False)
        entry = json.loads(self.daybook("search", "ticket", "--json").output)[0]["id"]

        def after_turn(query: str) -> Result:
            self.turn("short")
            return self.daybook("search", query)

        jobs: dict[str, Callable[[str], Result]] = {
            FLOOR: lambda _: measure([sys.executable, "-c", FLOOR], self.project),
            IMPORTS: lambda _: measure([sys.executable, "-c", IMPORTS], self.project),
            "session start hook": lambda _: self.hook("session_start", "short", source="resume"),
            "stop hook": lambda _: self.turn("short"),
            "prompt hook, after a new turn": lambda query: self.hook(
                "user_prompt", "short", prompt=query
            ),
            "stop hook, 50 MB transcript": lambda _: self.turn("long"),
            "session end hook": lambda _: self.hook("session_end", "long"),
            "warm-up": lambda query: self.daybook("search", query),
            "hybrid search, after a new turn": after_turn,
            "hybrid search": lambda query: self.daybook("search", query),
            "keyword search": lambda query: self.daybook("search", query, "--mode", "keyword"),
            "expand": lambda _: self.daybook("expand", entry),
        }
        if self.milvus:
            jobs["hybrid search on Milvus Lite"] = lambda query: self.daybook(
                "search", query, DAYBOOK_MILVUS_URI="lite"
            )
        if self.peer:
            jobs["MemSearch search"] = lambda query: self.memsearch("search", query)
        return jobs

    def timings(self, rounds: int) -> list[list[object]]:
        """The jobs take turns, so a slow moment on the machine hits them all. The first round is thrown away."""
        jobs = self.jobs()
        results = [
            {name: job(query) for name, job in jobs.items()}
            for query in self.queries[::3][: rounds + 1]
        ][1:]
        median = {
            name: statistics.median(found[name].seconds for found in results)
            for name in jobs
            if name != "warm-up"
        }
        return [
            [
                name,
                round(time * 1000),
                f"{time / median[FLOOR]:.1f}",
                f"{time / median[IMPORTS]:.2f}",
                round(max(r[name].mebibytes for r in results)),
            ]
            for name, time in median.items()
        ]


def growth() -> list[list[object]]:
    """Time at 1 MB over time at 100 KB, on prose and on texts that would make a careless pattern go quadratic."""

    def chunk(text: str) -> object:
        return [
            terms.words(piece.text)
            for entry in journal.parse(text)
            for piece in chunks.split(entry, 1000)
        ]

    def ratio(job: Callable[[str], object], unit: str) -> float:
        texts = ((unit * (size // len(unit) + 1))[:size] for size in (100_000, 1_000_000))
        small, large = (
            min(timeit.repeat(partial(job, text), number=1, repeat=5)) for text in texts
        )
        return large / small

    units = [
        "a",
        " ",
        "\n",
        "# a\n",
        "```\n",
        "<!-- id:",
        "sk-",
        "eyJ",
        "://a:",
        "token=",
        'password="',
        "<private>",
    ]
    units += ["-----BEGIN PRIVATE KEY", "mysql ", "curl -u ", "bearer ", "字"]
    prose = " ".join(corpus.sentences())
    return [
        [name, f"{ratio(job, prose):.1f}", f"{max(ratio(job, unit) for unit in units):.1f}"]
        for name, job in (("redaction", redact), ("chunking", chunk))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument(
        "--memsearch",
        default=shutil.which("memsearch"),
        help="its program; default: the one on PATH",
    )
    parser.add_argument("--milvus", action="store_true", help="also time search on Milvus Lite")
    parser.add_argument("--work", type=Path, help="keep the stores here, to reuse them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (arguments.work or Path(temporary)).resolve()
        isolate(work)
        os.environ["DAYBOOK_INDEX_BACKGROUND"] = (
            "false"  # it would compete with what is being timed
        )
        models.fetch(models.Model(models.DEFAULT, "onnx/model_quantized.onnx"))
        for folder in (paths.PACKAGE, paths.ROOT / "scripts", paths.ROOT / "hooks"):
            compileall.compile_dir(folder, quiet=1)
        table(
            "Time at ten times the size", ["Step", "Prose", "Worst of the awkward texts"], growth()
        )
        for size in arguments.sizes:
            if not (project := work / str(size)).exists():
                corpus.fill(project, size)
            bench = Bench(project, arguments.memsearch, arguments.milvus)
            head = ["Tool", "Chunks", "Seconds", "Chunks a second", "Peak MiB"]
            if built := bench.first_index():
                table(f"First index, {size:,} entries", head, built)
            head = ["Process", "Median ms", f"× `{FLOOR}`", f"× `{IMPORTS}`", "Peak MiB"]
            table(f"{size:,} entries", head, bench.timings(arguments.rounds))


if __name__ == "__main__":
    main()
