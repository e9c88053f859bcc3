"""Load and crashes, with real processes: python -m evaluation.stress [--conversations N] [--turns N] [--kills N]"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from daybook import Memory
from daybook.common import files, paths
from daybook.distil import candidates
from daybook.notes import proposals
from daybook.store import journal
from daybook.store.store import Store
from evaluation import corpus
from evaluation.benchmark import DAYBOOK
from evaluation.report import isolate, table

STOP = [sys.executable, str(paths.ROOT / "hooks/stop.py")]


def _run(
    command: list[str], project: Path, given: str = "", kill_after: float | None = None
) -> tuple[int, str]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=project, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as child:
        try:
            output = child.communicate(given, kill_after)[0]
        except subprocess.TimeoutExpired:
            child.kill()
            output = ""
    return child.returncode, output


def _turn(project: Path, session: str, key: str) -> str:
    """Add a turn to a transcript, and return the stop hook's payload."""
    path, reply = (
        project / f"{session}.jsonl",
        f"Reply to {key}.\n\n```sh\n# step\nmake {key}\n```\nEnd of {key}.",
    )
    with path.open("a") as file:
        file.write(corpus.claude_rows(session, key, f"Question {key}", reply))
    payload = {
        "session_id": session,
        "transcript_path": str(path),
        "cwd": str(project),
        "prompt_id": key,
    }
    return json.dumps(payload | {"last_assistant_message": reply})


def _audit(project: Path, keys: list[str]) -> dict[str, int]:
    entries = [
        e
        for path in project.glob(".memsearch/memory/*.md")
        for e in journal.parse(path.read_text("utf-8"))
    ]
    turns = [entry for entry in entries if entry.body.startswith("- User: Question")]
    seen = Counter(entry.anchor.turn for entry in turns)
    torn = sum(not entry.body.endswith(f"End of {entry.anchor['turn']}.") for entry in turns)
    torn += sum("id" not in entry.anchor for entry in entries)
    return {
        "lost": len(set(keys) - seen.keys()),
        "doubled": sum(count > 1 for count in seen.values()),
        "torn": torn,
    }


def load(project: Path, conversations: int, turns: int, searchers: int) -> dict[str, int]:
    corpus.fill(project, 100)
    done = threading.Event()

    def talk(n: int) -> list[str]:
        keys = [f"c{n}t{turn}" for turn in range(turns)]
        for key in keys:
            _run(STOP, project, _turn(project, f"c{n}", key))
        return keys

    def repeat(*words: str) -> list[bool]:
        results: list[bool] = []
        while not (done.is_set() and results):
            code, output = _run([*DAYBOOK, *words], project)
            results.append(code == 0 and ("ticket" in output or words[0] == "index"))
            if not results[-1]:
                print(output, file=sys.stderr)
        return results

    with ThreadPoolExecutor(conversations + searchers + 1) as pool:
        searching = [pool.submit(repeat, "search", "ticket 7") for _ in range(searchers)]
        rebuilding = pool.submit(repeat, "index", "--force")
        try:
            keys = [key for found in pool.map(talk, range(conversations)) for key in found]
        finally:
            done.set()
    searches = [result for future in searching for result in future.result()]
    counts = (
        {"turns": len(keys)}
        | _audit(project, keys)
        | {"searches": len(searches), "searches failed": searches.count(False)}
    )
    counts |= {
        "rebuilds": len(rebuilding.result()),
        "rebuilds failed": rebuilding.result().count(False),
    }
    return counts | {"missing from the index": 100 + len(keys) - Memory(project).index()["entries"]}


class Crashes:
    """Each job sets something up, gives the command to kill, and is then checked after an ordinary second run."""

    def __init__(self, project: Path) -> None:
        corpus.fill(project, 30)
        subprocess.run(["git", "init", "-q", str(project)], check=True)
        self.project, self.memory = project, Memory(project)
        self.keys: list[str] = []

    def command(self, job: str, word: str) -> tuple[list[str], str]:
        if job == "capture":
            self.keys.append(word)
            return STOP, _turn(self.project, "crashes", word)
        if job == "skill commit":
            return [
                *DAYBOOK,
                "skills",
                "add",
                "--name",
                word,
                "--description",
                "Test.",
                "--body-file",
                "-",
            ], "Do it."
        entry = self.memory.remember(f"The word is {word}.")
        if job == "notes accept":
            proposals.propose_lines(
                Store(self.project), "PROJECT.md", [f"The word is {word}. [{entry}]"], []
            )
        words = {
            "index": ["index", "--force"],
            "forget": ["forget", entry, "--yes"],
            "notes accept": ["notes", "accept", "--yes"],
        }
        return [*DAYBOOK, *words[job]], ""

    def recovered(self, job: str, word: str) -> bool:
        store = Store(self.project)
        for lock in store.root.rglob("*lock"):
            if ".git" not in lock.parts:
                with files.lock(lock, wait=0):
                    pass
        found = any(word in hit.content for hit in self.memory.search(word, mode="keyword"))
        if job == "forget":
            held = [
                path
                for folder in (store.root, store.mirror)
                if folder
                for path in folder.rglob("*")
                if path.is_file()
            ]
            return not found and not any(word.encode() in path.read_bytes() for path in held)
        if job == "notes accept":
            return files.read(store.folder.path("PROJECT.md")).text.count(
                word
            ) == 1 and not proposals.pending(store)
        if job == "skill commit":
            return (
                bool(candidates.repository(store).log(word))
                and "Do it." in candidates.get(store, word).text
            )
        return found and not self.memory.notices


def crashes(project: Path, kills: int) -> dict[str, int]:
    run, chance = Crashes(project), random.Random(7)
    jobs = ("capture", "index", "forget", "notes accept", "skill commit")
    took: dict[str, float] = {}
    counts = Counter({"kills": 0, "not recovered": 0})
    for n in range(4 * kills + len(jobs)):
        job, word = (
            jobs[n % len(jobs)],
            f"zq{re.sub('[0-9]', lambda digit: 'bcdfghjkmp'[int(digit[0])], f'{n:04}')}x",
        )
        command, given = run.command(job, word)
        start = time.monotonic()
        # The first third of a run is Python starting, where a kill proves nothing.
        code, _ = _run(
            command, project, given, took[job] * chance.uniform(0.33, 1) if job in took else None
        )
        took[job] = time.monotonic() - start if code >= 0 else took[job]
        if code < 0:
            counts.update(["kills", f"in {job}"])
            torn = _audit(project, [])["torn"]
            _run(command, project, given)
            if torn or not run.recovered(job, word):
                counts["not recovered"] += 1
                print(f"not recovered: {job} {word}", file=sys.stderr)
        if counts["kills"] == kills:
            break
    return dict(counts) | _audit(project, run.keys)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("conversations", 16), ("turns", 100), ("searchers", 8), ("kills", 200)):
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary).resolve()
        isolate(work)
        Memory(work).index()  # fetches the model
        loaded = load(work / "load", arguments.conversations, arguments.turns, arguments.searchers)
        table("Load", list(loaded), [list(loaded.values())])
        killed = crashes(work / "crashes", arguments.kills)
        table("Crashes", list(killed), [list(killed.values())])
    faults = ("lost", "doubled", "torn", "failed", "missing", "not recovered")
    sys.exit(
        any(
            count
            for found in (loaded, killed)
            for name, count in found.items()
            if any(word in name for word in faults)
        )
    )


if __name__ == "__main__":
    main()
