"""The one way to reach and to change a file inside the store."""

import os
from functools import cached_property
from pathlib import Path

from daybook.common import files
from daybook.errors import DaybookError
from daybook.store import git
from daybook.store.mirror import Mirror
from daybook.store.trust import Trust


class Folder:
    """Names are relative to the store, with `/` in them. Whoever changes a file holds the lock."""

    def __init__(self, root: Path, trust: Trust, mirror: Mirror) -> None:
        self.root = root
        self._trust = trust
        self._mirror = mirror

    @cached_property
    def place(self) -> git.Place | None:
        """The store as git sees it. A store elsewhere may lie in another repository."""
        return git.place(self.root.resolve() if self._trust.granted else self.root)

    def path(self, name: str) -> Path:
        """Where the file is now: in the store, or in the mirror while git has put it aside."""
        home = self.home(name)
        return self._mirror.stand_in(name) or home

    def home(self, name: str) -> Path:
        """Links are refused: a cloned one could lead a read or a write anywhere."""
        path = str(self.root)  # as text, because every hook comes here many times
        if os.path.islink(path) and not self._trust.granted:
            fix = "Remove it, or run `daybook trust`"
            raise DaybookError(f"{path} is a link that came with the repository. {fix}")
        for part in filter(None, name.split("/")):
            path = f"{path}{os.sep}{part}"
            if part == ".." or "\\" in part or os.path.islink(path):
                problem = f"{path} is a link or leaves the store"
                raise DaybookError(f"{problem}, so daybook will not use it. Remove it")
        return self.root / name.lstrip("/")

    def read(self, name: str) -> files.Text:
        return files.read(self.path(name))

    def has(self, name: str) -> bool:
        return self.path(name).exists()

    def is_tracked(self, name: str) -> bool:
        return bool(self.place and self.place.tracks(name))

    def is_sealed(self, name: str) -> bool:
        """Whether git has a version of this file, so that a change could conflict or be undone."""
        if not self.place:
            return False
        if name in self._mirror.away or self.is_tracked(name):
            return True
        path = self.path(name)
        data = path.read_bytes() if path.is_file() else b""
        return bool(data) and self.place.repository.has_lately_stored(data)

    def write(self, name: str, data: bytes) -> None:
        files.write(self.path(name), data)
        self._mirror.keep(name)

    def append(self, name: str, lines: list[str]) -> None:
        files.append_lines(self.path(name), lines)
        self._mirror.keep(name)

    def rename(self, old: str, new: str) -> None:
        self.path(old).rename(self.path(new))
        self._mirror.keep(new)
        self._mirror.keep(old)

    def remove(self, name: str) -> None:
        self.path(name).unlink(missing_ok=True)
        self._mirror.keep(name)
