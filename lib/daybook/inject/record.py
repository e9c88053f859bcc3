"""What was injected, why, and whether it was then opened: ids and counts, and never text.

It lies outside the store, and the oldest half goes when it is full.
"""

import json
import re
from collections import Counter
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from daybook.common import files, records
from daybook.errors import BusyError
from daybook.inject import KINDS
from daybook.inject.told import Told
from daybook.store.store import Store

_OPENED = "opened"
MOST_BYTES = 512 << 10
_LOCK_WAIT = 0.2  # seconds
_SESSION = 100  # characters of its id
_CONVERSATIONS = 20  # that the summary lists
_ID = r"\b[0-9a-f]{12,64}\b"


class Row(NamedTuple):
    at: str = ""
    session: str = ""
    kind: str = ""
    why: str = ""  # a fixed phrase
    ids: tuple[str, ...] = ()
    characters: int = 0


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


def path(store: Store) -> Path:
    return store.user_state_dir / "injected.jsonl"


def _lines(store: Store) -> list[bytes]:
    with suppress(OSError):
        return path(store).read_bytes().splitlines()
    return []


def _append(store: Store, row: Row) -> None:
    """Where nothing may be written, the row is dropped."""
    file, now = path(store), datetime.now().astimezone().isoformat(timespec="seconds")
    with suppress(OSError, BusyError), files.lock(file.with_suffix(".lock"), _LOCK_WAIT):
        files.append_lines(file, [json.dumps(row._replace(at=now)._asdict())])
        if file.stat().st_size > MOST_BYTES:
            newer = file.read_bytes()[-MOST_BYTES // 2 :].partition(b"\n")[2]
            files.write(file, newer, sync=False)


def add(store: Store, session: str, kind: str, told: Told) -> None:
    if told.text:
        _append(store, Row("", session[:_SESSION], kind, told.why, tuple(told.ids), len(told.text)))


def opened(store: Store, text: str) -> None:
    """Note each id in a command or an argument whose last mention here is an injection."""
    lines = _lines(store)[::-1]
    ids = []
    for name in dict.fromkeys(re.findall(_ID, text)):
        last = next((line for line in lines if f'"{name}"'.encode() in line), None)
        if last and records.build(Row, last).kind != _OPENED:
            ids.append(name)
    if ids:
        _append(store, Row(kind=_OPENED, ids=tuple(ids)))


def read(store: Store) -> list[Row]:
    rows = (records.build(Row, line) for line in _lines(store))
    return [row for row in rows if row.kind in (*KINDS, _OPENED)]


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
        record=str(path(store)),
    )
