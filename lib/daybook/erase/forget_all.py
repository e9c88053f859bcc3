"""`forget --all`: a project's whole private memory, with its backups. Its settings stay."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from daybook import git
from daybook.capture.ledger import Ledger
from daybook.capture.off_record import OffRecord
from daybook.common.text import counted
from daybook.erase import purge
from daybook.index import refresh
from daybook.index.refresh import Index
from daybook.migrate.relocation import MOVED
from daybook.store import backup, layout, published, sources, tombstones
from daybook.store.folder import Folder
from daybook.store.project import SUBFOLDERS
from daybook.store.store import Store, user_state_dir_of

# They hold no text. With them `share` replaces this writer's note, and a stash restores nothing.
_RECORDS = (published.FILE, MOVED)


def _stores(store: Store) -> list[Store]:
    """The one from before `dir` was set is this project's too."""
    both = [store, store.without_dir()] if store.chosen_dir else [store]
    return [each for each in both if each.root.is_dir()]


def describe(store: Store) -> str:
    lines = []
    for root in [*(each.root for each in _stores(store)), *backup.every(store.project)]:
        journals = sum(map(layout.is_journal, Folder(root).names(*layout.JOURNAL_FOLDERS)))
        tops = [name for name in layout.EVERYTHING if (root / name).is_dir()]
        lines.append(f"{root}: {counted(journals, 'journal')}, and all else in {', '.join(tops)}")
    if not lines:
        return f"{store.project.folder} has no private memory."
    rest = "Their facts, notes, transcript copies, skill candidates and index go too."
    return "\n".join([*lines, rest, "No hook or import will bring those turns back."])


def carry_out(store: Store) -> list[str]:
    """Returns where traces remain. Each step can be repeated."""
    project, stores = store.project, _stores(store)
    may_be_stashed = store.folder.has(MOVED) and git.ask(project.folder, "stash", "list")
    private = Ledger(store).days().keys() - set(published.read(store.folder).ids)
    for each in [*stores, *map(store.rooted_at, store.lost_backups())]:
        OffRecord(store).add([*Ledger(each).days(), *tombstones.own_lines(each)])
    for each in stores:
        with each.writing():
            backup.end(project, each.root)
            _remove(each, but={layout.INDEX, "state"})
    remains = refresh.using(store, [], _from_milvus) if store.settings.milvus.uri else []
    for each in stores:
        _remove(each, but={"state"})
        for path in each.root.glob("state/*"):
            if f"state/{path.name}" not in _RECORDS:
                _delete(path)
    if may_be_stashed:  # with the store that lay in the work tree, which a pop merges in
        store.folder.append(layout.FORGOTTEN, [f"- {name}" for name in sorted(private)])
        remains.append("whatever a git stash has of the store that lay in the work tree")
    places = [folder / layout.SHARED for folder in project.known_folders()]
    for folder in [*backup.every(project), store.user_state_dir, *map(user_state_dir_of, places)]:
        _delete(folder)
    if store.without_dir().folder.has(layout.SETTINGS):
        with store.without_dir().writing():  # an opt-out must outlast .git
            pass
    return [*remains, *_left_alone(store)]


def _left_alone(store: Store) -> Iterator[str]:
    if any(name.startswith(sources.SHARED) for name in sources.own(store)):
        yield f"{layout.SHARED}/ in the work tree is not private, and is still read"
    for part in sorted(store.project.state_dir.glob(f"{SUBFOLDERS}/*")):
        yield f"the project of its own in {unquote(part.name)}/. Run this there too"
    yield from ("your global facts", "the hosts' own transcripts")


def _remove(store: Store, but: set[str]) -> None:
    """The tombstones of shared entries stay, since other branches still have those."""
    kept = {layout.SETTINGS, *but}
    if not set(published.read(store.folder).ids).isdisjoint(tombstones.own_lines(store)):
        kept.add(layout.FORGOTTEN)
    beside_notes = [path.name for note in layout.NOTES for path in store.root.glob(f"*{note}?*")]
    for name in {*layout.EVERYTHING, *beside_notes} - kept:
        _delete(store.root / name)


def _from_milvus(index: Index) -> list[str]:
    purge.catalog(index)
    return purge.milvus(index)


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
