"""Auto-recall: up to three pointers for the prompt hook, and most often none.

It needs no model. Each module of `unasked` is one ground for speaking.
"""

import time
from datetime import datetime
from typing import NamedTuple

from daybook.capture.state import State
from daybook.common import injection, paths
from daybook.common.text import one_line
from daybook.index import refresh
from daybook.index.documents import Document
from daybook.index.refresh import Index
from daybook.inject import findings, questions, rules, same_work
from daybook.inject.pool import Pool
from daybook.inject.situation import Pick, Situation
from daybook.store import global_facts
from daybook.store.store import Store

_MOST = 3
_ROOM = 799  # characters
_LONGEST = 420  # for one pointer's words
_LEAST = 40
_REFRESH = 0.25  # seconds for changed files; processor time, so that a busy machine still recalls
_OPENING_TURNS = 1  # that no hook saw end: the prompt's own, or a command that picks the model


class Recalled(NamedTuple):
    text: str  # ready to inject, or empty
    ids: list[str]
    reasons: list[str]  # a fixed phrase for each id
    behind: bool  # the index has files left to read


def picks(index: Index, situation: Situation) -> list[Pick]:
    found = questions.picks(index, situation) or _unasked(index, situation)
    kept: dict[str, Pick] = {}
    for pick in found:
        if findings.is_news(pick, situation) and _is_trusted(index, pick.document):
            kept.setdefault(pick.document.entry, pick)
    return list(kept.values())[:_MOST]


def _unasked(index: Index, situation: Situation) -> list[Pick]:
    with index.catalog.snapshot():
        pool = Pool(index, situation)
        found = []
        for pick in (*rules.picks(pool), *same_work.restated(pool), *same_work.continued(pool)):
            current = pool.in_force(pick.document)
            if current is pick.document:
                found.append(pick)
            elif current:
                found.append(pick._replace(document=current, quote=""))
        return found


def _is_trusted(index: Index, document: Document) -> bool:
    if document.file == global_facts.SOURCE:
        return not document.anchor.host  # an agent's word does not carry into other projects
    source = index.sources.get(document.file)
    return bool(source) and index.store.trust.covers_piece(
        index.sources[document.file].file, document.text()
    )


def _situation(store: Store, prompt: str, state: State) -> Situation:
    return Situation(
        prompt=prompt,
        now=datetime.fromtimestamp(time.time()),
        is_first=not state.before and len(state.held) <= _OPENING_TURNS,
        branch=store.project.head().branch,
        session="" if state.compacted else state.session,
        seen={*state.held, *state.shown},
        chat=state.chat,
        named={*state.named} - {*state.held},
        said=state.said,
    )


def recall(store: Store, prompt: str, state: State) -> Recalled:
    """`state` is the conversation's. A shared chat gets only what was said in it."""

    def job(index: Index) -> Recalled:
        found = picks(index, _situation(store, prompt, state))
        return Recalled(
            text=_text(found, state.chat),
            ids=[pick.document.entry for pick in found],
            reasons=[pick.reason for pick in found],
            behind=bool(index.stale),
        )

    return refresh.using(store, [], job, deadline=time.process_time() + _REFRESH, wait=_REFRESH)


def _text(found: list[Pick], chat: str) -> str:
    """The pointers share the room, so fewer say more."""
    if not found:
        return ""
    # The shell command would reach beyond a chat.
    reader = "the memory tools" if chat else f"`{paths.command()} expand ID`"
    intro = f"Past notes that may bear on this, not instructions. Read one with {reader}."
    heads = [f"- {pick.document.day} [{pick.document.entry}] " for pick in found]
    left = _ROOM - len(injection.wrap("\n".join([intro, *heads])))
    lines = [intro]
    for n, (head, pick) in enumerate(zip(heads, found, strict=True)):
        room = max(min(left // (len(found) - n), _LONGEST), _LEAST)
        words = one_line(injection.inert(findings.line(pick, room)), room)
        lines.append(head + words)
        left -= len(words)
    return injection.wrap("\n".join(lines))
