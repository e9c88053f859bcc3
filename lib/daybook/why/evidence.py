"""Weighing what ties a turn to a change: its written lines, its files, its commits and its time."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from daybook import shell
from daybook.git import commits
from daybook.store import line_hashes
from daybook.store.entry import Commit
from daybook.store.project import Project
from daybook.why import blame
from daybook.why.blame import Origin
from daybook.why.target import Target, is_named
from daybook.why.turns import DAY, Contribution

# How a hit is tied to the code.
WROTE = "wrote"
MOVED = "moved"  # it wrote the line, which another commit has since moved or indented
EDITED = "edited"
NEARBY = "nearby"
COMMITTED = "committed"
BEFORE = "before"

_CLOCK_SKEW = 120  # seconds
_LONGEST_WAIT = 14 * DAY  # from an edit to its commit, if nothing but time ties the two
_NEIGHBOURS = 12
_TELLING = 40  # characters. A line of this length is not written twice by chance
_DISTINCT = 0.4  # the share of that which identifies a line within one file
_MOST = 0.5  # of the lines around it
_PASSAGE = 2.0  # telling lines that must agree to trace text from another file
_SHORTEST_PIECE = 8  # characters of a line that a replacement or a command must share with it
_MOST_TOKENS = 80
_SUBSTITUTION = r"(?<![\w/.-])s([/|#@])(?:\\.|(?!\1).)+\1((?:\\.|(?!\1).)+)\1"

# What each piece of evidence adds to a turn's score.
_OF_LINE = 0.35
_OF_PART = 0.25
_OF_NEIGHBOURS = 0.2
_OF_FILE = 0.15
_OF_CONVERSATION = 0.15
_OF_COMMIT = 0.02
_OF_FRESHNESS = 0.13


class Tie(NamedTuple):
    work: Contribution
    role: str
    is_sure: bool
    score: float

    @property
    def rank(self) -> tuple[bool, bool, float, float]:
        return self.is_sure, not self.work.rewound, self.score, self.work.start


class CommitsPart:
    """One commit's part of the file, or the part that is not committed."""

    def __init__(self, project: Project, target: Target, origin: Origin, names: set[str]) -> None:
        self._project = project
        self._target = target
        self._origin = origin
        self.names = (names | {target.name, origin.name, origin.parent_name}) - {""}
        self._before = blame.before(target.repository, origin)
        self._subjects = blame.subjects(target.repository, origin)
        self._old_marks = set(map(line_hashes.of, self._before.lines))
        self._counts = Counter(map(line_hashes.squeezed, target.lines))

    def ties(self, turns: list[Contribution]) -> Iterator[Tie]:
        """Of one conversation's turns, to the line that was asked about."""
        earlier = [work for work in turns if work.start <= self._origin.committed + _CLOCK_SKEW]
        makers = [work for work in earlier if self._made_it(work)]
        for work in earlier:
            led_to_commit = any(work.start <= maker.start for maker in makers)
            if tie := self._tie(work, led_to_commit, work in makers):
                yield tie

    def _made_it(self, work: Contribution) -> bool:
        """A subject such as "Fix tests" comes again, so the time must fit too."""
        if any(self._has_hash(commit) for commit in work.commits):
            return True
        named = [
            commit for commit in work.commits if commits.is_among(commit.subject, self._subjects)
        ]
        was_running = work.start - _CLOCK_SKEW <= self._origin.authored <= work.end + _CLOCK_SKEW
        return bool(named) and (was_running or self._is_fresh(work))

    def _has_hash(self, commit: Commit) -> bool:
        return bool(commit.hash) and self._origin.hash.startswith(commit.hash)

    def _is_fresh(self, work: Contribution) -> bool:
        """Whether no earlier commit of the file can have taken up all of the turn's work."""
        if work.end < max(self._before.authored, self._origin.authored - _LONGEST_WAIT):
            return False
        return not any(self._is_earlier(commit) for commit in work.commits[-1:])

    def _is_earlier(self, commit: Commit) -> bool:
        return commit.subject == self._before.subject and not commits.is_among(
            commit.subject, self._subjects
        )

    def _tie(self, work: Contribution, led_to_commit: bool, made_it: bool) -> Tie | None:
        own = [item for item in work.written if self._is_file(item.path)]
        edited = bool(own) or any(map(self._is_file, work.edited))
        is_fresh = made_it or self._is_fresh(work)
        has_line, share, mass = self._agreement(own or list(work.written), is_fresh)
        if not own and mass < _PASSAGE:
            has_line, share = False, 0
        has_part = not has_line and is_fresh and self._has_part(work, own, led_to_commit)
        is_current = is_fresh and edited
        led_to_commit = led_to_commit and (is_fresh or has_line)
        evidence = (
            (_OF_LINE, has_line),
            (_OF_PART, has_part),
            (_OF_NEIGHBOURS, share),
            (_OF_FILE, edited),
            (_OF_CONVERSATION, led_to_commit),
            (_OF_COMMIT, made_it),
            (_OF_FRESHNESS, is_fresh),
        )
        score = sum(weight * amount for weight, amount in evidence)
        if has_line or has_part:
            is_distinct = bool(own) and has_line and self._worth(self._line) >= _DISTINCT
            is_alone = is_fresh and (has_part or not self._neighbours)
            is_sure = is_distinct or is_alone or share >= _MOST or led_to_commit
            return Tie(work, WROTE, is_sure, score)
        if share >= _MOST:  # a brace or a blank line belongs to the lines around it
            is_bare = not line_hashes.of(self._line)
            return Tie(work, WROTE if is_bare else NEARBY, is_bare, score)
        if is_current and not own:  # what it wrote is not known
            return Tie(work, EDITED, led_to_commit, score)
        if is_current and led_to_commit:
            return Tie(work, EDITED, not line_hashes.of(self._line) and not self._neighbours, score)
        return Tie(work, COMMITTED, False, score) if made_it else None

    def _is_file(self, path: str) -> bool:
        return is_named(self._project, path, self.names)

    @cached_property
    def _line(self) -> str:
        return self._target.lines[(self._target.number or 1) - 1]

    def _worth(self, line: str) -> float:
        """How surely a line identifies its place."""
        text = line_hashes.squeezed(line)
        return min(len(text) / _TELLING, 1) / self._counts[text]

    @cached_property
    def _neighbours(self) -> list[tuple[str, float, float]]:
        """The change's nearest other lines: the mark, the worth and the nearness of each."""
        centre, lines = self._target.number or 1, self._target.lines
        others = [n for n in self._origin.numbers if n != centre and line_hashes.of(lines[n - 1])]
        nearest = sorted(others, key=lambda n: abs(n - centre))[:_NEIGHBOURS]
        return [
            (line_hashes.of(lines[n - 1]), self._worth(lines[n - 1]), 1 / abs(n - centre))
            for n in nearest
        ]

    def _agreement(
        self, written: list[line_hashes.Written], is_fresh: bool
    ) -> tuple[bool, float, float]:
        """Whether they have the line, their share of its neighbours, and the worth of all that."""
        held = line_hashes.split("".join(item.lines for item in written))
        if not is_fresh:  # those lines were in the file already, and somebody has copied them
            held -= self._old_marks
        has_line = line_hashes.of(self._line) in held
        agreeing = [(worth, nearness) for mark, worth, nearness in self._neighbours if mark in held]
        whole = sum(worth * nearness for _, worth, nearness in self._neighbours) or 1
        share = sum(worth * nearness for worth, nearness in agreeing) / whole
        return has_line, share, sum(worth for worth, _ in agreeing)

    @cached_property
    def _pieces(self) -> set[str]:
        """The marks of the runs of words in the line."""
        tokens = re.findall(r"\w+|\S", self._line)[:_MOST_TOKENS]
        ends = range(len(tokens) + 1)
        pieces = ("".join(tokens[start:end]) for end in ends for start in range(end))
        return {line_hashes.of(piece) for piece in pieces if len(piece) >= _SHORTEST_PIECE}

    def _has_part(
        self, work: Contribution, own: list[line_hashes.Written], led_to_commit: bool
    ) -> bool:
        """Whether it replaced a part of the line, by an edit or by a command such as `sed`."""
        if any(line_hashes.split(item.fragments) & self._pieces for item in own):
            return True
        base_name = self._origin.name.rpartition("/")[2]
        aimed = (text for text in work.commands if led_to_commit or base_name in text)
        return any(_writes(command, line_hashes.squeezed(self._line)) for command in aimed)


def _writes(command: str, line: str) -> bool:
    if len(line) < _SHORTEST_PIECE or shell.only_looks(command):
        return False
    if re.search(r"\b(?:sed|perl) [^|;]{0,20}-\w*i", command):
        replacements = (text for _, text in re.findall(_SUBSTITUTION, command))
        pieces = (line_hashes.squeezed(text.replace("\\", "")) for text in replacements)
        return any(len(piece) >= _SHORTEST_PIECE and piece in line for piece in pieces)
    is_writing = re.search(r"\b(?:cat|echo|printf)\b[^\n]*[^<\d&]>|\btee ", command)
    return bool(is_writing) and line in line_hashes.squeezed(command)
