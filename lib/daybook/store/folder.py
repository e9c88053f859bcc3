"""The one way to reach and to change a file inside a store."""

import os
from collections.abc import Container, Iterator
from pathlib import Path

from daybook.common import files
from daybook.errors import DaybookError


class Folder:
    """Names are relative to the root, with `/` in them. Whoever changes a file holds the lock."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.changed: set[str] = set()  # since the last backup

    def path(self, name: str) -> Path:
        """Links are refused: a cloned one could lead a read or a write anywhere."""
        path = str(self.root)  # as text, because every hook comes here many times
        for part in filter(None, name.split("/")):
            path = f"{path}{os.sep}{part}"
            if part == ".." or "\\" in part or os.path.islink(path):
                problem = f"{path} is a link or leaves the store"
                raise DaybookError(f"{problem}, so daybook will not use it. Remove it")
        return self.root / name.lstrip("/")

    def names(self, *tops: str, skipped: Container[str] = ()) -> Iterator[str]:
        """Each regular file that has one of these names, or lies in a folder that does."""
        for name in tops:
            path = f"{self.root}/{name}"
            if os.path.islink(path):
                continue
            if os.path.isdir(path):
                yield from self._below(name, skipped)
            elif os.path.isfile(path):
                yield name

    def _below(self, folder: str, skipped: Container[str]) -> Iterator[str]:
        for child in sorted(os.scandir(f"{self.root}/{folder}"), key=lambda child: child.name):
            if child.is_file(follow_symlinks=False):
                yield f"{folder}/{child.name}"
            elif child.is_dir(follow_symlinks=False) and child.name not in skipped:
                yield from self._below(f"{folder}/{child.name}", skipped)

    def read(self, name: str) -> files.Text:
        return files.read(self.path(name))

    def has(self, name: str) -> bool:
        return self.path(name).exists()

    def write(self, name: str, data: bytes) -> None:
        self.changed.add(name)
        files.write(self.path(name), data)

    def append(self, name: str, lines: list[str]) -> None:
        self.changed.add(name)
        files.append_lines(self.path(name), lines)

    def remove(self, name: str) -> None:
        self.changed.add(name)
        self.path(name).unlink(missing_ok=True)

    def prune(self, *tops: str) -> None:
        """Remove the empty folders among these and below them. A repository needs its own."""
        for top in tops:
            path = self.root / top
            if path.is_dir() and not path.is_symlink() and not (path / "HEAD").exists():
                self.prune(*(f"{top}/{name}" for name in os.listdir(path)))
                if not os.listdir(path):
                    path.rmdir()
