"""A period's work as a report that is ready to paste, and so has no ids."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from daybook.common.text import counted, one_line
from daybook.work import goals, standing, wording
from daybook.work.log import Wanted, wanted_days
from daybook.work.pieces import Piece, Work
from daybook.work.turns import Turn

_LINE = 240  # characters
_FILES = 4
_DONE = 6


class Item(NamedTuple):
    """One piece of work in a stand-up."""

    title: str
    branch: str
    done: list[str]
    open: list[str]


class Standup(NamedTuple):
    first: str
    last: str
    work: list[Item]

    def to_json(self) -> dict[str, object]:
        items = [item._asdict() for item in self.work]
        return {"since": self.first, "until": self.last, "work": items, "text": _text(self)}


def of(work: Work, wanted: Wanted, today: date) -> Standup:
    """The user's own work. With no period, on the last day before today that had any."""
    own = ("", work.shelf.store.author.name)
    days = (
        [turn for turn in day if turn.anchor.author in own and not turn.is_in_future]
        for day in wanted_days(work.shelf, wanted)
    )
    if wanted.first:
        turns = [turn for day in days for turn in day]
    else:
        turns = _last_working_day(days, wanted.last or str(today), bool(wanted.last))
    if not turns:
        return Standup(wanted.first, wanted.last, [])
    ids = {turn.id for turn in turns}
    last = max(turn.day for turn in turns)
    items = (_item(work, piece, ids, last) for piece in reversed(work.of(turns)))
    return Standup(min(turn.day for turn in turns), last, [item for item in items if item])


def _last_working_day(days: Iterator[list[Turn]], today: str, is_included: bool) -> list[Turn]:
    todays: list[Turn] = []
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
        whole = work.on_branch(piece.branch)
        piece = whole if whole and any(turn.id in ids for turn in whole.turns) else piece
    so_far = [turn for turn in piece.turns if turn.day <= last_day]
    goal = goals.find(so_far, piece.branch)
    done = _done(within)
    if not goal.text and not done:
        return None  # only small talk
    is_followed = piece.is_followed or len(so_far) < len(piece.turns)
    left = [one_line(line.text, _LINE) for line in standing.unfinished(so_far, is_followed)]
    return Item(goals.title_of(goal, so_far, piece.branch), piece.branch, done, left)


def _done(turns: list[Turn]) -> list[str]:
    done = [commit.subject for commit, _ in standing.commits(turns)]
    done += [wording.flat(turn.entry.text) for turn in turns if turn.entry.text]
    if more := len(done[_DONE:]):
        done[_DONE:] = [f"and {more} more"]
    paths = standing.edited(turns)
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
        lines += [f"  - Done: {text}" for text in item.done]
        lines += [f"  - Open: {text}" for text in item.open]
    return "\n".join(lines)
