"""Which entries the page has."""

from collections.abc import Collection, Iterable
from itertools import groupby
from typing import NamedTuple

from daybook import status
from daybook.index.timeline import Timeline
from daybook.store import sources
from daybook.store.entry import Entry
from daybook.store.sources import Source

_TIMES_WITH_SINCE = 3  # somebody who names the first day will wait a little longer


class Room(NamedTuple):
    """As much as a browser opens at once, and searches between two keystrokes."""

    entries: int = 10_000
    characters: int = 6_000_000


class Days(NamedTuple):
    first: str = ""
    last: str = ""

    def has(self, day: str) -> bool:
        return self.first <= day <= (self.last or day)


class Selection(NamedTuple):
    entries: dict[str, Entry]  # by id, oldest first
    in_force: list[Entry]  # the period's turns, without those that were replaced or taken back
    changed_by: dict[str, str]  # for an entry that no longer holds, the one that says what does
    is_export: bool
    asked: Days
    covered: Days
    is_cut: bool  # there was no room for the older part of what was asked for
    problems: list[str]


def _size(entry: Entry) -> int:
    texts = (*entry.user_words, entry.plan, entry.reply, entry.text, entry.progress)
    return sum(map(len, texts)) + sum(len(run.text) for run in entry.commands)


def _fitting(groups: Iterable[list[Entry]], room: Room) -> tuple[list[Entry], list[Entry]]:
    """The groups that fit whole, and as much of the next one as does. Then no more are read."""
    found: list[Entry] = []
    left = room.characters
    for group in groups:
        for count, entry in enumerate(group):
            left -= _size(entry)
            if left < 0 or len(found) + count == room.entries:
                return found, group[: count + 1]
        found += group
    return found, []


def read(
    timeline: Timeline, asked: Days, cited: Collection[str], room: Room, *, is_export: bool
) -> Selection:
    """An export has nothing personal, and nothing from outside the days that were asked for."""
    every = sorted(timeline.index.sources.values())
    if is_export:
        every = [each for each in every if not sources.is_personal(each.name)]
    if is_export and any(asked):
        every = [each for each in every if each.day and asked.has(each.day)]
    errors = timeline.index.catalog.errors_by_file()
    problems = [status.not_indexed(errors[each.name]) for each in every if each.name in errors]

    def entries_of(some: Iterable[Source]) -> list[Entry]:
        return timeline.read(timeline.ever(files=[each.name for each in some]))

    # The store's own come first, since the `sources` setting can name any number of files.
    undated = sorted((each for each in every if not each.day), key=lambda each: not each.in_store)
    notes, too_many = _fitting((entries_of([each]) for each in undated), room)
    if too_many:
        name = sources.shown(timeline.store, too_many[0].source)
        problems.append(f"the page has no room for all of {name} and later notes")

    if asked.first:
        room = Room(*(_TIMES_WITH_SINCE * limit for limit in room))
    dated = {each.name: each for each in every if each.day}
    within = sorted((each for each in dated.values() if asked.has(each.day)), key=_day)[::-1]
    recent, overflow = _fitting((entries_of(day)[::-1] for _, day in groupby(within, _day)), room)
    recent = recent or overflow[:-1]  # whole days, unless the very first is too large
    days = [dated[entry.source].day for entry in recent]

    lasting = timeline.ever(ids=[*cited, *timeline.lasting()])
    others = timeline.read(place for place in lasting if place.source in dated)
    found = sorted([*others, *recent[::-1], *notes, *too_many[:-1]], key=lambda e: e.recency)
    entries = {entry.id: entry for entry in found if not (is_export and entry.anchor.personal)}
    standing = timeline.in_force({entry.id for entry in recent if entry.conversation})
    overturned = timeline.index.catalog.overturned(entries)
    return Selection(
        entries=entries,
        in_force=[entry for entry in entries.values() if entry.id in standing],
        changed_by={old: new.entry for old, new in overturned.items()},
        is_export=is_export,
        asked=asked,
        covered=Days(min(days, default=""), max(days, default="")),
        is_cut=bool(overflow),
        problems=problems,
    )


def _day(source: Source) -> str:
    return source.day
