"""What a model is given of a conversation. It holds no tool output, and keeps to a budget."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from daybook import llm
from daybook.capture.cleaning import Cleaner
from daybook.common import sentences
from daybook.common.text import cut, one_line, plain, shares
from daybook.hosts.turn import Conversation
from daybook.index.timeline import Timeline
from daybook.reflect import context
from daybook.reflect.due import Due, mark_of
from daybook.store import handovers
from daybook.store.entry import Entry

# In bytes, which follow tokens more closely than characters do
TURNS_ROOM = 14_000
_MOST_OF_A_TURN = 6_000  # without its reply
# In characters
_TYPED = 1_500
_PASTED = 400
_PLAN = 1_200
_OCCASION = 200
_COMMAND = 80
_LEAST_REPLY = 200
_MOST_REPLY = 1_500
_LAST_REPLY = 2_500

_FILES = 6
_MOST_TURNS = 80
_REMARKS = {"message": "added", "answer": "answered", "refusal": "refused"}


class Material(NamedTuple):
    about: Conversation
    turns: tuple[str, ...]  # those that it has
    mark: str
    instructions: str
    text: str


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _within(text: str, room: int) -> str:
    """`room` is in bytes."""
    return cut(text, room * len(text) // max(_size(text), 1))


def _indented(text: str) -> str:
    """So that nothing in it can pass for a turn's head or another speaker's, or end a paste."""
    lines = filter(str.strip, re.sub(r"(?i)<(?=\s*/?\s*pasted)", "‹", plain(text)).splitlines())
    return "\n  ".join(" ".join(line.split()) for line in lines)


def message(text: str) -> str:
    """One of the user's, with what they pasted marked."""
    return "\n  ".join(
        _indented(cut(part, _TYPED))
        if is_own
        else f"<pasted>{_indented(cut(part, _PASTED))}</pasted>"
        for part, is_own in sentences.by_writer(text)
    )


def _asked(turn: Entry) -> Iterator[str]:
    who = "Script" if turn.anchor.scripted else "User"
    if turn.prompt:
        yield f"{who}: {message(turn.prompt)}"
    for remark in turn.remarks:
        about = f" ({_indented(one_line(remark.about, _OCCASION))})" if remark.about else ""
        yield f"{who} {_REMARKS[remark.kind]}{about}: {message(remark.text)}"
    if turn.plan:
        yield f"The agent's plan, approved: {_indented(cut(turn.plan, _PLAN))}"
    yield from _done(turn)


def _done(turn: Entry) -> Iterator[str]:
    if turn.edits:
        yield f"Edited {_indented(', '.join(turn.edits[:_FILES]))}"
    for run in turn.commands:  # a failure without the pass after it would mislead
        outcome = "Failed" if run.failed else "Ran"
        yield f"{outcome} `{_indented(one_line(run.text, _COMMAND))}`"
    if turn.commits:
        yield "Committed"


def _head(turn: Entry) -> str:
    return _within("\n".join([f"[{turn.id}] {turn.day}", *_asked(turn)]), _MOST_OF_A_TURN)


def _reply(turn: Entry, room: int) -> str:
    """Its end gets as much room as its start: that is what a "yes" answers."""
    text = _indented(turn.reply)
    half = room * len(text) // max(_size(text), 1) // 2
    if _size(text) > room:
        text = f"{text[:half]} […] {text[len(text) - half :]}"
    return f"\nThe agent: {text}" if text else ""


def fitting(turns: list[Entry]) -> list[Entry]:
    """As many of the first as one call takes."""
    room = TURNS_ROOM
    for count, turn in enumerate(turns[:_MOST_TURNS]):
        room -= _size(_head(turn) + _reply(turn, _LEAST_REPLY))
        if room < 0:
            return turns[:count]
    return turns[:_MOST_TURNS]


def _turns(turns: list[Entry]) -> str:
    heads = list(map(_head, turns))
    most = [*(_MOST_REPLY for _ in turns[1:]), _LAST_REPLY]
    wants = [min(_size(_indented(turn.reply)), n) for turn, n in zip(turns, most, strict=True)]
    rooms = shares(wants, TURNS_ROOM - sum(map(_size, heads)))
    return "\n\n".join(map(lambda head, turn, room: head + _reply(turn, room), heads, turns, rooms))


def _so_far(timeline: Timeline, due: Due, before: list[Entry]) -> Iterator[str]:
    entry = timeline.handover(due.session) if due.progress.read else None
    if entry:
        lines = handovers.parse(entry.anchor, entry.heading, entry.text).lines
        yield f"# The note so far\n{_indented(_within(' '.join(lines), _MOST_REPLY))}"
    for turn in before[-1:]:
        yield f"# The last reply before these turns{_reply(turn, _MOST_REPLY // 2)}"


def of(timeline: Timeline, due: Due) -> Material:
    """Of the first turns that are unread."""
    every = timeline.conversations([due.session])
    unread = set(due.unread)
    turns = fitting([turn for turn in every if turn.id in unread])
    branch = one_line(turns[-1].anchor.branch, _OCCASION)
    parts = [
        *context.sections(timeline, turns),
        *_so_far(timeline, due, every[: every.index(turns[0])]),
        f"# The conversation\nsession: {one_line(due.session, _OCCASION)}\nbranch: {branch}",
        _turns(turns),
    ]
    # A hand may have put a secret into a journal, or into the project's instructions.
    text = Cleaner(timeline.store, Conversation()).redact("\n\n".join(parts))
    ids = tuple(turn.id for turn in turns)
    last = turns[-1].anchor
    transcript = timeline.store.project.folder / os.path.expanduser(last.transcript)
    about = Conversation(last.host, due.session, str(transcript) if last.transcript else "")
    mark = mark_of(due.turns[: max(map(due.turns.index, ids)) + 1])
    return Material(about, ids, mark, llm.prompt("reflect").strip(), text)
