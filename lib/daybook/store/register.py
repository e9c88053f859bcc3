"""The stores that this user's hooks and imports have written to, for `search --all-projects`.

Each has a small file in the user's own folder. It holds two paths, and nothing that was said.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from daybook.common import files, paths, records
from daybook.errors import DaybookError
from daybook.store import layout
from daybook.store.store import Store


def _folder() -> Path:
    return paths.data_dir() / "stores"


def add(store: Store) -> None:
    """For a store that is known already, this costs one look at a file."""
    path = _folder() / f"{store.aside.name}.json"
    if path.exists():
        return
    place = {"project": str(store.project.folder), "store": str(store.root)}
    with suppress(OSError):  # a turn is saved all the same
        files.write(_folder() / layout.IGNORES, b"*\n", sync=False)  # home may be a repository
        records.write_table(path, place)


def others(here: Store) -> Iterator[Store]:
    """Those that are still where they were, and that have not opted out."""
    seen = {os.path.realpath(here.root)}
    for path in sorted(_folder().glob("*.json")):
        store = _store_in(path)
        if not store or (root := os.path.realpath(store.root)) in seen:
            continue
        seen.add(root)
        if store.settings.enabled and store.settings.search.all_projects:
            yield store


def _store_in(path: Path) -> Store | None:
    place = records.read_table(path)
    project, root = records.string(place.get("project")), records.string(place.get("store"))
    if not (os.path.isdir(project) and os.path.isdir(root)):
        return None
    try:
        store = Store(project, unasked=True)
    except (OSError, DaybookError):
        return None
    return store if str(store.root) == root else None
