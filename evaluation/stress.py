"""Load and crashes, with real processes that start through the launcher, as a host's do."""

import argparse
import random
import string
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from daybook import Memory
from daybook.common import files
from daybook.notes import proposals
from daybook.skills import candidates
from daybook.store import backup
from daybook.store.settings import Settings
from daybook.store.store import Store
from daybook.vectors import models
from evaluation import corpus, datasets
from evaluation.processes import write_launcher
from evaluation.report import isolate, table

Counts = dict[str, int]

_ENTRIES_BEFORE_LOAD = 100
_ENTRIES_BEFORE_CRASHES = 30
_TRIES_A_KILL = 4  # a run can end before its kill is due
_EARLIEST_KILL = 0.33  # of a run. Until then Python is starting, and a kill proves nothing
_SEED = 7
_DIGITS_AS_LETTERS = str.maketrans(string.digits, "bcdfghjkmp")
_PROMPT = "Question"
# The counts that must be zero.
_FAULTS = (
    "lost",
    "doubled",
    "torn",
    "searches failed",
    "rebuilds failed",
    "missing from the index",
    "not recovered",
)


class _Call(NamedTuple):
    command: list[str]
    given: str = ""


class _Project:
    """A made-up project, and the processes that work on it."""

    def __init__(self, path: Path, entries: int) -> None:
        corpus.fill(path, entries)
        self.path = path
        self.launcher = write_launcher(path.parent / "bin")
        self.keys: list[str] = []  # of the turns that were taken

    def command(self, *words: str, given: str = "") -> _Call:
        return _Call(self.launcher.command(*words), given)

    def turn(self, session: str, key: str) -> _Call:
        """Add a turn to a transcript, and give the stop hook's call."""
        self.keys.append(key)
        transcript = corpus.Transcript(self.path, session)
        payload = transcript.add_turn(key, f"{_PROMPT} {key}", _reply(key))
        return _Call(self.launcher.hook("stop"), payload)

    def run(self, call: _Call, kill_after: float | None = None) -> subprocess.CompletedProcess[str]:
        """Raises `TimeoutExpired` if the process was killed."""
        return subprocess.run(
            call.command,
            cwd=self.path,
            input=call.given,
            capture_output=True,
            encoding="utf-8",
            timeout=kill_after,
        )

    def audit(self) -> Counts:
        entries = [section.entry for section in datasets.sections(self.path)]
        turns = [entry for entry in entries if entry.prompt.startswith(_PROMPT)]
        seen = Counter(entry.anchor.turn for entry in turns)
        cut_short = [entry for entry in turns if entry.reply != _reply(entry.anchor.turn)]
        without_id = [entry for entry in entries if not entry.anchor.id]
        return {
            "lost": len(set(self.keys) - seen.keys()),
            "doubled": sum(count > 1 for count in seen.values()),
            "torn": len(cut_short) + len(without_id),
        }


def _reply(key: str) -> str:
    return f"Reply to {key}.\n\n```sh\n# step\nmake {key}\n```\nEnd of {key}."


def load(path: Path, conversations: int, turns: int, searchers: int) -> Counts:
    """Conversations are captured while some processes search and one rebuilds the index."""
    project = _Project(path, _ENTRIES_BEFORE_LOAD)
    talk_is_over = threading.Event()

    def talk(session: str) -> None:
        for number in range(turns):
            project.run(project.turn(session, f"{session}t{number}"))

    def repeat(call: _Call, expected: str = "") -> list[bool]:
        """Whether each run worked. There is at least one."""
        worked: list[bool] = []
        while not worked or not talk_is_over.is_set():
            done = project.run(call)
            worked.append(done.returncode == 0 and expected in done.stdout)
            if not worked[-1]:
                print(done.stdout + done.stderr, file=sys.stderr)
        return worked

    search = project.command("search", "ticket 7")
    with ThreadPoolExecutor(conversations + searchers + 1) as pool:
        searching = [pool.submit(repeat, search, "ticket") for _ in range(searchers)]
        rebuilding = pool.submit(repeat, project.command("index", "--force"))
        try:
            list(pool.map(talk, [f"c{number}" for number in range(conversations)]))
        finally:
            talk_is_over.set()
    searches = [worked for searcher in searching for worked in searcher.result()]
    rebuilds = rebuilding.result()
    indexed = Memory(path).index()["entries"]
    return {
        "turns": len(project.keys),
        **project.audit(),
        "searches": len(searches),
        "searches failed": searches.count(False),
        "rebuilds": len(rebuilds),
        "rebuilds failed": rebuilds.count(False),
        "missing from the index": _ENTRIES_BEFORE_LOAD + len(project.keys) - indexed,
    }


