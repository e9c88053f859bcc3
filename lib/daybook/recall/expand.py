"""Layer two: one whole entry, read from the markdown itself."""

import re
from typing import Any, NamedTuple

from daybook.common.text import cut, one_line
from daybook.errors import DaybookError, UsageError
from daybook.index import chunks
from daybook.index.refresh import Index
from daybook.store import journal, sources
from daybook.store.sources import Source

_LONGEST = 40_000


class UnknownEntryError(DaybookError):
    """No entry has this id, or none any longer."""


class Found(NamedTuple):
    id: str
    date: str
    source: Source
    entry: journal.Entry


def normal(name: str) -> str:
    name = name.strip().strip("[]`").lower().removeprefix("id:")
    if not re.fullmatch(r"[0-9a-f]{12,64}", name):
        raise UnknownEntryError(
            f"{one_line(name, 80)!r} is not an entry's id. Use a whole one from `daybook search`"
        )
    return name


def locate(index: Index, name: str) -> list[Found]:
    """Every place where the entry stands. More than one means that it was copied."""
    name, size = normal(name), index.store.settings.index.chunk_size
    found = []
    for file, entry_id, day in {
        (d.file, d.entry, d.at[:10]): None
        for d in map(index.catalog.document, index.catalog.find(name))
    }:
        if source := index.sources.get(file):
            entries = journal.read(source.file)
            found += [
                Found(entry_id, day, source, entry)
                for entry in entries
                if chunks.identity(entry, size) == entry_id
            ]
    if not found:
        why = (
            "was forgotten"
            if name in index.forgotten
            else "is unknown or no longer there. Search again for its text"
        )
        raise UnknownEntryError(f"the entry {name} {why}")
    return found


def _describe(anchor: dict[str, str], **fields: object) -> dict[str, Any]:
    usual = (
        "session",
        "turn",
        "transcript",
        "host",
        "branch",
        "commit",
        "at",
        "author",
        "wing",
        "kind",
        "replaces",
    )
    return dict.fromkeys(usual, "") | anchor | fields


def expand(index: Index, name: str) -> dict[str, Any]:
    name = normal(name)
    try:
        found = locate(index, name)[0]
    except UnknownEntryError:
        if (
            index.store.settings.milvus.team
            and name not in index.forgotten
            and (remote := _from_team(index, name))
        ):
            return remote
        raise
    entry = found.entry
    pieces = chunks.split(entry, index.store.settings.index.chunk_size)
    chunk = next((piece for piece in pieces if piece.hash == name), pieces[0])
    content = entry.body
    if len(content) > _LONGEST:
        start = max(content.find(chunk.text) - _LONGEST // 2, 0)
        content = f"[… {len(content):,} characters, cut to the part around this chunk …]\n{content[start : start + _LONGEST]}"
    return _describe(
        entry.anchor,
        id=found.id,
        chunk_hash=chunk.hash,
        content=content,
        source=sources.shown(index.store, found.source.name),
        heading=entry.heading,
        start_line=entry.start_line,
        end_line=entry.end_line,
        date=found.date,
        wing=found.source.wing or entry.anchor.get("wing", ""),
        superseded_by=index.catalog.successors().get(found.id, ""),
        remote=False,
    )


def _from_team(index: Index, name: str) -> dict[str, Any] | None:
    if not index.store.settings.milvus.uri:
        raise UsageError("milvus.team is set but milvus.uri is not. Set it to the team's server")
    from daybook.index import embedders, milvus

    parts = milvus.using(
        index, embedders.load(index.store.settings).identity, 0, lambda shadow: shadow.entry(name)
    )
    if not parts:
        return None
    first = parts[0]
    return _describe(
        first.anchor,
        id=first.entry,
        chunk_hash=first.chunks[0].hash,
        content=cut("\n".join(part.text() for part in parts), _LONGEST),
        source=first.file,
        heading=first.heading,
        start_line=first.chunks[0].start_line,
        end_line=parts[-1].chunks[-1].end_line,
        date=first.at[:10],
        wing=first.wing,
        superseded_by="",
        remote=True,
    )
