"""Giving an entry another text, so that the hashes given out for the old one still find it."""

from daybook.index import chunks
from daybook.store import journal
from daybook.store.entry import Anchor
from daybook.store.journal import Section


def hashes(section: Section, size: int) -> list[str]:
    """All by which an entry may have been cited, other than its anchor's id."""
    found = [chunk.hash for chunk in chunks.split(section, size)]
    found += [chunks.names(section, size).fingerprint, *section.anchor.formerly.split(",")]
    return [name for name in dict.fromkeys(found) if name and name != section.anchor.id]


def with_former_hashes(markdown: str, old: Section, size: int) -> str:
    """`markdown` is the whole new entry, with the anchor that `old` has."""
    sections = journal.parse(markdown)
    if not sections:
        return markdown
    new = sections[0]
    current = hashes(new._replace(anchor=new.anchor._replace(formerly="")), size)
    formerly = ",".join(name for name in hashes(old, size) if name not in current)
    if formerly == old.anchor.formerly:
        return markdown
    if old.anchor.id and old.heading:
        return journal.with_anchor(markdown, old.anchor._replace(formerly=formerly))
    return _with_comment(markdown, new, formerly)


def _comment(formerly: str) -> str:
    return journal.with_anchor("", Anchor(formerly=formerly)).strip()


def _with_comment(markdown: str, section: Section, formerly: str) -> str:
    """A person's note or another tool's entry gets one more comment, and keeps its own."""
    lines = markdown.split("\n")
    head, body = lines[: section.body_line - 1], lines[section.body_line - 1 :]
    if section.anchor.formerly:
        head = [line for line in head if line != _comment(section.anchor.formerly)]
    place = len(head)
    while place and not head[place - 1].strip():
        place -= 1
    return "\n".join([*head[:place], _comment(formerly), *head[place:], *body])
