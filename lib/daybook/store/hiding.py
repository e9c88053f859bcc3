"""Keeping a store from git, where the `dir` setting has put it in a repository's work tree."""

import os
from contextlib import suppress
from pathlib import Path

from daybook import git
from daybook.common import files
from daybook.store import layout
from daybook.store.folder import Folder

_SIGNATURES = ("# Kept by daybook", "# Written by daybook")  # the second is format 1's
_HIDE_ALL = f"{_SIGNATURES[0]}: this folder stays on this machine.\n*\n".encode()
_ESCAPES = str.maketrans({"\n": "?"} | {sign: f"\\{sign}" for sign in "\\*?[ "})


def is_ours(ignores: Path) -> bool:
    return not ignores.is_symlink() and git.text_of(ignores).startswith(_SIGNATURES)


def is_of_format_1(root: Path) -> bool:
    return git.text_of(root / layout.IGNORES).startswith(_SIGNATURES[1])


def hide(folder: Folder) -> None:
    """Twice: a checkout can replace a .gitignore, and any other one outranks info/exclude."""
    ignores = folder.root / layout.IGNORES
    if not os.path.lexists(ignores):
        files.write(ignores, _HIDE_ALL)
    elif is_ours(ignores) and git.text_of(ignores).splitlines()[1:] != ["*"]:  # it was shared
        for name in layout.JOURNAL_FOLDERS:
            if not folder.has(f"{name}/{layout.IGNORES}"):
                files.write(folder.path(f"{name}/{layout.IGNORES}"), _HIDE_ALL)
    _exclude(folder.root, is_wanted=True)


def remove_if_empty(root: Path) -> None:
    if os.listdir(root) == [layout.IGNORES] and is_ours(root / layout.IGNORES):
        stop_excluding(root)
        (root / layout.IGNORES).unlink()
        root.rmdir()


def stop_excluding(root: Path) -> None:
    _exclude(root, is_wanted=False)


def _exclude(root: Path, *, is_wanted: bool) -> None:
    """Works on bytes, because the file is the user's and may have any encoding."""
    repository = None if git.at(root) else git.around(root)
    if not repository:
        return
    inside = root.relative_to(repository.worktree).as_posix()
    pattern = os.fsencode(f"/{inside.translate(_ESCAPES)}")
    path = repository.common_dir / "info/exclude"
    with suppress(OSError):  # a sandbox may protect .git, and then the next hook does this
        old = path.read_bytes().splitlines() if path.exists() else []
        others = [line for line in old if line not in (pattern, pattern + b"/")]
        if is_wanted and others == old:
            files.write(path.resolve(), b"\n".join([*old, pattern + b"/", b""]), sync=False)
        elif not is_wanted and others != old:
            files.write(path.resolve(), b"\n".join([*others, b""]), sync=False)
