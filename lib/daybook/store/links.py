"""Hard links between two trees of files. Where the file system has none, files are copied."""

import os
from pathlib import Path

from daybook.common import files


def inodes(folder: Path | str, skipped: tuple[str, ...] = ()) -> dict[str, int]:
    """Each file below the folder. A listing gives these numbers, so no file is touched."""
    try:
        children = list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    found: dict[str, int] = {}
    for child in children:
        if child.is_dir(follow_symlinks=False):
            if child.name not in skipped:
                below = inodes(child.path)
                found |= {f"{child.name}/{name}": number for name, number in below.items()}
        elif child.is_file(follow_symlinks=False) and not _is_scratch(child.name):
            found[child.name] = child.inode()
    return found


def _is_scratch(name: str) -> bool:
    return name == "lock" or name.endswith(".tmp")


def link(source: Path, copy: Path) -> None:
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
