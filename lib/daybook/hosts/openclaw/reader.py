"""From OpenClaw's messages to turns: a turn is one run, however many messages the user sent."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from daybook.common import records
from daybook.common.records import string, strings
from daybook.errors import DaybookError
from daybook.hosts import rows, tools
from daybook.hosts.openclaw import chats, words
from daybook.hosts.turn import Conversation, RawStep, RawTurn, Row, entry_id

DATABASE = "agent/openclaw-agent.sqlite"
_EVENTS = "SELECT event_json, event_zstd FROM transcript_events WHERE session_id = ? ORDER BY seq"
_REWINDS = """
    SELECT 1 FROM transcript_events WHERE session_id = ? AND event_json LIKE '%"type":"leaf"%'
"""
_SESSIONS_OF_KEY = "SELECT session_id FROM session_windows WHERE session_key = ?"
_KEY_OF_SESSION = "SELECT session_key FROM session_windows WHERE session_id = ?"
_WRAPPER = "tool_call"  # most tools are called through this one
_TURNS_COMPLETED = 5
_EXIT_NOTE = r"\s?\s?\(Command exited with code \d+\)$"
_DENIED = "Exec denied ("


def listed_key(folder: Path, session: str) -> str:
    """Older versions name each conversation's key in a list beside the transcripts."""
    for key, listed in records.read_table(folder / "sessions.json").items():
        if records.table(listed).get("sessionId") == session:
            return key
    return ""


def key_of(conversation: Conversation) -> str:
    path = Path(conversation.path)
    if rows.is_jsonl(path):
        return listed_key(path.parent, conversation.session)
    found = rows.query(path, _KEY_OF_SESSION, conversation.session) if path.is_file() else []
    return next((string(key) for (key,) in found), "")


def stored_turns(conversation: Conversation, key: str) -> Iterator[RawTurn]:
    return _joined(_turns(conversation, key, _stored_events(conversation)))


def last_model(conversation: Conversation) -> str:
    """As PROVIDER/MODEL. The host signs its own notices with its name."""
    messages = (rows.table(event.get("message")) for event in _stored_events(conversation))
    used = [each for each in messages if each.get("provider") not in (None, "openclaw")]
    return f"{used[-1]['provider']}/{string(used[-1].get('model'))}" if used else ""


def live_turns(
    conversation: Conversation, key: str, run: str, messages: list[Row], source: Row
) -> list[RawTurn]:
    """What a run that has just ended adds. The plugin is given the whole context."""
    if source.get("kind", words.FROM_A_PERSON) != words.FROM_A_PERSON:
        # Such as a subagent's report, which completes an earlier turn.
        return _stored_if_readable(conversation, key)[-_TURNS_COMPLETED:]
    events = ({"run": run, "message": message} for message in messages[_run_start(run, messages) :])
    turns = list(_joined(_turns(conversation, key, events)))
    if turns and _has_rewinds(conversation):
        stored = _stored_if_readable(conversation, key)
        turns[0].takes_back = [name for turn in stored for name in turn.takes_back]
    return turns


def _stored_if_readable(conversation: Conversation, key: str) -> list[RawTurn]:
    """Its large rows need a package, and a live turn must not wait on the file."""
    try:
        return list(stored_turns(conversation, key))
    except (DaybookError, ImportError):
        return []


def _has_rewinds(conversation: Conversation) -> bool:
    with suppress(DaybookError):
        return bool(list(rows.query(conversation.path, _REWINDS, conversation.session)))
    return False


def _run_start(run: str, messages: list[Row]) -> int:
    for n, message in enumerate(messages):
        if run and message.get("idempotencyKey") == f"{run}:user":
            return n
    # Else back from the user's last message, to where the agent had last finished.
    start = len(messages)
    for n, message in reversed(list(enumerate(messages))):
        if _is_users(message):
            start = n
        elif start < len(messages) and _ended_an_earlier_run(message, run):
            break
    return start


def _is_users(message: Row) -> bool:
    return message.get("role") == "user" and not message.get("runtimeContextCarrier")


def _ends_a_heartbeat(message: Row) -> bool:
    said = rows.text(message.get("content")) if message.get("role") == "assistant" else ""
    return said.strip() == "HEARTBEAT_OK"


def _run_of(message: Row) -> str:
    return string(rows.table(message.get("__openclaw")).get("runId"))


def _ended_an_earlier_run(message: Row, run: str) -> bool:
    if message.get("role") != "assistant":
        return False
    if _run_of(message):
        return _run_of(message) != run
    calls = [block for block in rows.blocks(message.get("content")) if block.get("name")]
    return not calls or message.get("stopReason") in ("aborted", "error")


