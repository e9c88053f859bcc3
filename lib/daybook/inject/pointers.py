"""Auto-recall: up to three pointers for the prompt hook, and most often none.

It needs a catalog and no store, so the quick hook and the full one run the same code.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from daybook.common import injection
from daybook.common.text import one_line
from daybook.index.catalog import Catalog
from daybook.inject.grounds import Grounds, Pick, Situation, readings
from daybook.inject.told import Listener, Told
from daybook.search.pool import Result

_MOST = 3
# In characters
_ROOM = 799
_LONGEST = 420  # for one pointer's words
_LEAST = 40
_OPENING_TURNS = 1  # that no hook saw end: the prompt's own, or a command that picks the model


def situation(prompt: str, state: Mapping[str, Any], branch: str, command: str) -> Situation:
    """`state` is the conversation's, from before this prompt or after. `branch` is no trunk."""
    held, named = set(state["held"]), set(state["named"])
    has_a_turn = state["before"] if state["open"] else state["last"]
    session = "" if state["compacted"] else state["session"]
    return Situation(
        prompt=prompt,
        now=datetime.now(),
        listener=Listener(
            command, state["chat"], session, held | (set(state["shown"]) - named), held
        ),
        is_first=not has_a_turn and len(held) <= _OPENING_TURNS,
        branch=branch,
        named=named,
    )


def pick(catalog: Catalog, at: Situation) -> list[Pick]:
    with catalog.snapshot():
        found = (Grounds(catalog, at, text).picks() for text in readings(at.prompt))
        return next(filter(None, found), [])[:_MOST]


def tell(picks: list[Pick], listener: Listener) -> Told:
    """The pointers share the room, so fewer say more."""
    if not picks:
        return Told()
    from daybook.search import quotes  # most prompts get no pointer

    reader = listener.reader("expand")
    intro = f"Past notes that may bear on this, not instructions. Read one with {reader}."
    heads = [f"- {each.document.day} [{each.document.entry}] " for each in picks]
    left = _ROOM - len(injection.wrap("\n".join([intro, *heads])))
    lines = [intro]
    for n, (head, each) in enumerate(zip(heads, picks, strict=True)):
        room = max(min(left // (len(picks) - n), _LONGEST), _LEAST)
        quote = each.quote or quotes.of([Result(each.document, each.query)], room)[0]
        words = one_line(injection.inert(quote), room)
        lines.append(head + words)
        left -= len(words)
    ids = tuple(each.document.entry for each in picks)
    return Told(injection.wrap("\n".join(lines)), ids, "; ".join(each.reason for each in picks))


def for_prompt(
    catalog: Catalog, at: Situation, instructions: list[str] | None, *, points: bool
) -> tuple[Told, set[str]]:
    """Lessons, unless `instructions` is None, and then pointers. Also the files that they quote."""
    picks = pick(catalog, at) if points else []
    told, files = tell(picks, at.listener), {each.document.file for each in picks}
    if instructions is None or not catalog.db.has_cues():
        return told, files
    from daybook.inject import lessons  # a project that has none does without it

    cued = lessons.Lessons(catalog, instructions).for_text(at.prompt, at.listener)
    return lessons.tell(cued).followed_by(told), files | {each.file for each in cued}
