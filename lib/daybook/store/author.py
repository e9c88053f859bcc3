"""Who writes to this copy of the store."""

import hashlib
import os
from pathlib import Path

from daybook import git
from daybook.store.folder import Folder
from daybook.store.settings import Settings

IDENTITY_FILE = "state/id"  # a random number, and below it where that was drawn
_IDENTITY_LENGTH = 16  # hex digits


class Author:
    def __init__(self, folder: Folder, git_dir: Path | None, settings: Settings) -> None:
        self._folder = folder
        self._git_dir = git_dir
        self._settings = settings

    @property
    def name(self) -> str:
        login = os.environ.get("USER") or os.environ.get("USERNAME") or Path.home().name
        return self._settings.author or login

    @property
    def signature(self) -> str:
        """The name that private entries carry. They need none until they are shared."""
        return self._settings.author

    @property
    def identity(self) -> str:
        """Random, and particular to this copy of the store. Empty until its first write."""
        drawn, origin = self._stored()
        if not drawn or not origin:
            return drawn
        here = self._location(in_git=origin.startswith("git:"))
        if here == origin:
            return drawn
        return hashlib.sha256(f"{drawn} {here}".encode()).hexdigest()[:_IDENTITY_LENGTH]

    def _stored(self) -> tuple[str, str]:
        drawn, _, origin = git.text_of(self._folder.path(IDENTITY_FILE)).partition("\n")
        digits = "".join(sign for sign in drawn if sign in "0123456789abcdef")
        return digits[:_IDENTITY_LENGTH], origin.strip()

    def _location(self, *, in_git: bool) -> str:
        """A folder's inode stays with a move, and not with a copy."""
        if in_git and self._git_dir:
            return f"git:{self._git_dir.stat().st_ino}"
        root = self._folder.root
        return f"store:{root.stat().st_ino}" if root.exists() else "removed"

    def ensure_identity(self) -> None:
        if not all(self._stored()):
            identity = self.identity or os.urandom(_IDENTITY_LENGTH // 2).hex()
            here = self._location(in_git=True)
            self._folder.write(IDENTITY_FILE, f"{identity}\n{here}\n".encode())


def hand_over(old: Folder, new: Folder, git_dir: Path | None) -> None:
    """Before a store moves: keep its identity, by which its rows in Milvus are known."""
    identity = Author(old, git_dir, Settings()).identity
    if identity and not new.has(IDENTITY_FILE):
        new.write(IDENTITY_FILE, f"{identity}\n".encode())
