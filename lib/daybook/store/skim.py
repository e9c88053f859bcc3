"""A journal's entries by their anchors alone, for a reader that wants the text of only a few."""

import re
from collections.abc import Iterator
from functools import cached_property

from daybook.store import journal
from daybook.store.entry import Anchor
from daybook.store.journal import Section

_HEADING = "\n### "
_OWN_COMMENT = "\n<!-- id:"
_ANCHOR_LINES = 6  # with the heading, and the blank lines that a formatter adds
_COMMENT = rb"<!--\s*(?:session|id):[^\n]*"
_MARKED_KEYS = (b"session:", b"branch:", b"replaces:", b"kind:")


class Skimmed:
    def __init__(self, anchor: Anchor, markdown: str = "") -> None:
        self.anchor = anchor
        self._markdown = markdown

    @cached_property
    def section(self) -> Section:
        """Its lines may count from its own heading."""
        found = journal.parse(self._markdown)
        return found[0] if found else Section("", self.anchor, [""], 1, 1, 1, 0)


def entries(text: str, marks: tuple[str, ...] = ()) -> Iterator[Skimmed]:
    """With `marks`, entries that hold none of them may be left out."""
    blocks = f"\n{text}".split(_HEADING)[1:]
    if not blocks or len(blocks) != text.count(_OWN_COMMENT):  # not all of it is ours
        yield from map(_whole, journal.parse(text))
        return
    for block in blocks:
        if not marks or any(mark in block for mark in marks):
            anchor = journal.anchor_in(block.split("\n", _ANCHOR_LINES)[1:_ANCHOR_LINES])
            yield Skimmed(anchor, f"### {block}")


def holding(data: bytes, mark: str) -> bytes:
    """Only the entries of a journal that have a mark, for a reader that wants one in a hundred."""
    heading, blocks = _HEADING.encode(), []
    end = 0
    while (place := data.find(mark.encode(), end)) >= 0:
        start = max(data.rfind(heading, 0, place), 0)
        end = data.find(heading, place)
        if end < 0:
            end = len(data)
        blocks.append(data[start:end])
    return b"".join(blocks)


def _whole(section: Section) -> Skimmed:
    skimmed = Skimmed(section.anchor)
    skimmed.section = section
    return skimmed


def marks_in(data: bytes) -> str:
    """Each `journal.mark` of a conversation, a branch, a kind or a replaced entry in a file."""
    words = set(b" ".join(re.findall(_COMMENT, data)).split())
    found = sorted(word for word in words if word.startswith(_MARKED_KEYS))
    return "".join(f"{word.decode(errors='replace')} " for word in found)
