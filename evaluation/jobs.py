"""The jobs that the benchmark times, for one checkout on its own copy of a store."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path

from daybook.common import calls, files
from daybook.store import layout
from evaluation import corpus, datasets
from evaluation.corpus import OLD_BRANCH, Transcript
from evaluation.processes import Result, measure, write_launcher

Job = Callable[[str], Result]  # it is given a query, which it may ignore

FLOOR = "import json, sqlite3"
WARM_UP = "warm-up"
PEER = "MemSearch search"

_SHELL = "/bin/sh"
_LONG_TURNS = 100
_LONG_PADDING = 500_000  # bytes a turn
_PROMPT = "Why does the worker time out?"


class Bench:
    def __init__(self, folder: Path, checkout: Path, seed: Path) -> None:
        """`folder` holds its launcher, its user data and a repository with the store `seed`."""
        self._launcher = write_launcher(folder / "bin", checkout)
        self._checkout = checkout
        self._data_home = str(folder / "data")
        self.project = folder / "project"
        subprocess.run(["git", "init", "-qb", "main", self.project], check=True)
        self.root = self.project / layout.SHARED
        if (checkout / "scripts/path.py").exists():
            self.root = Path(self._daybook("path").output.strip())
        if not self.root.exists():
            # Each checkout states its own format, since a release refuses a later one.
            shutil.copytree(seed, self.root, ignore=shutil.ignore_patterns("format"))
        self._short = Transcript(self.project, "short")
        self._long = Transcript(self.project, "long")
        self._latest = self._short  # the conversation that was started last
        self._plain = cycle(corpus.plain_questions())
        self._reworded = cycle(corpus.questions("paraphrase"))
        self._turns: set[str] = set()  # the keys of those that were given to the stop hook

    def first_index(self) -> dict[str, Result]:
        """Build the index, unless an earlier run has."""
        if (self.root / "index/catalog.db").exists():
            return {}
        return {"daybook": self._daybook("index", "--json")}

    def send_to_milvus(self, uri: str) -> Result:
        return self._daybook("index", "--json", DAYBOOK_MILVUS_URI=uri)

    def searches(self, milvus: str) -> dict[str, Job]:
        """The jobs that need nothing but the index. `milvus` is a URI, or empty."""
        jobs: dict[str, Job] = {
            "search, a plain question": lambda _: self._daybook("search", next(self._plain)),
            "search, a paraphrase": lambda _: self._daybook("search", next(self._reworded)),
            "hybrid search": self._search,
            "keyword search": lambda query: self._daybook("search", query, "--mode", "keyword"),
        }
        if milvus:
            jobs["hybrid search on Milvus"] = partial(self._search, DAYBOOK_MILVUS_URI=milvus)
        return jobs

    def jobs(self) -> dict[str, Job]:
        """All the others, in the order in which they must run."""
        self._prepare_long_transcript()
        hits = json.loads(self._daybook("search", "ticket", "-k", "200", "--json").output)
        entry, *others = (hit["id"] for hit in hits)
        jobs: dict[str, Job] = {
            "stop hook": lambda _: self._take_turn(self._short),
            "session start hook": self._start,
            "prompt hook, on a question": self._prompt,
            "stop hook, after that prompt": lambda _: self._take_turn(self._latest),
            "stop hook, 50 MB transcript": lambda _: self._take_turn(self._long),
            "session end hook": lambda _: self._hook("session_end", self._long.payload()),
            **self._tool_jobs(),
            WARM_UP: self._search,  # embeds the turns above
            "hybrid search, after a new turn": self._search_after_turn,
            "expand": lambda _: self._daybook("expand", entry),
            "forget": lambda _: self._daybook("forget", others.pop(), "--yes"),
        }
        return jobs | self._work_jobs()

    def _tool_jobs(self) -> dict[str, Job]:
        if not (self._checkout / "hooks/tool.py").exists():
            return {}
        return {
            "tool hook, a command that passed": self._after_success,
            "tool hook, a new error": self._after_new_error,
            "tool hook, a first edit": self._before_first_edit,
        }

    def _work_jobs(self) -> dict[str, Job]:
        """The worst case for a branch is that its work is the oldest in the store."""
        if not (self._checkout / "scripts/resume.py").exists():
            return {}
        return {
            "resume": lambda _: self._daybook("resume"),
            "resume, the oldest branch": lambda _: self._daybook("resume", "--branch", OLD_BRANCH),
            "log": lambda _: self._daybook("log"),
            "session start hook, after a checkout of the oldest branch": self._start_on_old_branch,
        }

    def _start_on_old_branch(self, _: str) -> Result:
        head = self.project / ".git/HEAD"
        before = head.read_bytes()
        files.write(head, f"ref: refs/heads/{OLD_BRANCH}\n".encode(), sync=False)
        try:
            result = self._hook("session_start", self._short.payload(source="resume"))
        finally:
            files.write(head, before, sync=False)
        if f"Work on branch {OLD_BRANCH}" not in result.output:
            raise SystemExit("the wake-up did not find the oldest branch's work")
        return result

    def check_captured(self) -> None:
        """A hook exits 0 even when it fails, and a failure would pass for speed."""
        captured = {section.anchor.turn for section in datasets.sections_in(self.root)}
        if lost := self._turns - captured:
            raise SystemExit(f"the stop hook did not capture {len(lost)} turns in {self.project}")

    def _prepare_long_transcript(self) -> None:
        """Its old turns are captured beforehand, so that no timed hook has a backlog."""
        if self._long.path.exists():
            return
        for _ in range(_LONG_TURNS):
            _add_turn(self._long, uuid.uuid4().hex, _LONG_PADDING)
        self._daybook("import", str(self._long.path))
        self._daybook("index")

    def _run(self, command: list[str], given: str = "", **env: str) -> Result:
        return measure(command, self.project, given, XDG_DATA_HOME=self._data_home, **env)

    def _daybook(self, *words: str, **env: str) -> Result:
        return self._run(self._launcher.command(*words), "", **env)

    def _hook(self, name: str, payload: str) -> Result:
        return self._run(self._launcher.hook(name), payload)

    def _take_turn(self, transcript: Transcript) -> Result:
        key = uuid.uuid4().hex
        self._turns.add(key)
        return self._hook("stop", _add_turn(transcript, key))

    def _prompt(self, query: str) -> Result:
        return self._hook("user_prompt", self._latest.payload(prompt=query))

    def _start(self, _: str) -> Result:
        self._latest = Transcript(self.project, uuid.uuid4().hex)
        return self._hook("session_start", self._latest.payload(source="startup"))

    def _tool(self, event: str, tool: str, given: dict[str, str], **more: str) -> Result:
        """A call on which there is nothing to say."""
        call = {"hook_event_name": event, "tool_name": tool, "tool_input": given}
        return self._hook("tool", json.dumps(json.loads(self._short.payload(**more)) | call))

    def _after_success(self, _: str) -> Result:
        return self._tool(calls.AFTER, "Bash", {"command": "make"}, tool_response="12 passed")

    def _after_new_error(self, query: str) -> Result:
        error = f"Exit code 1\nValueError: no worker takes {query}"
        return self._tool(calls.FAILURE, "Bash", {"command": "make"}, error=error)

    def _before_first_edit(self, _: str) -> Result:
        path = self.project / f"src/{uuid.uuid4().hex}.py"
        return self._tool(calls.BEFORE, "Edit", {"file_path": str(path)})

    def _search(self, query: str, **env: str) -> Result:
        return self._daybook("search", query, "--mode", "hybrid", **env)

    def _search_after_turn(self, query: str) -> Result:
        self._take_turn(self._short)
        return self._search(query)


def _add_turn(transcript: Transcript, key: str, padding: int = 0) -> str:
    reply = f"Raised the pool size to 40, and reran the migration for job {key}."
    return transcript.add_turn(key, _PROMPT, reply, padding)


def first_search(work: Path, transcripts: Path, checkout: Path, query: str) -> Result:
    """From an empty project: `import`, and then a search that must index it all."""
    with tempfile.TemporaryDirectory(dir=work) as name:
        folder = Path(name)
        launcher = write_launcher(folder / "bin", checkout)
        subprocess.run(["git", "init", "-qb", "main", folder / "project"], check=True)
        steps = (("import", str(transcripts)), ("search", query, "--mode", "keyword"))
        script = " && ".join(shlex.join(launcher.command(*words)) for words in steps)
        data = str(folder / "data")
        return measure([_SHELL, "-c", script], folder / "project", XDG_DATA_HOME=data)


def floor(project: Path) -> Job:
    """A bare Python process, against which times from different machines can be compared."""
    return lambda _: measure([sys.executable, "-c", FLOOR], project)


def chunks_indexed(result: Result) -> int:
    """From daybook's output or MemSearch's."""
    return int(re.findall(r'(?:"chunks":|Indexed) (\d+)', result.output)[0])
