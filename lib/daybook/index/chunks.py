"""From a markdown file to the pieces that are searched. A chunk lies within one entry."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from daybook.store import journal


class Chunk(NamedTuple):
    hash: str
    text: str
    start_line: int
    end_line: int


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def spans(text: str, size: int) -> Iterator[tuple[int, int]]:
    """Cover text with spans of at most `size`, of like length, ending at a paragraph, line, sentence or word."""
    start = 0
    while len(text) - start > size:
        left = len(text) - start
        aim = min(size, left // -(-left // size) + size // 8)
        for mark in ("\n- ", "\n\n", "\n", ". ", "。", " "):
            if (found := text.rfind(mark, start + aim // 2, start + aim)) >= 0:
                end = found + 1
                break
        else:
            end = start + aim
        yield start, end
        start = end
    yield start, len(text)


def owner(heading: str, anchor: dict[str, str]) -> str:
    """Two turns can have the same words, so the turn's identity is hashed with them."""
    return anchor.get("id") or anchor.get("turn") or heading[:200]


def split(entry: journal.Entry, size: int) -> list[Chunk]:
    chunks: list[Chunk] = []
    line = entry.body_line
    for start, end in spans(entry.body, size):
        piece = entry.body[start:end]
        if (text := piece.strip("\n")).strip():
            first = line + len(piece) - len(piece.lstrip("\n"))
            name = digest(f"{owner(entry.heading, entry.anchor)}\n{text}")
            chunks.append(
                Chunk(name, text, first if chunks else entry.start_line, first + text.count("\n"))
            )
        line += piece.count("\n")
    return chunks


def identity(entry: journal.Entry, size: int) -> str:
    """An entry's id. One that has none is known by the hash of its first chunk."""
    given = entry.anchor.get("id", "")
    return given if re.fullmatch("[0-9a-f]{12}", given) else split(entry, size)[0].hash


def searchable(heading: str, text: str) -> str:
    """The words that say something: a heading that is only a time, and the labels of every entry, do not."""
    text = re.sub(r"(?m)^- (?:(?:User|Agent|Edited|Ran|Progress|Summary): )?", "", text)
    return text if re.fullmatch(r"(?:Session )?[\d:. -]*", heading) else f"{heading[:200]}\n{text}"
