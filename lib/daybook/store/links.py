"""Hard links between two trees of files. Where the file system has none, files are copied."""

import os
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from daybook.common import files

_SECOND = 10**9  # nanoseconds
# A second change within one tick of the file system's clock leaves a folder's time as it is.
_FINE_TICK = _SECOND // 50
_COARSE_TICK = 2 * _SECOND
_LISTINGS_KEPT = 64

_Listing = tuple[dict[str, int], list[str]]  # each file's inode by its whole name, and the folders


def inodes(folder: Path | str, skipped: tuple[str, ...] = (), prefix: str = "") -> dict[str, int]:
    """Each file below the folder. A listing gives these numbers, so no file is touched."""
    try:
        own, subfolders = _listing(os.fspath(folder), prefix)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    found = own.copy()
    for name in subfolders:
        if name not in skipped:
            found |= inodes(f"{folder}/{name}", prefix=f"{prefix}{name}/")
    return found


def _listing(folder: str, prefix: str) -> _Listing:
    """A process lists a folder again only if it may have changed."""
    current = _version(folder)
    return _list_once(folder, prefix, current) if current else _list(folder, prefix)


def _version(folder: str) -> str:
    """Changes when a file is added, removed or replaced. Empty if it is too soon to say."""
    info = os.stat(folder)
    tick = _FINE_TICK if info.st_mtime_ns % _SECOND else _COARSE_TICK
    if time.time_ns() - max(info.st_mtime_ns, info.st_ctime_ns) < tick:
        return ""
    return f"{info.st_ino}:{info.st_mtime_ns}:{info.st_ctime_ns}"


def versions(paths: Iterable[str]) -> dict[str, str] | None:
    """None if any of them is gone, or has only just changed."""
    try:
        found = {folder: _version(folder) for folder in paths}
    except OSError:
        return None
    return found if all(found.values()) else None


def folders(top: Path | str, skipped: tuple[str, ...] = (), prefix: str = "") -> Iterator[str]:
    """Those that `inodes` lists."""
    yield os.fspath(top)
    for name in _listing(os.fspath(top), prefix)[1]:
        if name not in skipped:
            yield from folders(f"{top}/{name}", prefix=f"{prefix}{name}/")


@lru_cache(maxsize=_LISTINGS_KEPT)
def _list_once(folder: str, prefix: str, version: str) -> _Listing:
    """`version` keeps the cache fresh."""
    return _list(folder, prefix)


def _list(folder: str, prefix: str) -> _Listing:
    found, subfolders = {}, []
    for child in os.scandir(folder):
        name = child.name
        if child.is_file(follow_symlinks=False):
            if name != "lock" and not name.endswith(".tmp"):
                found[prefix + name] = child.inode()
        elif child.is_dir(follow_symlinks=False):
            subfolders.append(name)
    return found, subfolders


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
