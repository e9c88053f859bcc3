"""What git knows of a piece of work: its commits as they stand, its merge, and what came after."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from daybook.git import Repository, commits
from daybook.git.branches import Branches
from daybook.git.commits import Logged
from daybook.store.entry import Commit, Entry
from daybook.store.project import Project
from daybook.work import progress

NOT_FOUND = "not found in git"
_MOST_COMMITS = 2000  # of a branch, that are read
_NEW_COMMITS = 30
_FILES = 100
_ANY_BRANCH = ("--branches", "--remotes", "--")
_TELLING_SUBJECT = 3  # words; "wip" could be anybody's commit


class Made(NamedTuple):
    """A commit of the work."""

    commit: Commit
    turn: Entry | None  # None if no recorded turn made it as it stands
    doubt: str = ""


class Merge(NamedTuple):
    into: str
    commit: Logged


class History:
    """It answers nothing where there is no repository."""

    def __init__(self, repository: Repository | None, project: Project) -> None:
        self._repository = repository
        self._branches: Branches = project.branches
        self._prefix = f"{project.subfolder}/" if project.subfolder else ""
        self._logs: dict[tuple[str, ...], tuple[float, list[Logged]]] = {}
        self.watched: list[Path] = []  # the files on which its answers rest

    @cached_property
    def _tips(self) -> dict[str, str]:
        self.watched = self._repository.moving_files if self._repository else []
        return commits.tips(self._repository) if self._repository else {}

    @cached_property
    def _trunks(self) -> dict[str, str]:
        """Each one's name, by its tip. The local name stands where both agree."""
        names = (name for name in self._tips if self._is_trunk(name.removeprefix("origin/")))
        return {self._tips[name]: name for name in sorted(names, key=len, reverse=True)}

    def _is_trunk(self, name: str) -> bool:
        return name != "HEAD" and self._branches.is_trunk(name)

    def _tip(self, branch: str) -> str:
        return self._tips.get(branch) or self._tips.get(f"origin/{branch}", "") if branch else ""

    def _log(self, since: float, *what: str) -> list[Logged]:
        """Newest first. Many pieces ask for the same, from different times on."""
        if self._repository and (what not in self._logs or self._logs[what][0] > since):
            self._logs[what] = since, commits.log(self._repository, since, _MOST_COMMITS, *what)
        return [each for each in self._logs.get(what, (0, []))[1] if each.seconds >= int(since)]

    def unmerged(self, branch: str) -> list[Logged]:
        """A branch's own commits, oldest first."""
        tip = self._tip(branch)
        if not tip or not self._trunks:
            return []
        return self._log(0, "--no-merges", tip, *(f"^{each}" for each in self._trunks), "--")[::-1]

    def lacks(self, branch: str) -> bool:
        return bool(self._tips) and not self._tip(branch)

    def has_deleted(self, branch: str) -> bool:
        """It was checked out here. One that never was may be a teammate's, and alive."""
        moves = self._branches.moves("") if self.lacks(branch) else ()
        return any(move.reason.startswith(f"checkout: moving from {branch} to ") for move in moves)

    def merge(self, branch: str, turns: list[Entry]) -> Merge | None:
        """The last time that the trunk took the branch in, if that was after these turns began."""
        if not branch or not self._tips:
            return None
        tip = self._tip(branch)
        made_here = {move.commit for move in self._branches.moves(branch) if _makes(move.reason)}
        for head, name in self._trunks.items():
            for commit in self._log(turns[0].seconds, head, "--"):
                is_tip = tip in commit.parents[1:] or (tip == commit.hash and tip in made_here)
                if is_tip or _brings_in(commit, branch, turns):
                    return Merge(name, commit)
        return None

    def made(self, branch: str, turns: list[Entry]) -> list[Made]:
        """The recorded commits as git has them now, oldest first."""
        recorded = progress.commits(turns)
        if not recorded or not self._tips:
            return [
                Made(commit, turn, progress.elsewhere(turn, branch)) for commit, turn in recorded
            ]
        start = turns[0].seconds
        on_trunk = (each for head in self._trunks for each in self._log(start, head, "--"))
        known = [*self.unmerged(branch), *on_trunk]
        found: dict[Commit, Made] = {}
        for commit, turn in recorded:
            so_far = turns[: turns.index(turn) + 1]
            for made in self._as_it_stands(commit, so_far, known, branch):
                found[made.commit] = made
        return list(found.values())

    def _as_it_stands(
        self, commit: Commit, turns: list[Entry], known: list[Logged], branch: str
    ) -> Iterator[Made]:
        """The last of the turns made it."""
        turn = turns[-1]
        if same := _counterpart(commit, turn, known):
            yield Made(Commit(same.subject, same.short), turn)
        elif self._was_rewritten(commit, branch) and len(known) < _MOST_COMMITS:
            later = self._touching(branch, turns)[::-1]
            later = [each for each in later if each in known] if branch else later[:1]
            yield from (Made(Commit(each.subject, each.short), None) for each in later)
            if not later:
                yield Made(commit, turn, "since taken off the branch")
        elif same := _counterpart(commit, turn, self._log(turn.seconds, *_ANY_BRANCH)):
            yield Made(Commit(same.subject, same.short), turn, "on another branch")
        else:
            yield Made(commit, turn, progress.elsewhere(turn, branch) or NOT_FOUND)

    def _was_rewritten(self, commit: Commit, branch: str) -> bool:
        """The branch once had it, and a squash, an amendment or a reset has taken it off."""
        moves = self._branches.moves(branch)
        return any(move.reason.endswith(f": {commit.subject}") for move in moves)

    def _touching(self, branch: str, turns: list[Entry]) -> list[Logged]:
        """The commits on the files that these turns edited, from the last one's start on."""
        paths = progress.edited(turns)[:_FILES]
        heads = sorted({self._tip(branch), *self._trunks} - {""}) if paths else []
        if not heads or not self._repository:
            return []
        specs = [f":(top,literal){self._prefix}{path}" for path in paths]
        what = ("--no-merges", *heads, "--", *specs)
        return commits.log(self._repository, turns[-1].seconds, _NEW_COMMITS, *what)

    def count_since(self, turns: list[Entry]) -> int:
        """How many commits the trunk has had since the last of these turns began."""
        return max(
            (len(self._log(turns[-1].seconds, head, "--")) for head in self._trunks), default=0
        )

    def later(self, branch: str, turns: list[Entry]) -> list[Logged]:
        """Those of them that the turns did not make, newest first."""
        recorded = progress.commits(turns)
        return [
            each
            for each in self._touching(branch, turns)
            if not any(_counterpart(commit, turn, [each]) for commit, turn in recorded)
        ]


