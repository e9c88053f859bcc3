"""What the project knows: lessons, facts and notes, each with whether an agent is told it."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from daybook.common import injection
from daybook.common.text import one_line
from daybook.index.refresh import Index
from daybook.index.timeline import Timeline
from daybook.inject import facts, news, wakeup
from daybook.reflect import listing
from daybook.reflect.listing import ALWAYS, NEVER, ON_CUE, Listed
from daybook.store import global_facts, sources
from daybook.store.entry import Entry
from daybook.store.finding import FACT, NOTE
from daybook.store.lessons import Event
from daybook.store.store import Store
from daybook.view.reading import Selection
from daybook.view.told import Injection

_NEW_FOR = timedelta(days=7)
_RECOGNISED_BY = 40  # characters of a note's line, by which it is found in the wake-up


class Told(NamedTuple):
    """The memory as the hooks see it. Looking at it is no injection, and leaves no record."""

    wake_up: str
    shown: list[str]  # the ids of the entries in the wake-up
    lessons: list[Listed]
    trusted: set[str]  # the ids of the facts and notes in force that may be told
    standing: set[str]  # those of the facts that no other repeats


class Known(NamedTuple):
    id: str
    told: str  # as in `listing`
    why: str
    is_new: bool = False
    injections: int = 0
    # Of a lesson
    kind: str = ""
    when: tuple[str, ...] = ()
    conversations: int = 0
    ending: str = ""
    events: tuple[Event, ...] = ()
    ground: Event | None = None


class Knowledge(NamedTuple):
    lessons: list[Known]
    facts: list[Known]
    notes: list[Known]


def as_told(index: Index) -> Told:
    timeline = Timeline(index, unasked=True)
    wake_up = wakeup.compose(timeline, index.store.settings.wing)
    return Told(
        wake_up=wake_up.text,
        shown=wake_up.shown.ids,
        lessons=listing.Lister(timeline).listed(with_ended=True),
        trusted={each.id for kind in (FACT, NOTE) for each in timeline.of_kind(kind)},
        standing={fact.id for fact in facts.standing(timeline)},
    )


def _lesson(listed: Listed) -> Known:
    lesson = listed.lesson
    return Known(
        lesson.id,
        listed.told,
        listed.why,
        kind=lesson.kind,
        when=lesson.when,
        conversations=lesson.times,
        ending=lesson.end.label if lesson.end else "Rewound" * lesson.is_rewound,
        events=lesson.events,
        ground=lesson.ground,
    )


def _withheld(store: Store, entry: Entry, told: Told, in_force: set[str]) -> str:
    """Why nothing ever tells it."""
    if entry.id not in in_force:
        is_hearsay = entry.source == global_facts.SOURCE and entry.anchor.host
        return "an agent saved it for all projects" if is_hearsay else "it no longer holds"
    if entry.id not in told.trusted:
        return listing.UNTRUSTED
    return "" if store.settings.enabled else listing.TURNED_OFF


def _fact(store: Store, entry: Entry, told: Told) -> Known:
    recall = store.settings.recall
    if not recall.wake_up:
        why = listing.NO_WAKE_UP
    elif not recall.facts:
        why = "recall.facts is off"
    elif entry.id not in told.standing:
        why = "a newer fact has the same words"
    else:
        why = "" if entry.id in told.shown else listing.NO_ROOM
    return _unless(store, entry, why)


def _note(store: Store, entry: Entry, told: Told) -> Known:
    """The wake-up quotes a note by the line, and names no id."""
    lines = [one_line(injection.inert(each.text), _RECOGNISED_BY) for each in entry.found(NOTE)]
    fitting = sum(line.partition(" [")[0].removesuffix("…") in told.wake_up for line in lines)
    if not store.settings.recall.wake_up:
        return _unless(store, entry, listing.NO_WAKE_UP)
    if 0 < fitting < len(lines):
        return Known(entry.id, ALWAYS, f"the wake-up has {fitting} of its {len(lines)} lines")
    return _unless(store, entry, "" if fitting else listing.NO_ROOM)


def _unless(store: Store, entry: Entry, why: str) -> Known:
    """Told always, unless there is a reason why not."""
    recall = store.settings.recall
    names_a_file = any(finding.triggers for finding in entry.findings)
    otherwise = ON_CUE if recall.auto or (recall.files and names_a_file) else NEVER
    return Known(entry.id, otherwise if why else ALWAYS, why)


def of(
    timeline: Timeline, reading: Selection, told: Told, injections: list[Injection]
) -> Knowledge:
    store, entries = timeline.store, reading.entries
    in_force = {each.id for kind in (FACT, NOTE) for each in timeline.of_kind(kind)}
    times = Counter(name for each in injections for name in each.ids)
    since, untold = str(date.today() - _NEW_FOR), news.untold(store)

    def finished(known: Known) -> Known:
        is_new = entries[known.id].day > since or known.id in untold
        return known._replace(is_new=is_new, injections=times[known.id])

    def stated(kind: str) -> Iterator[Known]:
        for entry in entries.values():
            if entry.found(kind) and sources.wing_of(entry.source) in ("", store.settings.wing):
                why = _withheld(store, entry, told, in_force)
                judge = _fact if kind == FACT else _note
                yield Known(entry.id, NEVER, why) if why else judge(store, entry, told)

    return Knowledge(
        lessons=[finished(_lesson(each)) for each in told.lessons if each.lesson.id in entries],
        facts=list(map(finished, stated(FACT))),
        notes=sorted(
            stated(NOTE), key=lambda each: (entries[each.id].source, entries[each.id].line)
        ),
    )
