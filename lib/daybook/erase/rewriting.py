"""Giving an entry another text, so that the hashes given out for the old one still find it."""

from daybook.index import chunks
from daybook.store import journal
from daybook.store.journal import Section


def hashes(section: Section, size: int) -> list[str]:
    """All by which an entry may have been cited, other than its anchor's id."""
    found = [chunk.hash for chunk in chunks.split(section, size)]
    found += [chunks.names(section, size).fingerprint, *section.anchor.formerly.split(",")]
    return [name for name in dict.fromkeys(found) if name and name != section.anchor.id]


def without_former_hashes(markdown: str, old: Section) -> str:
    if not (old.anchor.formerly and old.anchor.id and old.heading):
        return markdown
    return journal.with_anchor(markdown, old.anchor._replace(formerly=""))


def new_names(old: Section, markdown: str, size: int) -> dict[str, str]:
    """For each hash that the entry has lost, the name of the same kind that it has now."""
    new = next(iter(journal.parse(markdown)), old)
    before, after = chunks.names(old, size), chunks.names(new, size)
    current = hashes(new, size)
    lost = [name for name in hashes(old, size) if name not in current]
    return {name: after.name if name == before.name else after.fingerprint for name in lost}
