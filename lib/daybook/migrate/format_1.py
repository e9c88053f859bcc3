"""The migration from format 1, which allowed UTF-16, UTF-32 and Windows-1252 in the store.

Each such file is read here exactly as format 1 read it, so that its chunks keep their hashes.
"""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from daybook import git
from daybook.common import files, limits
from daybook.store import hiding, layout
from daybook.store.folder import Folder

_EDITABLE = (
    "*.md",
    "config.toml",
    "memory/**/*.[mM][dD]",
    "wings/**/*.[mM][dD]",
    "proposals/*.json",
    "skill-candidates/*/SKILL.md",
    "skill-candidates/*/meta.json",
)
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE_BYTES = 512
_OTHER_CODE_PAGE = rb"[\x80-\xff]{5}"  # Western text has its accents between plain letters


class OldFile(NamedTuple):
    name: str
    data: bytes
    text: str
    encoding: str


def is_of(folder: Folder) -> bool:
    """A store that was only searched does not state its format."""
    if stated := git.text_of(folder.root / layout.FORMAT_FILE):
        return stated == "1"
    return hiding.is_of_format_1(folder.root)


def text_of(path: Path) -> str:
    """Of a file in any encoding that format 1 read."""
    try:
        return files.decode(decode(path.read_bytes())[0].encode(), str(path)).text
    except UnicodeError:
        raise files.not_utf8(path) from None


def unconverted(folder: Folder) -> Iterator[OldFile]:
    """One that format 1 could not read is left out."""
    for name in _editable_files(folder.root):
        data = folder.path(name).read_bytes()
        if _is_utf8(data):
            continue
        try:
            text, encoding = decode(data)
        except UnicodeError:
            continue
        if _is_utf8(text.encode()):  # else it is binary
            yield OldFile(name, data, text, encoding)


def convert(folder: Folder, file: OldFile) -> str:
    """Returns a notice."""
    original = f"{layout.ORIGINALS}/{file.name}"
    path = folder.path(file.name)
    saved = path.stat()
    folder.write(original, file.data)
    folder.write(file.name, file.text.encode())
    os.utime(path, ns=(saved.st_atime_ns, saved.st_mtime_ns))  # it dates a note that names no day
    done = f"converted {file.name} from {file.encoding} to UTF-8"
    return f"{done}. Its original bytes are in {folder.path(original)}"


def _editable_files(root: Path) -> list[str]:
    real_root = root.resolve()
    names = []
    for pattern in _EDITABLE:
        for path in sorted(root.glob(pattern)):
            name = path.relative_to(root)
            is_linked = path.resolve() != real_root / name
            if path.is_file() and not is_linked and path.stat().st_size <= limits.NOTE_BYTES:
                names.append(name.as_posix())
    return names


def _is_utf8(data: bytes) -> bool:
    try:
        files.decode(data, "")
    except files.UnreadableError:
        return False
    return True


def decode(data: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    if encoding := _wide_encoding(data):
        return data.decode(encoding), encoding.upper()
    lines = data.removeprefix(codecs.BOM_UTF8).split(b"\n")
    return "\n".join(map(_decode_line, lines)), "Windows-1252"


def _wide_encoding(data: bytes) -> str:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return encoding
    # With no BOM, UTF-16 shows in a NUL at most even places, or at most odd ones.
    sample = data[:_SAMPLE_BYTES]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    fewer, more = sorted((even, odd))
    if more > len(sample) / 8 and fewer < more / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return ""


def _decode_line(line: bytes) -> str:
    """Line by line, because format 1 appended UTF-8 to files in Windows-1252."""
    try:
        return line.decode()
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data" and not line[: error.start].isascii():
            return line.decode(errors="replace")  # UTF-8 that was cut inside a character
        if re.search(_OTHER_CODE_PAGE, line):
            raise
    return line.decode("cp1252", "replace")
