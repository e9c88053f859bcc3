"""Which text of the work tree may reach a model unasked.

The user's own may: what git does not track, and what they wrote or committed here. After `daybook
trust`, so may what the team has merged. What only somebody else's branch has never may.
"""

from functools import cached_property
from pathlib import Path

from daybook import git
from daybook.common import files
from daybook.git.branches import Branches
from daybook.store import layout
from daybook.store.project import Project

# Marks, which lie out of a clone's reach
_EVERYTHING = "trusted"
_OWN_STORE = "own-store"  # the user was the first to share here

_HALF_DONE = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")  # each names what is coming in
_AS_TEXT = ("--text", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-color")
_OWN_COMMITS = ("commit:", "commit (initial):", "commit (amend):")  # in the reflog
_WHOLE_FILES = "--unified=1000000"


class Trust:
    def __init__(self, project: Project, private: Path | None = None) -> None:
        """`private` is the store, which `dir` may have put in the work tree."""
        self._project = project
        self._private = private
        self._reviews: dict[tuple[Path, str, bool], _Review] = {}

    def _is_marked(self, mark: str) -> bool:
        return (self._project.state_dir / mark).exists()

    def is_granted(self, top: str = layout.SHARED) -> bool:
        return self._is_marked(_EVERYTHING) or (
            top == layout.SHARED and self._is_marked(_OWN_STORE)
        )

    def grant(self) -> None:
        self._mark(_EVERYTHING)

    def claim_store(self) -> None:
        self._mark(_OWN_STORE)

    def _mark(self, mark: str) -> None:
        if self._project.repository:
            files.write(self._project.state_dir / mark, b"")

    def covers(self, path: Path) -> bool:
        """Whether all of a file may be told."""
        return self._is_whole(path, self._doubting(path))

    def covers_piece(self, path: Path, piece: str) -> bool:
        """The same for some of its text, which may begin and end inside a line."""
        if not self._doubting(path):
            return True
        vetted = self.vetted(path, files.read(path).text) if files.is_text(path) else ""
        return all(line.strip() in vetted for line in piece.split("\n"))

    def is_own(self, path: Path) -> bool:
        """Whether all of a file is the user's, and none of it a teammate's."""
        return self._is_whole(path, self._doubting(path, with_team=False))

    def is_named_safely(self, path: Path) -> bool:
        """Whether its name may be told. That is all there is to tell of a file that is no text."""
        return not self._doubting(path)

    def _is_whole(self, path: Path, review: "_Review | None") -> bool:
        if not review:
            return True
        return files.is_text(path) and review.allows(files.read(path).text)

    def vetted(self, path: Path, text: str) -> str:
        """A file's text without what may not be told. An entry goes whole, and a note by lines."""
        review = self._doubting(path)
        if not review:
            return text
        from daybook.store import journal  # slow to import, and most hooks do without it

        for section in reversed(journal.parse(text)):
            if section.anchor.pairs() and not review.allows(journal.markdown_of(text, section)):
                text = journal.remove(text, section)
        return "\n".join(filter(review.allows, text.split("\n")))

    def _doubting(self, path: Path, *, with_team: bool = True) -> "_Review | None":
        """The review of a file in which others may have had a hand."""
        project = self._project
        if not project.repository or (self._private and path.is_relative_to(self._private)):
            return None
        holding = [each for each in (project.worktree, project.folder) if path.is_relative_to(each)]
        folder = max(holding, key=lambda each: len(each.parts), default=None)
        if not folder or folder == path or path.is_relative_to(project.state_dir):
            return None
        name = path.relative_to(folder).as_posix()
        top = layout.top(name)
        key = (folder, top, with_team and self.is_granted(top))
        if key not in self._reviews:
            self._reviews[key] = _Review(project, *key)
        return self._reviews[key] if self._reviews[key].doubts(name) else None


class _Review:
    """One file or folder at the top of one worktree. Git is asked only as far as is needed."""

    def __init__(self, project: Project, folder: Path, top: str, with_team: bool) -> None:
        self._repository = git.at(folder) or git.around(folder)
        self._merged = Branches(project).merged() if with_team else []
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
