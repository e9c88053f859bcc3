"""What the index holds for an entry.

Keywords are scored on a whole document, and meaning on each of its chunks.
"""

import os
import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from daybook.index import chunks, middles, terms
from daybook.index.chunks import Chunk
from daybook.store import copies, journal
from daybook.store.entry import Anchor
from daybook.store.journal import Section
from daybook.store.sources import Source
from daybook.store.store import Store

_CHUNKS = 8  # a longer section becomes several documents
_CUT_CHUNKS = 3
_CUT_POSITION = -2  # beside no turn of the conversation
_TRUNKS = ("main", "master", "trunk", "develop")


class Document(NamedTuple):
    key: str  # changes with the text, its place or its anchor
    file: str
    entry: str  # the id that is given out: `name`, or `fingerprint` while there is a twin
    name: str
    fingerprint: str
    heading: str
    anchor: Anchor
    at: str  # a date, with the time where it is known
    thread: str  # the conversation within this file, or the group of sections
    position: int  # within the thread
    wing: str
    edited: tuple[str, ...]
    chunks: list[Chunk]
    is_cut: bool = False  # it holds text that the journal cut from the entry

    @property
    def day(self) -> str:
        return self.at[:10]

    def text(self) -> str:
        return "\n".join(chunk.text for chunk in self.chunks)


class Reading(NamedTuple):
    """A file's sections, each under a stamp that changes with all that its documents rest on."""

    unchanged: set[str]
    changed: dict[str, list[Document]]
    copies: dict[str, str]  # the signature of each transcript copy that holds a cut text


def revision(anchor: Anchor) -> int:
    """Where one id stands in several places, the highest revision is the entry."""
    return int(anchor.revision[:9]) if anchor.revision.isdecimal() else 0


def chat_of(anchor: Anchor) -> str:
    """The shared chat that may see an entry. Only a turn has one."""
    return anchor.chat if anchor.is_turn else ""


def _day_in_name(source: Source) -> str:
    found = re.search(r"\d{4}-\d\d-\d\d", source.name.rpartition("/")[2])
    return found[0] if found else ""


def _when(source: Source, section: Section, named_day: str) -> str:
    """A journal's name gives the day. A note with no date has that of its last change."""
    stated_day, stated_time = section.anchor.at[:10], section.anchor.at[11:]
    clock = re.search(r"\b\d\d:\d\d(?::\d\d)?", stated_time or section.heading)
    for text in (named_day, stated_day):
        with suppress(ValueError):
            day = date.fromisoformat(text)
            return f"{day}T{clock[0]}" if clock else str(day)
    return str(date.fromtimestamp(os.stat(source.path).st_mtime))


def _thread(section: Section) -> str:
    """A fact stands alone. Entries with no anchor belong with those under the same heading."""
    return section.anchor.session or section.anchor.id or f"#{section.group}"


def read(
    store: Store, source: Source, forgotten: Container[str], known: Mapping[str, int]
) -> Reading:
    """`known` has the stamps in the index, each with the number of places it takes in a thread."""
    size = store.settings.index.chunk_size
    named_day = _day_in_name(source)
    cut_texts = middles.Reader(store)
    reading = Reading(set(), {}, {})
    positions: Counter[str] = Counter()
    for section in journal.read(source.file):
        if chunks.is_forgotten(section, size, forgotten):
            continue
        thread, at = _thread(section), _when(source, section, named_day)
        place = (source.name, section.start_line, section.body_line, thread, positions[thread])
        about = repr((place, at, size, section.heading, tuple(section.anchor)))
        stamp = key = chunks.digest("\n".join([about, *section.lines]))
        if is_cut := middles.has_any(section):
            copy_file = copies.name(section.anchor.session)
            reading.copies.setdefault(copy_file, middles.signature(store, copy_file))
            stamp = chunks.digest(key + reading.copies[copy_file])
        if stamp in known:
            reading.unchanged.add(stamp)
            positions[thread] += known[stamp]
            continue
        whole = _document(source, section, size, key, at, positions[thread])
        found = list(_divided(whole, _CHUNKS))
        positions[thread] += len(found)
        if is_cut:
            cut = whole._replace(chunks=cut_texts.chunks(section, size), is_cut=True)
            found += [part._replace(position=_CUT_POSITION) for part in _divided(cut, _CUT_CHUNKS)]
        reading.changed[stamp] = found
    return reading


def _document(
    source: Source, section: Section, size: int, key: str, at: str, position: int
) -> Document:
    names = chunks.names(section, size)
    return Document(
        key=key,
        file=source.name,
        entry=names.name,
        name=names.name,
        fingerprint=names.fingerprint,
        heading=section.heading[: chunks.HEADING_LENGTH],
        anchor=section.anchor,
        at=at,
        thread=_thread(section),
        position=position,
        wing=source.wing or section.anchor.wing,
        edited=section.entry.edits,
        chunks=chunks.split(section, size),
    )


def _divided(whole: Document, most: int) -> Iterator[Document]:
    for n, start in enumerate(range(0, len(whole.chunks), most)):
        part = whole.chunks[start : start + most]
        key = chunks.digest(" ".join([whole.key, str(n), *(chunk.hash for chunk in part)]))
        yield whole._replace(key=key, position=whole.position + n, chunks=part)


def _words(document: Document) -> list[str]:
    text = chunks.searchable(document.heading, document.text())
    if document.anchor.branch not in _TRUNKS and not document.is_cut:
        text += f"\n{document.anchor.branch}"  # it names the task
    return terms.words(text)


def keywords(documents: list[Document]) -> list[str]:
    """Each document's terms.

    A term has a space on both sides, so that ranking can count terms and phrases as substrings.
    """
    stemmed = terms.stem([_words(document) for document in documents])
    return [f" {' '.join(found)} " for found in stemmed]