def _makes(reason: str) -> bool:
    return reason.startswith(("commit", "cherry-pick"))


def _counterpart(commit: Commit, turn: Entry, known: list[Logged]) -> Logged | None:
    """The commit itself, its copy after a rebase, or the squash whose message lists it."""
    for each in known if commit.hash else ():  # whatever date it was given
        if each.hash.startswith(commit.hash):
            return each
    later = [each for each in reversed(known) if each.seconds >= int(turn.seconds)]
    tests = (
        lambda each: commits.is_among(commit.subject, commits.subjects_in([each.subject])),
        lambda each: _is_squash_of(commit, each),
    )
    return next((each for test in tests for each in filter(test, later)), None)


def _is_squash_of(commit: Commit, logged: Logged) -> bool:
    """A merge's message has only the title of its request, whatever commits that held."""
    listed = () if logged.parents[1:] else commits.subjects_in(logged.message)
    return commits.is_among(commit.subject, listed)


def _brings_in(commit: Logged, branch: str, turns: list[Entry]) -> bool:
    """A squash or a rebase leaves no parent to tell by, but it keeps the last commit's subject."""
    if len(commit.parents) > 1 and commit.seconds >= turns[-1].seconds:
        source = commit.subject.partition(" into ")[0]

        if source.endswith((f"'{branch}'", f"/{branch}")):
            return True
    for own, turn in progress.commits(turns)[-1:]:
        if len(own.subject.split()) >= _TELLING_SUBJECT:
            return bool(_counterpart(own, turn, [commit]))
    return False
