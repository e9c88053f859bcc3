"""Gemini CLI's files: a folder for each project, and in it a log for each conversation."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from daybook.common import files, limits, paths, records
from daybook.common.records import string, strings
from daybook.hosts import comments, rows
from daybook.hosts.gemini import words
from daybook.hosts.turn import Row

_OPENING_ROWS = 60
_BLANK_BYTES = 1 << 18  # a longer log is taken to have a turn in it


def home() -> Path:
    return paths.user_dir("GEMINI_CLI_HOME", "") / ".gemini"


def log(
    path: Path | str, start: int = 0, wanted: tuple[bytes, ...] = ()
) -> Iterator[tuple[int, Row]]:
    """Each row with its offset. An older file is one object, and a message's offset its number."""
    if str(path).endswith(".json"):
        return islice(enumerate(rows.blocks(_whole(Path(path)).get("messages"))), start, None)
    return rows.jsonl(path, start, wanted)


def _whole(path: Path) -> Row:
    return rows.table(files.read(path, limits.ROW_BYTES).text)


def header(path: Path) -> Row:
    """Empty if the file is not a conversation's."""
    opening = [_whole(path)] if path.match("session-*.json") else rows.head(path, 1)
    return next((row for row in opening if row.keys() >= {"sessionId", "projectHash"}), {})


def project(path: Path, project_hash: str) -> str:
    """Where a conversation ran. Its log has only the hash of that path."""
    for folder in _possible_projects(path):
        if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
            return folder
    return _marked_project(path.parent.parent)


def _marked_project(kept: Path) -> str:
    return files.read(kept / ".project_root").text.strip()


def _possible_projects(path: Path) -> Iterator[str]:
    yield _marked_project(path.parent.parent)
    yield from _projects()
    yield from map(str, (Path.cwd(), *Path.cwd().parents))
    for _, row in islice(log(path), _OPENING_ROWS):
        if row.get("type") == "user":  # the host's first message lists the working folders
            yield from re.findall(r"(?m)^  - (.+)$", words.text_of(row.get("content")))
        for call in rows.blocks(row.get("toolCalls")):
            given = rows.table(call.get("args"))
            named = string(given.get("file_path") or given.get("absolute_path"))
            yield from map(str, Path(named).parents)


def _projects() -> Row:
    return rows.table(records.read_table(home() / "projects.json").get("projects"))


def kept_for(project: Path) -> list[Path]:
    """The host's folder for a project, if it has one."""
    name = string(_projects().get(os.path.normcase(project)))
    return [home() / "tmp" / name] if re.fullmatch(r"[\w-]+", name) else []


def distrusts(project: Path) -> bool:
    """Whether the user has said so. About a folder that no rule covers, the host will ask."""
    path = Path(os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or home() / "trustedFolders.json")
    rules = rows.table(comments.without(files.read(path).text))
    for named in sorted(rules, key=len, reverse=True):  # the longest that covers it decides
        folder = Path(named).parent if rules[named] == "TRUST_PARENT" else Path(named)
        if project.resolve().is_relative_to(folder.resolve()):
            return bool(rules[named] == "DO_NOT_TRUST")
    return False


def is_blank(path: str) -> bool:
    """Whether the model has no prompt before it. The host takes a cancelled one back."""
    found = rows.locate(path)
    if not found or found.stat().st_size > _BLANK_BYTES:
        return False
    prompts: list[str] = []
    for _, row in log(path, 0, (b'"user"', b'"removeIds"', b'"$rewindTo"')):
        removed = strings(rows.table(row.get("$patch")).get("removeIds"))
        prompts = [name for name in prompts if name not in removed]
        if row.get("$rewindTo") in prompts:
            del prompts[prompts.index(row["$rewindTo"]) :]
        if row.get("type") == "user" and words.read(words.text_of(row.get("content"))).text:
            prompts.append(string(row.get("id")))
    return not prompts


def defines_local_agent(project: Path, name: str) -> bool:
    named = rf"(?m)^name: *['\"]?{re.escape(name)}['\"]? *$"
    definitions = []
    for path in (*project.glob(".gemini/agents/*.md"), *home().glob("agents/*.md")):
        with suppress(OSError, files.UnreadableError):
            definitions.append(files.read(path).text)
    if any(name in text and "agent_card" in text for text in definitions):
        return False
    return any(re.search(named, text) for text in definitions)
