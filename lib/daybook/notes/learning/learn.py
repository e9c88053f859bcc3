"""Bringing the learned lines that wait up to date with the journals."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from daybook import hosts
from daybook.common import files
from daybook.notes import decided, material
from daybook.notes.learning import lessons, messages
from daybook.notes.learning.lessons import Known
from daybook.redaction import redact
from daybook.store import proposed, tombstones
from daybook.store.proposed import NOTES, Line
from daybook.store.store import Store


def run(store: Store, notices: list[str]) -> None:
    """The learned lines are derived, so each run replaces those of the last."""
    written = [line for line in proposed.every(store) if not line.is_learned]
    known = Known(
        notes=[Line(note, remove=text) for note in NOTES for text in _statements(store, note)],
        rejected=decided.rejected(store),
        waiting=[line.add for line in written if line.add],
        instructions=list(_instructions(store)),
        settled=decided.fingerprints(store),
    )
    with _without_collecting():
        found = lessons.lines(messages.of_store(store), known)
    if len(found) == lessons.MOST:
        notices.append(f"there may be more than these {lessons.MOST} lines. Decide, and ask again")
    if found or len(written) < len(proposed.every(store)):
        _save(store, [line._replace(add=redact(line.add), is_learned=True) for line in found])


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Nearly all that is made is kept, and the collector would go through it again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _save(store: Store, learned: list[Line]) -> None:
    with store.writing():
        gone = tombstones.read(store)  # `forget` may have run meanwhile
        learned = [line for line in learned if gone.isdisjoint(material.cited(line.add))]
        for note in NOTES:
            written = [line for line in proposed.of_note(store, note) if not line.is_learned]
            going = {line.remove for line in written if line.remove}
            new = [line for line in learned if line.note == note and line.remove not in going]
            proposed.save(store, note, written + new)


def _statements(store: Store, note: str) -> list[str]:
    """A note's lines, but for its headings, comments and code."""
    prose = "\n".join("\n".join(proposed.lines_of(store, note)).split("```")[::2])
    return [line for line in prose.split("\n") if line.strip() and line.strip()[0] not in "#<"]


def _instructions(store: Store) -> Iterator[str]:
    """The lines of the files that the hosts give their models."""
    patterns = dict.fromkeys(each for host in hosts.every() for each in host.skills.instructions)
    for pattern in patterns:
        for path in store.project.worktree.glob(pattern):
            with suppress(OSError, files.UnreadableError):  # at worst a line says it again
                yield from files.read(path).text.split("\n")
