"""What the journal cut from the middle of a long text, taken from the turn's transcript copy."""

import hashlib
import os
import re
from collections.abc import Iterator

from daybook.common.text import is_cut, joined_at_cut
from daybook.errors import DaybookError
from daybook.index import chunks
from daybook.index.chunks import Chunk
from daybook.store import bullets, copies
from daybook.store.copies import Turn
from daybook.store.entry import Entry, Remark
from daybook.store.journal import Section
from daybook.store.store import Store

_OVERLAP = 60  # characters on both sides, so that a word which the cut divided is whole again
_ID_ROOM = 64  # bytes at the start of a copy's line, which hold the turn's id
_VERSION_LENGTH = 16
_NO_COPY = "none"
_SINGLE_LOOKUPS = 8  # each reads the file again, so for more it is cheaper to parse it all


def has_any(section: Section) -> bool:
    if not (section.anchor.is_turn and section.anchor.id and is_cut("\n".join(section.lines))):
        return False
    entry = section.entry
    return any(map(is_cut, [*entry.user_words, entry.plan, entry.reply]))


def signature(store: Store, copy_file: str) -> str:
    """Changes when the file does."""
    try:
        info = os.stat(f"{store.root}/{copy_file}")
    except OSError:
        return _NO_COPY
    return f"{info.st_size}:{info.st_mtime_ns}"


class Reader:
    """Reads the transcript copies behind one journal, and parses as little of them as it can."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lines: dict[str, list[bytes]] = {}
        self._parsed: dict[str, dict[str, Turn]] = {}
        self._lookups = 0

    def version(self, section: Section) -> str:
        """Changes with the turn's own copy, and not when its conversation merely goes on."""
        file = copies.name(section.anchor.session)
        if file not in self._lines:
            try:
                self._lines[file] = self._store.folder.path(file).read_bytes().split(b"\n")
            except (OSError, DaybookError):
                self._lines[file] = []  # the entry is still indexed; `transcript` names the cause
        wanted = section.anchor.id.encode()
        own = [line for line in self._lines[file] if wanted in line[:_ID_ROOM]]
        return hashlib.sha256(b"\n".join(own)).hexdigest()[:_VERSION_LENGTH] if own else _NO_COPY

    def _copy(self, section: Section) -> Turn | None:
        if self.version(section) == _NO_COPY:
            return None
        session, entry_id = section.anchor.session, section.anchor.id
        self._lookups += 1
        if self._lookups <= _SINGLE_LOOKUPS:
            return copies.find(self._store, session, entry_id)
        if session not in self._parsed:
            turns = copies.read(self._store, copies.name(session))
            self._parsed[session] = {copy.id: copy for copy in turns}
        return self._parsed[session].get(entry_id)

    def chunks(self, section: Section, size: int) -> list[Chunk]:
        copy = self._copy(section)
        if not copy or copy.chat != section.anchor.chat:
            return []
        found = []
        for part in _parts(section.entry, copy, size):
            text = section._replace(lines=bullets.render(part).split("\n")).text
            name = chunks.hash_of(section, text)
            found.append(Chunk(name, text, section.start_line, section.end_line))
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
    for start, end in chunks.spans(middle, size):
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
