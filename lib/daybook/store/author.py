"""Who writes to this copy of the store, and which journal files they have begun."""

import hashlib
import os
import re
from collections.abc import Container
from itertools import count
from pathlib import Path

from daybook.store import layout
from daybook.store.folder import Folder
from daybook.store.mirror import Mirror
from daybook.store.settings import Settings

PRIVATE_SUFFIX = ".md"
_IDENTITY_FILE = "state/id"  # a random number, and below it where that was drawn
# Format 1 did not note where its number was drawn, so a copy of the project may have it too.
_SALT_FILE = "state/salt"
_BEGUN_FILE = "state/journals"
_IDENTITY_LENGTH = 16  # hex digits
_NAME_IN_FILE = 32  # characters
_IDENTITY_IN_FILE = 6


def numbered(stem: str, number: int, suffix: str) -> str:
    """A writer's files for one day are many, so their names sort in the order of writing."""
    if number == 1:
        return f"{stem}{suffix}"
    if suffix == PRIVATE_SUFFIX:
        return f"{stem}.{number}{suffix}"
    return f"{stem}{suffix.removesuffix('.md')}_{number:02}.md"


class Author:
    def __init__(self, folder: Folder, mirror: Mirror, settings: Settings) -> None:
        self._folder = folder
        self._mirror = mirror
        self._settings = settings

    @property
    def name(self) -> str:
        login = os.environ.get("USER") or os.environ.get("USERNAME") or Path.home().name
        return self._settings.author or login

    @property
    def signature(self) -> str:
        """The name that entries carry. Alone in a store, nobody needs one."""
        return self.name if self._settings.share else self._settings.author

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
        drawn, _, origin = self._state(_IDENTITY_FILE).partition("\n")
        if not origin.strip() and self._folder.is_tracked(_IDENTITY_FILE):
            origin = "git:another"  # it was committed by mistake, so every clone has it
        digits = "".join(sign for sign in drawn if sign in "0123456789abcdef")
        return digits[:_IDENTITY_LENGTH], origin.strip()

    def _location(self, *, in_git: bool) -> str:
        """A folder's inode stays with a move, and not with a copy. .git outlasts `git clean`."""
        if in_git and self._mirror.folder and self._folder.place:
            return f"git:{self._folder.place.repository.common_dir.stat().st_ino}"
        root = self._folder.root
        return f"store:{root.stat().st_ino}" if root.exists() else "removed"

    def _state(self, name: str) -> str:
        """Also read while a removed store waits to be restored."""
        path = self._folder.path(name)
        if not path.exists() and self._mirror.folder:
            path = self._mirror.folder / name
        return path.read_bytes().decode(errors="replace") if path.is_file() else ""

    def ensure_identity(self) -> None:
        """A store that has come to lie in a repository is tied to that from now on."""
        drawn, origin = self._stored()
        here = self._location(in_git=True)
        if drawn and not origin:
            self._folder.write(_SALT_FILE, os.urandom(_IDENTITY_LENGTH // 2).hex().encode())
        if not drawn or not origin or (origin.startswith("store:") and here.startswith("git:")):
            identity = self.identity or os.urandom(_IDENTITY_LENGTH // 2).hex()
            self._folder.write(_IDENTITY_FILE, f"{identity}\n{here}\n".encode())

    @property
    def _tag(self) -> str:
        """What tells this writer's new journals from those of every other copy."""
        if salt := self._state(_SALT_FILE):
            salted = hashlib.sha256(f"{self.identity} {salt}".encode())
            return salted.hexdigest()[:_IDENTITY_IN_FILE]
        return self.identity[:_IDENTITY_IN_FILE]

    @property
    def suffix(self) -> str:
        """How a shared journal's name ends. It names its writer, so git never merges it."""
        name = re.sub(r"[^\w-]+", "-", self.name.lower())[:_NAME_IN_FILE]
        return f".{name}-{self._tag}.md"

    def is_named_in(self, name: str) -> bool:
        writer = re.search(r"-([0-9a-f]{6})(?:_\d+)?\.md$", name)
        return bool(writer and (self.identity.startswith(writer[1]) or writer[1] == self._tag))

    def begun(self) -> list[str]:
        return self._state(_BEGUN_FILE).splitlines()

    def began(self, name: str) -> bool:
        return layout.is_journal(name) and (self.is_named_in(name) or name in self.begun())

    def begin(self, name: str) -> None:
        if name not in self.begun():
            self._folder.append(_BEGUN_FILE, [name])

    def next_number(self, stem: str, suffix: str, taken: Container[str] = ()) -> int:
        """That of the first unused name. A file that is gone may return from a stash or a branch.

        A private journal's name is free again once it is deleted, because git never saw it.
        """
        retired = set(self.begun()) if suffix != PRIVATE_SUFFIX else set()

        def is_unused(number: int) -> bool:
            name = numbered(stem, number, suffix)
            if name in taken or name in retired or os.path.lexists(self._folder.root / name):
                return False
            return not self._mirror.holds(name) and not self._is_deleted_but_tracked(name)

        return next(filter(is_unused, count(1)))

    def _is_deleted_but_tracked(self, name: str) -> bool:
        place = self._folder.place
        return bool(place and place.repository.lists(place.prefix + name))

    def next_name(self, stem: str, suffix: str) -> str:
        return numbered(stem, self.next_number(stem, suffix), suffix)
