"""proposals/: changes to PROJECT.md and USER.md that wait for a person.

A proposal is lines to add and lines to remove, so it applies to a note that was edited meanwhile.
Nothing here writes to the notes themselves.
"""

import json
from typing import NamedTuple

from daybook import llm
from daybook.common import records
from daybook.common.text import cut, one_line, plain
from daybook.errors import UsageError
from daybook.index import chunks, terms
from daybook.index.catalog import Filter
from daybook.notes import material
from daybook.notes.material import Item
from daybook.redaction import redact
from daybook.store.entry import FACT
from daybook.store.store import Store

PROJECT = "PROJECT.md"
USER = "USER.md"
NOTES = (PROJECT, USER)

_REJECTED = "state/rejected-lines"  # their hashes
_LINE_LENGTH = 1000
_FACT_LENGTH = 400
_QUOTE_LENGTH = 80
_NOTE_ROOM = 8_000  # of a request to the model
_ENTRIES_ROOM = llm.INPUT_LIMIT - 10_000
_REPORTING_WORDS = {"user", "prefer", "want", "like", "ask"}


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


def _fingerprint(line: str) -> str:
    return chunks.digest(material.uncited(line))


def _unbulleted(line: str) -> str:
    return line.strip().removeprefix("- ")


def _citing(text: str, entry_id: str) -> str:
    return f"{one_line(text, _FACT_LENGTH)} [{entry_id}]"


def _users_words(store: Store, item: Item) -> str:
    anchor = item.entry.anchor
    if anchor.chat or anchor.author not in ("", store.author.name):  # somebody else may have spoken
        return ""
    return "\n".join(item.entry.user_words)


def _user_said(store: Store, line: str, items: dict[str, Item]) -> bool:
    claimed = set(terms.extract(material.uncited(line))) - _REPORTING_WORDS
    words = (_users_words(store, items[name]) for name in material.cited(line))
    said = terms.extract(" ".join(words))
    return len(claimed.intersection(said)) > len(claimed) / 2


def _faults(store: Store, note: str, lines: list[str]) -> dict[str, str]:
    """Why each line that cannot be kept cannot."""
    items = material.load(store, Filter(), [n for line in lines for n in material.cited(line)])
    faults = {}
    for line in lines:
        if fault := material.fault(line, items):
            faults[line] = fault
        elif note == USER and not _user_said(store, line, items):
            # A web page or a file can say anything about the user, and an agent may repeat it.
            faults[line] = f"{USER} holds only what the user said in the cited turns"
    return faults


def _submit(store: Store, note: str, add: list[str], remove: list[str]) -> list[str]:
    """Add to the waiting proposal. Returns a reason for each line that was left out."""
    add = [f"- {_unbulleted(one_line(redact(plain(line)), _LINE_LENGTH))}" for line in add]
    remove = [_unbulleted(line) for line in remove]
    faults = _faults(store, note, add)
    with store.writing():
        present = store.folder.read(note).text.split("\n")
        spelled = {_unbulleted(line): line for line in present if line.strip()}
        faults |= {line: f"{note} has no such line" for line in remove if line not in spelled}
        waiting = pending(store).get(note, NO_CHANGE)
        known = set(map(_fingerprint, present + waiting.add))
        known.update(store.folder.read(_REJECTED).text.split())
        new = [line for line in add if line not in faults and _fingerprint(line) not in known]
        gone = [spelled[line] for line in remove if line in spelled]
        save(store, note, waiting.plus(Change(new, gone)))
    return [f"left out {one_line(line, _QUOTE_LENGTH)!r}: {why}" for line, why in faults.items()]


def propose_lines(store: Store, note: str, add: list[str], remove: list[str]) -> None:
    """Lines that an agent or a person wrote."""
    if faults := _submit(store, note, add, remove):
        raise UsageError("; ".join(faults))


def correct(store: Store, old_id: str, new_id: str, text: str) -> list[str]:
    """Propose a correction to each note that cites a replaced entry. Returns those notes."""
    with store.writing():
        withdraw(store, old_id)
    corrected = []
    for note in NOTES:
        lines = store.folder.read(note).text.split("\n")
        if outdated := [line for line in lines if old_id in line]:
            _submit(store, note, [_citing(text, new_id)], outdated)
            corrected.append(note)
    return corrected


def propose(store: Store, notices: list[str]) -> None:
    """From the journals: by the configured model, or without one from the remembered facts."""
    items = list(material.load(store, Filter()).values())
    if llm.configured(store.settings):
        notices += _ask_model(store, PROJECT, {item.id: item.text for item in items})
        notices += _ask_model(store, USER, {item.id: _users_words(store, item) for item in items})
        return
    notices.append("no model is configured (llm.provider), so only remembered facts are proposed")
    if facts := [_citing(item.entry.text, item.id) for item in items if item.kind == FACT]:
        notices += _submit(store, PROJECT, facts, [])


def _ask_model(store: Store, note: str, texts: dict[str, str]) -> list[str]:
    texts = {name: text for name, text in texts.items() if text}
    if not texts:
        return []
    present = cut(store.folder.read(note).text, _NOTE_ROOM)
    entries = material.listing(texts, _ENTRIES_ROOM)
    given = f"File: {note}\n\n{present}\n\nEntries:\n\n{entries}"
    answer = llm.ask(store.settings, "notes", given).splitlines()
    add = [line.removeprefix("+ ") for line in answer if line.startswith("+ ")]
    remove = [line.removeprefix("- ") for line in answer if line.startswith("- ")]
    return _submit(store, note, add, remove)


def reject(store: Store, notes: list[str]) -> list[str]:
    """Drop what waits, and never propose those lines again. Returns the notes that had any."""
    with store.writing():
        found = {note: change for note, change in pending(store).items() if note in notes}
        for note, change in found.items():
            store.folder.append(_REJECTED, [_fingerprint(line) for line in change.add])
            save(store, note, NO_CHANGE)
    return list(found)
