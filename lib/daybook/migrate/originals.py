"""Changing a file that the migration from format 1 kept, in the encoding that it has."""

import codecs
from typing import NamedTuple

from daybook.common import files
from daybook.migrate import format_1

_WIDE_BY_BOM = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_NARROW = "cp1252"


class Original(NamedTuple):
    """Like `files.Text`. A line that does not change keeps its bytes."""

    text: str
    encoding: str
    bom: bytes
    newline: str
    spellings: dict[str, bytes]  # by line, since a narrow file can mix two encodings

    def encode(self, text: str) -> bytes:
        lines = [
            self.spellings.get(line) or line.encode(self.encoding, "replace")
            for line in text.split("\n")
        ]
        return self.bom + self.newline.encode(self.encoding).join(lines)


def decode(data: bytes, name: str) -> Original:
    try:
        text, encoding = format_1.decode(data)
    except UnicodeError:
        raise files.not_utf8(name) from None
    text, _, newline = files.decode(text.encode(), name)
    for bom, wide in _WIDE_BY_BOM:
        if data.startswith(bom):
            return Original(text, wide, bom, newline, {})
    if encoding.startswith("UTF-"):
        return Original(text, encoding, b"", newline, {})
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    lines = data.removeprefix(bom).splitlines()
    return Original(text, _NARROW, bom, newline, dict(zip(text.split("\n"), lines, strict=False)))
