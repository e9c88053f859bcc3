"""What a project's instruction files say, line by line."""

from collections.abc import Iterable
from contextlib import suppress
from os.path import isfile

from daybook.common import limits, sentences


def lines_in(paths: Iterable[str]) -> list[str]:
    """Their sentences, and their paragraphs and list items. At worst a line is said again."""
    found: list[str] = []
    for path in filter(isfile, paths):
        by_line: dict[int, list[str]] = {}
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            for part in sentences.split(file.read(limits.SETTINGS_BYTES)):
                by_line.setdefault(part.line, []).append(part.text)
        found += [text for parts in by_line.values() for text in (*parts, " ".join(parts))]
    return list(dict.fromkeys(found))
