"""From turns to conversations, and from conversations to pieces of work."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from daybook import wordings
from daybook.git.branches import Branches
from daybook.index import accounts, terms
from daybook.index.accounts import Accounts
from daybook.index.catalog import Filter
from daybook.index.timeline import Location, Timeline
from daybook.store.entry import Entry
from daybook.work import goals, subjects
from daybook.work.history import History

# In seconds
_PLAN_HANDOVER = 3600  # between a planning conversation and the one that starts with its plan
_CARRYING_ON = 4 * 86_400  # before a conversation that opens with "continue"
_REUSE_GAP = 30 * 86_400

_LONGEST_CHAIN = 10  # steps of `_CARRYING_ON`
_SHARED_WORDS = 2
_FIRST_TURNS = 30
_LAST_TURNS = 250
_SCRIPTED_PIECES = 2  # beside a person's


class Piece(NamedTuple):
    branch: str  # empty for work on the trunk
    turns: list[Entry]  # oldest first
    is_followed: bool = False  # its last conversation went on, about something else
    is_reused: bool = False  # the branch of that name is a newer one than this work's
    is_one_of_many: bool = False  # its branch is long-lived
    opening: tuple[Entry, ...] = ()  # set if the turns between these and `turns` are left out

    def abridged(self) -> "Piece":
        """As much as a hook has time to read."""
        if len(self.turns) <= _FIRST_TURNS + _LAST_TURNS:
            return self
        opening = tuple(self.turns[:_FIRST_TURNS])
        return self._replace(opening=opening, turns=self.turns[-_LAST_TURNS:])

    @property
    def from_start(self) -> list[Entry]:
        return [*self.opening, *self.turns]

    @property
    def last(self) -> Entry:
        return self.turns[-1]

    @property
    def conversations(self) -> list[list[Entry]]:
        return conversations(self.turns)


def conversations(turns: Iterable[Entry]) -> list[list[Entry]]:
    """In the order in which they began."""
    found: dict[str, list[Entry]] = {}
    for turn in turns:
        found.setdefault(turn.conversation, []).append(turn)
    return list(found.values())


def _since_last_commit(turns: list[Entry]) -> int:
    """Where the work began that the last turn took to a new branch, perhaps by committing it."""
    committing = (n for n in reversed(range(len(turns) - 1)) if turns[n].commits)
    return next(committing, -1) + 1


class Work:
    def __init__(
        self, timeline: Timeline, *, asks_git: bool = True, with_accounts: bool = True
    ) -> None:
        self.timeline = timeline
        self._asks_git = asks_git and not timeline.chat
        self._with_accounts = with_accounts
        self.branches = timeline.store.project.branches
        self._accounts: dict[str, Accounts] = {}
        self._on_branches: dict[str, list[Piece]] = {}

    def without_git(self) -> "Work":
        """It shares the accounts that this one has read."""
        other = Work(self.timeline, asks_git=False, with_accounts=self._with_accounts)
        other._accounts = self._accounts
        return other

    @cached_property
    def history(self) -> History:
        project = self.timeline.store.project
        return History(project.repository if self._asks_git else None, project)

    def accounts(self, turns: list[Entry]) -> Accounts:
        """Of the last one's conversation."""
        key = turns[-1].conversation
        self.read_accounts([key])
        return self._accounts.get(key, Accounts({}))

    def read_accounts(self, conversations: Iterable[str]) -> None:
        """For many at once, this is much quicker than for each in turn."""
        timeline, new = self.timeline, set(conversations) - self._accounts.keys()
        if new and self._with_accounts:
            found = accounts.of(timeline.index.catalog, new, timeline.chat)
            self._accounts |= found
            timeline.quoted.update(
                each.source for own in found.values() for each in own.by_kind.values()
            )

    def title(self, turns: list[Entry]) -> str:
        """A conversation's own title is not that of a part of it that went to another branch."""
        goal = goals.first(turns)
        opening = self.timeline.opening(goal.conversation, goals.OPENING)
        is_its_start = not opening or goals.first(opening).id in {turn.id for turn in turns}
        return goals.title(turns, self.accounts([goal]) if is_its_start else Accounts({}))

    def on_branch(self, branch: str) -> Piece | None:
        """The latest work on a branch other than the trunk, however old."""
        return next(iter(self.all_on(branch)), None)

    def all_on(self, branch: str) -> list[Piece]:
        """Newest first. Only a long-lived branch has more than one."""
        if branch not in self._on_branches:
            whole = self._whole(branch)
            self._on_branches[branch] = _by_subject(whole) if whole else []
        return self._on_branches[branch]

    def _whole(self, branch: str) -> Piece | None:
        own = self.timeline.on_branch(branch)
        if not own:
            return None
        own = [turn for turn in own if not turn.is_in_future] or own
        own = [turn for turn in own if not turn.anchor.scripted] or own
        earlier = self._of_earlier_namesake(branch, own)
        is_reused = earlier == len(own)
        own = own[earlier:] or own
        found = self._pieces(self.timeline.conversations(turn.conversation for turn in own))
        piece = next((each for each in found if each.branch == branch), Piece(branch, own))
        opener = own[0].conversation
        turns = [
            turn
            for turn in piece.turns
            if turn.is_in_future == own[0].is_in_future
            and (turn.seconds >= own[0].seconds or turn.conversation == opener)
        ]
        return piece._replace(turns=turns or own, is_reused=is_reused)

    def _of_earlier_namesake(self, branch: str, turns: list[Entry]) -> int:
        """How many of the first turns were on a deleted branch that had the same name."""
        begun = self.branches.begun(branch) or 0
        before = [turn for turn in turns if turn.seconds < begun]
        held = tuple(move.commit for move in self.branches.moves(branch))

        def is_on_this(turn: Entry) -> bool:
            return any(commit.startswith(turn.anchor.commit) for commit in held)

        # The turn that makes a branch begins before it, but ends on one of its commits.
        foreign = [n for n, turn in enumerate(before) if not is_on_this(turn)]
        if foreign:
            return foreign[-1] + 1
        after = turns[len(before) :]
        if not before or not after or before[-1].anchor.commit:
            return 0
        # An imported turn may name no commit, so only a long pause can tell.
        return len(before) if after[0].seconds - before[-1].seconds > _REUSE_GAP else 0

    def around(self, turn: Entry) -> Piece:
        """The piece of work that a turn belongs to."""
        piece = _holding(self.of([turn.conversation]), turn)
        if piece.branch:
            return _holding([*self.all_on(piece.branch), piece], turn)
        for _ in range(_LONGEST_CHAIN):
            first, last = piece.turns[0], piece.last
            start = first.seconds - _CARRYING_ON * _may_continue(first)
            near = self.timeline.between(start, last.seconds + _CARRYING_ON)
            openings = {(place.conversation, place.branch): place for place in reversed(near)}
            if not any(map(_may_continue, self.timeline.read(openings.values()))):
                return piece
            known, piece = piece, _holding(self.of(place.conversation for place in near), turn)
            if len(piece.turns) <= len(known.turns):
                return known
        return piece

    def recent(self, count: int, most_days: int) -> list[Piece]:
        """Newest first, and each with only its latest conversations. Scripted runs come last.

        Of those, one that repeats another's prompt is a routine, and nobody's work.
        """
        typed = self._recent(Filter(scripted=False), count, most_days)
        branches = {piece.branch for piece in typed} - {""}
        runs = self._recent(Filter(scripted=True), count, most_days) if len(typed) < count else []
        prompts = Counter(piece.last.prompt for piece in runs)
        single = [run for run in runs if prompts[run.last.prompt] == 1]
        others = [run for run in single if run.branch not in branches][:_SCRIPTED_PIECES]
        return [*typed, *others][:count] if typed else single or runs[:1]

    def _recent(self, where: Filter, count: int, most_days: int) -> list[Piece]:
        places: list[Location] = []
        pieces: set[str] = set()
        days: set[str] = set()
        for place in self.timeline.latest(where):
            pieces.add(place.conversation if self.branches.is_trunk(place.branch) else place.branch)
            days.add(place.day)
            is_misdated = places and place.seconds > places[-1].seconds
            if len(days) > most_days or len(pieces) > count or is_misdated or places[_LAST_TURNS:]:
                break
            places.append(place)
        return self.of(place.conversation for place in places)[:count]

    def of(self, conversations: Iterable[str]) -> list[Piece]:
        """The pieces that these conversations make, newest first."""
        return self.among(self.timeline.conversations(conversations))

    def among(self, turns: list[Entry]) -> list[Piece]:
        """The same, of these turns alone. They come oldest first."""
        found = (part for piece in self._pieces(turns) for part in self._parts(piece))
        return sorted(found, key=lambda piece: piece.last.recency, reverse=True)

    def _parts(self, some: Piece) -> list[Piece]:
        """Some turns of a branch, divided as the whole of it is."""
        if not some.branch or self.timeline.count_on(some.branch) < subjects.LONG_LIVED:
            return [some]
        every = self.all_on(some.branch)
        places = {turn.id: n for n, piece in enumerate(every) for turn in piece.turns}
        parts: dict[int, list[Entry]] = {}
        for turn in some.turns:
            parts.setdefault(places.get(turn.id, len(every) - 1), []).append(turn)
        return [some._replace(turns=own, is_one_of_many=len(every) > 1) for own in parts.values()]

    def feature_of(self, turns: list[Entry]) -> str:
        """The last branch other than the trunk that a conversation was on."""
        branches = (turn.anchor.branch for turn in reversed(turns))
        return next((branch for branch in branches if not self.branches.is_trunk(branch)), "")

    def _pieces(self, turns: list[Entry]) -> list[Piece]:
        by_branch: dict[str, list[Entry]] = {}
        on_trunk: list[list[Entry]] = []
        endings = set()
        for conversation in conversations(turns):
            endings.add(conversation[-1].id)
            for branch, stretch in self._stretches(conversation):
                if branch:
                    by_branch.setdefault(branch, []).extend(stretch)
                else:
                    on_trunk.append(stretch)
        found = [
            Piece(branch, sorted(each, key=lambda turn: turn.recency))
            for branch, each in by_branch.items()
        ]
        found += [Piece("", chain) for chain in _chained(on_trunk)]
        return [piece._replace(is_followed=piece.last.id not in endings) for piece in found]

    def _stretches(self, conversation: list[Entry]) -> Iterator[tuple[str, list[Entry]]]:
        """Work often begins on the trunk and then gets a branch, to which it all belongs."""
        feature = _Feature(self.branches)
        runs = [(branch, list(run)) for branch, run in groupby(conversation, feature)]
        for number, (branch, run) in enumerate(runs):
            following = runs[number + 1][0] if number + 1 < len(runs) else ""
            if not branch and following:
                start = _since_last_commit(run)
                yield following, run[start:]
                run = run[:start]
            if run:
                yield branch, run


