"""Which conversations a model has yet to read, and from where."""

import json
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from daybook.capture import state
from daybook.common import records
from daybook.index import chunks, sessions
from daybook.index.catalog import Filter
from daybook.index.timeline import Timeline
from daybook.store import layout
from daybook.store.store import Store

MOST_TRIES = 3
_MARK_LENGTH = 6
# In seconds
IDLE = 1800
_LATELY = 7 * 86_400  # an older conversation is read only if somebody asks


class Progress(NamedTuple):
    read: tuple[str, ...] = ()
    offered: tuple[str, ...] = ()  # the turns of the material that awaits its answer
    tries: int = 0  # that have failed on those
    is_partial: bool = False  # the last answer was about a part of what there was to read


class Due(NamedTuple):
    session: str
    turns: list[str]  # all that are in force
    unread: list[str]
    progress: Progress

    @property
    def is_given_up(self) -> bool:
        return self.progress.tries >= MOST_TRIES and self.unread[0] in self.progress.offered


def mark_of(turns: Sequence[str]) -> str:
    """Of a material, from all the turns up to its last."""
    return f"{len(turns)}-{chunks.digest(' '.join(turns))[:_MARK_LENGTH]}"


def _table(store: Store) -> dict[str, object]:
    return records.read_table(store.folder.path(layout.REFLECTED))


def progress_of(store: Store, session: str) -> Progress:
    return records.build(Progress, _table(store).get(session))


def save(store: Store, session: str, progress: Progress) -> None:
    """The caller holds the store's write lock."""
    fields = {name: value for name, value in progress._asdict().items() if value}
    store.folder.write(layout.REFLECTED, json.dumps(_table(store) | {session: fields}).encode())


def _due(session: str, turns: list[str], progress: Progress) -> Due:
    """A note that rests on a turn which is gone has gone with it, so reading begins again."""
    read = set(progress.read)
    if not read.issubset(turns):
        progress, read = progress._replace(read=()), set()
    return Due(session, turns, [name for name in turns if name not in read], progress)


def of(timeline: Timeline, start: str) -> Due:
    """One conversation, by the start of its id. It may have nothing unread."""
    session = sessions.resolve(start, timeline.sessions(start))
    turns = [place.id for place in timeline.own_turns(Filter(session=session))]
    if not turns:
        raise sessions.UnknownSessionError(f"{session} is not a conversation of your own")
    return _due(session, turns, progress_of(timeline.store, session))


def every(timeline: Timeline, since: str = "") -> Iterator[Due]:
    """Those that a person typed, in the order in which they ended. None is in mid-turn."""
    turns: dict[str, list[str]] = {}
    wanted = set()
    for place in timeline.own_turns(Filter()):
        turns[place.conversation] = [*turns.pop(place.conversation, ()), place.id]
        if place.day >= since and not place.scripted:
            wanted.add(place.conversation)
    table, store = _table(timeline.store), timeline.store
    for session in (each for each in turns if each in wanted):
        found = _due(session, turns[session], records.build(Progress, table.get(session)))
        if found.unread and not _is_in_mid_turn(store, session):
            yield found


def _silence(store: Store, session: str) -> float | None:
    """Seconds since a hook last heard of a conversation, if one ever did."""
    path = state.file_of(store, session)
    return time.time() - path.stat().st_mtime if path.exists() else None


def _is_in_mid_turn(store: Store, session: str) -> bool:
    silence = _silence(store, session)
    return silence is not None and silence < IDLE and state.read(state.file_of(store, session)).open


def is_at_rest(store: Store, session: str) -> bool:
    """Whether the hooks have lately seen it end, or fall idle."""
    silence = _silence(store, session)
    if silence is None or silence > _LATELY:
        return False
    return silence > IDLE or not state.read(state.file_of(store, session)).started
