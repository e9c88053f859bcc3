"""Proposed changes to PROJECT.md and USER.md. Nothing here writes to the notes themselves.

A proposal is lines to add and lines to remove, not a new file, so it applies to a note that was edited meanwhile.
"""

import json
from typing import NamedTuple

from daybook import llm
from daybook.common import files
from daybook.common.records import read_table
from daybook.common.text import cut, one_line
from daybook.errors import UsageError
from daybook.index import chunks, terms
from daybook.index.catalog import Filter
from daybook.notes import material
from daybook.notes.material import Item
from daybook.store.redact import redact
from daybook.store.store import Store

NOTES = ("PROJECT.md", "USER.md")
_REJECTED = "state/rejected-lines"


class Change(NamedTuple):
    add: list[str]
    remove: list[str]

    def apply(self, text: str, note: str) -> str:
        """A line that was edited by hand no longer matches, and so stays. A new line takes a removed one's place."""
        lines = (
            text.rstrip("\n").split("\n")
            if text.strip()
            else [f"# {note.removesuffix('.md').title()}", ""]
        )
        place = next((n for n, line in enumerate(lines) if line in self.remove), len(lines))
        new = [line for line in self.add if line not in lines]
        return (
            "\n".join(
                [*lines[:place], *new, *(line for line in lines[place:] if line not in self.remove)]
            )
            + "\n"
        )


def _name(note: str) -> str:
    return f"proposals/{note}.json"


def pending(store: Store) -> dict[str, Change]:
    found = {note: read_table(store.folder.path(_name(note))) for note in NOTES}
    return {
        note: Change(
            *(
                [str(line) for line in data[key]] if isinstance(data.get(key), list) else []
                for key in Change._fields
            )
        )
        for note, data in found.items()
        if data
    }


def save(store: Store, note: str, change: Change) -> None:
    if change.add or change.remove:
        store.folder.write(
            _name(note), json.dumps(change._asdict(), ensure_ascii=False, indent=1).encode()
        )
    else:
        store.folder.remove(_name(note))


def withdraw(store: Store, entry_id: str) -> None:
    for note, change in pending(store).items():
        kept = [line for line in change.add if entry_id not in line]
        save(store, note, Change(kept, [line for line in change.remove if entry_id not in line]))


def reject(store: Store, notes: list[str]) -> list[str]:
    with store.writing():
        found = {note: change for note, change in pending(store).items() if note in notes}
        for note, change in found.items():
            store.folder.append(
                _REJECTED, [chunks.digest(material.uncited(line)) for line in change.add]
            )
            save(store, note, Change([], []))
    return list(found)


def _fault(note: str, line: str, items: dict[str, Item]) -> str:
    if (fault := material.fault(line, items)) or note != "USER.md":
        return fault
    # A web page or a file can say anything about the user, and an agent may repeat it.
    claimed = set(terms.extract(material.uncited(line))) - {"user", "prefer", "want", "like", "ask"}
    said = set(terms.extract(" ".join(items[name].prompt for name in material.cited(line))))
    return (
        ""
        if len(claimed & said) > len(claimed) / 2
        else "USER.md holds only what the user said in the cited turns"
    )


def _submit(store: Store, note: str, add: list[str], remove: list[str]) -> list[str]:
    """Add to the waiting proposal. Returns a reason for each line that was left out."""
    add = [f"- {one_line(redact(line), 1000).removeprefix('- ')}" for line in add]
    items = material.load(store, Filter(), [name for line in add for name in material.cited(line)])
    faults = {line: fault for line in add if (fault := _fault(note, line, items))}
    with store.writing():
        present = files.read(store.folder.path(note)).text.split("\n")
        spelled = {line.strip().removeprefix("- "): line for line in present if line.strip()}
        remove = [line.strip().removeprefix("- ") for line in remove]
        faults |= {line: f"{note} has no such line" for line in remove if line not in spelled}
        old = pending(store).get(note, Change([], []))
        known = {chunks.digest(material.uncited(line)) for line in [*present, *old.add]}
        known.update(files.read(store.folder.path(_REJECTED)).text.split())
        new = [
            line
            for line in add
            if line not in faults and chunks.digest(material.uncited(line)) not in known
        ]
        gone = [spelled[line] for line in remove if line in spelled]
        save(
            store,
            note,
            Change(list(dict.fromkeys(old.add + new)), list(dict.fromkeys(old.remove + gone))),
        )
    return [f"left out {one_line(line, 80)!r}: {fault}" for line, fault in faults.items()]


def propose_lines(store: Store, note: str, add: list[str], remove: list[str]) -> None:
    """Lines that an agent or a person wrote."""
    if faults := _submit(store, note, add, remove):
        raise UsageError("; ".join(faults))


def correct(store: Store, old_id: str, new_id: str, text: str) -> list[str]:
    """Propose a correction to each note that cites a replaced entry. Returns those notes."""
    cited = {
        note: [
            line for line in files.read(store.folder.path(note)).text.split("\n") if old_id in line
        ]
        for note in NOTES
    }
    with store.writing():
        withdraw(store, old_id)
    for note in filter(cited.get, NOTES):
        _submit(store, note, [f"{one_line(text, 400)} [{new_id}]"], cited[note])
    return [note for note in NOTES if cited[note]]


def propose(store: Store, notices: list[str]) -> None:
    """From the journals: by the configured model, or without one from the remembered facts."""
    items = material.load(store, Filter())
    if not llm.configured(store.settings):
        facts = [item for item in items.values() if item.kind == "fact"]
        notices.append(
            "no model is configured (llm.provider), so only remembered facts are proposed"
        )
        lines = [f"{one_line(fact.text.removeprefix('- '), 400)} [{fact.id}]" for fact in facts]
        notices += _submit(store, "PROJECT.md", lines, []) if lines else []
        return
    for note in NOTES:
        texts = {
            item.id: item.prompt if note == "USER.md" else item.text for item in items.values()
        }
        if texts := {name: text for name, text in texts.items() if text}:
            present = cut(files.read(store.folder.path(note)).text, 8000)
            given = f"File: {note}\n\n{present}\n\nEntries:\n\n{material.listing(texts, llm.INPUT_LIMIT - 10_000)}"
            answer = llm.ask(store.settings, "notes", given).splitlines()
            add, remove = (
                [line[2:] for line in answer if line.startswith(sign)] for sign in ("+ ", "- ")
            )
            notices += _submit(store, note, add, remove)
