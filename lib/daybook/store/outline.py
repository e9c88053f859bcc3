"""What a note says outside its sections: in front matter, and in headings that stand alone."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from daybook.store import journal, note_names
from daybook.store.entry import Anchor
from daybook.store.journal import Section

_LABEL_KEYS = frozenset(
    """title subtitle name description summary tags tag aliases alias keywords categories category
    topics""".split()
)
_DATE_KEYS = ("date", "created")
_LONGEST_LABELS = 600  # characters; they are indexed with each of the note's sections


class Outline(NamedTuple):
    sections: list[Section]  # all that a search can find, in the file's order
    labels: str  # the title, the tags and the like
    day: str  # the one that the front matter states


def parse(text: str) -> Outline:
    lines = text.split("\n")
    first = journal.front_matter_end(lines)
    fields = _fields(lines[1 : first - 1]) if first else {}
    labels = " ".join(value for key, value in fields.items() if key in _LABEL_KEYS).strip()
    sections = journal.parse(text)
    sections += list(_lone_headings(lines, first, sections))
    if labels and not sections:
        sections = [Section("", Anchor(), lines[1 : first - 1], 1, 2, first, 0)]
    sections.sort(key=lambda section: section.start_line)
    day = note_names.day(" ".join(fields.get(key, "") for key in _DATE_KEYS))
    return Outline(sections, labels[:_LONGEST_LABELS], day)


def read(path: Path) -> Outline:
    return parse(journal.text_of(path))


def _fields(lines: list[str]) -> dict[str, str]:
    """Each key's words, at any depth. A YAML package would index a note differently from a hook."""
    fields: dict[str, str] = {}
    key, depth = "", 0
    for line in lines:
        named = re.match(r"""(\s*)["']?([\w-]+)["']?\s*:(.*)""", line)
        is_text = key in _LABEL_KEYS and named and len(named[1]) > depth  # of a long description
        if named and not is_text:
            depth, key = len(named[1]), named[2].lower()
            fields[key] = f"{fields.get(key, '')} {named[3]}"
        elif key and not line.lstrip().startswith("#"):
            fields[key] += f" {line.strip()}"
    return fields


def _lone_headings(lines: list[str], first: int, sections: list[Section]) -> Iterator[Section]:
    """They lie in the gaps between the sections. Each is its own text."""
    starts = [first, *(section.end_line for section in sections)]
    ends = [*(section.start_line - 1 for section in sections), len(lines)]
    for start, end in zip(starts, ends, strict=True):
        for number, line in enumerate(lines[start:end], start + 1):
            title = line.lstrip("#").strip()
            if line.startswith("#") and note_names.subject(title):
                yield Section(title, Anchor(), [line], number, number, number, number)
