"""What the user typed: not a teammate, a shared chat, a slash command, a fork's copy or a paste."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from daybook.notes.learning import cues
from daybook.store import sources
from daybook.store.entry import Anchor, Entry, Remark
from daybook.store.store import Store
from daybook.work import wording
from daybook.work.shelf import Shelf
from daybook.work.turns import Turn

# In characters
_TYPED = 1000  # a longer message is mostly pasted
_RETYPED = 200  # nobody types so much twice, word for word

# A line that a program printed, or that comes from a document.
_PASTED_LINE = re.compile(
    r"\s*(?:#{1,6} |\*\*[^*]+\*\*(?::|\s*$)|\*\*[^*]+:\*\*|//|/\*"
    r"|[❯⎿⏺•│$<{\[|]|---|===|@@|diff --|\d{4}-\d\d-\d\d|Traceback"
    r"|(?:\w+ )?(?:WARN|ERR|INFO|DEBUG|FAIL|FATAL)|(?i:\w*(?:error|warning)|fatal|hint|help):"
    r"|[A-Z]+-?\d+ [A-Z]+:|\S+\.\w+:\d+|.*\b(?:High|Medium|Low)(?: Severity|:))"
)
# What follows a colon after such words is somebody else's.
_SOURCE = (
    r"(?<!\bi )(?<!\bwe )\b(?:says?|said|wrote|writes|left|posted|sent|suggests?|suggested|reads"
    r"|feedback|reviewer|bot|output|printed|pasted?|copied|quote|summari[sz]e|translate|proofread"
    r"|(?:their|its|this|these|following) (?:\w+ )?(?:readme|docs?|guide|comments?|review|text)"
    r"|from (?:the|their|a|an)|(?:got|get|getting|seeing|see|check|at|about|on|is) this)\b"
)
# After these, only if it begins on a line of its own.
_PRESENTING = r"\b(?:error|warning|here'?s|here is|check|look|thoughts|think|mean)\b"
_UP_TO_COLON = r"(?![^:\n]*\b(?:rules?|conventions?):)(?:(?!\. )[^:\n]){0,60}"
_INTRODUCTION = re.compile(
    rf"{_SOURCE}{_UP_TO_COLON}(?::\s|\?\s*\n|\n\n)|{_PRESENTING}{_UP_TO_COLON}[:?]\s*\n",
    re.IGNORECASE,
)


class Message(NamedTuple):
    entry_id: str
    conversation: str
    seconds: float
    text: str
    kind: str = ""  # a remark's; empty for a prompt
    about: str = ""  # the agent's words: the question that was answered, or what was refused
    opens: bool = False  # its conversation


def is_own(store: Store, anchor: Anchor, source: str) -> bool:
    """In a chat or a teammate's turn, somebody else may have spoken."""
    return not anchor.chat and sources.is_users(store, source, anchor.author)


def of_store(store: Store) -> list[Message]:
    """Oldest first."""

    @cache
    def is_own_talk(author: str, source: str) -> bool:
        return is_own(store, Anchor(author=author), source)

    turns = [
        turn
        for day in Shelf(store, unasked=True).days()
        for turn in day
        if turn.anchor.is_turn and is_own_talk(turn.anchor.author, turn.source)
    ]
    return list(_once_each(sorted(turns, key=lambda turn: turn.seconds)))


def _once_each(turns: Iterable[Turn]) -> Iterator[Message]:
    """A fork repeats a turn under the same key, or at least with the same time."""
    seen: set[tuple[str, str]] = set()
    begun: set[str] = set()
    for turn in turns:
        for message in of_entry(turn.entry, turn.id, turn.seconds):
            marks = {(message.text, mark) for mark in (turn.anchor.turn, turn.anchor.at) if mark}
            if len(message.text) > _RETYPED:
                marks.add((message.text, ""))
            if seen.isdisjoint(marks):
                yield message._replace(opens=not message.kind and message.conversation not in begun)
            seen |= marks
        begun.add(turn.anchor.session)


def of_entry(entry: Entry, entry_id: str, seconds: float = 0) -> Iterator[Message]:
    remarks: list[tuple[str, Remark]] = [("", Remark("message", entry.prompt))]
    remarks += [(remark.kind, remark) for remark in entry.remarks]
    for kind, remark in remarks:
        if text := typed(remark.text):
            yield Message(entry_id, entry.anchor.session, seconds, text, kind, remark.about)


def typed(message: str) -> str:
    """As far as the first sign of a paste, and without what is fenced or quoted."""
    if wording.request(message) != message.strip():
        return ""
    unfenced = "\n".join(message.replace('"""', "```").split("```")[::2])
    lines = []
    for line in unfenced.split("\n"):
        if _PASTED_LINE.match(line):
            break
        if not line.lstrip().startswith(">"):
            lines.append(line)
    text = "\n".join(lines).strip().replace("’", "'")
    text = re.sub(r"\*\*(\w[\w ']*)\*\*", r"\1", text)
    text = cues.QUOTATION.sub(_as_one_sentence, text)
    if introduction := _INTRODUCTION.search(text[:_TYPED]):
        text = text[: introduction.end()]
    return text if len(text) <= _TYPED else _beside_a_paste(text)


def _as_one_sentence(quotation: re.Match[str]) -> str:
    """So that no part of it is read without its quotation marks."""
    return re.sub(r"[.!?]*\n\s*|[.!?]+ ", ", ", quotation[0])


def _beside_a_paste(text: str) -> str:
    """No document says "from now on", and the user's own words come first or last."""
    found = list(wording.sentences(text))
    ends = [each for each in (found[0], found[-1]) if re.match("(?i)(?:always|never) ", each)]
    return "\n".join(each for each in found if each in ends or re.search("(?i)from now on", each))
