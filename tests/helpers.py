"""A project to test in, driven the way hosts and people drive it: through processes."""

import atexit
import fcntl
import functools
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
import venv
from contextlib import chdir, closing, contextmanager, suppress
from pathlib import Path

from daybook import Memory
from daybook.capture import importer
from daybook.capture.state import State
from daybook.common import paths
from daybook.index import refresh
from daybook.inject import pointers
from daybook.install import plans
from daybook.store import journal
from daybook.store.project import locate
from daybook.store.store import Store

ROOT = Path(__file__).parent.parent
CACHE = ROOT / ".cache"
SAMPLES = ROOT / "tests/samples"
BOOT = str(ROOT / "scripts/_boot.py")
BARE = [sys.executable, "-S"]  # no site-packages, so the standard library alone
AGENT = {"CLAUDECODE": "1"}  # in the shell of a host's agent
NOTES = [
    "The web bundle is built with electron-vite.",
    "Invoices are numbered per calendar year.",
    "The staging database is reset every night at two.",
    "Customer avatars are resized to 256 pixels.",
    "We chose Postgres over MySQL for its JSON columns.",
    "Password reset links expire after one hour.",
    "The office closes early on public holidays.",
    "Refunds over 500 euros need a second approval.",
]


@functools.cache
def launcher():
    """The command that `setup` gives to hosts, here on a Python that has no packages."""
    folder = Path(tempfile.mkdtemp(prefix="daybook-launcher-"))
    atexit.register(shutil.rmtree, folder)
    venv.create(folder, symlinks=True)
    if "COVERAGE_PROCESS_START" in os.environ:
        import coverage

        (packages,) = folder.glob("lib/*/site-packages")
        (packages / "coverage").symlink_to(Path(coverage.__file__).parent)
        (packages / "coverage.pth").write_text("import coverage; coverage.process_startup()")
    path = folder / "daybook"
    text = plans.launcher_text(str(folder / "bin/python"))
    if "COVERAGE_PROCESS_START" in os.environ:
        text = text.replace('"$python" -S ', '"$python" ')  # else coverage.pth is not read
    path.write_text(text)
    path.chmod(0o755)
    return str(path)


@functools.cache
def _first_commit():
    project = Project(Path(tempfile.mkdtemp(prefix="daybook-shop-")))
    atexit.register(shutil.rmtree, project.path)
    project.git("init", "-qb", "main")
    project.write("src/cart.py", "def total(prices):\n    return sum(prices) + 1\n")
    project.write(
        "src/test_cart.py",
        'from cart import total\nassert total([2, 3]) == 5, "total is off by one"\n',
    )
    for sample in project.path.glob(".git/hooks/*.sample"):
        sample.unlink()
    return project.commit().path


def read_only(folder):
    """The start of a command under which nothing in `folder` can be written, even by root."""
    script = 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && cd "$PWD" && exec "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(folder)]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


