"""Who writes to this copy of the store."""

import os
import re
from pathlib import Path

from daybook.store.folder import Folder
from daybook.store.settings import Settings

_IDENTITY_FILE = "state/id"
_IDENTITY_BYTES = 8
_NAME_IN_FILE = 32  # characters
_IDENTITY_IN_FILE = 6


class Author:
    def __init__(self, folder: Folder, settings: Settings) -> None:
        self._folder = folder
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
        stored = self._folder.read(_IDENTITY_FILE).text
        return re.sub(r"[^0-9a-f]", "", stored)[: 2 * _IDENTITY_BYTES]

    def ensure_identity(self) -> None:
        if not self.identity:
            self._folder.write(_IDENTITY_FILE, os.urandom(_IDENTITY_BYTES).hex().encode())

    @property
    def suffix(self) -> str:
        """How a file that we write ends. A shared one names its writer, so git never merges it."""
        if not self._settings.share:
            return ".md"
        name = re.sub(r"[^\w-]+", "-", self.name.lower())[:_NAME_IN_FILE]
        return f".{name}-{self.identity[:_IDENTITY_IN_FILE]}.md"
