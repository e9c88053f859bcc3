"""A second name, inside .git, for each file of the store, so that `git clean -xdf` does not destroy it.

Hard links take no space. Where the file system has none, files are copied.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from daybook.store import files

# Derived, or a git repository of its own, which `git clean` leaves alone.
_SKIPPED = ("index", "skill-candidates", "notes-history", ".git")


def names(root: Path) -> Iterator[str]:
    for folder, folders, found in os.walk(root):
        folders[:] = [name for name in folders if name not in _SKIPPED]
        for name in found:
            path = Path(folder, name)
            if not name.endswith((".tmp", "lock")) and not path.is_symlink():
                yield path.relative_to(root).as_posix()


def keep(source: Path, copy: Path) -> None:
    """Make `copy` match `source`, which may have been deleted."""
    if not source.exists():
        copy.unlink(missing_ok=True)
    elif not (copy.exists() and copy.samefile(source)):
        files.make_dirs(copy.parent)
        draft = copy.with_name(f".{copy.name}.{os.getpid()}.tmp")
        try:
            os.link(source, draft)
            os.replace(draft, copy)
        except OSError:
            files.write(copy, source.read_bytes(), sync=False)
        finally:
            draft.unlink(missing_ok=True)


def sync(root: Path, mirror: Path) -> None:
    """Follow hand edits and deletions."""
    if (root / "state/format").exists():
        for name in {*names(root), *names(mirror)}:
            keep(root / name, mirror / name)
