"""Shortening text, and making it safe to store and to show."""

import re
from collections.abc import Iterator

_ESCAPE_CODE = r"\x1b\[[0-9;?]{0,32}[A-Za-z]|\x1b\][^\x07\x1b\n]{0,256}(?:\x07|\x1b\\)"
_CONTROL = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"
_CUT_MARK_ROOM = 32
_CUT_MARK_END = " characters cut …] "
_BREAKS = ("\n- ", "\n\n", "\n", ". ", "。", " ")  # the best place to end a span comes first
_SLACK = 8  # a span may run over its even share by this fraction of the size


def plain(text: str) -> str:
    """Text that any file or terminal can take.

    It has `\\n` line ends, and no control character, escape code or lone surrogate.
    """
    if not text.isascii():
        text = _without_surrogates(text)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(f"{_ESCAPE_CODE}|{_CONTROL}", "", text)


def _without_surrogates(text: str) -> str:
    try:  # in an ASCII locale, Python gives the bytes of an argument as surrogates
        data = text.encode(errors="surrogateescape")
    except UnicodeError:
        data = text.encode(errors="replace")
    return data.decode(errors="replace")


def cut(text: str, limit: int) -> str:
    """Shorten to about `limit`, with a mark. The end stays too, because conclusions come last."""
    if len(text) <= limit:
        return text
    head, tail = ends(limit)
    return joined_at_cut(text[:head], len(text) - head - tail, text[len(text) - tail :])


def ends(limit: int) -> tuple[int, int]:
    """How much of its start and of its end a cut text keeps."""
    head = max(limit - _CUT_MARK_ROOM, 0) * 3 // 4
    return head, head // 3


def joined_at_cut(head: str, missing: int, tail: str) -> str:
    return f"{head} [… {missing}{_CUT_MARK_END}{tail}"


def is_cut(text: str) -> bool:
    return _CUT_MARK_END in text


def one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    return line[: limit - 1].rstrip() + "…"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 file" or "2 files"."""
    several = plural or f"{noun}s"
    return f"{count:,} {noun if count == 1 else several}"


def shares(wants: list[int], room: int) -> list[int]:
    """Equal shares of the room, with what one does not want going to the others."""
    given = [0 for _ in wants]
    by_size = sorted(range(len(wants)), key=lambda place: wants[place])
    for served, place in enumerate(by_size):
        given[place] = min(wants[place], room // (len(wants) - served))
        room -= given[place]
    return given


def spans(text: str, size: int) -> Iterator[tuple[int, int]]:
    """Cover text with spans of like length, and of at most `size`. Chunks' hashes rest on them."""
    start = 0
    while len(text) - start > size:
        left = len(text) - start
        even_share = left // ((left + size - 1) // size)
        end = _break_before(text, start, min(size, even_share + size // _SLACK))
        yield start, end
        start = end
    yield start, len(text)


def _break_before(text: str, start: int, length: int) -> int:
    for mark in _BREAKS:
        found = text.rfind(mark, start + length // 2, start + length)
        if found >= 0:
            return found + 1
    return start + length