def after_the_hooks():
    """Wait for the children in which hooks finish their work."""
    for path in paths.data_dir().glob("projects/*/finishing.lock"):
        with suppress(OSError), path.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(command, port, folder):
    """A Milvus server, for as long as the block lasts."""
    from pymilvus import MilvusClient, MilvusException

    def answers():
        assert server.poll() is None, "the server has ended"
        try:
            return (
                MilvusClient(f"http://127.0.0.1:{port}", timeout=1).list_collections(timeout=5)
                == []
            )
        except MilvusException:
            return False

    env = {"HOME": str(folder), "PATH": os.defpath}
    with subprocess.Popen(list(map(str, command)), env=env, start_new_session=True) as server:
        try:
            wait_for(answers, 120)
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def database(sql_file, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript((SAMPLES / sql_file).read_text())
    return path


def jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def holding(text, *folders):
    """The files whose bytes hold this text."""
    found = (path for folder in folders for path in folder.rglob("*"))
    return [path for path in found if path.is_file() and text.encode() in path.read_bytes()]


class Project:
    def __init__(self, path, **env):
        self.path, self.shared, self.env = path, path / ".memsearch", env
        path.mkdir(parents=True, exist_ok=True)

    @property
    def root(self):
        """The private store, where it is without `dir`."""
        return locate(self.path, is_start=True).store_dir

    def init(self):
        """A repository with one commit. A copy is much quicker than three runs of git."""
        has_files = any(self.path.iterdir())
        shutil.copytree(_first_commit(), self.path, dirs_exist_ok=True)
        if has_files:
            self.git("add", "-A")
            self.git("commit", "-q", "--amend", "--no-edit")
        return self

    def git(self, *words):
        command = [
            "git",
            "-c",
            "user.name=dev",
            "-c",
            "user.email=dev@example.com",
            *map(str, words),
        ]
        return subprocess.run(
            command, cwd=self.path, check=True, capture_output=True, text=True
        ).stdout.strip()

    def commit(self, *flags):
        self.git("add", "-A", *flags)
        self.git("commit", "-qm", "work")
        return self

    def clone(self, path, **env):
        self.git("clone", "-q", self.path, path)
        return Project(path, **env)

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def keep(self, name, text):
        """Write a file of the private store by hand."""
        return self.write(self.root / name, text)

    def day(self, date, *texts):
        """A journal written by hand, with no anchors."""
        entries = "".join(
            f"## Session 10:{n:02}\n\n### 10:{n:02}\n- {text}\n\n" for n, text in enumerate(texts)
        )
        return self.keep(f"memory/{date}.md", entries)

    def inside(self):
        return chdir(self.path)

    def process(self, command, given="", **env):
        env = os.environ | self.env | env
        return subprocess.run(
            command, cwd=self.path, input=given, capture_output=True, encoding="utf-8", env=env
        )

    def run(self, *words, code=0, given="", python=(sys.executable,), **env):
        done = self.process([*python, BOOT, *map(str, words)], given, **env)
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def typed(self, answer, *words):
        """Run a command at a terminal, where a person types the answer."""
        keyboard, terminal = os.openpty()
        with open(keyboard, "wb", 0) as keys, open(terminal) as given:
            keys.write(f"{answer}\n\x04\x04".encode())  # any further question gets no answer
            command = [sys.executable, BOOT, *words]
            return subprocess.run(
                command, cwd=self.path, stdin=given, capture_output=True, encoding="utf-8"
            )

    def json(self, *words, **more):
        return json.loads(self.run(*words, "--json", **more).stdout)

    def hook(self, name, payload, *flags, python=BARE, **env):
        given = payload if isinstance(payload, str) else json.dumps(payload)
        *wrappers, _, _ = python  # such as `read_only`, before BARE
        done = self.process([*wrappers, launcher(), "hook", name, *flags], given, **env)
        assert (done.returncode, done.stderr) == (0, "")
        after_the_hooks()
        return json.loads(done.stdout or "{}")

    @property
    def memory(self):
        return Memory(self.path)

    @property
    def store(self):
        return Store(self.path)

    def entries(self):
        journals = sorted(self.root.glob("memory/*.md"))
        return [entry for path in journals for entry in journal.parse(path.read_text())]

    def bodies(self):
        return [section.text for section in self.entries()]

    def turns(self):
        return [section.entry for section in self.entries()]

    def chat(self):
        return Chat(self)

    def ask_about(self, word):
        """One turn, in a conversation of its own."""
        return self.chat().turn(f"Where is the {word}?", "By the pond.")

    def finds(self, word):
        return [hit["id"] for hit in self.json("search", word, "--mode", "keyword")]

    def told(self):
        """All that a new session is told, and that its user sees."""
        return json.dumps(self.chat().fire("session_start"), ensure_ascii=False)

    def share(self, *flags):
        return self.json("share", "--yes", *flags)

    def unknown_to_git(self):
        """What differs from the last commit, ignored files too."""
        return self.git("status", "--short", "--ignored", "-uall").splitlines()


class Chat:
    """A Claude Code conversation: its transcript, and the hooks that the host would fire."""

    def __init__(self, project):
        self.project, self.session, self.key = project, str(uuid.uuid4()), ""
        self.path = Path.home() / ".claude/projects/shop" / f"{self.session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.at = "2026-03-20T14:30:05Z"

    def row(self, kind, content, **more):
        row = {
            "type": kind,
            "uuid": str(uuid.uuid4()),
            "sessionId": self.session,
            "timestamp": self.at,
        }
        row |= {
            "cwd": str(self.project.path),
            "message": {"role": kind, "content": content},
            **more,
        }
        return self.raw(row)

    def ask(self, text, **more):
        self.key = str(uuid.uuid4())
        return self.row("user", text, promptId=self.key, turnPromptId=self.key, **more)

    def say(self, text):
        return self.row("assistant", [{"type": "text", "text": text}])

    def tool(self, name, given, output="", failed=False, **more):
        call = str(uuid.uuid4())
        self.row("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}])
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self.row("user", [result], promptId=self.key, **more)

    def add(self, text, **more):
        """A message that is typed while the agent works."""
        queued = {"type": "queued_command", "commandMode": "prompt", "prompt": text, **more}
        return self.raw({"type": "attachment", "attachment": queued})

    def raw(self, row):
        with self.path.open("a") as file:
            file.write(json.dumps(row) + "\n")
        return self

    def bash(self, command, output="", failed=False):
        return self.tool("Bash", {"command": command}, output, failed)

    def fire(self, name, flags=(), python=BARE, env=None, **payload):
        common = {
            "session_id": self.session,
            "transcript_path": str(self.path),
            "cwd": str(self.project.path),
        }
        return self.project.hook(
            name, common | {"prompt_id": self.key} | payload, *flags, python=python, **env or {}
        )

    def stop(self, reply, **more):
        return self.say(reply).fire("stop", last_assistant_message=reply, **more)

    def end(self, reply):
        """The turn is stored without a hook's process, for a test that is about what follows."""
        importer.run(self.project.store, [self.say(reply).path])
        return self

    def turn(self, prompt, reply, *commands):
        self.ask(prompt)
        for command in commands:
            self.bash(command)
        self.stop(reply)
        return self

    def context(self, name, **payload):
        return self.fire(name, **payload).get("hookSpecificOutput", {}).get("additionalContext", "")

    def recall(self, prompt):
        self.key = str(uuid.uuid4())
        return self.context("user_prompt", prompt=prompt)

    def fork(self):
        other = Chat(self.project)
        shutil.copy(self.path, other.path)
        return other


def pointed(project, prompt, **state):
    """What the prompt hook would tell a conversation in this state."""
    branch = project.store.project.branches.feature
    at = pointers.situation(prompt, State(**state)._asdict(), branch, "daybook")

    def job(index):
        index.withhold_untrusted()
        told, _ = pointers.for_prompt(index.catalog, at, None, points=True)
        return told._replace(ids=list(told.ids))

    return refresh.using(project.store, [], job)
