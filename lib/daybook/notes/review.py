"""A person's decisions on the notes: the only code that writes them, with each change kept in git."""

from daybook.common import files
from daybook.common.text import one_line
from daybook.errors import DaybookError, UsageError
from daybook.index.catalog import Filter
from daybook.notes import material, proposals
from daybook.notes.proposals import NOTES, Change
from daybook.store import history
from daybook.store.history import History, Revision
from daybook.store.store import Store

_BY_HAND = "Edit by hand"


def _history(store: Store) -> History:
    return History(store.folder.path("notes-history"))


def describe(store: Store, changes: dict[str, Change]) -> str:
    """The difference that accepting would make now, and where each new line comes from."""
    parts = []
    for note, change in changes.items():
        text = files.read(store.folder.path(note)).text
        parts.append(
            history.diff(text, change.apply(text, note), note)
            or f"{note}: the proposal changes nothing now"
        )
    ids = list(
        dict.fromkeys(
            name
            for change in changes.values()
            for line in change.add
            for name in material.cited(line)
        )
    )
    items = material.load(store, Filter(), ids)
    origins = [
        f"  [{n}] {items[n].at[:10]} {one_line(items[n].text, 160)}"
        if n in items
        else f"  [{n}] is gone"
        for n in ids
    ]
    return "\n\n".join([*parts, *["\n".join(["From:", *origins])] * bool(ids)])


def _record(store: Store, message: str) -> None:
    for note in NOTES:
        files.write(
            store.folder.path(f"notes-history/{note}"),
            files.read(store.folder.path(note)).text.encode(),
        )
    _history(store).commit(message)


def _change(store: Store, changes: dict[str, Change], message: str) -> None:
    _record(store, _BY_HAND if _history(store).log() else "Start")
    for note, change in changes.items():
        old = files.read(store.folder.path(note))
        store.folder.write(note, old.encode(change.apply(old.text, note)))
    _record(store, message)


def accept(store: Store, changes: dict[str, Change]) -> None:
    """`changes` is what the person was shown. Lines proposed since then keep waiting."""
    with store.writing():
        _change(store, changes, f"Accept the proposal for {' and '.join(changes)}")
        for note, now in proposals.pending(store).items():
            done = changes.get(note, Change([], []))
            left = (
                [line for line in lines if line not in seen]
                for lines, seen in zip(now, done, strict=True)
            )
            proposals.save(store, note, Change(*left))


def log(store: Store) -> list[Revision]:
    return _history(store).log()


def revert(store: Store, revision: str | None) -> Revision:
    """Undo one change, by default the last that was not made by hand. Later edits stay."""
    with store.writing():
        revisions = log(store)
        wanted = (
            r.commit.startswith(revision[:7]) if revision else r.message != _BY_HAND
            for r in revisions[:-1]
        )
        place = next((n for n, found in enumerate(wanted) if found), None)
        if place is None:
            if revision:
                raise UsageError(
                    f"there is no change {revision!r} to undo. `daybook notes log` lists them"
                )
            raise DaybookError("there is nothing to revert: no proposal has been accepted yet")
        changes = {}
        for note in NOTES:
            after, before = (
                _history(store).text(r.commit, note).split("\n")
                for r in revisions[place : place + 2]
            )
            if after != before:
                changes[note] = Change(
                    [x for x in before if x and x not in after],
                    [x for x in after if x and x not in before],
                )
        _change(store, changes, f"Revert {revisions[place].commit}")
    return revisions[place]
