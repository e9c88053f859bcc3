"""An entry in its place in time. Its text is parsed only if somebody asks for it."""

import re
import time
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property

from daybook.index import chunks
from daybook.store import sources
from daybook.store.entry import Entry
from daybook.store.skim import Skimmed

_CLOCK_SKEW = 3600  # seconds


class Turn:
    """A fact, or an entry that was written by hand, is read in the same way."""

    def __init__(self, skimmed: Skimmed, day: str, chunk_size: int, source: str) -> None:
        self.source = source  # its name
        self._skimmed = skimmed
        self._chunk_size = chunk_size
        self.anchor = skimmed.anchor
        self.when = _parsed(self.anchor.at) or self._by_heading(day)
        self.seconds = self.when.timestamp()
        # Entries with no anchor belong with those under the same heading.
        self.conversation = self.anchor.session or f"{day} {self._group()}"

    def _by_heading(self, day: str) -> datetime:
        clock = re.search(r"\b\d\d:\d\d\b", self._skimmed.section.heading)
        stated = _parsed(f"{day}T{clock[0]}") if clock else None
        return stated or datetime.fromisoformat(day)

    def _group(self) -> str:
        return self.anchor.id or str(self._skimmed.section.group)

    @cached_property
    def entry(self) -> Entry:
        return self._skimmed.section.entry

    @property
    def text(self) -> str:
        return self._skimmed.section.text

    @cached_property
    def names(self) -> chunks.Names:
        if chunks.is_id(self.anchor.id):
            return chunks.Names(self.anchor.id, self.anchor.id)
        return chunks.names(self._skimmed.section, self._chunk_size)

    @property
    def id(self) -> str:
        return self.names.name

    @property
    def day(self) -> str:
        return str(self.when.date())

    @property
    def time(self) -> str:
        """To the minute, on the clock of the one who wrote it."""
        return self.when.isoformat(" ")[:16]

    @property
    def revision(self) -> int:
        return sources.rank(self.source, self.anchor.rank)

    @property
    def is_in_future(self) -> bool:
        return self.seconds > time.time() + _CLOCK_SKEW


def _parsed(text: str) -> datetime | None:
    try:
        when = datetime.fromisoformat(text)
        when.timestamp()  # fails for years that the system's clock cannot hold
    except (ValueError, OverflowError, OSError):
        return None
    return when


def is_day(text: str) -> bool:
    return _parsed(text) is not None


def in_order(turns: Iterable[Turn]) -> list[Turn]:
    """Oldest first. A wrong clock's entries count as the oldest, so that they hide no real work."""
    return sorted(turns, key=recency)


def recency(turn: Turn) -> tuple[bool, float]:
    return not turn.is_in_future, turn.seconds
