"""Bringing back entries that were deleted from the journals."""

from daybook.capture.update import Update
from daybook.common import files
from daybook.store import copies, journal, sources
from daybook.store.entry import Anchor
from daybook.store.store import Store


def restore(store: Store) -> int:
    """Journal again each turn that has a transcript copy and no entry."""
    with store.writing():
        present = _ids_in_markdown(store)
        turns = (copy for file in copies.names(store) for copy in copies.read(store, file))
        lost = sorted((copy for copy in turns if copy.id not in present), key=lambda copy: copy.at)
        update = Update(store)
        for copy in lost:
            update.add_entry(copy, Anchor(author=store.author.signature))
        update.write()
    return len(lost)


def _ids_in_markdown(store: Store) -> set[str]:
    """A journal that cannot be read stops this, since its turns would be written twice."""
    present = set()
    for source in sources.discover(store).values():
        try:
            present |= {section.anchor.id for section in journal.read(source.file)}
        except files.UnreadableError:
            if source.in_store:
                raise
    return present
