"""What the agent is told. Looking at it here is no injection, and leaves no record."""

from typing import NamedTuple

from daybook.index.refresh import Index
from daybook.index.timeline import Timeline
from daybook.inject import facts, record, reminders, wakeup
from daybook.store import sources
from daybook.store.finding import NOTE
from daybook.store.store import Store
from daybook.view.reading import Selection

_LATEST = 200  # injections


class Injection(NamedTuple):
    at: str
    session: str
    kind: str
    why: str
    ids: tuple[str, ...]
    characters: int
    opened: list[str]  # those of its entries that were then read in full


class Injected(NamedTuple):
    wake_up: str
    is_on: bool
    is_trusted: bool
    branch: str
    shown: list[str]  # the ids of the entries in the wake-up
    facts: list[str]
    injections: list[Injection]  # newest first

    @property
    def cited(self) -> set[str]:
        return {*self.shown, *(name for each in self.injections for name in each.ids)}


NOTHING = Injected("", False, True, "", [], [], [])


def _injections(store: Store) -> list[Injection]:
    found = []
    for row, opened in record.injections(store)[:_LATEST]:
        at = row.at[:16].replace("T", " ")
        found.append(Injection(at, row.session, row.kind, row.why, row.ids, row.characters, opened))
    return found


def notes(store: Store, reading: Selection) -> list[str]:
    """In the order in which they stand in their files."""
    wing = store.settings.wing
    found = [
        (entry.source, entry.line, entry.id)
        for entry in reading.entries.values()
        if entry.found(NOTE) and sources.wing_of(entry.source) in ("", wing)
    ]
    return [name for _, _, name in sorted(found)]


def of(index: Index) -> Injected:
    store, timeline = index.store, Timeline(index, unasked=True)  # as the hook has it
    told = wakeup.compose(timeline, store.settings.wing)
    return Injected(
        wake_up=told.text,
        is_on=store.settings.enabled and store.settings.recall.wake_up,
        is_trusted=not reminders.awaits_trust(store),
        branch=store.project.branches.current,
        shown=told.shown.ids,
        facts=[fact.id for fact in facts.standing(timeline)],
        injections=_injections(store),
    )
