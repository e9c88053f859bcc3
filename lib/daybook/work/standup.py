"""A period's work as a report that is ready to paste, and so has no ids."""

from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import NamedTuple

from daybook.common import sentences
from daybook.common.text import counted, one_line
from daybook.index.catalog import Filter
from daybook.index.timeline import Location
from daybook.store import sources
from daybook.store.entry import Entry
from daybook.work import brief, goals, left, progress
from daybook.work.pieces import Piece, Work, conversations

_LINE = 240  # characters
_WHY = 650
_FILES = 4
_DONE = 6


class Item(NamedTuple):
    """One piece of work in a stand-up."""

    title: str
    branch: str
    why: str
    done: list[str]
    open: list[str]


class Standup(NamedTuple):
    first: str
    last: str
    work: list[Item]

    def to_json(self) -> dict[str, object]:
        items = [item._asdict() for item in self.work]
        return {"since": self.first, "until": self.last, "work": items, "text": _text(self)}


def of(work: Work, wanted: Filter, today: date) -> Standup:
    """The user's own work. With no period, on the last day before today that had any."""
    days = (_own(work, places) for _, places in groupby(work.timeline.latest(wanted), _day))
    if wanted.since:
        turns = [turn for day in days for turn in day]
    else:
        turns = _last_working_day(days, wanted.until or str(today), bool(wanted.until))
    if not turns:
        return Standup(wanted.since, wanted.until, [])
    ids = {turn.id for turn in turns}
    last = max(turn.day for turn in turns)
    pieces = work.of(turn.conversation for turn in turns)
    items = (_item(work, piece, ids, last) for piece in reversed(pieces))
    return Standup(min(turn.day for turn in turns), last, [item for item in items if item])


def _day(place: Location) -> str:
    return place.day


def _own(work: Work, places: Iterator[Location]) -> list[Entry]:
    store = work.timeline.store
    turns = (turn for turn in work.timeline.read(places) if not turn.is_in_future)
    return [turn for turn in turns if sources.is_users(store, turn.source, turn.anchor.author)]


def _last_working_day(days: Iterator[list[Entry]], today: str, is_included: bool) -> list[Entry]:
    todays: list[Entry] = []
    for turns in filter(None, days):
        if is_included or turns[0].day < today:
            return turns
        todays = turns
    return todays


def _item(work: Work, piece: Piece, ids: set[str], last_day: str) -> Item | None:
    within = [turn for turn in piece.turns if turn.id in ids]
    if not within:
        return None
    if piece.branch:
        piece = work.around(within[-1])
    so_far = [turn for turn in piece.turns if turn.day <= last_day]
    done = _done(work, piece.branch, within)
    if not goals.request(goals.first(so_far)).weight and not done:
        return None  # only small talk
    is_followed = piece.is_followed or len(so_far) < len(piece.turns)
    items = left.unfinished(work, piece._replace(turns=so_far, is_followed=is_followed))
    title, still_open = work.title(so_far), [one_line(line.text, _LINE) for line in items]
    return Item(title, piece.branch, _why(work, so_far, title), done, still_open)


def _why(work: Work, turns: list[Entry], title: str) -> str:
    """The last note. With none, what the user asked for, where the title does not have it all."""
    for own in reversed(conversations(turns)):
        for note in brief.note_on(work, own):
            return sentences.within(note.text.partition(" ")[2], _WHY)
    asked = goals.request(goals.first(turns)).text
    return f'"{sentences.within(asked, _LINE)}"' if asked not in ("", title) else ""


def _done(work: Work, branch: str, turns: list[Entry]) -> list[str]:
    done = [made.commit.subject for made in work.history.made(branch, turns)]
    done += [sentences.flat(turn.text) for turn in turns if turn.text]
    if more := len(done[_DONE:]):
        done[_DONE:] = [f"and {more} more"]
    paths = progress.edited(turns)
    if paths:
        rest = f" and {counted(len(paths) - _FILES, 'other file')}" if paths[_FILES:] else ""
        done.append(f"Edited {', '.join(paths[:_FILES])}{rest}")
    return [one_line(line, _LINE) for line in done]


def _text(report: Standup) -> str:
    if not report.work:
        return "No work is recorded for that period."
    period = report.first if report.first == report.last else f"{report.first} to {report.last}"
    lines = [period]
    for item in report.work:
        lines.append(f"- {item.title} ({item.branch})" if item.branch else f"- {item.title}")
        lines += [f"  - Why: {item.why}"] if item.why else []
        lines += [f"  - Done: {text}" for text in item.done]
        lines += [f"  - Open: {text}" for text in item.open]
    return "\n".join(lines)
