"""A second name, inside .git, for each file of the store, so that `git clean -xdf` does not destroy it.

Hard links take no space. Where the file system has none, files are copied.
"""

import os
from pathlib import Path

from daybook.store import files

# Derived, or a git repository of its own, which `git clean` leaves alone.
_SKIPPED = ("index", "skill-candidates", "notes-history", ".git")


def inodes(folder: Path | str, skipped: tuple[str, ...] = _SKIPPED) -> dict[str, int]:
    """Each file below the folder. A directory listing gives these numbers, so no file is touched."""
    found: dict[str, int] = {}
    for child in list(os.scandir(folder)) if os.path.isdir(folder) else []:
        if child.name.endswith((".tmp", "lock")):
            continue
        if child.is_dir(follow_symlinks=False):
            below = {} if child.name in skipped else inodes(child.path, ())
            found |= {f"{child.name}/{name}": number for name, number in below.items()}
        elif child.is_file(follow_symlinks=False):
            found[child.name] = child.inode()
    return found


def keep(source: Path, copy: Path) -> None:
    """Make `copy` match `source`, which may have been deleted."""
    if source.is_symlink() or not source.exists():
        copy.unlink(missing_ok=True)
    elif not (copy.exists() and copy.samefile(source)):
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


def sync(root: Path, mirror: Path, *, quick: bool = False) -> None:
    """Follow hand edits and deletions. `quick` leaves out the many files that nobody edits."""
    skipped = (*_SKIPPED, "transcripts", "state") if quick else _SKIPPED
    changed = {name for name, _ in inodes(root, skipped).items() ^ inodes(mirror, skipped).items()}
    if (root / "state/format").exists():  # else the store is being removed, which is what the mirror is for
        for name in changed:
            keep(root / name, mirror / name)
