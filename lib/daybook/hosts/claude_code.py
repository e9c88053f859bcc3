"""Claude Code: JSON Lines with one row for each block of a message."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from daybook.common import paths
from daybook.common.records import table
from daybook.hosts import rows
from daybook.hosts.rows import string
from daybook.hosts.turn import Conversation, Event, Row, Step, Turn

NAME = "claude-code"
# Rows in the user's name that no user wrote. After the first kind the agent may go on with the same turn.
_RESUMES = ("<task-notification>", "<bash-input>", "Stop hook feedback:", "<teammate-message")
_NOISE = (
    "<local-command-",
    "<bash-std",
    "[Request interrupted",
    "Operation stopped by hook",
    "Caveat: The messages",
)
_WRAPPERS = (
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "user-prompt-submit-hook",
)


def home() -> Path:
    return paths.user_dir("CLAUDE_CONFIG_DIR", ".claude")


def event(payload: Row) -> Event | None:
    # The payload's cwd follows the agent's `cd`; the variable stays at the launch folder.
    cwd = os.environ.get("CLAUDE_PROJECT_DIR") or string(payload.get("cwd"))
    conversation = Conversation(
        NAME, string(payload.get("session_id")), string(payload.get("transcript_path")), cwd
    )
    prompt = string(payload.get("prompt"))
    prompt = "" if prompt.startswith(_RESUMES) else _prompt(prompt)
    return Event(
        conversation,
        string(payload.get("prompt_id")),
        prompt,
        string(payload.get("last_assistant_message")),
    )


def history() -> Iterator[Path]:
    return home().glob("projects/*/*.jsonl")


def conversations(path: Path) -> list[Conversation] | None:
    head = rows.head(path, 60)
    for row in head:
        if row.get("type") in ("user", "assistant") and "message" in row:
            session = string(row.get("sessionId")) or path.stem
            # A fork begins with rows that carry its parent's id, and the host names each file by its own.
            session = path.stem if re.fullmatch(r"[0-9a-f-]{36}", path.stem) else session
            return (
                []
                if row.get("isSidechain")
                else [Conversation(NAME, session, str(path), string(row.get("cwd")))]
            )
    return (
        []
        if any("sessionId" in row or "leafUuid" in row or "snapshot" in row for row in head)
        else None
    )


def _prompt(text: str) -> str:
    for tag in _WRAPPERS:
        text = rows.without(text, tag)
    text = text.partition("\nIf you need specific details from before exiting plan mode")[0].strip()
    if text.startswith("<command-") and (name := re.search(r"<command-name>([^<]*)", text)):
        arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0]
        return f"{name[1]} {arguments}".strip()
    return text


def _assistant(turn: Turn, row: Row) -> None:
    message = table(row.get("message"))
    if row.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
        return
    for block in rows.blocks(message.get("content")):
        if block.get("type") == "text" and block.get("text") != "No response requested.":
            turn.say(string(block.get("text")))
        elif block.get("type") == "tool_use":
            turn.call(block.get("id"), rows.steps(block.get("name"), block.get("input")))


def turns(conversation: Conversation, cursor: int = 0) -> Iterator[Turn]:
    turn = None
    for offset, row in rows.jsonl(conversation.path, cursor, (b'"user"', b'"assistant"')):
        if row.get("isSidechain") or row.get("isCompactSummary"):
            continue
        if turn and row.get("type") == "oversize":
            turn.steps.append(Step("tool", rows.OVERSIZE))
        if turn and row.get("type") == "assistant":
            _assistant(turn, row)
        if row.get("type") != "user":
            continue
        content = rows.blocks(table(row.get("message")).get("content"))
        results = [block for block in content if block.get("type") == "tool_result"]
        text = (
            ""
            if results
            else _prompt(rows.text(content)) or "[image]" * any("source" in b for b in content)
        )
        resumes = text.startswith(_RESUMES) or row.get("promptSource") == "system"
        if text and not (resumes or row.get("isMeta") or text.startswith(_NOISE)):
            if turn:
                yield turn
            uuid = string(row.get("uuid")) or f"{conversation.session}:{offset}"
            # A fork rewrites promptId, and keeps turnPromptId and uuid.
            key = string(row.get("turnPromptId")) or uuid
            turn = Turn(key, text, rows.moment(row.get("timestamp")), turn=uuid, cursor=offset)
            turn.branch = "" if row.get("gitBranch") == "HEAD" else string(row.get("gitBranch"))
        if turn:
            turn.aliases.add(string(row.get("promptId")))
            if resumes:
                turn.pause()
            for block in results:
                output = rows.without(rows.text(block.get("content")), "system-reminder")
                turn.result(block.get("tool_use_id"), output, bool(block.get("is_error")))
    if turn:
        yield turn
