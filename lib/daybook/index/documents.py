"""What the index holds for an entry.

Keywords are scored on a whole document, and meaning on each of its chunks.
"""

import os
import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from datetime import date
from typing import NamedTuple

from daybook.index import chunks, terms, truncated_text, user_text
from daybook.index.chunks import Chunk
from daybook.store import copies, note_names, outline, sources
from daybook.store.entry import Anchor
from daybook.store.journal import Section
from daybook.store.sources import Source
from daybook.store.store import Store

_CHUNKS = 8  # a longer section becomes several documents
_CUT_CHUNKS = 3
_CUT_POSITION = -2  # beside no turn of the conversation
TRUNKS = ("main", "master", "trunk", "develop")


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
    said: str = ""  # the user's own words. A divided entry has them all in its first document
    is_dated: bool = True  # else `at` is only the day on which its file was saved
    labels: str = ""  # a note's name, title and tags. They give keywords, and are not kept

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


def chat_of(anchor: Anchor) -> str:
    """The shared chat that may see an entry. Only a turn has one."""
    return anchor.chat if anchor.is_turn else ""


def _own_name(source: Source) -> str:
    """Without what only says where a store lies, or whose copy of a note it is."""
    inner = sources.inner(source.name)
    return sources.note_of(inner) or inner or source.name


def _thread(section: Section) -> str:
    """A fact stands alone. Entries with no anchor belong with those under the same heading."""
    return section.anchor.session or section.anchor.id or f"#{section.group}"


def _day(text: str) -> str:
    try:
        return str(date.fromisoformat(text))
    except ValueError:
        return ""


class Reader:
    """Reads one file, and makes documents only of the sections that the index does not have."""

    def __init__(self, store: Store, source: Source, old_copies: Mapping[str, str]) -> None:
        """`old_copies` is `Reading.copies` from the last time."""
        self._store = store
        self._source = source
        self._old_copies = old_copies
        self._size = store.settings.index.chunk_size
        self._middles = truncated_text.Reader(store)
        self._reading = Reading(set(), {}, {})
        self._outline = outline.read(source.file)
        self._named_day = note_names.day_of_file(source.name) or self._outline.day
        self._labels = (
            f"{note_names.subject_of_file(_own_name(source))} {self._outline.labels}".strip()
        )
        self._saved_day = str(date.fromtimestamp(os.stat(source.path).st_mtime))

    def read(self, forgotten: Container[str], known: Mapping[str, int]) -> Reading:
        """`known` has the stamps in the index, each with the places that it takes in a thread."""
        known_by_key = {stamp.partition(" ")[0]: stamp for stamp in known}
        positions: Counter[str] = Counter()
        for section in self._outline.sections:
            if forgotten and chunks.is_forgotten(section, self._size, forgotten):
                continue
            thread = _thread(section)
            key = self._key(section, positions[thread])
            stamp = self._stamp(section, key, known_by_key.get(key))
            if stamp in known:
                self._reading.unchanged.add(stamp)
                positions[thread] += known[stamp]
                continue
            whole = self._document(section, key, positions[thread])
            found = list(_divided(whole, _CHUNKS))
            positions[thread] += len(found)
            if stamp != key:
                found += self._cut_documents(section, whole)
            self._reading.changed[stamp] = found
        return self._reading

    def _key(self, section: Section, position: int) -> str:
        place = (self._source.name, section.start_line, section.body_line, section.group, position)
        day = self._stated_day(section) or self._saved_day
        about = repr((place, day, self._size, section.heading, tuple(section.anchor)))
        return chunks.digest("\n".join([about + self._labels_of(section), *section.lines]))

    def _labels_of(self, section: Section) -> str:
        """A journal's name says nothing about a turn or a fact in it."""
        return "" if section.anchor.session or section.anchor.id else self._labels

    def _stamp(self, section: Section, key: str, old_stamp: str | None) -> str:
        """The key, and where the journal cut a text, the version of the turn's copy."""
        is_cut = old_stamp != key if old_stamp else truncated_text.has_any(section)
        if not is_cut:
            return key
        file, signatures = copies.name(section.anchor.session), self._reading.copies
        if file not in signatures:
            signatures[file] = truncated_text.signature(self._store, file)
        if old_stamp and signatures[file] == self._old_copies.get(file):
            return old_stamp
        return f"{key} {self._middles.version(section)}"

    def _stated_day(self, section: Section) -> str:
        return self._named_day or _day(section.anchor.at[:10])

    def _when(self, section: Section) -> str:
        """A journal's name gives the day. A note with no date has that of its last change."""
        day = self._stated_day(section)
        if not day:
            return self._saved_day
        clock = re.search(r"\b\d\d:\d\d(?::\d\d)?", section.anchor.at[11:] or section.heading)
        return f"{day}T{clock[0]}" if clock else day

    def _document(self, section: Section, key: str, position: int) -> Document:
        names = chunks.names(section, self._size)
        return Document(
            key=key,
            file=self._source.name,
            entry=names.name,
            name=names.name,
            fingerprint=names.fingerprint,
            heading=section.heading[: chunks.HEADING_LENGTH],
            anchor=section.anchor,
            at=self._when(section),
            thread=_thread(section),
            position=position,
            wing=self._source.wing or section.anchor.wing,
            edited=section.entry.edits,
            chunks=chunks.split(section, self._size),
            said=user_text.of_section(section),
            is_dated=bool(self._stated_day(section)),
            labels=self._labels_of(section),
        )

    def _cut_documents(self, section: Section, whole: Document) -> list[Document]:
        cut = whole._replace(chunks=self._middles.chunks(section, self._size), is_cut=True)
        return [
            part._replace(
                position=_CUT_POSITION, said=user_text.of_chunks(part.anchor, part.chunks)
            )
            for part in _divided(cut, _CUT_CHUNKS)
        ]


def _divided(whole: Document, most: int) -> Iterator[Document]:
    for n, start in enumerate(range(0, len(whole.chunks), most)):
        part = whole.chunks[start : start + most]
        key = chunks.digest(" ".join([whole.key, str(n), *(chunk.hash for chunk in part)]))
        said = "" if n else whole.said
        yield whole._replace(key=key, position=whole.position + n, chunks=part, said=said)


def _words(document: Document) -> list[str]:
    text = chunks.searchable(document.heading, document.text())
    if document.anchor.branch not in TRUNKS and not document.is_cut:
        text += f"\n{document.anchor.branch}"  # it names the task
    return terms.words(f"{text}\n{document.labels}")


def keywords(documents: list[Document]) -> list[str]:
    """Each document's terms.

    A term has a space on both sides, so that ranking can count terms and phrases as substrings.
    """
    return _spaced([_words(document) for document in documents])


def users_keywords(documents: list[Document]) -> list[str]:
    """The same, of the user's own words alone."""
    return _spaced([terms.words(chunks.searchable("", document.said)) for document in documents])


def _spaced(word_lists: list[list[str]]) -> list[str]:
    return [f" {' '.join(found)} " for found in terms.stored(word_lists)]
