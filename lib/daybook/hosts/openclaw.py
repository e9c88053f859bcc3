"""OpenClaw: the plugin passes each run's messages. Past ones are in a SQLite file per agent, or in older JSON Lines."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from daybook.common import limits, paths
from daybook.common.records import table
from daybook.hosts import rows
from daybook.hosts.rows import string
from daybook.hosts.turn import Conversation, Event, Row, Turn

NAME = "openclaw"
# Runs that a timer or the host began, and commands that the host answers itself.
_AUTOMATIC = re.compile(
    r"\[OpenClaw |\[cron:|Read HEARTBEAT\.md|Pre-compaction memory flush|A new session was started"
    r"|/(?:compact|new|reset|status|model|help|stop|think|usage)(?:\s|$)"
)


def home() -> Path:
    return paths.user_dir("OPENCLAW_STATE_DIR", ".openclaw")


def event(payload: Row) -> Event | None:
    context, given = table(payload.get("ctx")), table(payload.get("event"))
    automatic = context.get("trigger") in ("heartbeat", "cron", "memory") or ":subagent:" in string(
        context.get("sessionKey")
    )
    if automatic or not string(context.get("workspaceDir")):
        return None
    database = home() / "agents" / string(context.get("agentId")) / "agent/openclaw-agent.sqlite"
    conversation = Conversation(
        NAME, string(context.get("sessionId")), str(database), context["workspaceDir"]
    )
    messages = rows.blocks(given.get("messages"))
    last = max((n for n, message in enumerate(messages) if _prompt(message)), default=len(messages))
    key = string(context.get("runId"))
    found = list(_turns({"id": key, "run": key, "message": message} for message in messages[last:]))
    prompt = _prompt({"role": "user", "content": given.get("prompt")})
    return Event(conversation, key, "" if _AUTOMATIC.match(prompt) else prompt, turns=found)


def history() -> Iterator[Path]:
    yield from home().glob("agents/*/agent/openclaw-agent.sqlite")
    yield from home().glob("agents/*/sessions/*.jsonl*")


def conversations(path: Path) -> list[Conversation] | None:
    for row in rows.head(path, 1):
        if row.get("type") == "session" and "cwd" in row:
            return [
                Conversation(
                    NAME, string(row.get("id")) or path.stem, str(path), string(row["cwd"])
                )
            ]
    if not rows.has_table(path, "transcript_events"):
        return None
    sql = """SELECT session_id, event_json, min(seq) FROM transcript_events WHERE session_id NOT IN
             (SELECT session_id FROM session_windows
              WHERE session_key LIKE '%:subagent:%' OR session_key LIKE '%:cron:%')
             GROUP BY session_id"""
    return [
        Conversation(NAME, name, str(path), string(table(first).get("cwd")))
        for name, first, _ in rows.query(path, sql)
    ]


def _events(conversation: Conversation) -> Iterator[Row]:
    if ".jsonl" in Path(conversation.path).name:
        yield from (row for _, row in rows.jsonl(conversation.path))
    elif Path(conversation.path).is_file():
        sql = (
            "SELECT event_json, event_zstd FROM transcript_events WHERE session_id = ? ORDER BY seq"
        )
        for text, packed in rows.query(conversation.path, sql, conversation.session):
            yield table(_unpack(packed) if packed else text)


def _unpack(packed: bytes) -> bytes:
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(packed).read(limits.ROW_BYTES)
    except zstandard.ZstdError:
        return b""


def _prompt(message: Row) -> str:
    if message.get("role") != "user" or message.get("runtimeContextCarrier"):
        return ""
    text = rows.without(rows.text(message.get("content")), rows.OUR_TAG).strip()
    if text.startswith("Use the following explicitly referenced skills"):
        return text.partition("User request:\n")[2]
    return text


def _turns(events: Iterable[Row]) -> Iterator[Turn]:
    turn = None
    for row in events:
        message = table(row.get("message"))
        if prompt := _prompt(message):
            if turn:
                yield turn
            # The run's id is what a live event and a stored row have in common.
            key = string(row.get("run")) or string(message.get("idempotencyKey")).removesuffix(
                ":user"
            )
            at = rows.moment(message.get("timestamp") or row.get("timestamp"))
            turn = (
                None
                if _AUTOMATIC.match(prompt)
                else Turn(key or f"{row.get('id')}:{at and at.timestamp()}", prompt, at)
            )
        elif turn and message.get("role") == "assistant":
            if not turn.steps and (run := string(table(message.get("__openclaw")).get("runId"))):
                turn.key = turn.turn = run
            if rows.text(message.get("content")).strip() == "HEARTBEAT_OK":
                turn = None
                continue
            for block in rows.blocks(message.get("content")):
                if block.get("type") == "toolCall":
                    turn.call(
                        block.get("id"), rows.steps(block.get("name"), block.get("arguments"))
                    )
                elif block.get("text") != "NO_REPLY":
                    turn.say(string(block.get("text")))
        elif turn and message.get("role") == "toolResult":
            failed = message.get("isError") or table(message.get("details")).get("exitCode")
            output = re.sub(
                r"\s?\s?\(Command exited with code \d+\)$", "", rows.text(message.get("content"))
            )
            turn.result(message.get("toolCallId"), output, bool(failed))
    if turn:
        yield turn


def turns(conversation: Conversation, cursor: int = 0) -> Iterator[Turn]:
    return _turns(_events(conversation))
