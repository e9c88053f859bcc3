"""What the index holds for an entry. Keywords are scored on a document, and meaning on chunks."""

from itertools import pairwise
from typing import NamedTuple

from daybook.store.entry import Anchor
from daybook.store.finding import Finding


class Chunk(NamedTuple):
    hash: str
    text: str  # as it is shown
    start_line: int
    end_line: int


class Link(NamedTuple):
    kind: str
    target: str  # an entry, a conversation or a note's point
    by: str  # the entry that says what holds now


class Placing(NamedTuple):
    """Where the whole entry stands, in its file and in time."""

    first_line: int = 0
    last_line: int = 0
    when: str = ""  # on its writer's clock
    seconds: float = 0.0
    conversation: str = ""  # empty for a fact or a note


class Document(NamedTuple):
    key: str  # changes with the text, its place or its anchor
    file: str
    entry: str  # the id that is given out: `name`, or `fingerprint` while there is a twin
    name: str
    fingerprint: str
    heading: str
    anchor: Anchor
    at: str  # a date, with the time where it is known
    thread: str  # the conversation within this file, or the group of sections
    position: int  # within the thread
    wing: str
    edited: tuple[str, ...]
    chunks: list[Chunk]
    is_cut: bool = False  # it holds text that the journal cut from the entry
    said: str = ""  # the user's own words. A divided entry has them all in its first document
    is_dated: bool = True  # else `at` is only the day on which its file was saved
    # These are filed with it, and are not loaded again.
    labels: str = ""  # more keywords: a note's name, title and tags, or a turn's branch
    is_first: bool = True  # of its entry's documents
    placing: Placing = Placing()
    findings: tuple[Finding, ...] = ()
    links: tuple[Link, ...] = ()
    terms: str = ""
    said_terms: str = ""

    @property
    def day(self) -> str:
        return self.at[:10]

    def text(self) -> str:
        return "\n".join(chunk.text for chunk in self.chunks)

    def whole_text(self) -> str:
        """With a line that two chunks share put together again."""
        pieces = [self.chunks[0].text]
        for before, chunk in pairwise(self.chunks):
            is_same_line = chunk.start_line == before.end_line and not chunk.text.startswith("- ")
            pieces += [" " if is_same_line else "\n", chunk.text]
        return "".join(pieces)
