"""What is left of a piece of work. An item goes as soon as anything may have settled it."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from daybook.store import copies, handovers, layout
from daybook.store.entry import FAILED, Entry
from daybook.store.finding import FAILING, QUESTION, TASK, UNANSWERED
from daybook.work import progress
from daybook.work.layout import Line
from daybook.work.pieces import Piece, Work

# What code found stays beside a model's note of such a status. A model sees no test's output.
_OUTLIVES = {FAILING: (handovers.OPEN, handovers.DONE), UNANSWERED: (handovers.OPEN,)}
_ASKING = (QUESTION, UNANSWERED)
_MAY_BE_DONE = "may be done: work has gone on since"
# In later commits
_REWORKED = 3  # on its files
_LONG_PAST = 20  # on the trunk, where no merge will ever close it
_LONG_TURN = 600  # seconds. A younger one may be the very turn that asks


class _Item(NamedTuple):
    kind: str
    line: Line
    turn: Entry  # the last that knew it to be open


def of(work: Work, piece: Piece) -> list[Line]:
    """For a brief. A line with a note may be done."""
    return [item.line for item in _open(work, piece)]


def unfinished(work: Work, piece: Piece) -> list[Line]:
    """What is surely left. A reply's closing question is often only an offer."""
    return [
        item.line for item in _open(work, piece) if item.kind != QUESTION and not item.line.note
    ]


def in_conversation(work: Work, turns: list[Entry]) -> list[Line]:
    """The part of that which one conversation left."""
    if all(item.kind == QUESTION for item in _items(work, Piece("", turns))):
        return []
    ids = {turn.id for turn in turns} | {note.id for note in work.accounts(turns).by_kind.values()}
    return [line for line in unfinished(work, work.around(turns[-1])) if line.id in ids]


def _open(work: Work, piece: Piece) -> list[_Item]:
    items = list(_items(work, piece))
    if not items or (piece.branch and work.history.has_deleted(piece.branch)):
        return []
    catalog = work.timeline.index.catalog
    merge = work.history.merge(piece.branch, piece.turns)
    merged = merge.commit.seconds if merge else 0
    found: list[_Item] = []
    for turn in dict.fromkeys(item.turn for item in items):
        if merged < int(turn.seconds) and not catalog.is_closed(turn.conversation, turn.id):
            found += _unsettled(work, piece, [item for item in items if item.turn == turn])
    return sorted(found, key=lambda item: -item.line.weight)


def _unsettled(work: Work, piece: Piece, items: list[_Item]) -> Iterator[_Item]:
    """They are all of one turn."""
    turn = items[0].turn
    place = piece.turns.index(turn) + 1
    own = [each for each in piece.turns[:place] if each.conversation == turn.conversation]
    later = piece.turns[place:]
    if any(each.commits for each in later):
        return
    history = work.history
    commits = history.later(piece.branch, own)
    if len(commits) >= _REWORKED or (not piece.branch and history.count_since(own) >= _LONG_PAST):
        return
    is_changed = (
        commits
        or any(progress.edited([each]) for each in later)
        or work.timeline.was_edited_after(turn, progress.edited(own))
        or _is_at_work(work, turn)
    )
    for item in items:
        if item.kind == FAILING and (turn.commits or work.timeline.was_checked_after(turn)):
            continue
        if item.kind in _ASKING and piece.branch and work.timeline.is_followed(turn):
            continue
        if not is_changed:
            yield item
        elif item.kind == TASK:
            yield item._replace(line=item.line._replace(note=_MAY_BE_DONE))


def _is_at_work(work: Work, turn: Entry) -> bool:
    """Its conversation is far into a turn, of which nothing is stored yet."""
    folder = work.timeline.store.user_state_dir / layout.OPEN_TURNS
    try:
        began = (folder / copies.file_stem(turn.conversation)).stat().st_mtime
    except OSError:
        return False
    return time.time() - began > _LONG_TURN


def _items(work: Work, piece: Piece) -> Iterator[_Item]:
    """A model that has read a conversation to its end knows better than its task list."""
    statuses = {}
    for turns in piece.conversations:
        note = work.accounts(turns).note(turns[-1].id)
        if note and note.is_models:
            statuses[turns[0].conversation] = note.written.status
            left = () if note.written.status == handovers.ABANDONED else note.written.left
            yield from (_Item(TASK, Line(text, note.id), turns[-1]) for text in left)
    for item in _recorded(piece):
        status = statuses.get(item.turn.conversation)
        if status is None or status in _OUTLIVES.get(item.kind, ()):
            yield item


def _recorded(piece: Piece) -> Iterator[_Item]:
    checked = progress.last_checked(piece.turns)
    if checked and checked.anchor.check == FAILED:
        for check in checked.found(FAILING):
            text = f"Failing when last run: {check.text}" if check.text else "The last check failed"
            yield _Item(FAILING, Line(text, checked.id, weight=2), checked)
    last = piece.last
    for asked in () if piece.is_followed else (*last.found(UNANSWERED), *last.found(QUESTION)):
        text = f"The agent was waiting for an answer: {asked.text}"
        yield _Item(asked.kind, Line(text, last.id, weight=1), last)
    for listing in [turn for turn in piece.turns if turn.anchor.tasks][-1:]:
        yield from (_Item(TASK, Line(t.text, listing.id), listing) for t in listing.found(TASK))
