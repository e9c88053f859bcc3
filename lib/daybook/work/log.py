"""Lists of conversations, and their titles."""

from collections.abc import Iterator
from typing import NamedTuple

from daybook.store import journal
from daybook.work import goals, pieces, standing
from daybook.work import turns as placed
from daybook.work.pieces import Work
from daybook.work.shelf import Shelf
from daybook.work.turns import Turn

USUAL_COUNT = 10


class Wanted(NamedTuple):
    branch: str = ""
    first: str = ""  # a day
    last: str = ""
    file: str = ""  # or a folder

    def has(self, turn: Turn) -> bool:
        if self.branch and turn.anchor.branch != self.branch:
            return False
        if not self.first <= turn.day <= (self.last or turn.day):
            return False
        return not self.file or any(map(self._is_in_file, turn.entry.edits))

    def _is_in_file(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self.file}/")


class Conversation(NamedTuple):
    session: str
    title: str
    host: str
    branch: str
    started: str
    ended: str
    turns: int
    edited: list[str]
    commits: list[str]
    open: list[str]
    id: str  # the entry that the title is from
    author: str


def wanted_days(shelf: Shelf, wanted: Wanted) -> Iterator[list[Turn]]:
    mark = journal.mark("branch", wanted.branch) if wanted.branch else ""
    for day in shelf.days(wanted.first, wanted.last, mark):
        if found := [turn for turn in day if wanted.has(turn)]:
            yield found


def conversations(work: Work, wanted: Wanted, count: int) -> list[Conversation]:
    """The last to be active comes first."""
    latest: dict[str, list[Turn]] = {}
    for day in wanted_days(work.shelf, wanted):
        for turn in reversed(day):
            latest.setdefault(turn.conversation, []).append(turn)
        if len(latest) >= count:
            break
    by_recency = sorted(latest.values(), key=lambda turns: placed.recency(turns[0]), reverse=True)
    chosen = by_recency[:count]
    whole = pieces.conversations(work.shelf.whole([turn for turns in chosen for turn in turns]))
    by_key = {turns[0].conversation: turns for turns in whole}
    return [_conversation(work, by_key[turns[0].conversation], wanted) for turns in chosen]


def _conversation(work: Work, turns: list[Turn], wanted: Wanted) -> Conversation:
    last, goal = turns[-1], goals.find(turns)
    return Conversation(
        session=last.anchor.session,
        title=goals.title_of(goal, turns),
        host=last.anchor.host,
        branch=wanted.branch or work.feature_of(turns) or last.anchor.branch,
        started=turns[0].when.isoformat(),
        ended=last.when.isoformat(),
        turns=len(turns),
        edited=standing.edited(turns),
        commits=[commit.subject for commit, _ in standing.commits(turns)],
        open=[line.text for line in standing.unfinished(turns)],
        id=goal.turn.id,
        author=last.anchor.author,
    )


def title(shelf: Shelf, session: str, day: str) -> str:
    """The title of the conversation that had a turn on this day. One shelf serves many calls."""
    mark = journal.mark("session", session)
    there = [turn for turns in shelf.days(day, day, mark) for turn in turns]
    turns = shelf.whole([turn for turn in there if turn.anchor.session == session])
    return goals.title(turns) if session and turns else ""
