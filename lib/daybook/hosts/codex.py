"""Codex: rollout files. Current ones describe each finished item; older ones hold only the model's own messages."""

import re
from collections.abc import Iterator
from pathlib import Path

from daybook.common import paths
from daybook.common.records import table
from daybook.hosts import rows
from daybook.hosts.rows import string
from daybook.hosts.turn import Conversation, Event, Row, Step, Turn

NAME = "codex"
_INJECTED = (
    "<environment_context>",
    "<user_instructions>",
    "<skill>",
    "<turn_aborted>",
    "<user_shell_command>",
    "<subagent_notification>",
    "# AGENTS.md instructions",
)


def home() -> Path:
    return paths.user_dir("CODEX_HOME", ".codex")


def event(payload: Row) -> Event | None:
    if payload.get("agent_id"):
        return None
    session, path, cwd, key, prompt, reply = (
        string(payload.get(name))
        for name in (
            "session_id",
            "transcript_path",
            "cwd",
            "turn_id",
            "prompt",
            "last_assistant_message",
        )
    )
    return Event(Conversation(NAME, session, path, cwd), key, prompt, reply)


def history() -> Iterator[Path]:
    for folder in ("sessions", "archived_sessions"):
        yield from (home() / folder).rglob("rollout-*.jsonl")


def conversations(path: Path) -> list[Conversation] | None:
    for row in rows.head(path, 1):
        meta = table(row.get("payload")) if row.get("type") == "session_meta" else row
        if meta is not row or ("instructions" in row and "id" in row):
            if meta.get("thread_source") == "subagent" or "subagent" in table(meta.get("source")):
                return []
            return [
                Conversation(
                    NAME, string(meta.get("id")) or path.stem, str(path), string(meta.get("cwd"))
                )
            ]
    return None


def _item(turn: Turn, item: Row) -> None:
    kind, failed = (
        item.get("type"),
        item.get("status") in ("failed", "declined") or bool(item.get("exit_code")),
    )
    if kind == "AgentMessage":
        turn.say(rows.text(item.get("content")))
    elif kind == "CommandExecution":
        turn.steps.append(
            Step(
                "run",
                rows.shell_text(item.get("command")),
                string(item.get("aggregated_output")),
                failed,
            )
        )
    elif kind == "FileChange":
        turn.steps += [Step("edit", path, failed=failed) for path in table(item.get("changes"))]
    elif kind == "UserMessage":  # sent while the agent was working
        turn.prompt += f"\n\n{rows.text(item.get('content'))}"


def _older_item(turn: Turn, item: Row) -> None:
    kind = item.get("type")
    if kind == "message" and item.get("role") == "assistant":
        turn.say(rows.text(item.get("content")))
    elif kind in ("function_call", "custom_tool_call"):
        turn.call(
            item.get("call_id"),
            rows.steps(item.get("name"), item.get("arguments") or item.get("input")),
        )
    elif kind in ("function_call_output", "custom_tool_call_output"):
        wrapped = table(item.get("output"))
        output = string(wrapped.get("output")) or rows.text(item.get("output"))
        code = re.search(r"(?:Exit code:|exited with code) (\d+)", output[:300])
        failed = table(wrapped.get("metadata")).get("exit_code") or (code and code[1] != "0")
        turn.result(
            item.get("call_id"), output.partition("Output:\n")[2] if code else output, bool(failed)
        )


def turns(conversation: Conversation, cursor: int = 0) -> Iterator[Turn]:
    turn = None
    itemised = False  # whether this turn has finished items, which make its raw messages redundant
    task, task_offset, started = "", 0, None
    git: Row = {}
    for offset, row in rows.jsonl(conversation.path, cursor):
        payload = table(row.get("payload")) or row
        kind, item = payload.get("type"), table(payload.get("item"))
        started = rows.moment(row.get("timestamp")) or started
        git = table(payload.get("git")) or git
        raw = (
            rows.text(payload.get("content"))
            if kind == "message" and payload.get("role") == "user"
            else ""
        )
        new = None
        if kind == "task_started":
            task, task_offset = string(payload.get("turn_id")), offset
        elif (
            kind == "item_completed"
            and item.get("type") == "UserMessage"
            and not (turn and itemised and turn.key == task)
        ):
            key = string(payload.get("turn_id")) or task or f"{conversation.session}:{offset}"
            turn = (
                None if turn and turn.key == key else turn
            )  # replaces the one begun from the raw message
            new, itemised = (
                Turn(key, rows.text(item.get("content")), started, cursor=task_offset),
                True,
            )
        elif raw and not raw.lstrip().startswith(_INJECTED) and not (turn and turn.key == task):
            key = task or f"{conversation.session}:{offset}"
            new, itemised = Turn(key, raw, started, cursor=task_offset if task else offset), False
        elif turn and kind == "item_completed" and itemised:
            _item(turn, item)
        elif turn and kind == "oversize":
            turn.steps.append(Step("tool", rows.OVERSIZE))
        elif turn and not itemised and (not task or turn.key == task):
            _older_item(turn, payload)
        if new:
            if turn:
                yield turn
            turn = new
            turn.branch, turn.commit = string(git.get("branch")), string(git.get("commit_hash"))[:7]
    if turn:
        yield turn
