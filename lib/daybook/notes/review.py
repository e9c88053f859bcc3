"""A person's decisions on the notes. Each change is kept in git."""

from itertools import pairwise

from daybook.common import files
from daybook.common.text import one_line
from daybook.errors import DaybookError, UsageError
from daybook.index.catalog import Filter
from daybook.notes import material, proposals
from daybook.notes.proposals import NO_CHANGE, NOTES, Change
from daybook.redaction import redact
from daybook.store import exposure, history, layout
from daybook.store.history import BY_HAND, History, Revision
from daybook.store.store import Store

HISTORY = "notes-history"
_ORIGIN_LENGTH = 160


def repository(store: Store) -> History:
    return History(store.folder.path(HISTORY))


def log(store: Store) -> list[Revision]:
    return repository(store).log()


def describe(store: Store, changes: dict[str, Change]) -> str:
    """The difference that accepting would make now, and where each new line comes from."""
    parts = []
    for note, change in changes.items():
        text = store.folder.read(note).text
        difference = history.diff(text, change.apply(text, note), note)
        parts.append(difference or f"{note}: the proposal changes nothing now")
    added = "\n".join(line for change in changes.values() for line in change.add)
    if ids := list(dict.fromkeys(material.cited(added))):
        parts.append(_origins(store, ids))
    return "\n\n".join(parts)


def _origins(store: Store, ids: list[str]) -> str:
    items = material.load(store, Filter(), ids)
    lines = ["From:"]
    for name in ids:
        if item := items.get(name):
            lines.append(f"  [{name}] {item.at[:10]} {one_line(item.text, _ORIGIN_LENGTH)}")
        else:
            lines.append(f"  [{name}] is gone")
    return "\n".join(lines)


def record(store: Store, message: str) -> None:
    """Commit the notes as they are. The caller holds the store's write lock."""
    for note in NOTES:
        files.write(store.folder.path(f"{HISTORY}/{note}"), store.folder.read(note).text.encode())
    repository(store).commit(message)


def _apply(store: Store, changes: dict[str, Change], message: str) -> None:
    for note, change in changes.items():
        if note not in layout.PRIVATE:
            store.sharing.check_at_hand(note)
        elif change.add and store.folder.place:
            exposure.check_hidden(store.folder.place, note)
    record(store, BY_HAND if log(store) else "Start")
    for note, change in changes.items():
        old = store.folder.read(note)
        store.folder.write(note, old.encode(change.apply(old.text, note)))
    record(store, message)


def accept(store: Store, changes: dict[str, Change]) -> None:
    """`changes` is what the person was shown. Lines proposed since then keep waiting."""
    with store.writing():
        _apply(store, changes, f"Accept the proposal for {' and '.join(changes)}")
        for note, waiting in proposals.pending(store).items():
            proposals.save(store, note, waiting.minus(changes.get(note, NO_CHANGE)))


def revert(store: Store, name: str | None) -> Revision:
    """Undo one change, by default the last that was not made by hand. Later edits stay."""
    with store.writing():
        revision, parent = _to_undo(log(store), name)
        _apply(store, _undoing(repository(store), revision, parent), f"Revert {revision.commit}")
    return revision


def _to_undo(revisions: list[Revision], name: str | None) -> tuple[Revision, Revision]:
    """A revision and the one before it."""
    for revision, parent in pairwise(revisions):
        is_wanted = revision.is_named(name) if name else revision.message != BY_HAND
        if is_wanted:
            return revision, parent
    if name:
        raise UsageError(f"there is no change {name!r} to undo. `daybook notes log` lists them")
    raise DaybookError("there is nothing to revert: no proposal has been accepted yet")


def _undoing(notes: History, revision: Revision, parent: Revision) -> dict[str, Change]:
    changes = {}
    for note in NOTES:
        after = notes.text(revision.commit, note).split("\n")
        before = notes.text(parent.commit, note).split("\n")
        if after != before:
            # The history may be from before `daybook redact`.
            removed = [redact(line) for line in before if line and line not in after]
            added = [line for line in after if line and line not in before]
            changes[note] = Change(add=removed, remove=[*added, *map(redact, added)])
    return changes
