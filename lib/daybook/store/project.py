"""Finding the project that a folder belongs to."""

from pathlib import Path
from typing import NamedTuple

from daybook.errors import UsageError
from daybook.store import git, layout

NAME = ".memsearch"  # the store's folder in a project
WORKSPACE_MARK = "state/workspace"  # makes a folder inside a repository a project of its own


class Project(NamedTuple):
    folder: Path  # the same from every worktree
    repository: git.Repository | None  # as seen from where the agent is working
    is_workspace: bool = False
    subfolder: str = ""  # set if the project is only a part of the repository

    @property
    def worktree(self) -> Path:
        """Where the agent is working."""
        return self.repository.worktree / self.subfolder if self.repository else self.folder

    def head(self) -> git.Head:
        return self.repository.head() if self.repository else git.Head()

    def refusals(self) -> list[str]:
        return self.repository.refusals() if self.repository else []

    @property
    def place(self) -> git.Place | None:
        """The project's folder as git sees it."""
        if not self.repository:
            return None
        if self.subfolder:
            return git.place(self.folder)
        if self.folder == self.repository.worktree:
            return git.Place(self.repository, "")
        return git.Place(git.at(self.folder) or self.repository, "")

    @property
    def vault(self) -> Path | None:
        """Our folder inside .git. No clone can deliver it, and no git command removes it."""
        place = self.place
        if not place:
            return None
        vault = place.repository.common_dir / "daybook"
        if self.subfolder:
            return vault / "subfolders" / self.subfolder.replace("%", "%25").replace("/", "%2F")
        return vault


def locate(start: Path | str | None, *, workspace: bool = False) -> Project:
    """`workspace` makes `start` a project of its own, as an agent with a fixed folder needs."""
    start = Path(start or Path.cwd()).expanduser().resolve()
    if not start.is_dir():
        raise UsageError(f"the project folder {start} does not exist")
    if workspace:
        return Project(start, git.at(start), is_workspace=True)
    folders = _up_to_home(start)
    for folder in folders:
        repository = git.at(folder)
        if _is_own(folder, WORKSPACE_MARK):
            return Project(folder, repository)
        if repository:
            return _within(repository, start)
    return Project(next(filter(_has_store, folders), start), None)


def _up_to_home(start: Path) -> list[Path]:
    """Not the home folder itself: a dotfiles repository there must not join every project."""
    folders = [start, *start.parents]
    home = Path.home().resolve()
    return folders[: folders.index(home)] if home in folders else folders


def _within(repository: git.Repository, start: Path) -> Project:
    """A folder that had a store before the repository was made around it keeps that store."""
    main = repository.main
    below = start.relative_to(repository.worktree)
    for subfolder in (below, *below.parents)[:-1]:
        part = Project(main / subfolder, repository, subfolder=subfolder.as_posix())
        if _is_own(part.folder, layout.FORMAT_FILE) or _had_store(part):
            return part
        if _is_own(part.folder, "memory") and not _has_store(main):  # only MemSearch wrote there
            return part
    return Project(main, repository)


def _had_store(part: Project) -> bool:
    """Its store was removed, and the mirror can bring it back."""
    vault = part.vault
    return bool(vault and vault.exists())


def _has_store(folder: Path) -> bool:
    return (folder / NAME / "memory").is_dir()


def _is_own(folder: Path, name: str) -> bool:
    """Whether the folder's store has this file. One that git delivered is a stranger's."""
    if not (folder / NAME / name).exists():
        return False
    place = git.place(folder)
    return not (place and place.tracks(f"{NAME}/{name}"))


def other_store(project: Project) -> Path | None:
    """A store that work in this project may have used before the folders around it changed."""
    if not project.repository:
        return None
    earlier = [project.repository.common_dir]  # once the store of a submodule's worktrees
    if project.subfolder:
        earlier.append(project.repository.main)
    elif not _has_store(project.folder):
        earlier += [folder for folder in _up_to_home(project.folder) if not git.place(folder)]
    found = (folder for folder in earlier if folder != project.folder and _has_store(folder))
    return next((folder / NAME for folder in found), None)
