"""Reading text as people save it, and writing it so that a crash leaves the old file or the new one."""

import codecs
import json
import os
import re
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from daybook.errors import BusyError, DaybookError
from daybook.store import limits

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class UnreadableError(DaybookError):
    """A file that is not text we can decode, or is too large."""


class Text(NamedTuple):
    """A file's text with `\\n` line ends, and how to write it back."""

    text: str
    encoding: str = "utf-8"
    newline: str = "\n"
    guessed: dict[str, bytes] | None = None  # lines that were not UTF-8. The guess may be wrong, so their bytes stay

    def encode(self, text: str) -> bytes:
        if self.guessed:
            return self.newline.encode().join(self.guessed.get(line) or line.encode() for line in text.split("\n"))
        return text.replace("\n", self.newline).encode(self.encoding)


def sniff(head: bytes) -> str:
    """The Unicode encoding that a file's first bytes point to."""
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    even, odd = head[0:512:2].count(0), head[1:512:2].count(0)
    if max(even, odd) > min(len(head), 512) / 8 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def decode_line(line: bytes) -> str:
    """UTF-8, or else Windows-1252. Line by line, because tools append one to files in the other."""
    try:
        return line.decode()
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data" and not line[: error.start].isascii():
            return line.decode(errors="replace")  # UTF-8 that was cut inside a character
    # Western text has accents between plain letters. Long runs of high bytes are some other code page.
    if re.search(rb"[\x80-\xff]{5}", line):
        raise UnicodeError
    return line.decode("cp1252", "replace")


def decode(data: bytes, name: str) -> Text:
    encoding, guessed = sniff(data), None
    try:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            if not encoding.startswith("utf-8"):
                raise
            lines = data.removeprefix(codecs.BOM_UTF8).split(b"\n")
            text = "\n".join(map(decode_line, lines))
            guessed = {decode_line(line): line for line in data.splitlines() if not line.isascii()}
        if text.count("\0") > len(text) / 50:  # a few are left by exports and crashes
            raise UnicodeError
        text = text.replace("\0", "")
    except UnicodeError:
        raise UnreadableError(f"{name} is binary or in an encoding that cannot be told. Save it as UTF-8") from None
    newline = "\r\n" if "\r\n" in text else "\n"
    return Text(text.replace("\r\n", "\n").replace("\r", "\n"), encoding, newline, guessed)


def read(path: Path, limit: int = limits.NOTE_BYTES) -> Text:
    """A missing file reads as empty."""
    try:
        info = path.stat()
        if not stat.S_ISREG(info.st_mode):
            raise UnreadableError(f"{path} is not a regular file")
        if info.st_size > limit:
            raise UnreadableError(f"{path} is larger than {limit:,} bytes. Split it into smaller files")
        return decode(path.read_bytes(), str(path))
    except FileNotFoundError:
        return Text("")


def table(value: object) -> dict[str, Any]:
    """A JSON object, parsed first if it is text. Anything else is empty."""
    if isinstance(value, str | bytes):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def read_state(path: Path) -> dict[str, Any]:
    """A JSON file that can be done without. A missing or damaged one reads as empty."""
    try:
        return table(read(path).text)
    except (OSError, UnreadableError):
        return {}


def write_state(path: Path, value: dict[str, Any]) -> None:
    write(path, json.dumps(value, indent=1).encode() + b"\n", sync=False)


def make_dirs(path: Path) -> None:
    if not path.is_dir():
        make_dirs(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def open_private(path: Path, flags: int) -> int:
    make_dirs(path.parent)
    return os.open(path, flags | os.O_CREAT | getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0), 0o600)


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
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from None


def append_lines(path: Path, lines: list[str]) -> None:
    """Append to a file whose readers skip a torn line."""
    with open(open_private(path, os.O_RDWR | os.O_APPEND), "rb+") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
        start = "" if file.read(1) in (b"", b"\n") else "\n"
        file.write((start + "".join(f"{line}\n" for line in lines)).encode(errors="replace"))


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


@contextmanager
def lock(path: Path, wait: float = 20) -> Iterator[None]:
    """An operating-system lock, so it ends with its holder however that ends."""
    descriptor = open_private(path, os.O_RDWR)
    try:
        deadline = time.monotonic() + wait
        while not _try_lock(descriptor):
            if time.monotonic() >= deadline:
                raise BusyError(f"busy: another daybook process holds {path}. Try again in a moment")
            time.sleep(0.01)
        yield
    finally:
        os.close(descriptor)
