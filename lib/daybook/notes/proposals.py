"""proposals/: changes to PROJECT.md and USER.md that wait for a person.

A proposal is lines to add and lines to remove, so it applies to a note that was edited meanwhile.
Nothing here writes to the notes themselves.
"""

import json
from typing import NamedTuple

from daybook.common import records
from daybook.store.store import Store

PROJECT = "PROJECT.md"
USER = "USER.md"
NOTES = (PROJECT, USER)


class Change(NamedTuple):
    add: list[str]
    remove: list[str]

    def apply(self, text: str, note: str) -> str:
        """New lines take a removed one's place. One edited by hand no longer matches, and stays."""
        lines = text.rstrip("\n").split("\n")
        if not text.strip():
            lines = [f"# {note.removesuffix('.md').title()}", ""]
        place = next((n for n, line in enumerate(lines) if line in self.remove), len(lines))
        new = [line for line in self.add if line not in lines]
        rest = [line for line in lines[place:] if line not in self.remove]
        return "\n".join([*lines[:place], *new, *rest]) + "\n"

    def plus(self, other: "Change") -> "Change":
        add = dict.fromkeys(self.add + other.add)
        remove = dict.fromkeys(self.remove + other.remove)
        return Change(list(add), list(remove))

    def minus(self, other: "Change") -> "Change":
        add = [line for line in self.add if line not in other.add]
        remove = [line for line in self.remove if line not in other.remove]
        return Change(add, remove)


NO_CHANGE = Change([], [])


def _file(note: str) -> str:
    return f"proposals/{note}.json"


def _lines(value: object) -> list[str]:
    return [str(line) for line in records.items(value)]


def pending(store: Store) -> dict[str, Change]:
    """What waits, by note."""
    found = {}
    for note in NOTES:
        if table := records.read_table(store.folder.path(_file(note))):
            found[note] = Change(_lines(table.get("add")), _lines(table.get("remove")))
    return found


def save(store: Store, note: str, change: Change) -> None:
    """The caller holds the store's write lock."""
    if change == NO_CHANGE:
        store.folder.remove(_file(note))
        return
    text = json.dumps(change._asdict(), ensure_ascii=False, indent=1)
    store.folder.write(_file(note), text.encode())


def withdraw(store: Store, entry_id: str) -> None:
    """Drop the lines that cite an entry. The caller holds the store's write lock."""
    for note, change in pending(store).items():
        citing = [line for line in change.add + change.remove if entry_id in line]
        if citing:
            save(store, note, change.minus(Change(citing, citing)))
