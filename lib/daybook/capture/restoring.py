"""Finding entries that have left the journals, and bringing them or a whole lost store back."""

import re
import shutil
from collections.abc import Iterable
from contextlib import suppress

from daybook.capture.ledger import Ledger
from daybook.capture.update import Update
from daybook.common import files
from daybook.store import config, copies, journal, journals, layout, merging, sources, tombstones
from daybook.store.copies import Turn
from daybook.store.entry import Anchor
from daybook.store.folder import Folder
from daybook.store.sources import Source
from daybook.store.store import Store


def _ids_in(found: Iterable[Source]) -> set[str]:
    ids: set[bytes] = set()
    for source in found:
        with suppress(OSError):  # without its NULs, a file in UTF-16 still shows what it holds
            data = source.file.read_bytes().replace(b"\0", b"")
            ids.update(re.findall(rb"<!--\s*id:(\w+)", data))
    return {name.decode() for name in ids}


def _missing(store: Store, days_by_id: dict[str, str]) -> set[str]:
    """Most are in their own day's journal, which spares a look at all the others."""
    every, days = sources.discover(store).values(), set(days_by_id.values())
    likely = {source for source in every if source.file.name[:10] in days}
    missing = days_by_id.keys() - _ids_in(likely)
    return missing and missing - _ids_in(source for source in every if source not in likely)


def without_deleted(store: Store, turns: list[Turn]) -> list[Turn]:
    """Without those whose entry a person has deleted by hand."""
    ledger = Ledger(store)
    lines = {turn.id: ledger.get(turn.id) for turn in turns}
    gone = _missing(store, {name: line.day for name, line in lines.items() if line})
    return [turn for turn in turns if turn.id not in gone]


def deleted(store: Store) -> list[str]:
    """The entries that have a copy and stand in no journal, the newest first."""
    forgotten = tombstones.read(store)
    days = {name: day for name, day in Ledger(store).days().items() if name not in forgotten}
    if not (missing := _missing(store, days)):
        return []
    copied = {turn.id for turn in _turns(store)} | {each.anchor.id for each in _facts(store)}
    return sorted(missing & copied, key=lambda name: (days[name], name), reverse=True)


def _turns(store: Store) -> Iterable[Turn]:
    return (copy for file in copies.names(store) for copy in copies.read(store, file))


def _facts(store: Store) -> list[journal.Section]:
    forgotten = tombstones.read(store)
    sections = journal.parse(store.folder.read(layout.FACT_COPIES).text)
    return list(
        {each.anchor.id: each for each in sections if each.anchor.id not in forgotten}.values()
    )


def restore_settings(store: Store) -> None:
    """First, and apart: they say where the store is."""
    for lost in store.lost_backups():
        config.merge(lost / layout.SETTINGS, config.local_files(store.project)[-1])


def restore(store: Store) -> int:
    """Take in each lost store's backup, and journal again what has a copy and no entry."""
    with store.writing():
        before = _ids_in_markdown(store)
        for lost in store.lost_backups():
            merging.take_all(Folder(lost), store.folder)
            shutil.rmtree(lost)
        present = _ids_in_markdown(store)
        update = Update(store)
        for copy in sorted(_turns(store), key=lambda copy: copy.at):
            if copy.id not in present:
                update.add_entry(copy, Anchor(author=store.author.signature))
        update.write()
        for section in _facts(store):
            if section.anchor.id not in present:
                target = journals.of_fact(store, section.anchor)
                target.add(section.entry)
                target.write()
        return len(_ids_in_markdown(store) - before)


def _ids_in_markdown(store: Store) -> set[str]:
    """A private journal that cannot be read stops this, since its turns would be written twice."""
    found = sources.discover(store).values()
    for source in found:
        if source.name.startswith(sources.PRIVATE):
            files.read(source.file)
    return _ids_in(found)
