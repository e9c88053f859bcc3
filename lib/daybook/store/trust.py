"""Whether what git delivered may reach a model unasked. The marks lie out of a clone's reach."""

from functools import cached_property

from daybook.common import files
from daybook.store import layout
from daybook.store.project import NAME, Project

_EVERYTHING = "trusted"
_OWN_STORE = "own-store"


class Trust:
    def __init__(self, project: Project, store_is_in_project: bool) -> None:
        self._place = project.place
        self._vault = project.vault
        self._store_is_in_project = store_is_in_project

    @cached_property
    def granted(self) -> bool:
        """Whether the store is the user's own, or one that they have vouched for."""
        return not (self._store_is_in_project and self.came_with_clone(NAME))

    def came_with_clone(self, name: str) -> bool:
        """Whether git delivered this path of the project, and the user has not vouched for it."""
        if not self._place or self._is_marked(_EVERYTHING):
            return False
        if layout.top(name) == NAME and self._is_marked(_OWN_STORE):
            return False
        return self._place.tracks(name)

    def grant(self) -> None:
        self._mark(_EVERYTHING)

    def claim_store(self) -> None:
        """Once committed, the user's own store would else look like a stranger's."""
        self._mark(_OWN_STORE)

    def _is_marked(self, mark: str) -> bool:
        return bool(self._vault and (self._vault / mark).exists())

    def _mark(self, mark: str) -> None:
        if self._vault:
            files.write(self._vault / mark, b"")
        self.granted = True
