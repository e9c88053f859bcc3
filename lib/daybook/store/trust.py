"""Whether what git delivered may reach a model unasked. Marks lie in .git, out of a clone's reach."""

from functools import cached_property

from daybook.common import files
from daybook.store import git
from daybook.store.project import NAME, Project

_EVERYTHING = "trusted"
_OWN_STORE = "own-store"


class Trust:
    def __init__(self, project: Project, store_is_in_project: bool) -> None:
        self._project = project
        self._store_is_in_project = store_is_in_project

    @cached_property
    def granted(self) -> bool:
        """Whether the store is the user's own, or one that they have vouched for."""
        return not (self._store_is_in_project and self.came_with_clone(NAME))

    def came_with_clone(self, name: str) -> bool:
        """Whether git delivered this path of the project, and the user has not vouched for it."""
        repository = self._project.repository
        if not repository or self._is_marked(_EVERYTHING):
            return False
        if name.partition("/")[0] == NAME and self._is_marked(_OWN_STORE):
            return False
        return (git.at(self._project.folder) or repository).tracks(name)

    def grant(self) -> None:
        self._mark(_EVERYTHING)

    def claim_store(self) -> None:
        """Once committed, the user's own store would else look like a stranger's."""
        self._mark(_OWN_STORE)

    def _is_marked(self, mark: str) -> bool:
        repository = self._project.repository
        return bool(repository and (repository.common_dir / "daybook" / mark).exists())

    def _mark(self, mark: str) -> None:
        if self._project.repository:
            files.write(self._project.repository.common_dir / "daybook" / mark, b"")
        self.granted = True
