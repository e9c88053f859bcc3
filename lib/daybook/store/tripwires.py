"""Noticing a `git clean` that takes only the files which git sees, as it does in a shared store.

`git clean -d` and `git stash -u` leave no trace, except that they remove empty folders too.
No other git command notices one. There are two, because a person may delete either parent.
"""

from collections.abc import Callable
from pathlib import Path

from daybook.common import files
from daybook.store import layout

_NAMES = tuple(f"{folder}/.uncleaned" for folder in layout.JOURNAL_FOLDERS)


def lay(path: Callable[[str], Path], note: Path) -> None:
    for name in _NAMES:
        files.make_dirs(path(name))
    if not note.exists():
        files.write(note, b"", sync=False)


def are_tripped(root: Path, note: Path) -> bool:
    return note.exists() and not any((root / name).exists() for name in _NAMES)
