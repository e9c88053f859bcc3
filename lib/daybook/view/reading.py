"""Which entries the page has, each with the file and the line in which it stands."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import date
from itertools import groupby
from typing import NamedTuple

from daybook.errors import DaybookError, explain
from daybook.store import global_facts, journal, proposed, sources, tombstones
from daybook.store.entry import FACT
from daybook.store.skim import Skimmed
from daybook.store.sources import Source
from daybook.store.store import Store
from daybook.work import contents
from daybook.work import turns as placed
from daybook.work.turns import Turn

_DAY = r"\d{4}-\d\d-\d\d"
_ANY_ID = rb"<!-- id:([0-9a-f]{12})"
_LASTING_MARKS = (journal.mark("kind", FACT).encode(), b" replaces:")


class Room(NamedTuple):
    """As much as a browser opens at once, and searches between two keystrokes."""

    entries: int = 10_000
    characters: int = 6_000_000


_TIMES_WITH_SINCE = 3  # somebody who names the first day will wait a little longer


class Item(NamedTuple):
    turn: Turn  # a fact or a note's section is read in the same way
    source: Source
    heading: str
    line: int
    size: int  # characters

    @property
    def is_talk(self) -> bool:
        """Anyone can write a turn's anchor into a note of the repository's."""
        in_journal = sources.inner(self.source.name).startswith("memory/") and bool(
            _day_of(self.source)
        )
        return in_journal and not self.turn.anchor.kind

    @property
    def is_global(self) -> bool:
        return self.source.name == global_facts.SOURCE


class Period(NamedTuple):
    first: str = ""  # a day
    last: str = ""

    def has(self, day: str) -> bool:
        return self.first <= day <= (self.last or day)


class Reading(NamedTuple):
    items: dict[str, Item]  # by id, oldest first
    within: set[str]  # the ids of the period. The others are facts, notes and what is cited
    asked: Period
    covered: Period
    is_cut: bool  # there was no room for the older part of what was asked for
    problems: list[str]


def _day_of(source: Source) -> str:
    named = re.search(_DAY, source.name.rpartition("/")[2])
    return named[0] if named and placed.is_day(named[0]) else ""


def _fits(items: list[Item], room: Room) -> int:
    """How many of the first items."""
    left = room.characters
    for count, item in enumerate(items):
        left -= item.size
        if left < 0 or count == room.entries:
            return count
    return len(items)


def _after(items: list[Item], room: Room) -> Room:
    return Room(room.entries - len(items), room.characters - sum(item.size for item in items))


class _Reader:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._forgotten = tombstones.read(store)
        self.problems: list[str] = []

    def items(self, source: Source) -> list[Item]:
        try:
            sections = journal.read(source.file)
            day = _day_of(source) or str(date.fromtimestamp(os.stat(source.path).st_mtime))
        except (OSError, DaybookError) as error:
            self.problems.append(f"left out of the page: {explain(error)}")
            return []
        found = []
        for section in sections:
            skimmed = Skimmed(section.anchor)
            skimmed.section = section
            turn = Turn(skimmed, day, self._store.settings.index.chunk_size, source.name)
            if not turn.names.among(self._forgotten):
                size = sum(map(len, section.lines))
                found.append(Item(turn, source, section.heading, section.start_line, size))
        return found

    def newest(self, journals: list[Source], room: Room) -> tuple[list[Item], bool]:
        """Whole days, unless the very first is too large. And whether any were left out."""
        found: list[Item] = []
        for _, of_day in groupby(sorted(journals, key=_day_of, reverse=True), _day_of):
            items = [item for source in of_day for item in self.items(source)][::-1]
            count = _fits(items, room)
            if count < len(items):
                return (found or items[:count])[::-1], True
            found += items
            room = _after(items, room)
        return found[::-1], False

    def notes(self, undated: list[Source], room: Room) -> list[Item]:
        """The store's own come first, since the `sources` setting can name any number of files."""
        found: list[Item] = []
        for source in sorted(undated, key=lambda each: (not each.in_store, each.name)):
            items = self.items(source)
            count = _fits(items, room)
            if count < len(items):
                name = sources.shown(self._store, source.name)
                self.problems.append(f"the page has no room for all of {name} and later notes")
                return found + items[:count]
            found += items
            room = _after(items, room)
        return found

    def lasting(self, journals: Iterable[Source], cited: set[str]) -> list[Item]:
        """From outside the period: the facts, and the entries that the page points to."""
        wanted = {name.encode(errors="replace") for name in cited}
        found = []
        for source in journals:
            data = contents.read(source.path)
            is_cited = bool(wanted) and not wanted.isdisjoint(re.findall(_ANY_ID, data))
            if is_cited or any(mark in data for mark in _LASTING_MARKS):
                found += [item for item in self.items(source) if _lasts(item.turn, cited)]
        return found


def _lasts(turn: Turn, cited: set[str]) -> bool:
    return turn.anchor.kind == FACT or bool(turn.anchor.replaces) or turn.id in cited


def _by_id(items: list[Item]) -> dict[str, Item]:
    """Each in its highest revision. Twins that begin alike go by the hash of their whole text."""
    by_revision = sorted(items, key=lambda item: item.turn.revision)
    current = {item.turn.names.fingerprint: item for item in by_revision}
    namesakes = Counter(item.turn.id for item in current.values())
    in_order = sorted(current.items(), key=lambda pair: placed.recency(pair[1].turn))
    return {
        item.turn.id if namesakes[item.turn.id] == 1 else fingerprint: item
        for fingerprint, item in in_order
    }


def _is_projects(source: Source) -> bool:
    is_personal = source.name == global_facts.SOURCE or sources.inner(source.name) == proposed.USER
    return not is_personal and not source.name.startswith(sources.OF_HOST)


def read(
    store: Store, asked: Period, cited: Collection[str], room: Room, *, is_export: bool
) -> Reading:
    """An export has nothing personal, and nothing from outside the days that were asked for."""
    reader = _Reader(store)
    every = sorted(sources.discover(store).values())
    if is_export:
        every = list(filter(_is_projects, every))
    if is_export and any(asked):
        every = [each for each in every if _day_of(each) and asked.has(_day_of(each))]
    notes = reader.notes([each for each in every if not _day_of(each)], room)
    journals = [each for each in every if _day_of(each)]
    if asked.first:
        room = Room(*(_TIMES_WITH_SINCE * limit for limit in room))
    recent, is_cut = reader.newest([each for each in journals if asked.has(_day_of(each))], room)
    used = {item.source for item in recent}
    days = list(map(_day_of, used))
    covered = Period(min(days, default=""), max(days, default=""))
    # There may have been room for only a part of the first day.
    others = [each for each in journals if each not in used or _day_of(each) == covered.first]
    items = _by_id([*reader.lasting(others, set(cited)), *recent, *notes])
    return Reading(
        items=items,
        within={name for name, item in items.items() if item.source in used},
        asked=asked,
        covered=covered,
        is_cut=is_cut,
        problems=list(dict.fromkeys(reader.problems)),
    )
