"""Finding the project that a folder belongs to."""

from pathlib import Path
from typing import NamedTuple

from daybook.errors import UsageError
from daybook.store import git

NAME = ".memsearch"  # the store's folder in a project
WORKSPACE_MARK = "state/workspace"  # makes a folder inside a repository a project of its own


class Project(NamedTuple):
    folder: Path  # the same from every worktree
    repository: git.Repository | None
    is_workspace: bool = False

    @property
    def worktree(self) -> Path:
        """Where the agent is working."""
        return self.repository.worktree if self.repository else self.folder

    def head(self) -> git.Head:
        return self.repository.head() if self.repository else git.Head()


def locate(start: Path | str | None, *, workspace: bool = False) -> Project:
    """`workspace` makes `start` a project of its own, as an agent with a fixed folder needs."""
    start = Path(start or Path.cwd()).expanduser().resolve()
    if not start.is_dir():
        raise UsageError(f"the project folder {start} does not exist")
    if workspace:
        return Project(start, git.at(start), is_workspace=True)
    home = Path.home().resolve()
    nearest_store = None
    for folder in (start, *start.parents):
        if folder == home:  # a dotfiles repository there must not join every project below it
            break
        repository = git.at(folder)
        if _is_workspace(folder):
            return Project(folder, repository)
        if repository:
            return Project(repository.main, repository)
        if nearest_store is None and (folder / NAME / "memory").is_dir():
            nearest_store = folder
    return Project(nearest_store or start, None)


def _is_workspace(folder: Path) -> bool:
    """A mark that git delivered is a stranger's, and does not count."""
    mark = folder / NAME / WORKSPACE_MARK
    if not mark.exists():
        return False
    around = git.around(mark)
    return not (around and around.tracks(mark.relative_to(around.worktree).as_posix()))
