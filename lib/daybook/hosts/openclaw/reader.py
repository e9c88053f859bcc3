"""From OpenClaw's messages to turns: a turn is one run, however many messages the user sent."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from daybook.common.records import string, strings
from daybook.hosts import rows, tools
from daybook.hosts.openclaw import words
from daybook.hosts.turn import Conversation, Row, Turn

DATABASE = "agent/openclaw-agent.sqlite"
_EVENTS = "SELECT event_json, event_zstd FROM transcript_events WHERE session_id = ? ORDER BY seq"
_EXIT_NOTE = r"\s?\s?\(Command exited with code \d+\)$"
_DENIED = "Exec denied ("


def stored_turns(conversation: Conversation) -> Iterator[Turn]:
    return _joined(_turns(_stored_events(conversation)))


def last_run(run: str, messages: list[Row]) -> list[Turn]:
    """The turn that has just ended, out of the whole context that the plugin is given."""
    events = ({"run": run, "message": message} for message in messages[_run_start(run, messages) :])
    return list(_joined(_turns(events)))


def _run_start(run: str, messages: list[Row]) -> int:
    """Back from the last message of the user's, to where the agent had last finished."""
    start = len(messages)
    for n, message in reversed(list(enumerate(messages))):
        if _is_users(message):
            start = n
        elif start < len(messages) and _ended_an_earlier_run(message, run):
            break
    return start


def _is_users(message: Row) -> bool:
    return message.get("role") == "user" and not message.get("runtimeContextCarrier")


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


def _turns(events: Iterable[Row]) -> Iterator[Turn]:
    """One for each message of the user's."""
    turn = None
    for event in events:
        message = rows.table(event.get("message"))
        if _is_users(message):
            begun = _begin(event, message)
            if not begun and event.get("run"):  # the host's own message, within a person's run
                continue
            if turn:
                yield turn
            turn = begun
        elif turn and rows.text(message.get("content")).strip() == "HEARTBEAT_OK":
            turn = None
        elif turn and message.get("role") == "assistant":
            if not turn.steps and _run_of(message):
                turn.key = turn.turn = _run_of(message)
            _assistant(turn, message)
        elif turn and message.get("role") == "toolResult":
            _result(turn, message)
    if turn:
        yield turn


def _begin(event: Row, message: Row) -> Turn | None:
    said = words.read(message)
    if not said:
        return None
    at = rows.moment(message.get("timestamp") or event.get("timestamp"))
    # The run's id is what a live event and a stored row have in common.
    run = string(event.get("run")) or string(message.get("idempotencyKey")).removesuffix(":user")
    return Turn(run or f"{event.get('id')}:{at and at.timestamp()}", "\n\n".join(said), at)


def _joined(turns: Iterable[Turn]) -> Iterator[Turn]:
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


def _assistant(turn: Turn, message: Row) -> None:
    for block in rows.blocks(message.get("content")):
        if block.get("type") == "toolCall":
            tools.record_call(turn, block.get("id"), block.get("name"), block.get("arguments"))
        elif block.get("text") != "NO_REPLY":
            turn.say(string(block.get("text")))


def _result(turn: Turn, message: Row) -> None:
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
        if output.startswith(_DENIED):
            turn.not_run(call_id)