def _stored_events(conversation: Conversation) -> Iterator[Row]:
    path = Path(conversation.path)
    if rows.is_jsonl(path):
        yield from (row for _, row in rows.jsonl(path))
    elif path.is_file():
        for text, packed in rows.query(path, _EVENTS, conversation.session):
            yield rows.table(rows.unpack(packed) if packed else text)


def _turns(conversation: Conversation, key: str, events: Iterable[Row]) -> Iterator[RawTurn]:
    """One for each message of the user's."""
    turn = None
    begun: list[RawTurn] = []
    begun_by_row: dict[str, int] = {}
    for event in events:
        message = rows.table(event.get("message"))
        if _is_users(message):
            new = _begin(event, message)
            if new or not event.get("run"):  # else the host has spoken within a person's run
                if turn:
                    yield turn
                turn = new
            if new:
                new.chat = chats.of_message(key, message)
                begun.append(new)
        elif turn and _ends_a_heartbeat(message):
            turn = None
        elif turn and event.get("type") == "leaf":  # a rewind, to the row that it names
            kept = begun_by_row.get(string(event.get("targetId")), 0)
            turn.takes_back += [entry_id(conversation.host, lost.key) for lost in begun[kept:]]
            del begun[kept:]
        elif turn:
            _add_message(turn, message, conversation)
        begun_by_row[string(event.get("id"))] = len(begun)
    if turn:
        yield turn


def _add_message(turn: RawTurn, message: Row, conversation: Conversation) -> None:
    role = message.get("role")
    if role == "assistant":
        if not turn.steps and _run_of(message):
            turn.key = turn.turn = _run_of(message)
        _assistant(turn, message)
    elif role == "toolResult":
        details = rows.table(message.get("details"))
        if message.get("toolName") == _WRAPPER:
            message = message | rows.table(details.get("result"))
        _result(turn, message)
        child = string(rows.table(message.get("details")).get("childSessionKey"))
        if child and not rows.is_jsonl(Path(conversation.path)):
            turn.delegated += _subagent_steps(conversation, child)


def _subagent_steps(parent: Conversation, key: str) -> list[RawStep]:
    work = RawTurn(key, "", None)
    with suppress(DaybookError, ImportError):  # the parent's turn is kept all the same
        for (session,) in list(rows.query(parent.path, _SESSIONS_OF_KEY, key)):
            for event in _stored_events(parent._replace(session=session)):
                _add_message(work, rows.table(event.get("message")), parent)
    return work.steps + work.delegated


def _begin(event: Row, message: Row) -> RawTurn | None:
    said = words.read(message)
    if not said:
        return None
    at = rows.moment(message.get("timestamp") or event.get("timestamp"))
    # The run's id is what a live event and a stored row have in common.
    run = string(event.get("run")) or string(message.get("idempotencyKey")).removesuffix(":user")
    run = string(rows.table(message.get("__openclaw")).get("steerTargetRunId")) or run
    return RawTurn(run or f"{event.get('id')}:{at and at.timestamp()}", "\n\n".join(said), at)


def _joined(turns: Iterable[RawTurn]) -> Iterator[RawTurn]:
    first = None
    for turn in turns:
        if first and first.key == turn.key:
            first.continue_with(turn)
            continue
        if first:
            yield first
        first = turn
    if first:
        yield first


def _assistant(turn: RawTurn, message: Row) -> None:
    if turn.last_words:  # it had finished, and something has woken it
        turn.pause()
    for block in rows.blocks(message.get("content")):
        if block.get("type") == "toolCall":
            name, given = block.get("name"), rows.table(block.get("arguments"))
            if name == _WRAPPER:
                name, given = (
                    string(given.get("id")).rpartition(":")[2],
                    rows.table(given.get("args")),
                )
            tools.record_call(turn, block.get("id"), name, given)
        elif block.get("text") != "NO_REPLY":
            turn.say(string(block.get("text")))


def _result(turn: RawTurn, message: Row) -> None:
    call_id, details = message.get("toolCallId"), rows.table(message.get("details"))
    output = re.sub(_EXIT_NOTE, "", rows.text(message.get("content")))
    if details.get("status") == "answered":
        given = rows.table(rows.table(details.get("answers")).get("answers"))
        chosen = ("; ".join(strings(answer)) for answer in given.values())
        turn.answer(call_id, dict(zip(turn.questions(call_id), chosen, strict=False)))
    elif output.startswith(_DENIED) and "user-denied" in output.partition(")")[0]:
        turn.refuse(call_id, "")
    else:
        turn.result(call_id, output, bool(message.get("isError") or details.get("exitCode")))
        if output.startswith(_DENIED) or details.get("status") == "skipped":
            turn.not_run(call_id)
