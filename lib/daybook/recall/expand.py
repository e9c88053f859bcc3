"""Layer two: one whole entry, read from the markdown itself."""

import re
from typing import Any, NamedTuple

from daybook.common.text import cut, one_line
from daybook.errors import DaybookError, UsageError
from daybook.index import chunks, documents
from daybook.index.chunks import Chunk
from daybook.index.documents import Document
from daybook.index.refresh import Index
from daybook.store import outline, personal, renamed, sources, tombstones
from daybook.store.entry import Anchor
from daybook.store.journal import Section
from daybook.store.sources import Source

_LONGEST = 40_000  # characters
_QUOTED_NAME = 80
_ALWAYS_GIVEN = (  # the anchor's keys that the JSON has even when they are empty
    *("session", "turn", "transcript", "host", "branch", "commit", "at", "author", "wing"),
    *("kind", "replaces", "check", "rewound"),
)


class UnknownEntryError(DaybookError):
    """No entry has this id, or none any longer."""


class Found(NamedTuple):
    id: str
    date: str
    source: Source
    section: Section
    tombstone: str  # the id to record so that only this text is hidden, and never its twin


class Expanded(NamedTuple):
    anchor: Anchor
    id: str
    chunk_hash: str
    content: str
    source: str
    heading: str
    start_line: int
    end_line: int
    date: str
    wing: str
    superseded_by: str
    remote: bool
    is_global: bool = False

    def to_json(self) -> dict[str, Any]:
        fields = self._asdict()
        del fields["anchor"]
        fields["global"] = fields.pop("is_global")
        return dict.fromkeys(_ALWAYS_GIVEN, "") | self.anchor.pairs() | fields


def normal(name: object) -> str:
    if not isinstance(name, str):
        raise UsageError(f"an entry's id must be text, not {name!r}")
    bare = name.strip().strip("[]`").lower().removeprefix("id:")
    if not re.fullmatch(r"[0-9a-f]{12,64}", bare):
        problem = f"{one_line(bare, _QUOTED_NAME)!r} is not an entry's id"
        raise UnknownEntryError(f"{problem}. Use a whole one from `daybook search`")
    return bare


def _unknown(index: Index, name: str, chat: str) -> UnknownEntryError:
    if not chat and tombstones.was_forgotten(index.store, name):
        return UnknownEntryError(f"the entry {name} was forgotten")
    fix = "Search again for its text"
    return UnknownEntryError(f"the entry {name} is unknown or no longer there. {fix}")


def numbers(index: Index, name: str) -> list[int]:
    """The documents that have this name, or had it before a secret was taken out."""
    if found := index.catalog.find(name):
        return found
    now = renamed.read(index.store).get(name)
    return index.catalog.find(now) if now else []


def _document(index: Index, name: str, chat: str) -> Document:
    with index.catalog.snapshot():
        for document in map(index.catalog.document, numbers(index, name)):
            if not chat or documents.chat_of(document.anchor) == chat:
                return document
    raise _unknown(index, name, chat)


def _places(index: Index, document: Document, chat: str) -> list[Found]:
    size = index.store.settings.index.chunk_size
    found = []
    for file, day in index.catalog.days_by_file(document.fingerprint).items():
        if source := index.sources.get(file):
            found += [
                Found(document.entry, day, source, section, document.fingerprint)
                for section in outline.read(source.file).sections
                if chunks.names(section, size).fingerprint == document.fingerprint
            ]
    if chat:
        found = [place for place in found if documents.chat_of(place.section.anchor) == chat]
    if not found:
        raise _unknown(index, document.entry, chat)
    return sorted(found, key=lambda place: -documents.revision(place.section.anchor))


def locate(index: Index, name: str, chat: str = "") -> list[Found]:
    """Every place where one entry stands, with its highest revision first."""
    return _places(index, _document(index, normal(name), chat), chat)


def expand(index: Index, name: str, chat: str = "") -> Expanded:
    """With a `chat`, an entry that was not said there is unknown."""
    name = normal(name)
    try:
        document = _document(index, name, chat)
    except UnknownEntryError:
        may_ask_team = index.store.settings.milvus.team and not chat and name not in index.forgotten
        if may_ask_team and (parts := _from_team(index, name)):
            return _remote(parts)
        raise
    found = _places(index, document, chat)[0]
    section = found.section
    chunk = next((chunk for chunk in document.chunks if chunk.hash == name), document.chunks[0])
    content = _around(section.text, chunk)
    if document.is_cut:
        content += f"\n\n[From the part that the journal cut:]\n{chunk.text}"
    expanded = Expanded(
        anchor=section.anchor,
        id=found.id,
        chunk_hash=chunk.hash,
        content=content,
        source=sources.shown(index.store, found.source.name),
        heading=section.heading,
        start_line=section.start_line,
        end_line=section.end_line,
        date=found.date,
        wing=found.source.wing or section.anchor.wing,
        superseded_by=index.catalog.successors().get(found.id, ""),
        remote=False,
        is_global=found.source.name == personal.SOURCE,
    )
    if chat:
        return expanded._replace(anchor=section.anchor._replace(transcript=""), superseded_by="")
    return expanded


def _around(text: str, chunk: Chunk) -> str:
    if len(text) <= _LONGEST:
        return text
    start = max(text.find(chunk.text) - _LONGEST // 2, 0)
    mark = f"[… {len(text):,} characters, cut to the part around this chunk …]"
    return f"{mark}\n{text[start : start + _LONGEST]}"


def _from_team(index: Index, name: str) -> list[Document]:
    settings = index.store.settings
    if not settings.milvus.uri:
        raise UsageError("milvus.team is set but milvus.uri is not. Set it to the team's server")
    from daybook.index import embedders, milvus  # these need the packages

    identity = embedders.load(settings).identity
    return milvus.using(index, identity, 0, lambda shadow: shadow.entry(name))


def _remote(parts: list[Document]) -> Expanded:
    first = parts[0]
    return Expanded(
        anchor=first.anchor,
        id=first.entry,
        chunk_hash=first.chunks[0].hash,
        content=cut("\n".join(part.text() for part in parts), _LONGEST),
        source=first.file,
        heading=first.heading,
        start_line=first.chunks[0].start_line,
        end_line=parts[-1].chunks[-1].end_line,
        date=first.day,
        wing=first.wing,
        superseded_by="",
        remote=True,
    )
