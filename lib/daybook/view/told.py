"""The record of injections, each with the turn and the files that called for it."""

from datetime import datetime
from typing import NamedTuple

from daybook import inject
from daybook.common import stamps
from daybook.index.timeline import Location, Timeline
from daybook.inject import record
from daybook.store.entry import Entry
from daybook.store.injected import Row
from daybook.work import pieces

_RESUMED = "resumption"
_HOOK_LAG = 15  # seconds between a host's time for a prompt and its hook's, either way


class Injection(NamedTuple):
    at: str
    session: str
    kind: str
    why: str
    ids: tuple[str, ...]
    characters: int
    opened: list[str]  # those of its entries that were then read in full
    turn: str  # the one that was under way, if it is stored
    files: list[str]

    @property
    def seconds(self) -> float:
        return datetime.fromisoformat(self.at).timestamp()

    def precedes(self, turn: Location) -> bool:
        """What a prompt calls for comes too late for it. Some hosts wake up with the first one."""
        if self.kind == inject.WAKE_UP:
            return self.seconds < turn.seconds + _HOOK_LAG
        return self.turn != turn.id and self.seconds < turn.seconds


def _under_way(row: Row, turns: list[Entry], now: float) -> Entry | None:
    """The one after the last that had ended. If the record names none, the clock must tell."""
    is_prompt = row.kind == inject.PROMPT
    begun = [turn for turn in turns if int(turn.seconds) <= now + _HOOK_LAG * is_prompt]
    ids = [turn.id for turn in begun]
    if row.after in ids:
        return next(iter(begun[ids.index(row.after) + 1 :]), None)
    return min(begun, key=lambda turn: abs(turn.seconds - now), default=None)


def _injection(row: Row, opened: list[str], turns: list[Entry]) -> Injection:
    found = Injection(
        row.at, row.session, row.kind, row.why, row.ids, row.characters, opened, "", []
    )
    now = found.seconds
    if row.kind == inject.WAKE_UP:
        has_begun = row.after or any(turn.seconds < now - _HOOK_LAG for turn in turns)
        return found._replace(why=_RESUMED) if row.why == "start" and has_begun else found
    turn = _under_way(row, turns, now)
    if not turn:
        return found
    files = [path for path in turn.edits if stamps.digest(path) in row.files]
    return found._replace(turn=turn.id, files=files)


def injections(timeline: Timeline) -> list[Injection]:
    """Newest first."""
    rows = record.injections(timeline.store)
    turns = timeline.conversations(row.session for row, _ in rows)
    by_session = {each[0].conversation: each for each in pieces.conversations(turns)}
    return [_injection(row, opened, by_session.get(row.session, [])) for row, opened in rows]
