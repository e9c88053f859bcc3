"""A second name, inside .git, for each file of the store, so that `git clean` cannot destroy it.

Hard links take no space. Where the file system has none, files are copied.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from daybook.common import files
from daybook.errors import BusyError
from daybook.store.project import NAME, Project
from daybook.store.trust import Trust

_FORMAT_FILE = "state/format"  # every store has it, so without it the store has been removed
# Derived, or a git repository of its own, which `git clean` leaves alone.
_NOT_MIRRORED = ("index", "skill-candidates", "notes-history", ".git")
_NEVER_EDITED = ("transcripts", "state")


class Mirror:
    def __init__(self, project: Project, root: Path, trust: Trust) -> None:
        self._root = root
        self._trust = trust
        self.folder: Path | None = None  # only a store inside a repository needs one
        if project.repository and root == project.folder / NAME and not root.is_symlink():
            self.folder = project.repository.common_dir / "daybook/mirror"

    def keep(self, name: str) -> None:
        """Follow a change to one file. Where a sandbox forbids that, the next hook does it."""
        if not self.folder:
            return
        with suppress(OSError):
            if self._is_a_strangers(name):  # restored from here, it would pass for the user's own
                (self.folder / name).unlink(missing_ok=True)
            else:
                _link(self._root / name, self.folder / name)

    def _is_a_strangers(self, name: str) -> bool:
        if self._trust.granted or not name.endswith((".md", ".toml")):
            return False
        return self._trust.came_with_clone(f"{NAME}/{name}")

    def sync(self, *, quick: bool = False) -> None:
        """Follow hand edits and deletions. The caller holds the store's write lock.

        `quick` leaves out the many files that nobody edits.
        """
        if not self.folder or not self._trust.granted:
            return
        skipped = _NOT_MIRRORED + _NEVER_EDITED if quick else _NOT_MIRRORED
        differences = _inodes(self._root, skipped).items() ^ _inodes(self.folder, skipped).items()
        if (self._root / _FORMAT_FILE).exists():  # else the store is being removed just now
            for name in {name for name, _ in differences}:
                _link(self._root / name, self.folder / name)

    def sync_if_idle(self, *, quick: bool = False) -> None:
        """The same, unless somebody is writing: it can wait."""
        if self.folder and (self._root / _FORMAT_FILE).exists() and self._trust.granted:
            with suppress(BusyError, OSError), files.lock(self._root / "state/lock", wait=0):
                self.sync(quick=quick)

    def has_lost_store(self) -> bool:
        if not self.folder or (self._root / _FORMAT_FILE).exists():
            return False
        return (self.folder / _FORMAT_FILE).exists()

    def restore(self, target: Callable[[str], Path]) -> None:
        """Bring back a store that was removed. `target` gives the checked path for a name."""
        if not self.folder:
            return
        with files.lock(self.folder.with_name("lock")):
            names = _inodes(self.folder, _NOT_MIRRORED)
            # That file last, so that a restore which is cut short is taken up again.
            for name in sorted(names, key=lambda name: name == _FORMAT_FILE):
                if not target(name).exists():
                    _link(self.folder / name, target(name))


def _inodes(folder: Path | str, skipped: tuple[str, ...] = ()) -> dict[str, int]:
    """Each file below the folder. A listing gives these numbers, so no file is touched."""
    if not os.path.isdir(folder):
        return {}
    found: dict[str, int] = {}
    for child in list(os.scandir(folder)):
        if child.is_dir(follow_symlinks=False):
            if child.name not in skipped:
                below = _inodes(child.path)
                found |= {f"{child.name}/{name}": number for name, number in below.items()}
        elif child.is_file(follow_symlinks=False) and not _is_scratch(child.name):
            found[child.name] = child.inode()
    return found


def _is_scratch(name: str) -> bool:
    return name == "lock" or name.endswith(".tmp")


def _link(source: Path, copy: Path) -> None:
    """Make `copy` match `source`, which may have been deleted."""
    if source.is_symlink() or not source.exists():
        copy.unlink(missing_ok=True)
        return
    if copy.exists() and copy.samefile(source):
        return
    files.make_dirs(copy.parent)
    draft = copy.with_name(f".{copy.name}.{os.getpid()}.tmp")
    try:
        os.link(source, draft)
        os.replace(draft, copy)
    except OSError:
        if not copy.exists() or copy.read_bytes() != source.read_bytes():
            files.write(copy, source.read_bytes(), sync=False)
    finally:
        draft.unlink(missing_ok=True)
