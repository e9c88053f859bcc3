"""Whether a file has changed, or a text was seen. The quick hooks import this, so it is light."""

import os
from zlib import crc32

MISSING = "missing"


def stamp(path: str | os.PathLike[str]) -> str:
    """Changes when the file does. A folder's changes when a file in it comes or goes."""
    try:
        info = os.stat(path)
    except OSError:
        return MISSING
    # The change time also catches an edit that kept the size and the modification time.
    return f"{info.st_ino}:{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"


def size(of_file: str) -> int:
    return int(of_file.split(":")[1])


def hold(stamps: dict[str, str]) -> bool:
    """Whether each of these paths still has its stamp."""
    return all(stamp(path) == known for path, known in stamps.items())


def of_content(path: str | os.PathLike[str]) -> str:
    """A coarser one, which a copy that keeps the time shares with its original."""
    try:
        info = os.stat(path)
    except OSError:
        return MISSING
    return f"{info.st_size}:{info.st_mtime_ns}"


def digest(text: str) -> str:
    """Short and quick, to know a text again without keeping it."""
    data = text.encode(errors="replace")
    return f"{crc32(data):08x}{crc32(data[::-1]):08x}"
