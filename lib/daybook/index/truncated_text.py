"""What the journal cut from the middle of a long text, taken from the turn's transcript copy."""

import re
from collections.abc import Iterator

from daybook.common.text import is_cut, joined_at_cut, spans
from daybook.index.chunks import hash_of
from daybook.index.document import Chunk
from daybook.store import bullets
from daybook.store.copies import Turn
from daybook.store.entry import Entry, Remark
from daybook.store.journal import Section

_OVERLAP = 60  # characters on both sides, so that a word which the cut divided is whole again


def has_any(entry: Entry) -> bool:
    is_ours = entry.anchor.is_turn and bool(entry.anchor.id)
    return is_ours and any(map(is_cut, [*entry.user_words, entry.plan, entry.reply]))


def chunks(section: Section, copy: Turn, size: int) -> list[Chunk]:
    if copy.chat != section.anchor.chat:
        return []
    found = []
    for part in _parts(section.entry, copy, size):
        text = section._replace(lines=bullets.render(part).split("\n")).text
        found.append(Chunk(hash_of(section, text), text, section.start_line, section.end_line))
    return found


def _parts(entry: Entry, copy: Turn, size: int) -> Iterator[Entry]:
    """Each piece as an entry of one part, so that it is shown under its speaker's label."""
    empty = Entry(entry.anchor)
    for piece in _pieces(entry.prompt, [copy.prompt], size):
        yield empty._replace(prompt=piece)
    for remark in entry.remarks:
        said = [step.text for step in copy.steps if step.kind == remark.kind]
        for piece in _pieces(remark.text, said, size):
            yield empty._replace(remarks=(Remark(remark.kind, piece),))
    for piece in _pieces(entry.plan, [copy.plan], size):
        yield empty._replace(plan=piece)
    for piece in _pieces(entry.reply, [copy.reply], size):
        yield empty._replace(reply=piece)


def _pieces(kept: str, candidates: list[str], size: int) -> Iterator[str]:
    middle = _middle(kept, candidates)
    for start, end in spans(middle, size):
        if piece := middle[start:end].strip():
            yield f"… {piece} …"


def _middle(kept: str, candidates: list[str]) -> str:
    """Only what a mark stands for is taken, so words that were removed by hand stay away."""
    before, after = map(re.escape, joined_at_cut("", 0, "").split("0"))
    for mark in re.finditer(rf"{before}(\d{{1,9}}){after}", kept):
        head, missing, tail = kept[: mark.start()], int(mark[1]), kept[mark.end() :]
        fitting = [whole for whole in candidates if len(whole) >= missing]
        # Two remarks can begin alike, so one that fits at both ends goes first.
        fitting.sort(key=lambda whole: len(whole) != len(head) + missing + len(tail))
        fitting.sort(key=lambda whole: not (whole.startswith(head) and whole.endswith(tail)))
        for whole in fitting:
            if head and whole.startswith(head):
                start = len(head)
            elif tail and whole.endswith(tail):
                start = max(len(whole) - len(tail) - missing, 0)
            else:
                continue
            return head[-_OVERLAP:] + whole[start : start + missing] + tail[:_OVERLAP]
    return ""
