"""The one way to reach and to change a file inside the store."""

from pathlib import Path

from daybook.common import files
from daybook.errors import DaybookError
from daybook.store.mirror import Mirror
from daybook.store.trust import Trust


class Folder:
    """Names are relative to the store, with `/` in them. Whoever changes a file holds the lock."""

    def __init__(self, root: Path, trust: Trust, mirror: Mirror) -> None:
        self.root = root
        self._trust = trust
        self._mirror = mirror

    def path(self, name: str) -> Path:
        """Links are refused: a cloned one could lead a read or a write anywhere."""
        path = self.root
        if path.is_symlink() and not self._trust.granted:
            fix = "Remove it, or run `daybook trust`"
            raise DaybookError(f"{path} is a link that came with the repository. {fix}")
        for part in filter(None, name.split("/")):
            path = path / part
            if part == ".." or "\\" in part or path.is_symlink():
                problem = f"{path} is a link or leaves the store"
                raise DaybookError(f"{problem}, so daybook will not use it. Remove it")
        return path

    def read(self, name: str) -> files.Text:
        return files.read(self.path(name))

    def has(self, name: str) -> bool:
        return self.path(name).exists()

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
