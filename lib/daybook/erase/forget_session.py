"""`forget --session`: a whole conversation at once, by the same steps as one entry."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from daybook import hosts
from daybook.capture import state
from daybook.common.text import counted
from daybook.erase import forget
from daybook.errors import DaybookError
from daybook.hosts.turn import entry_id
from daybook.index import sessions
from daybook.index.catalog import Filter
from daybook.index.refresh import Index
from daybook.search import expand
from daybook.store import copies, sources
from daybook.store.entry import LEARNED
from daybook.store.store import Store


class Preview(NamedTuple):
    session: str
    entries: list[str]
    shared: list[str]  # the entries that it repeats from a conversation that it was forked from
    whole: forget.Preview


def preview(index: Index, start: str, chat: str = "") -> Preview:
    """With a `chat`, only a conversation that was held wholly in it is known."""
    store = index.store
    session = sessions.resolve(start, _known(index, start, chat))
    rows = index.catalog.newest(Filter(session=session), sys.maxsize)
    entries = list(
        dict.fromkeys(row.entry for row in reversed(rows) if not sources.is_learned(row.file))
    )
    found = [place for entry in entries for place in expand.locate(index, entry)]
    if chat and any(place.section.anchor.chat != chat for place in found):
        raise DaybookError("a part of that conversation was held outside this chat")
    paths = {place.section.anchor.transcript for place in found}
    turns = dict.fromkeys(_every_turn(store, session, paths))
    others = [name for name in turns if name not in entries]
    shared = [name for name in others if index.catalog.find(name)]
    whole = forget.preview_of(store, found, (name for name in others if name not in shared))
    return Preview(session, entries, shared, whole)


def _known(index: Index, start: str, chat: str) -> Iterator[str]:
    yield from index.catalog.sessions(start, Filter(chat=chat))
    if chat:
        return
    waiting = map(state.read, state.every_file(index.store))  # its only turn may not have ended
    yield from (each.session for each in waiting if each.prompt)
    stem = copies.name(start).removesuffix(".jsonl")
    for file in copies.names(index.store):  # its entries may have been deleted by hand
        if file.startswith(stem):
            yield from (copy.session for copy in copies.read(index.store, file)[:1])


def _every_turn(store: Store, session: str, transcripts: set[str]) -> Iterator[str]:
    """Also the turns that no hook has captured yet, so that none does later."""
    yield from (copy.id for copy in copies.read(store, copies.name(session)))
    live = state.read(state.file_of(store, session))
    if live.key:
        yield entry_id(live.host, live.key)
    for name in filter(None, {live.path, *transcripts}):
        path = store.project.folder / os.path.expanduser(name)
        with suppress(OSError, DaybookError, ImportError):  # then `import` cannot read it either
            held = hosts.conversations(path) if path.is_file() else None
            for conversation in (each for each in held or () if each.session == session):
                turns = hosts.get(conversation.host).turns(conversation)
                yield from (entry_id(conversation.host, turn.key) for turn in turns)


def describe(shown: Preview) -> str:
    title = f"The conversation {shown.session}, with {counted(len(shown.entries), 'turn')}:"
    parts = [
        f"[{section.anchor.id or section.heading}] in {edit.place.shown}\n{section.text}"
        for edit in shown.whole.edits
        if not edit.place.is_copy
        for section in edit.sections
        if section.anchor.kind not in LEARNED
    ]
    return "\n\n".join([title, *parts, *forget.what_goes_too(shown.whole)])


def carry_out(index: Index, shown: Preview) -> list[str]:
    """Returns where traces remain."""
    store, file = index.store, copies.name(shown.session)
    remains = forget.carry_out(index, shown.whole)
    with store.writing():
        if not copies.read(store, file):  # else a turn has ended since the question was asked
            store.folder.remove(file)
    if shown.shared:
        turns = f"{counted(len(shown.shared), 'turn')} that it shares with another conversation"
        remains.append(f"{turns}: {', '.join(shown.shared)}")
    return remains
