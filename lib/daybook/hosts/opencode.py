"""OpenCode: one SQLite file of sessions, messages and parts. Older versions kept the same records as JSON files."""

import os
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from daybook.common import paths
from daybook.common.records import read_table, table
from daybook.hosts import rows
from daybook.hosts.rows import string
from daybook.hosts.turn import Conversation, Event, Row, Turn

NAME = "opencode"


def home() -> Path:
    return paths.user_dir("XDG_CONFIG_HOME", ".config") / "opencode"


def _data() -> Path:
    return paths.user_dir("XDG_DATA_HOME", ".local/share") / "opencode"


def _databases() -> list[Path]:
    chosen = os.environ.get("OPENCODE_DB")
    return [
        path
        for path in ([_data() / chosen] if chosen else sorted(_data().glob("opencode*.db")))
        if path.is_file()
    ]


def event(payload: Row) -> Event | None:
    session, path = string(payload.get("sessionID")), ""
    for database in _databases():
        for (parent,) in list(
            rows.query(database, "SELECT parent_id FROM session WHERE id = ?", session)
        ):
            if parent:
                return None
            path = str(database)
    conversation = Conversation(NAME, session, path, string(payload.get("directory")))
    return Event(conversation, prompt=_prompt(rows.blocks(payload.get("parts"))))


def history() -> Iterator[Path]:
    yield from _databases()
    yield from _data().glob("storage/session/*/ses_*.json")


def conversations(path: Path) -> list[Conversation] | None:
    if (
        path.name.startswith("ses_")
        and path.suffix == ".json"
        and "directory" in (info := read_table(path))
    ):
        return (
            []
            if info.get("parentID")
            else [Conversation(NAME, path.stem, str(path), string(info["directory"]))]
        )
    if not rows.has_table(path, "part"):
        return None
    found = rows.query(
        path, "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_created"
    )
    return [Conversation(NAME, session, str(path), directory) for session, directory in found]


def _messages(conversation: Conversation, since: int) -> Iterator[tuple[str, Row, list[Row]]]:
    path = Path(conversation.path)
    if path.suffix == ".json":
        storage = path.parent.parent.parent
        for file in sorted((storage / "message" / conversation.session).glob("*.json")):
            parts = sorted((storage / "part" / file.stem).glob("*.json"))
            yield file.stem, read_table(file), [read_table(part) for part in parts]
    elif path.is_file():
        sql = """SELECT m.id, m.data, p.data FROM message m LEFT JOIN part p ON p.message_id = m.id
                 WHERE m.session_id = ? AND m.time_created >= ? ORDER BY m.time_created, m.id, p.id"""
        for (name, data), group in groupby(
            rows.query(path, sql, conversation.session, since), lambda row: row[:2]
        ):
            yield name, table(data), [table(row[2]) for row in group]


def _prompt(parts: list[Row]) -> str:
    text = rows.text(
        [part for part in parts if part.get("type") == "text" and not part.get("synthetic")]
    )
    # A skill command is stored as the skill's whole body, then its folder, then any arguments it had no place for.
    if skill := re.search(r"\nBase directory for this skill: (.+)\n(?:Relative paths.*\n?)?", text):
        return f"/{skill[1].rstrip('/').rpartition('/')[2]} {text[skill.end() :].strip()}".strip()
    return text


def turns(conversation: Conversation, cursor: int = 0) -> Iterator[Turn]:
    turn = None
    for name, message, parts in _messages(conversation, cursor):
        created = table(message.get("time")).get("created")
        if (
            message.get("role") == "user"
            and (prompt := _prompt(parts))
            and isinstance(created, int)
        ):
            if turn:
                yield turn
            # A fork gives every message a new id, and keeps its time and text.
            turn = Turn(
                f"{created}:{prompt}", prompt, rows.moment(created), turn=name, cursor=created
            )
        elif turn and message.get("summary") is True:
            turn.pause()
        elif turn and message.get("role") == "assistant":
            for part in parts:
                if part.get("type") == "text" and not part.get("synthetic"):
                    turn.say(string(part.get("text")))
                elif part.get("type") == "tool":
                    state = table(part.get("state"))
                    failed = state.get("status") == "error" or bool(
                        table(state.get("metadata")).get("exit")
                    )
                    turn.call(name, rows.steps(part.get("tool"), state.get("input")))
                    turn.result(name, string(state.get("output") or state.get("error")), failed)
    if turn:
        yield turn
