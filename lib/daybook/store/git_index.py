"""Reading paths from the bytes of git's index.

An entry ends with the file's mode, owner, size and hash, two or four bytes of flags, the path and a
NUL. The flags hold the path's length. That and the mode tell a whole path from the end of a longer
one, and from a name in one of the caches that follow the entries.
"""

import os
from collections.abc import Iterable, Iterator

_PLAIN_VERSIONS = (b"\0\0\0\2", b"\0\0\0\3")  # version 4 shortens each path by the one before it
_FLAG_BYTES = 2
_LENGTH_MASK = 0xFFF
_EXTENDED = 0x4000  # two more bytes of flags follow
_MODES = tuple(mode.to_bytes(4) for mode in (0o100644, 0o100755, 0o120000, 0o160000, 0o40000))
_MODE_TO_FLAGS = (36, 48)  # bytes, with SHA-1 and with SHA-256


class Tracked:
    """Capitals make no difference, because on some disks `.MemSearch` is the store too."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._entries = {path.lower().rstrip("/") for path in paths}
        self._folders = {folder for path in self._entries for folder in _folders_above(path)}

    def lists(self, name: str) -> bool:
        """The path itself, or anything below it."""
        path = name.lower().rstrip("/")
        return path in self._entries or path in self._folders

    def covers(self, name: str) -> bool:
        """A link, a submodule or a sparse folder above the path, which stands for all it holds."""
        return not self._entries.isdisjoint(_folders_above(name.lower()))


def _folders_above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def spells_out_paths(index: bytes) -> bool:
    return index[4:8] in _PLAIN_VERSIONS


def paths_starting(index: bytes, start: str) -> Iterator[str]:
    lower, wanted = index.lower(), os.fsencode(start).lower()
    at = lower.find(wanted)
    while at >= 0:
        path = index[at : index.find(b"\0", at)]
        length = min(len(path), _LENGTH_MASK)
        short, long = at - _FLAG_BYTES, at - 2 * _FLAG_BYTES
        if _has_flags(index, short, length) or _has_flags(index, long, _EXTENDED | length):
            yield os.fsdecode(path)
        at = lower.find(wanted, at + 1)


def _has_flags(index: bytes, at: int, wanted: int) -> bool:
    flags = int.from_bytes(index[at : at + _FLAG_BYTES])
    if flags & (_EXTENDED | _LENGTH_MASK) != wanted:
        return False
    return any(index.startswith(_MODES, at - gap) for gap in _MODE_TO_FLAGS)
