"""Proposing lines for PROJECT.md and USER.md. Nothing here writes to the notes themselves."""

from typing import NamedTuple

from daybook import llm
from daybook.common.text import cut, one_line, plain
from daybook.errors import UsageError
from daybook.index import terms
from daybook.index.catalog import Filter
from daybook.notes import decided, learning, material
from daybook.redaction import redact
from daybook.store import journal, proposed, sources, tombstones
from daybook.store.entry import FACT, Entry
from daybook.store.finding import RULE
from daybook.store.proposed import PROJECT, USER, Line
from daybook.store.store import Store

NOTES = proposed.NOTES

_LINE_LENGTH = 1000
_FACT_LENGTH = 400
_QUOTE_LENGTH = 80
_NOTE_ROOM = 8_000  # of a request to the model
_ENTRIES_ROOM = llm.INPUT_LIMIT - 10_000
_LIKE_REJECTED = "a line like it was rejected. It can still be written into the note by hand"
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


def changes(lines: list[Line]) -> dict[str, Change]:
    """By note."""
    found: dict[str, Change] = {}
    for line in lines:
        change = found.setdefault(line.note, Change([], []))
        change.add.extend(filter(None, [line.add]))
        change.remove.extend(filter(None, [line.remove]))
    return found


def pending(store: Store) -> dict[str, Change]:
    """What waits, by note."""
    return changes(proposed.every(store))


def current(store: Store) -> list[Line]:
    """The lines that wait, once a learned one has gone with a turn that was taken back."""
    lines = proposed.every(store)
    learned = {line: material.cited(line.add) for line in lines if line.is_learned}
    if not learned:
        return lines
    standing = material.load(store, Filter(), [name for ids in learned.values() for name in ids])
    stale = [line for line, ids in learned.items() if set(ids) - standing.keys()]
    if stale:
        with store.writing():
            proposed.drop(store, stale)
    return [line for line in lines if line not in stale]


def applied(text: str, note: str, lines: list[Line]) -> str:
    """A note's text, once those of the lines that are for it have been accepted."""
    lines = [line for line in lines if line.note == note]
    replacements = [line for line in lines if line.add and line.remove]
    for line in replacements:
        text = Change([line.add], [line.remove]).apply(text, note)
    others = changes([line for line in lines if line not in replacements])
    return others[note].apply(text, note) if others else text


def _unbulleted(line: str) -> str:
    return line.strip().removeprefix("- ")


def _citing(text: str, entry_id: str) -> str:
    return f"{one_line(text, _FACT_LENGTH)} [{entry_id}]"


def _users_words(store: Store, item: Entry) -> str:
    """In a chat or a teammate's turn, somebody else may have spoken."""
    is_own = not item.anchor.chat and sources.is_users(store, item.source, item.anchor.author)
    return "\n".join(item.user_words) if is_own else ""


def _user_said(store: Store, line: str, items: dict[str, Entry]) -> bool:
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


def _as_lines(note: str, add: list[str], remove: list[str]) -> list[Line]:
    """One line for another is a replacement. Of more, nobody has said which belong together."""
    if len(add) == len(remove) == 1:
        return [Line(note, add[0], remove[0])]
    return [Line(note, add=text) for text in add] + [Line(note, remove=text) for text in remove]


def _is_reworded(line: Line, new: list[str]) -> bool:
    """A written line takes the place of the learned one that it puts better."""
    return line.is_learned and learning.says_any(line.add, new)


def _submit(store: Store, note: str, add: list[str], remove: list[str]) -> list[str]:
    """Add to the waiting proposal. Returns a reason for each line that was left out."""
    add = [f"- {_unbulleted(one_line(redact(plain(line)), _LINE_LENGTH))}" for line in add]
    remove = [_unbulleted(line) for line in remove]
    faults = _faults(store, note, add)
    with store.writing():
        present = proposed.lines_of(store, note)
        spelled = {_unbulleted(line): line for line in present if line.strip()}
        faults |= {line: f"{note} has no such line" for line in remove if line not in spelled}
        waiting = proposed.of_note(store, note)
        known = set(map(decided.fingerprint, [*present, *(line.add for line in waiting)]))
        known |= decided.fingerprints(store).rejected
        new = [
            line for line in add if line not in faults and decided.fingerprint(line) not in known
        ]
        rejected = decided.rejected(store)
        faults |= {line: _LIKE_REJECTED for line in new if learning.says_any(line, rejected)}
        new = [line for line in new if line not in faults]
        waiting = [line for line in waiting if not _is_reworded(line, new)]
        going = {line.remove for line in waiting}
        gone = [spelled[line] for line in remove if line in spelled and spelled[line] not in going]
        proposed.save(store, note, waiting + _as_lines(note, new, gone))
    return [f"left out {one_line(line, _QUOTE_LENGTH)!r}: {why}" for line, why in faults.items()]


