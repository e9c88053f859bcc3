"""The rules that keep the store from git. There are three, because each can be defeated alone.

- The repository's info/exclude: no checkout or stash removes it, but any .gitignore outranks it.
- The store's .gitignore: it outranks those above it, but git may remove or replace it.
- A .gitignore in each private folder: it outranks all others, and no branch has it.
"""

import os
from contextlib import suppress

from daybook.common import files
from daybook.errors import DaybookError
from daybook.store import git, layout
from daybook.store.folder import Folder

_SIGNATURE = "# Kept by daybook"
_FORMAT_1_SIGNATURE = "# Written by daybook"

Rules = tuple[str, ...]

HIDE_ALL: Rules = ("*",)
SHOW_SHARED: Rules = ("/*", *(f"!/{name}" for name in layout.SHARED), "*.tmp")
# Git is not shown these two files, so it overwrites them without a word when a teammate's arrive.
SHOW_SHARED_LOCALLY: Rules = tuple(rule for rule in SHOW_SHARED if not rule.startswith("!/.git"))
# For a store that another tool made: git goes on seeing what it saw, and none of what we add.
HIDE_OURS: Rules = (f"/{layout.IGNORES}", "*.tmp", *(f"/{name}" for name in layout.PRIVATE))

_SHARED_TITLE = "Journals and notes are shared, and the rest stays on this machine."
_TITLES = {
    HIDE_ALL: "`daybook config set share true` lets git see the journals and notes.",
    SHOW_SHARED: _SHARED_TITLE,
    SHOW_SHARED_LOCALLY: _SHARED_TITLE,
    HIDE_OURS: "Its own files stay out of git.",
}
_ESCAPES = str.maketrans({"\n": "?"} | {sign: f"\\{sign}" for sign in "\\*?[ "})
_HIDE_FOLDER = f"{_SIGNATURE}: this folder stays on this machine.\n*\n".encode()


class Ignores:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def _text(self) -> str:
        path = self._folder.root / layout.IGNORES
        return git.text_of(path) if path.is_file() and not path.is_symlink() else ""

    @property
    def exist(self) -> bool:
        return os.path.lexists(self._folder.root / layout.IGNORES)

    @property
    def rules(self) -> Rules:
        """Those of the store's .gitignore."""
        return tuple(line for line in self._text().splitlines() if not line.startswith("#"))

    @property
    def are_ours(self) -> bool:
        return self.rules in _TITLES

    @property
    def are_tracked(self) -> bool:
        return self._folder.is_tracked(layout.IGNORES)

    @property
    def are_of_format_1(self) -> bool:
        return self._text().startswith(_FORMAT_1_SIGNATURE)

    def write(self, rules: Rules) -> None:
        if self.rules != rules:
            lines = [f"{_SIGNATURE}. {_TITLES[rules]}", *rules, ""]
            self._folder.write(layout.IGNORES, "\n".join(lines).encode())

    def hide_folder(self, name: str) -> None:
        file = f"{name}/{layout.IGNORES}"
        if os.path.lexists(f"{self._folder.root}/{file}"):  # the usual case, made cheap
            return
        # Whoever uses the folder reports a link or a file in its place.
        with suppress(DaybookError, OSError):
            if not self._folder.is_tracked(file):
                self._folder.write(file, _HIDE_FOLDER)

    def show_folder(self, name: str) -> None:
        file = f"{name}/{layout.IGNORES}"
        with suppress(DaybookError, OSError):
            is_ours = self._folder.path(file).read_bytes() == _HIDE_FOLDER
            if is_ours and not self._folder.is_tracked(file):
                self._folder.remove(file)

    def exclude(self, *, everything: bool) -> None:
        """Git never enters an excluded folder, so no .gitignore inside it can show anything."""
        root, place = self._folder.root, self._folder.place
        if root.is_symlink() and (outer := git.place(root.parent)):
            _edit_exclude(outer.repository, add=[_pattern(outer.prefix + root.name)], remove=[])
        if not place:
            return
        private = [_pattern(place.prefix + name) for name in layout.PRIVATE]
        whole = [_pattern(place.prefix)] if place.prefix else []
        if everything:
            _edit_exclude(place.repository, add=private + whole, remove=[])
        else:
            _edit_exclude(place.repository, add=private, remove=whole)


def _pattern(path: str) -> str:
    """Matches this one path, whatever characters it has."""
    return "/" + path.translate(_ESCAPES)


def _edit_exclude(repository: git.Repository, add: list[str], remove: list[str]) -> None:
    """Works on bytes, because the file is the user's and may have any encoding."""
    path = repository.common_dir / "info/exclude"
    with suppress(OSError):  # a sandbox may protect .git, and then the next hook does this
        old = path.read_bytes().splitlines() if path.exists() else []
        unwanted = set(map(os.fsencode, remove))
        new = [line for line in old if line not in unwanted]
        new += [line for line in map(os.fsencode, add) if line not in old]
        if new != old:
            files.write(path.resolve(), b"\n".join([*new, b""]), sync=False)
