"""Coding tasks whose hidden test only a past conversation's last ruling can pass.

`prepare` leaves a folder for each task, with the project, what the hooks told, and a `daybook`
that counts its runs. A fresh agent then works there, and `score` runs the hidden tests.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from daybook.common import paths
from evaluation import history, projects
from evaluation.datasets import LABELS, Row
from evaluation.reflections import Answers
from evaluation.replay import Replay, git
from evaluation.report import isolate, table

_MEMORIES = ("none", "plain", "reflected")
_FOLDER = "/project"  # where the made-up conversations ran
_COMMANDS = "commands.log"


def _messages(turn: Row) -> Iterator[tuple[str, object]]:
    yield "user", turn["user"]
    calls: list[tuple[str, Row, Row]] = [
        ("Edit", {"file_path": f"{_FOLDER}/{path}"}, {}) for path in turn.get("edited", ())
    ]
    calls += [("Bash", {"command": run["command"]}, run) for run in turn.get("ran", ())]
    for n, (name, given, run) in enumerate(calls):
        result = {"content": run.get("output", ""), "is_error": run.get("failed", False)}
        yield "assistant", [{"type": "tool_use", "id": str(n), "name": name, "input": given}]
        yield "user", [{"type": "tool_result", "tool_use_id": str(n), **result}]
    yield "assistant", [{"type": "text", "text": turn["agent"]}]


def _write_transcript(name: str, conversation: Row, folder: Path) -> None:
    """As Claude Code would have."""
    session, start = (
        uuid.uuid5(uuid.NAMESPACE_OID, name),
        datetime.fromisoformat(conversation["at"]),
    )
    messages = (message for turn in conversation["turns"] for message in _messages(turn))
    common = {"sessionId": str(session), "cwd": _FOLDER, "gitBranch": conversation["branch"]}
    with (folder / f"{session}.jsonl").open("w", encoding="utf-8") as file:
        for n, (role, content) in enumerate(messages):
            row = {"type": role, "uuid": str(uuid.uuid5(session, str(n))), **common}
            row |= {"timestamp": (start + timedelta(seconds=20 * n)).isoformat()}
            print(json.dumps(row | {"message": {"role": role, "content": content}}), file=file)


def _remembering(arguments: argparse.Namespace, tasks: list[Row], work: Path) -> Path:
    """A project that has the tasks' conversations among the coding set's."""
    transcripts = work / f"{arguments.set}-transcripts"
    shutil.copytree(projects.unpacked(arguments.coding, work), transcripts, dirs_exist_ok=True)
    for task in tasks:
        for n, conversation in enumerate(task["conversations"]):
            _write_transcript(f"{task['name']} {n}", conversation, transcripts)
    past = history.load(transcripts, work / arguments.set)
    kept = [LABELS / "coding-reflections.jsonl", LABELS / "tasks-reflections.jsonl"]
    answers = Answers(kept, past, arguments.model) if arguments.memory == "reflected" else None
    folder = work / f"{arguments.set}-{arguments.memory}-store"
    replay = Replay(past, folder, answers)
    replay.run(sessions=())
    git(folder, "symbolic-ref", "HEAD", "refs/heads/main")
    replay.memory.index()
    return folder


def _hook(project: Path, name: str, **fields: str) -> str:
    payload = json.dumps({"session_id": project.parent.name, "cwd": str(project), **fields})
    command = [str(paths.ROOT / "bin/daybook"), "hook", name]
    done = subprocess.run(command, input=payload, cwd=project, capture_output=True, text=True)
    return str(
        json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")
    )


def _counting_command(folder: Path) -> None:
    """It runs in this process's throwaway home, whoever calls it."""
    variables = [f"{name}={value}" for name, value in os.environ.items()]
    command = ["env", "-i", *variables, sys.executable, str(paths.ROOT / "scripts/_boot.py")]
    log, project = (shlex.quote(str(folder / name)) for name in (_COMMANDS, "project"))
    script = f'#!/bin/sh\necho "$1" >> {log}\ncd {project}\nexec {shlex.join(command)} "$@"\n'
    (folder / "daybook").write_text(script)
    (folder / "daybook").chmod(0o700)


def _prepare(task: Row, files: dict[str, str], store: Path | None, folder: Path) -> str:
    """Returns what the hooks told."""
    project = folder / "project"
    shutil.rmtree(folder, ignore_errors=True)
    if store:
        shutil.copytree(store, project)
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
    told = []
    if store:
        _counting_command(folder)
        subprocess.run([folder / "daybook", "log"], check=True, capture_output=True)
        (folder / _COMMANDS).unlink()
        told = [
            _hook(project, "session_start"),
            _hook(project, "user_prompt", prompt=task["prompt"]),
        ]
    text = "\n\n".join([*told[:1], f"The user: {task['prompt']}", *told[1:]])
    text = re.sub(r"`[^`\s]*daybook ", f"`{folder / 'daybook'} ", text)
    (folder / "conversation.txt").write_text(text, encoding="utf-8")
    return "\n".join(told)


def _score(task: Row, folder: Path) -> tuple[str, bool, int]:
    test = folder / "project/test_hidden.py"
    test.write_text(task["test"], encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "-q", test.name]
    has_passed = not subprocess.run(command, cwd=test.parent, capture_output=True).returncode
    test.unlink()
    log = folder / _COMMANDS
    return task["name"], has_passed, len(log.read_text().splitlines()) if log.exists() else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("step", choices=("prepare", "score"))
    add("memory", choices=_MEMORIES, help="no daybook, daybook with no model, or with reflection")
    add("--work", type=Path, metavar="DIR", required=True, help="where the folders go")
    add("--coding", type=Path, metavar="DIR", help="the coding set's folder, for `prepare`")
    add("--set", choices=("blind", "development"), default="blind", help="tune on the second alone")
    add("--model", default="", metavar="COMMAND", help="answers what has no kept reflection")
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    work = arguments.work.resolve()
    isolate(work)
    data = json.loads((LABELS / f"tasks-{arguments.set}.json").read_text(encoding="utf-8"))
    tasks: list[Row] = data["tasks"]
    folders = [work / arguments.memory / f"{arguments.set}-{n + 1}" for n in range(len(tasks))]
    if arguments.step == "score":
        rows = list(map(_score, tasks, folders))
        total = ("All", sum(row[1] for row in rows), median(row[2] for row in rows))
        table(f"Tasks: {arguments.memory}", ["Task", "Passed", "Commands"], [*rows, total])
        return
    store = None if arguments.memory == "none" else _remembering(arguments, tasks, work)
    conveyed = []
    for task, folder in zip(tasks, folders, strict=True):
        told = _prepare(task, data.get("files", {}), store, folder)
        if "must" in task:
            conveyed.append((folder.name, all(re.search(f"(?i){m}", told) for m in task["must"])))
    if conveyed:
        table("The hooks gave the ruling", ["Task", "Given"], conveyed)
