"""Entries as material for notes and summaries, and the check that a line rests on them."""

import re
from collections.abc import Iterator

from daybook import llm
from daybook.common.text import cut
from daybook.index import refresh
from daybook.index.catalog import Filter
from daybook.index.refresh import Index
from daybook.index.timeline import Timeline
from daybook.search import expand
from daybook.store import bullets, global_facts, sources
from daybook.store.entry import Entry
from daybook.store.journal import CITATION
from daybook.store.store import Store

_MOST = 2000
_ID_ROOM = 24  # characters that a listing adds to each text
_LEAST_ROOM = 300


def load(store: Store, where: Filter, ids: list[str] | None = None) -> dict[str, Entry]:
    """The newest entries that are trusted and in force, oldest first; or those with these ids."""

    def job(index: Index) -> dict[str, Entry]:
        timeline = Timeline(index, unasked=True, with_chats=ids is not None)
        if ids is None:
            return {entry.id: entry for entry in timeline.newest(where, _MOST)}
        names = dict(_entry_ids(index, ids))
        found = {entry.id: entry for entry in timeline.named(set(names.values()))}
        return {name: found[entry_id] for name, entry_id in names.items() if entry_id in found}

    found = refresh.using(store, [], job)
    return {name: entry for name, entry in found.items() if _is_material(entry.source)}


def _is_material(source: str) -> bool:
    """What is made from it may be shared, which a global fact never is."""
    is_derived = sources.note_of(sources.inner(source)) or sources.is_learned(source)
    return source != global_facts.SOURCE and not is_derived


def _entry_ids(index: Index, names: list[str]) -> Iterator[tuple[str, str]]:
    """By the name under which each may be cited, which a chunk's hash is not."""
    for name in names:
        for document in map(index.catalog.document, expand.numbers(index, name)[:1]):
            is_id = name in (document.name, document.fingerprint)
            yield name if is_id else document.entry, document.entry


def text_of(entry: Entry) -> str:
    return bullets.render(entry) if entry.conversation or entry.anchor.id else entry.text


def listing(texts: dict[str, str], room: int) -> str:
    """As many of the newest as fit."""
    each = max(room // max(len(texts), 1) - _ID_ROOM, _LEAST_ROOM)
    fitting = room // (each + _ID_ROOM)
    newest = list(texts.items())[-fitting:]
    return "\n\n".join(f"[{name}] {cut(text, each)}" for name, text in newest)


def cited(line: str) -> list[str]:
    return re.findall(CITATION, line)


def uncited(line: str) -> str:
    return re.sub(rf" ?{CITATION}", "", line).strip()


def wording_of(line: str) -> str:
    """A note's line without its bullet and its citations."""
    return uncited(line).removeprefix("- ").removeprefix("* ")


def fault(line: str, items: dict[str, Entry]) -> str:
    """Why a line cannot be kept, or nothing."""
    if not cited(line):
        return "it cites no entry. End it with the entry's id in square brackets"
    if unknown := [name for name in cited(line) if name not in items]:
        return f"there is no current entry {unknown[0]}"
    grounds = " ".join(f"{items[name].minute} {text_of(items[name])}" for name in cited(line))
    if names := llm.invented(uncited(line), grounds):
        return f"the entries that it cites do not mention {names[0]!r}"
    return ""