def propose_lines(store: Store, note: str, add: list[str], remove: list[str]) -> None:
    """Lines that an agent or a person wrote."""
    if faults := _submit(store, note, add, remove):
        raise UsageError("; ".join(faults))


def correct(store: Store, old_id: str, new_id: str, text: str) -> list[str]:
    """Propose a correction to each note that cites a replaced entry. Returns those notes."""
    with store.writing():
        waiting = proposed.every(store)
        for note in {line.note for line in waiting if old_id in line.add + line.remove}:
            kept = (_without(line, old_id) for line in waiting if line.note == note)
            proposed.save(store, note, filter(None, kept))
    corrected = []
    for note in NOTES:
        citing = [line for line in proposed.lines_of(store, note) if old_id in line]
        # A line that rests on other entries too stays as it is.
        if outdated := [line for line in citing if set(material.cited(line)) <= {old_id}]:
            _submit(store, note, [_citing(text, new_id)], outdated)
            corrected.append(note)
    return corrected


def _without(line: Line, old_id: str) -> Line | None:
    """None if it rested on that entry alone."""
    add = journal.standing(line.add, {old_id})
    is_gone = bool(line.add and not add) or set(material.cited(line.remove)) == {old_id}
    return None if is_gone else line._replace(add=add)


def propose(store: Store, notices: list[str]) -> None:
    """Explicit rules. Then what a configured model finds, or the remembered facts."""
    learning.run(store, notices)
    items = list(material.load(store, Filter()).values())
    if llm.configured(store.settings):
        notices += _ask_model(store, PROJECT, {item.id: material.text_of(item) for item in items})
        notices += _ask_model(store, USER, {item.id: _users_words(store, item) for item in items})
        return
    if facts := [_citing(item.text, item.id) for item in items if item.anchor.kind == FACT]:
        rejected = decided.rejected(store)
        new = [line for line in facts if not learning.says_any(line, rejected)]
        notices += _submit(store, PROJECT, new, [])


def _ask_model(store: Store, note: str, texts: dict[str, str]) -> list[str]:
    texts = {name: text for name, text in texts.items() if text}
    if not texts:
        return []
    present = cut("\n".join(proposed.lines_of(store, note)), _NOTE_ROOM)
    entries = material.listing(texts, _ENTRIES_ROOM)
    given = f"File: {note}\n\n{present}\n\nEntries:\n\n{entries}"
    answer = llm.ask(store, "notes", given).splitlines()
    add = [line.removeprefix("+ ") for line in answer if line.startswith("+ ")]
    remove = [line.removeprefix("- ") for line in answer if line.startswith("- ")]
    return _submit(store, note, add, remove)


def reject(store: Store, lines: list[Line]) -> None:
    """Drop these lines, and never propose them again, in these words or nearly the same."""
    added = [text for line in lines if line.add for text in _wordings(store, line.add)]
    with store.writing():
        gone = tombstones.read(store)  # `forget` may have run meanwhile
        decided.note_rejection(store, [t for t in added if gone.isdisjoint(material.cited(t))])
        proposed.drop(store, lines)


def _wordings(store: Store, line: str) -> list[str]:
    """The line, and each time that the user said it, which outlasts the forgetting of another."""
    cited = material.load(store, Filter(), material.cited(line)).values()
    said = (f"- {rule.text} [{entry.id}]" for entry in cited for rule in entry.found(RULE))
    return [line, *(redact(text) for text in said if learning.says_any(text, [line]))]
