"""Places in a text, and putting marks in them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

MARK = "[REDACTED]"
PRIVATE = "[private]"
LONGEST_LINE = 400  # how far any rule looks along a line, which keeps one huge line linear

Span = tuple[int, int]


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def byte_table(kept: bytes, written: bytes) -> bytes:
    """For `bytes.translate`: each kept byte becomes the written one, and any other a space."""
    others = bytes(range(256)).translate(None, kept)
    return bytes.maketrans(kept + others, written + b" " * len(others))


def places(text: str, cue: str) -> Iterator[int]:
    at = text.find(cue)
    while at >= 0:
        yield at
        at = text.find(cue, at + len(cue))


def line_before(text: str, at: int) -> str:
    return text[max(at - LONGEST_LINE, 0) : at].rpartition("\n")[2]


def line_after(text: str, at: int) -> str:
    return text[at : at + LONGEST_LINE].partition("\n")[0]


def lines_from(text: str, start: int) -> Iterator[tuple[int, str]]:
    """Each line with its offset, read only as far as the caller goes."""
    while start < len(text):
        end = text.find("\n", start)
        if end < 0:
            end = len(text)
        yield start, text[start:end]
        start = end + 1


def replace(text: str, marked: Iterable[tuple[Span, str]]) -> str:
    """Put each mark in place of its span. Spans that overlap share one mark."""
    pieces = []
    done = 0
    for (start, end), mark in sorted(marked):
        if start >= done:
            pieces += [text[done:start], mark]
        done = max(done, end)
    return "".join([*pieces, text[done:]])
