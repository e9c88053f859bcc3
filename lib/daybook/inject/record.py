"""What was injected, why, and whether it was then opened."""

import re
from collections import Counter
from typing import NamedTuple

from daybook.common import records, stamps
from daybook.inject import KINDS
from daybook.inject.told import Told
from daybook.store import injected
from daybook.store.injected import Row
from daybook.store.store import Store

_OPENED = "opened"
_SESSION = 100  # characters of its id
_CONVERSATIONS = 20  # that the summary lists
_ID = r"\b[0-9a-f]{12,64}\b"


class Tally(NamedTuple):
    times: int
    characters: int
    entries: int
    opened: int  # of those entries


class Summary(NamedTuple):
    since: str
    conversations: int
    characters_per_conversation: int  # the mean
    most_characters: int
    kinds: dict[str, Tally]
    latest: dict[str, int]  # the characters of each of the last conversations, the newest first
    record: str

    def to_json(self) -> dict[str, object]:
        return self._asdict() | {"kinds": {k: tally._asdict() for k, tally in self.kinds.items()}}


def add(store: Store, session: str, kind: str, told: Told, after: str = "") -> None:
    """`after` is the conversation's last turn that has ended."""
    if told.text:
        row = Row("", session[:_SESSION], kind, told.why, tuple(told.ids), len(told.text), after)
        injected.append(store, row._replace(files=tuple(map(stamps.digest, told.files))))


def opened(store: Store, text: str) -> None:
    """Note each id in a command or an argument whose last mention here is an injection."""
    lines = injected.lines(store)[::-1]
    ids = []
    for name in dict.fromkeys(re.findall(_ID, text)):
        last = next((line for line in lines if f'"{name}"'.encode() in line), None)
        if last and records.build(Row, last).kind != _OPENED:
            ids.append(name)
    if ids:
        injected.append(store, Row(kind=_OPENED, ids=tuple(ids)))


def read(store: Store) -> list[Row]:
    return [row for row in injected.rows(store) if row.kind in (*KINDS, _OPENED)]


def injections(store: Store) -> list[tuple[Row, list[str]]]:
    """Newest first, each with its entries that were opened. The last to show one has credit."""
    found = []
    opened_later: set[str] = set()
    for row in reversed(read(store)):
        if row.kind == _OPENED:
            opened_later.update(row.ids)
        else:
            found.append((row, [name for name in row.ids if name in opened_later]))
            opened_later.difference_update(row.ids)
    return found


def summary(store: Store) -> Summary:
    found = injections(store)
    openings = Counter(row.kind for row, opened in found for _ in opened)
    told = [row for row, _ in reversed(found)]
    kinds = {}
    for kind in KINDS:
        own = [row for row in told if row.kind == kind]
        characters, entries = sum(r.characters for r in own), sum(len(r.ids) for r in own)
        kinds[kind] = Tally(len(own), characters, entries, openings[kind])
    spent: Counter[str] = Counter()
    for row in reversed(told):
        spent[row.session] += row.characters
    return Summary(
        since=told[0].at[:10] if told else "",
        conversations=len(spent),
        characters_per_conversation=round(spent.total() / max(len(spent), 1)),
        most_characters=max(spent.values(), default=0),
        kinds=kinds,
        latest=dict(list(spent.items())[:_CONVERSATIONS]),
        record=str(injected.path(store)),
    )
