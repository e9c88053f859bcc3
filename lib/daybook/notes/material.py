"""Entries as material for notes and summaries, and the check that a line rests on them."""

import re
from functools import cache
from typing import NamedTuple

from daybook import llm
from daybook.common.text import cut
from daybook.index import chunks, refresh
from daybook.index.catalog import Filter
from daybook.index.documents import Document
from daybook.index.refresh import Index
from daybook.search import expand
from daybook.store import global_facts, outline, sources
from daybook.store.entry import Entry
from daybook.store.journal import CITATION, Section
from daybook.store.store import Store

_MOST = 2000
_ID_ROOM = 24  # characters that a listing adds to each text
_LEAST_ROOM = 300


class Item(NamedTuple):
    id: str
    at: str
    kind: str  # the anchor's, else "turn" or "note"
    session: str
    text: str
    source: str
    entry: Entry  # only a turn in the store's journals has `user_words`


def load(
    store: Store, where: Filter, ids: list[str] | None = None, most: int = _MOST
) -> dict[str, Item]:
    """The newest entries that are trusted and in force, oldest first; or those with these ids."""

    def job(index: Index) -> dict[str, Item]:
        with index.catalog.snapshot():
            found = _newest(index, where, most) if ids is None else _named(index, ids)
            replaced = index.catalog.successors()
        sections_of = cache(lambda file: _sections(index, file))
        items = {}
        for name, document in found.items():
            if document.entry in replaced or sources.note_of(sources.inner(document.file)):
                continue
            if document.file == global_facts.SOURCE:  # what is made from these items may be shared
                continue
            section = sections_of(document.file).get(document.fingerprint)
            if not section or section.anchor.rewound:
                continue
            if store.trust.covers_piece(index.sources[document.file].file, section.text):
                items[name] = _item(name, document, section)
        return items

    return refresh.using(store, [], job)


def _newest(index: Index, where: Filter, most: int) -> dict[str, Document]:
    rows = index.catalog.newest(where._replace(unasked=True), most)
    return {row.entry: index.catalog.document(row.id) for row in reversed(rows)}


def _named(index: Index, ids: list[str]) -> dict[str, Document]:
    found = {}
    for name in ids:
        if numbers := expand.numbers(index, name):
            document = index.catalog.document(numbers[0])
            is_id = name in (document.name, document.fingerprint)  # else it is a chunk's hash
            found[name if is_id else document.entry] = document
    return found


def _sections(index: Index, file: str) -> dict[str, Section]:
    """By fingerprint, each in its highest revision."""
    if file not in index.sources:  # another process has just indexed it
        return {}
    size = index.store.settings.index.chunk_size
    sections = outline.read(index.sources[file].file).sections
    sections.sort(key=lambda section: section.anchor.rank)
    return {chunks.names(section, size).fingerprint: section for section in sections}


def _item(name: str, document: Document, section: Section) -> Item:
    anchor = section.anchor
    # Anyone can write a turn's anchor into a note of the repository's.
    is_turn = anchor.is_turn and sources.inner(document.file).startswith("memory/")
    entry = section.entry
    if anchor.is_turn and not is_turn:
        entry = Entry(anchor, text=section.text)
    kind = "turn" if is_turn else anchor.kind or "note"
    return Item(
        name,
        document.at,
        kind,
        f"{document.file} {document.thread}",
        section.text,
        document.file,
        entry,
    )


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


def fault(line: str, items: dict[str, Item]) -> str:
    """Why a line cannot be kept, or nothing."""
    if not cited(line):
        return "it cites no entry. End it with the entry's id in square brackets"
    if unknown := [name for name in cited(line) if name not in items]:
        return f"there is no current entry {unknown[0]}"
    grounds = " ".join(f"{items[name].at} {items[name].text}" for name in cited(line))
    if names := llm.invented(uncited(line), grounds):
        return f"the entries that it cites do not mention {names[0]!r}"
    return ""