class _Feature:
    """Gives each turn's branch, or "" for the trunk. A detached turn stays with the one before."""

    def __init__(self, branches: Branches) -> None:
        self._branches = branches
        self._last = ""

    def __call__(self, turn: Entry) -> str:
        branch = turn.anchor.branch
        if branch not in ("", "HEAD"):
            self._last = "" if self._branches.is_trunk(branch) else branch
        return self._last


def _by_subject(whole: Piece) -> list[Piece]:
    if len(whole.conversations) < subjects.LONG_LIVED:
        return [whole]
    groups = subjects.divided(whole.conversations)
    ordered = (sorted(turns, key=lambda turn: turn.recency) for turns in groups)
    found = (whole._replace(turns=turns, is_one_of_many=len(groups) > 1) for turns in ordered)
    return sorted(found, key=lambda piece: piece.last.recency, reverse=True)


def _holding(pieces: list[Piece], turn: Entry) -> Piece:
    found = (piece for piece in pieces if any(each.id == turn.id for each in piece.turns))
    return next(found, Piece("", [turn]))


def _chained(stretches: list[list[Entry]]) -> list[list[Entry]]:
    """Join each conversation on the trunk to the one that it continues."""
    chains: list[list[Entry]] = []
    for stretch in sorted(stretches, key=lambda each: each[0].recency):
        opening = stretch[0]
        alike = (each for each in chains if each[-1].anchor.scripted == opening.anchor.scripted)
        candidates = list(alike) if chains and _may_continue(opening) else []
        ended = [chain for chain in candidates if chain[-1].seconds <= opening.seconds]
        before = max(ended, key=lambda chain: chain[-1].seconds, default=None)
        if before and _continues(opening, before):
            before += stretch
        else:
            chains.append(stretch)
    return chains


def _may_continue(opening: Entry) -> bool:
    """A host starts a new conversation with a plan when the user has it clear the context."""
    rest = wordings.beside_carrying_on(opening.prompt)
    only_carries_on = rest is not None and not terms.telling_words(rest)
    return only_carries_on or bool(opening.plan and not opening.prompt)


def _continues(opening: Entry, before: list[Entry]) -> bool:
    last = before[-1]
    pause = opening.seconds - last.seconds
    if (opening.anchor.author, opening.anchor.chat) != (last.anchor.author, last.anchor.chat):
        return False
    if pause > _CARRYING_ON:
        return False
    if opening.prompt:
        return True
    if pause > _PLAN_HANDOVER or last.edits:
        return False
    asked = terms.telling_words(" ".join(turn.prompt for turn in before))
    return len(asked & terms.telling_words(opening.plan)) >= _SHARED_WORDS
