"""Whether the wake-up has said something already. A conversation keeps marks, and not the text."""

import re
from collections.abc import Iterator
from zlib import crc32

_RUN = 3  # words to a mark
_SHARE = 0.5  # of a text's marks


def _marks(text: str) -> Iterator[str]:
    words = re.findall(r"[^\W_]+", text.lower())
    for start in range(len(words) - _RUN + 1):
        run = " ".join(words[start : start + _RUN])
        yield f"{crc32(run.encode(errors='replace')) & 0xFFFF:04x}"  # too short to give words back


def marks(text: str, earlier: str = "") -> str:
    return " ".join(sorted({*_marks(text), *earlier.split()}))


def is_said(text: str, said: str) -> bool:
    """`said` is from `marks`. A text too short to tell counts as said."""
    known = [mark in said for mark in _marks(text)]
    return sum(known) >= _SHARE * len(known)
