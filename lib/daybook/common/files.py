"""Reading text, and writing it so that a crash leaves the old file or the new one."""

import codecs
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from daybook.common import limits, locks
from daybook.errors import BusyError, DaybookError

_STRAY_NULS = 0.02  # the share that a crash or an export may leave in a text file


class UnreadableError(DaybookError):
    """A file that is not UTF-8 text, or is too large."""


class Text(NamedTuple):
    """A file's text with `\\n` line ends, and how to write it back."""

    text: str
    encoding: str = "utf-8"  # or "utf-8-sig", to keep a BOM
    newline: str = "\n"

    def encode(self, text: str) -> bytes:
        return text.replace("\n", self.newline).encode(self.encoding)


def not_utf8(name: object) -> UnreadableError:
    return UnreadableError(f"{name} is not UTF-8 text. Save it as UTF-8")


def decode(data: bytes, name: str) -> Text:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise not_utf8(name) from None
    if text.count("\0") > len(text) * _STRAY_NULS:
        raise not_utf8(name)
    encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    newline = "\r\n" if "\r\n" in text else "\n"
    return Text(text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n"), encoding, newline)


def read(path: Path, limit: int = limits.NOTE_BYTES) -> Text:
    """A missing file reads as empty."""
    try:
        info = path.stat()
        if not stat.S_ISREG(info.st_mode):
            raise UnreadableError(f"{path} is not a regular file")
        if info.st_size > limit:
            fix = "Split it into smaller files"
            raise UnreadableError(f"{path} is larger than {limit:,} bytes. {fix}")
        return decode(path.read_bytes(), str(path))
    except FileNotFoundError:
        return Text("")


def is_text(path: Path) -> bool:
    try:
        read(path)
    except (OSError, UnreadableError):
        return False
    return True


def read_input(limit: int) -> str:
    """Standard input, up to `limit` characters and one more, so that the caller can refuse it."""
    with open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False) as given:
        try:
            return given.read(limit + 1)
        except UnicodeDecodeError:
            raise not_utf8("the input") from None


def make_dirs(path: Path) -> None:
    if not path.is_dir():
        make_dirs(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def open_private(path: Path, flags: int) -> int:
    make_dirs(path.parent)
    flags |= os.O_CREAT | getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0)
    return os.open(path, flags, 0o600)


def write(path: Path, data: bytes, *, sync: bool = True, mode: int | None = None) -> None:
    """Replace a file in one step. A new file is private to the user; an old one keeps its mode."""
    draft = path.with_name(f".{path.name}.{os.getpid()}-{os.urandom(2).hex()}.tmp")
    try:
        with open(open_private(draft, os.O_WRONLY | os.O_EXCL), "wb") as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(mode or stat.S_IMODE(path.stat().st_mode))
        os.replace(draft, path)
    except BaseException as error:  # also when a hook's time runs out
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def copy(source: Path, path: Path, *, sync: bool = True) -> None:
    """With the time of its last change, which dates a note that names no day."""
    info = source.stat()
    write(path, source.read_bytes(), sync=sync)
    os.utime(path, ns=(info.st_atime_ns, info.st_mtime_ns))


def append_lines(path: Path, lines: list[str]) -> None:
    """Append to a file whose readers skip a torn line."""
    with open(open_private(path, os.O_RDWR | os.O_APPEND), "rb+") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 1, 0))
        text = "".join(f"{line}\n" for line in lines)
        if file.read(1) not in (b"", b"\n"):
            text = f"\n{text}"
        file.write(text.encode(errors="replace"))


@contextmanager
def lock(path: Path, wait: float = 20) -> Iterator[None]:
    """An operating-system lock, so it ends with its holder however that ends."""
    descriptor = open_private(path, os.O_RDWR)
    try:
        if not locks.take(descriptor, wait):
            raise BusyError(f"busy: another daybook process holds {path}. Try again in a moment")
        yield
    finally:
        os.close(descriptor)
