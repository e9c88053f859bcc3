"""Which lines of a worktree's files are the user's own, or have been merged by the team."""

from functools import cached_property
from pathlib import Path

from daybook import git

_HALF_DONE = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")  # each names what is coming in
_AS_TEXT = ("--text", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-color")
_OWN_COMMITS = ("commit:", "commit (initial):", "commit (amend):")  # in the reflog
_WHOLE_FILES = "--unified=1000000"


class Review:
    """One file or folder at the top of one worktree. Git is asked only as far as is needed."""

    def __init__(self, folder: Path, top: str, merged: list[str]) -> None:
        """`merged` are the commits that hold what the team has merged, if that counts."""
        self._repository = git.at(folder) or git.around(folder)
        self._merged = merged
        self._folder = folder
        self._top = top

    def _ask(self, *arguments: str, given: str = "") -> str | None:
        only_here = ("--", f":(icase,literal){self._top}")
        return git.ask(self._folder, *arguments, *only_here, given=given)

    @cached_property
    def _incoming(self) -> list[str]:
        assert self._repository
        return [name for name in _HALF_DONE if (self._repository.git_dir / name).exists()]

    @cached_property
    def _base(self) -> str:
        """The last commit of this branch that the team has merged."""
        if not self._merged:
            return ""
        return git.ask(self._folder, "merge-base", "HEAD", *self._merged) or ""

    @cached_property
    def _unmerged(self) -> git.Names:
        """The files that differ from what the team has merged, or with no team all tracked."""
        if not self._repository:  # a bare repository's own folder
            return git.Names("")
        if self._repository.commit_of("HEAD") in self._merged and not self._incoming:
            return git.Names("")
        if not self._base:
            return git.Names(self._ask("ls-files", "-z"))
        tip = () if self._incoming else ("HEAD",)
        changed = ("--name-only", "--no-renames", "--relative", "--ignore-submodules=none", "-z")
        return git.Names(self._ask("diff", *changed, self._base, *tip))

    def doubts(self, name: str) -> bool:
        return self._unmerged.has(name) or self._may_be_borrowed(name)

    def _may_be_borrowed(self, name: str) -> bool:
        """As by `merge --squash` or `cherry-pick -n`, which leave a branch's text uncommitted."""
        return self._uncommitted.has(name) and self._on_other_branches.has(name)

    @cached_property
    def _untracked(self) -> list[str]:
        return list(filter(None, (self._ask("ls-files", "--others", "-z") or "").split("\0")))

    @cached_property
    def _uncommitted(self) -> git.Names:
        listed = self._ask("status", "--porcelain", "-z", "--no-renames", "--ignored", "-uall")
        if not listed or not self._repository:
            return git.Names("")
        below = f"{self._folder.relative_to(self._repository.worktree).as_posix()}/"
        names = (line[len("XY ") :].removeprefix(below) for line in listed.split("\0"))
        return git.Names("\0".join(names))

    @cached_property
    def _foreign_commits(self) -> list[str]:
        """Those of other people's that are neither merged nor on this branch."""
        others = ("--exclude=refs/stash", "--all", "FETCH_HEAD", "--not", "HEAD", *self._merged)
        found = (self._ask("rev-list", "--ignore-missing", *others) or "").split()
        return [commit for commit in found if commit not in self._own_commits]

    @cached_property
    def _on_other_branches(self) -> git.Names:
        names = ("--name-only", "--no-renames", "--relative", "-z")
        return git.Names(self._shown(self._foreign_commits, *names))

    def _shown(self, commits: list[str], *how: str) -> str:
        listed = ("--no-walk", "--stdin", "--format=")
        return (commits and self._ask("log", *listed, *how, given="\n".join(commits))) or ""

    def _added_by(self, commits: list[str]) -> set[str]:
        return _lines(self._shown(commits, "--patch", "--unified=0", *_AS_TEXT), "+")

    @property
    def allows_nothing(self) -> bool:
        return not self._known_lines

    def allows(self, text: str) -> bool:
        return all(line in self._known_lines for line in map(str.strip, text.split("\n")) if line)

    @cached_property
    def _known_lines(self) -> set[str]:
        """A list of what is good, since a line can be spelled so that no list of the bad has it."""
        changed = self._ask("diff", *_AS_TEXT, _WHOLE_FILES, self._base) if self._base else ""
        own = self._added_by(self._own_commits) | self._written_here()
        return _lines(changed, " -") | (own - self._added_by(self._foreign_commits))

    def _written_here(self) -> set[str]:
        if self._incoming:
            return set()
        patches = (self._ask("diff", *_AS_TEXT, *staged) for staged in ((), ("--cached",)))
        lines = set().union(*(_lines(patch, "+") for patch in patches))
        for name in filter(self._on_other_branches.has, self._untracked):
            lines.update(map(_bare, git.text_of(self._folder / name).split("\n")))
        return lines

    @cached_property
    def _own_commits(self) -> list[str]:
        """A commit can name any author, so it must also have been made in this very clone."""
        email = git.ask(self._folder, "config", "user.email")
        moves = git.ask(self._folder, "log", "--walk-reflogs", "--format=%H %ae %gs", "HEAD")
        fields = (line.split(" ", 2) for line in (moves or "").split("\n"))
        return [
            each[0] for each in fields if each[1:2] == [email] and each[-1].startswith(_OWN_COMMITS)
        ]


def _lines(patch: str | None, signs: str) -> set[str]:
    lines = (patch or "").split("\n")
    return {_bare(line[1:]) for line in lines if line.startswith(tuple(signs))}


def _bare(line: str) -> str:
    return line.lstrip("\ufeff").strip()
