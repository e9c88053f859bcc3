"""What has happened in git since a piece of work stopped."""

from daybook.common.paths import is_in_project
from daybook.git import Repository, commits
from daybook.git.branches import Branches
from daybook.work import progress
from daybook.work.layout import Line
from daybook.work.pieces import Piece

_MOST_COMMITS = 300  # that are searched for a merge
_NEW_COMMITS = 30
_FIRST_COMMITS = 3
_FILES = 100
_TELLING_SUBJECT = 3  # words; "wip" could be anybody's commit


class InGit:
    """One piece of work as git knows it."""

    def __init__(self, repository: Repository, branches: Branches, piece: Piece) -> None:
        self._repository = repository
        self._branches = branches
        self._piece = piece
        has_trace = piece.branch or progress.edited(piece.turns)
        tips = commits.tips(repository) if has_trace else {}
        self._is_empty = not tips
        self._trunks = {name: tip for name, tip in tips.items() if _is_trunk(branches, name)}
        self._tip = tips.get(piece.branch) or tips.get(f"origin/{piece.branch}", "")

    def changes(self, subfolder: str) -> list[Line]:
        piece, tip = self._piece, self._tip
        if self._is_empty:
            return []
        lines = []
        if piece.branch:
            if merge := _merge(self._repository, self._branches, piece, self._trunks, tip):
                lines.append(merge)
            if not tip:
                lines.append(Line("This repository has no branch of that name now.", weight=1))
        heads = [head for head in {tip, *self._trunks.values()} if head]
        return lines + _new_commits(self._repository, piece, heads, subfolder)

    def first_commits(self) -> list[Line]:
        """They tell what a branch is for, when its work began before the record did."""
        trunks = set(self._trunks.values())
        if not self._tip or not trunks or self._tip in trunks or self._piece.is_reused:
            return []
        others = [f"^{tip}" for tip in trunks]
        own = commits.log(
            self._repository, 0, _MOST_COMMITS, "--no-merges", self._tip, *others, "--"
        )
        subjects = [commit.subject for commit in reversed(own)][:_FIRST_COMMITS]
        return [Line("; ".join(subjects), note="from git")] if subjects else []


def _is_trunk(branches: Branches, name: str) -> bool:
    name = name.removeprefix("origin/")
    return name != "HEAD" and branches.is_trunk(name)


def _merge(
    repository: Repository, branches: Branches, piece: Piece, trunks: dict[str, str], tip: str
) -> Line | None:
    made_here = {move.commit for move in branches.moves(piece.branch) if _makes(move.reason)}
    names = {head: name for name, head in reversed(trunks.items())}  # the local name, if both agree
    for head, name in names.items():
        for commit in commits.log(repository, piece.turns[0].seconds, _MOST_COMMITS, head, "--"):
            is_tip = tip in commit.parents[1:] or (tip == commit.hash and tip in made_here)
            if is_tip or _brings_in(commit, piece, is_gone=not tip):
                return Line(f"Merged into {name} on {commit.day}, in {commit.short}.", weight=2)
    return None


def _makes(reason: str) -> bool:
    return reason.startswith(("commit", "cherry-pick"))


def _brings_in(commit: commits.Logged, piece: Piece, is_gone: bool) -> bool:
    """A squash or a rebase leaves no parent to tell by, but it keeps the last commit's subject."""
    subject = commit.subject
    if is_gone and len(commit.parents) > 1 and commit.seconds >= piece.last.seconds:
        source = subject.partition(" into ")[0]
        if source.endswith((f"'{piece.branch}'", f"/{piece.branch}")):
            return True
    for own, turn in progress.commits(piece.turns)[-1:]:
        if len(own.subject.split()) >= _TELLING_SUBJECT and commit.seconds >= turn.seconds:
            return commits.is_among(own.subject, commits.subjects_in(commit.message))
    return False


def _new_commits(
    repository: Repository, piece: Piece, heads: list[str], subfolder: str
) -> list[Line]:
    paths = [path for path in progress.edited(piece.turns) if is_in_project(path)][:_FILES]
    if not paths or not heads:
        return []
    prefix = f"{subfolder}/" if subfolder else ""
    specs = [f":(top,literal){prefix}{path}" for path in paths]
    own = {commit.subject for commit, _ in progress.commits(piece.turns)}
    found = commits.log(
        repository, piece.last.seconds, _NEW_COMMITS, "--no-merges", *heads, "--", *specs
    )
    return [
        Line(f"{commit.day} {commit.short} {commit.subject}", note="touches those files")
        for commit in found
        if not any(
            commits.is_among(subject, commits.subjects_in([commit.subject])) for subject in own
        )
    ]