class _Trial(NamedTuple):
    """A call to kill, and what must hold once it has been run again. Each has a word of its own."""

    call: _Call
    holds: Callable[[], bool]


def _is_found(project: _Project, word: str) -> bool:
    memory = Memory(project.path)
    hits = memory.search(word, mode="keyword")
    return any(word in hit.content for hit in hits) and not memory.notices


def _remember(project: _Project, word: str) -> str:
    return Memory(project.path).remember(f"The word is {word}.")


def _capture(project: _Project, word: str) -> _Trial:
    return _Trial(project.turn("crashes", word), lambda: _is_found(project, word))


def _index(project: _Project, word: str) -> _Trial:
    _remember(project, word)
    return _Trial(project.command("index", "--force"), lambda: _is_found(project, word))


def _forget(project: _Project, word: str) -> _Trial:
    def is_gone() -> bool:
        hits = Memory(project.path).search(word, mode="keyword")
        if any(word in hit.content for hit in hits):
            return False
        store = Store(project.path)
        folders = (store.root, *backup.every(store.project))
        held = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
        return not any(word.encode() in path.read_bytes() for path in held)

    return _Trial(project.command("forget", _remember(project, word), "--yes"), is_gone)


def _accept_notes(project: _Project, word: str) -> _Trial:
    store = Store(project.path)
    line = f"The word is {word}. [{_remember(project, word)}]"
    proposals.propose_lines(store, "PROJECT.md", [line], [])

    def is_accepted_once() -> bool:
        note = store.folder.read("PROJECT.md").text
        return note.count(word) == 1 and not proposals.pending(store)

    return _Trial(project.command("notes", "accept", "--yes"), is_accepted_once)


def _commit_skill(project: _Project, word: str) -> _Trial:
    body = "Do it."

    def is_committed() -> bool:
        store = Store(project.path)
        commits = candidates.repository(store).log(word)
        return bool(commits) and body in candidates.get(store, word).text

    flags = ["--name", word, "--description", "Test.", "--body-file", "-"]
    return _Trial(project.command("skills", "add", *flags, given=body), is_committed)


_JOBS = {
    "capture": _capture,
    "index": _index,
    "forget": _forget,
    "notes accept": _accept_notes,
    "skill commit": _commit_skill,
}


def crashes(path: Path, kills: int) -> Counts:
    """Kill each job in turn at a random point. Its first run is left alone, to learn its length."""
    project = _Project(path, _ENTRIES_BEFORE_CRASHES)
    subprocess.run(["git", "init", "-q", str(path)], check=True)
    chance = random.Random(_SEED)
    took: dict[str, float] = {}
    counts = Counter({"kills": 0, "not recovered": 0})
    for number, job in enumerate(islice(cycle(_JOBS), len(_JOBS) + _TRIES_A_KILL * kills)):
        word = f"zq{number:04}x".translate(_DIGITS_AS_LETTERS)
        trial = _JOBS[job](project, word)
        kill_after = None
        if job in took:
            kill_after = took[job] * chance.uniform(_EARLIEST_KILL, 1)
        start = time.monotonic()
        try:
            project.run(trial.call, kill_after)
            took[job] = time.monotonic() - start
        except subprocess.TimeoutExpired:
            counts.update(["kills", f"in {job}"])
            if not _recovers(project, trial):
                counts["not recovered"] += 1
                print(f"not recovered: {job} {word}", file=sys.stderr)
        if counts["kills"] == kills:
            break
    return dict(counts) | project.audit()


def _recovers(project: _Project, trial: _Trial) -> bool:
    """The kill tore nothing, and an ordinary second run finishes the job."""
    was_whole = not project.audit()["torn"]
    project.run(trial.call)
    for lock in Store(project.path).root.rglob("*lock"):
        if ".git" not in lock.parts:
            with files.lock(lock, wait=0):  # raises if it is still held
                pass
    return was_whole and trial.holds()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=16)
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--searchers", type=int, default=8)
    parser.add_argument("--kills", type=int, default=200)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary).resolve()
        isolate(work)
        models.fetch(models.chosen(Settings()))
        loaded = load(work / "load", arguments.conversations, arguments.turns, arguments.searchers)
        table("Load", list(loaded), [list(loaded.values())])
        killed = crashes(work / "crashes", arguments.kills)
        table("Crashes", list(killed), [list(killed.values())])
    if any(counts.get(fault) for counts in (loaded, killed) for fault in _FAULTS):
        sys.exit(1)
