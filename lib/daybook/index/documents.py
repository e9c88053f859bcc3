"""What the index holds for an entry. Keywords are scored on the whole entry, and meaning on each of its chunks."""

import json
import os
import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from daybook.index import chunks, terms
from daybook.index.chunks import Chunk
from daybook.store import journal
from daybook.store.sources import Source

_CHUNKS = 8  # a longer section becomes several documents
_TRUNKS = ("main", "master", "trunk", "develop")


class Document(NamedTuple):
    key: str  # changes with anything else here
    file: str
    entry: str
    heading: str
    anchor: dict[str, str]
    at: str  # a date, with the time where it is known
    thread: str  # the conversation within this file, or the file itself
    position: int  # within the thread
    wing: str
    edited: list[str]
    chunks: list[Chunk]

    def text(self) -> str:
        return "\n".join(chunk.text for chunk in self.chunks)


def edited_files(body: str) -> list[str]:
    found = (
        re.findall(r"(?m)^- Edited: (.+?)(?: and \d+ more)?$", body) if "- Edited: " in body else []
    )
    return found[-1].split(", ") if found else []


def _when(source: Source, entry: journal.Entry) -> str:
    """A journal's name gives the day. A note with no date of its own has that of its last change."""
    named = re.search(r"\d{4}-\d\d-\d\d", source.name.rpartition("/")[2])
    at = entry.anchor.get("at", "")
    clock = re.search(r"\b\d\d:\d\d(?::\d\d)?", at[11:] or entry.heading)
    for text in (named[0] if named else "", at[:10]):
        try:
            return (
                f"{date.fromisoformat(text)}T{clock[0]}" if clock else str(date.fromisoformat(text))
            )
        except ValueError:
            continue
    return str(date.fromtimestamp(os.stat(source.path).st_mtime))


def read(source: Source, size: int, forgotten: set[str]) -> Iterator[Document]:
    positions: dict[str, int] = {}
    own_wing = source.wing
    for entry in journal.read(source.file):
        pieces = chunks.split(entry, size)
        name = chunks.identity(entry, size)
        if name in forgotten:
            continue
        # A remembered fact stands alone. Entries with no anchor belong with those under the same heading.
        thread = entry.anchor.get("session") or entry.anchor.get("id") or f"#{entry.section}"
        at, edited = _when(source, entry), edited_files(entry.body)
        wing = own_wing or entry.anchor.get("wing", "")
        for n in range(0, len(pieces), _CHUNKS):
            position = positions[thread] = positions.get(thread, -1) + 1
            fields = (
                source.name,
                name,
                entry.heading[:200],
                entry.anchor,
                at,
                thread,
                position,
                wing,
                edited,
            )
            part = pieces[n : n + _CHUNKS]
            key = chunks.digest(
                json.dumps([fields, [(piece.hash, piece.start_line) for piece in part]])
            )
            yield Document(key, *fields, part)


def keywords(documents: list[Document]) -> list[str]:
    """Each document's terms, with those of its branch, which names the task.

    Every term has a space on both sides, so that ranking can count terms and phrases as plain substrings.
    """
    texts = []
    for document in documents:
        branch = document.anchor.get("branch", "")
        texts.append(
            f"{chunks.searchable(document.heading, document.text())}\n{'' if branch in _TRUNKS else branch}"
        )
    return [f" {' '.join(found)} " for found in terms.stem([terms.words(text) for text in texts])]
