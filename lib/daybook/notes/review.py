"""A person's decisions on the notes. Each change is kept in git."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

from daybook.common import files
from daybook.common.text import one_line
from daybook.errors import DaybookError, UsageError
from daybook.git import history
from daybook.git.history import BY_HAND, History, Revision
from daybook.index.catalog import Filter
from daybook.notes import decided, learning, material, proposals
from daybook.notes.proposals import Change
from daybook.redaction import redact
from daybook.store import layout, proposed
from daybook.store.entry import Entry
from daybook.store.finding import RULE
from daybook.store.proposed import NOTES, Line
from daybook.store.store import Store

HISTORY = layout.NOTES_HISTORY
_ORIGIN_LENGTH = 160


def repository(store: Store) -> History:
    return History(store.folder.path(HISTORY))


def log(store: Store) -> list[Revision]:
    return repository(store).log()


def describe(store: Store, lines: list[Line]) -> str:
    """The difference that accepting would make now, and each line's id and origins."""
    parts = []
    for note in proposals.changes(lines):
        text = store.folder.read(note).text
        difference = history.diff(text, proposals.applied(text, note, lines), note)
        if shared := _without_removed(store, note, lines):
            _, old, new = shared
            difference += "\n" + history.diff(old.text, new, f"{layout.SHARED}/{note}")
        parts.append(difference.strip() or f"{note}: the proposal changes nothing now")
    ids = [name for line in lines for name in material.cited(line.add)]
    items = material.load(store, Filter(), ids)
    return "\n\n".join([*parts, *(_with_origins(line, items) for line in lines)])


def _without_removed(
    store: Store, note: str, lines: list[Line]
) -> tuple[Path, files.Text, str] | None:
    """The work tree's note as it is and as it would be, if a line that is to go stands there."""
    path = proposed.shared_file(store, note)
    if not path:
        return None
    old, going = files.read(path), {line.remove for line in lines if line.note == note} - {""}
    new = "\n".join(line for line in old.text.split("\n") if line not in going)
    return (path, old, new) if new != old.text else None


def _with_origins(line: Line, items: dict[str, Entry]) -> str:
    shown = [f"{line.id}  {_summary(line)}"]
    for name in dict.fromkeys(material.cited(line.add)):
        if item := items.get(name):
            shown.append(f"  [{name}] {item.day} {one_line(_origin(line, item), _ORIGIN_LENGTH)}")
        else:
            shown.append(f"  [{name}] is gone")
    return "\n".join(shown)


def _origin(line: Line, item: Entry) -> str:
    """A learned line may come from a refusal, or from the last sentence of a prompt."""
    said = [rule.detail for rule in item.found(RULE) if learning.says_any(rule.text, [line.add])]
    return said[0] if line.is_learned and said else material.text_of(item)


def _summary(line: Line) -> str:
    new, old = (material.wording_of(text) for text in (line.add, line.remove))
    if new and old:
        return f"{new} (in place of: {old})"
    return new or f"Remove: {old}"


def record(store: Store, message: str) -> None:
    """Commit the notes as they are. The caller holds the store's write lock."""
    for note in NOTES:
        files.write(store.folder.path(f"{HISTORY}/{note}"), store.folder.read(note).text.encode())
    repository(store).commit(message)


def rewrite_history(store: Store, change: Callable[[str], str]) -> None:
    """Take text out of every version of the notes. The caller holds the store's write lock."""
    for name in store.folder.names(*(f"{HISTORY}/{note}" for note in NOTES)):
        old = store.folder.read(name).text
        if (new := change(old)) != old:
            store.folder.write(name, new.encode())
    repository(store).rewrite(change)


def _apply(
    store: Store, changes: dict[str, Change], edit: Callable[[str, str], str], message: str
) -> None:
    """`edit` is given a note's text and its name."""
    record(store, BY_HAND if log(store) else "Start")
    for note in changes:
        old = store.folder.read(note)
        store.folder.write(note, old.encode(edit(old.text, note)))
    record(store, message)


def accept(store: Store, lines: list[Line]) -> None:
    """`lines` are what the person was shown. Those proposed since then keep waiting."""
    changes = proposals.changes(lines)
    message = f"Accept the proposal for {' and '.join(changes)}"
    with store.writing():
        _apply(store, changes, partial(proposals.applied, lines=lines), message)
        for path, old, new in filter(
            None, (_without_removed(store, note, lines) for note in changes)
        ):
            files.write(path, old.encode(new))
        decided.note_acceptance(store, [line.add for line in lines if line.is_learned])
        proposed.drop(store, lines)


def revert(store: Store, name: str | None) -> Revision:
    """Undo one change, by default the last that was not made by hand. Later edits stay."""
    with store.writing():
        revision, parent = _to_undo(log(store), name)
        changes = _undoing(repository(store), revision, parent)
        message = f"Revert {revision.commit}"
        _apply(store, changes, lambda text, note: changes[note].apply(text, note), message)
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
