"""proposals/: the lines that wait for a person, one file for each durable note.

A proposal is lines to add and lines to remove, so it applies to a note that was edited meanwhile.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from daybook.common import files, records
from daybook.store.journal import CITATION
from daybook.store.store import Store

PROJECT = "PROJECT.md"
USER = "USER.md"
NOTES = (PROJECT, USER)

_ID_LENGTH = 6


class Line(NamedTuple):
    """What a person accepts or rejects as one: a new line, a removal, or a replacement."""

    note: str
    add: str = ""
    remove: str = ""
    is_learned: bool = False  # from the user's own words; nobody wrote it

    @property
    def id(self) -> str:
        """It stays the same when the line gains a citation."""
        return _digest(f"{self.note}\n{self.add}\n{self.remove}")


def _digest(text: str) -> str:
    words = re.sub(CITATION, "", text).split()
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:_ID_LENGTH]


def _file(note: str) -> str:
    return f"proposals/{note}.json"


def shared_file(store: Store, note: str) -> Path | None:
    """The work tree's note of that name, which people keep by hand."""
    found = (each.root / note for each in store.shared if any(each.names(note)))
    return next(filter(store.trust.covers, filter(files.is_text, found)), None)


def lines_of(store: Store, note: str) -> list[str]:
    shared = shared_file(store, note)
    texts = [store.folder.read(note).text, files.read(shared).text if shared else ""]
    return "\n".join(filter(None, texts)).split("\n")


def every(store: Store) -> list[Line]:
    return [line for note in NOTES for line in of_note(store, note)]


def problems(store: Store) -> Iterator[str]:
    """A damaged file reads as one with no proposal, so nothing else would tell of it."""
    for path in map(store.folder.path, map(_file, NOTES)):
        if path.is_file() and not records.read_table(path):
            yield (
                f"{path} is damaged, so its proposals are not shown. Mend it, or delete it and "
                "run `daybook notes propose`"
            )


def of_note(store: Store, note: str) -> list[Line]:
    """`forget` may have taken a new line out. What that was to replace then stays in the note."""
    table = records.read_table(store.folder.path(_file(note)))
    removed = {_digest(text): text for text in records.strings(table.get("remove"))}
    pairs = [pair.partition(" ") for pair in records.strings(table.get("replaces"))]
    replaced = {new: removed.pop(old, "") for new, _, old in pairs}
    added = [(_digest(text), text) for text in records.strings(table.get("add"))]
    learned = records.strings(table.get("learned"))
    lines = [Line(note, text, replaced.get(name, ""), name in learned) for name, text in added]
    return lines + [Line(note, remove=text) for text in removed.values()]


def save(store: Store, note: str, lines: Iterable[Line]) -> None:
    """The caller holds the store's write lock."""
    lines = list(dict.fromkeys(lines))
    if not lines:
        store.folder.remove(_file(note))
        return
    table = {
        "add": [line.add for line in lines if line.add],
        "remove": [line.remove for line in lines if line.remove],
    }
    if pairs := [line for line in lines if line.add and line.remove]:
        table["replaces"] = [f"{_digest(line.add)} {_digest(line.remove)}" for line in pairs]
    if learned := [_digest(line.add) for line in lines if line.is_learned]:
        table["learned"] = learned
    store.folder.write(_file(note), json.dumps(table, ensure_ascii=False, indent=1).encode())


def drop(store: Store, decided: list[Line]) -> None:
    """The caller holds the store's write lock."""
    ids = {line.id for line in decided}
    for note in {line.note for line in decided}:
        save(store, note, [line for line in of_note(store, note) if line.id not in ids])
