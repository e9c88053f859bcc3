"""Whether the memory pays off, week by week. A week from before a count began has no figure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from daybook.index.timeline import Timeline
from daybook.store import injected, lessons
from daybook.store.lessons import Lesson
from daybook.view.told import Injection

_WEEKS = 12
_NEVER_HELD = (lessons.BLOCKED, lessons.UNDONE)


class Week(NamedTuple):
    monday: str
    learned: int | None
    repeated: int | None
    characters: int | None
    tokens: int | None


def _by_week(amounts: Iterable[tuple[str, int]]) -> Counter[date]:
    """Each amount comes with a time."""
    totals: Counter[date] = Counter()
    for time, amount in amounts:
        with suppress(ValueError):  # a day that was mistyped by hand
            day = date.fromisoformat(time[:10])
            if day <= date.today() + timedelta(1):  # a teammate may be a time zone ahead
                totals[day - timedelta(day.weekday())] += amount
    return totals


def _said_again(
    timeline: Timeline, known: list[Lesson], injections: list[Injection]
) -> Iterator[str]:
    """The day of each turn in which the user said a lesson that its agent had been told."""
    telling: dict[tuple[str, str], list[Injection]] = defaultdict(list)
    for injection in injections:
        for name in injection.ids:
            telling[name, injection.session].append(injection)
    said = [
        (lesson.id, event.entries[0])
        for lesson in known
        for event in lesson.evidence[1:]
        if event.quote and event.entries
    ]
    turns = {place.id: place for place in timeline.ever(ids=[name for _, name in said])}
    for lesson, name in said:
        turn = turns.get(name)
        if turn and any(each.precedes(turn) for each in telling[lesson, turn.conversation]):
            yield turn.day


def of(timeline: Timeline, known: list[Lesson], injections: list[Injection]) -> list[Week]:
    """The last weeks up to the latest that has a count, oldest first."""
    held = [each for each in known if not (each.end and each.end.label in _NEVER_HELD)]
    learned = _by_week((each.anchor.at, 1) for each in held)
    characters = _by_week((each.at, each.characters) for each in injections)
    repeated = _by_week((day, 1) for day in _said_again(timeline, held, injections))
    calls = (row for row in injected.rows(timeline.store) if row.kind == injected.MODEL_CALL)
    tokens = _by_week((row.at, row.tokens) for row in calls)
    counted = sorted({*learned, *characters, *tokens})
    if not counted:
        return []
    mondays = (counted[-1] - timedelta(weeks=n) for n in reversed(range(_WEEKS)))

    def figure(totals: Counter[date], monday: date) -> int | None:
        return totals[monday] if totals and monday >= min(totals) else None

    def week(monday: date) -> Week:
        new, told = figure(learned, monday), figure(characters, monday)
        again = None if new is None or told is None else repeated[monday]
        return Week(str(monday), new, again, told, figure(tokens, monday))

    return [week(monday) for monday in mondays if monday >= counted[0]]
