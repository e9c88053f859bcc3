"""The stores that this user's hooks and imports have written to, for `search --all-projects`.

Each has a small file in the user's own folder. It holds two paths, and nothing that was said.
"""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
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


def others(here: Store, notices: list[str]) -> Iterator[Store]:
    """Those that are still where they were, and that have not opted out."""
    seen = {os.path.realpath(here.root)}
    for store in chain(_registered(notices), _known_from_hooks()):
        if (root := os.path.realpath(store.root)) in seen:
            continue
        seen.add(root)
        if not (store.settings.enabled and store.settings.search.all_projects):
            continue
        if unread := _unread_settings(store):
            notices.append(f"not searched, since it may have opted out: {unread}")
        else:
            yield store


def _registered(notices: list[str]) -> Iterator[Store]:
    for path in sorted(_folder().glob("*.json")):
        place = records.read_table(path)
        project, root = records.string(place.get("project")), records.string(place.get("store"))
        store = _store_of(project) if os.path.isdir(root) else None
        if store and str(store.root) == root:
            yield store
        elif store and store.in_project:  # as when a variable named the store's folder
            fix = f"`daybook config set dir {shlex.quote(root)}` there"
            notices.append(f"{paths.portable(project)}: its store is not searched without {fix}")


def _known_from_hooks() -> Iterator[Store]:
    """Release 0.1.0 kept no register, but its hooks noted where each conversation ran."""
    for aside in sorted(paths.data_dir().glob("projects/*")):
        if (_folder() / f"{aside.name}.json").exists():
            continue
        ran_in = (records.read_table(path).get("cwd") for path in aside.glob("sessions/*.json"))
        store = next(filter(None, (_store_of(records.string(each)) for each in ran_in)), None)
        if store and store.aside == aside and store.root.is_dir():
            yield store


def _store_of(project: str) -> Store | None:
    try:
        return Store(project, unasked=True) if os.path.isdir(project) else None
    except (OSError, DaybookError):
        return None


def _unread_settings(store: Store) -> str:
    """A problem that may hide an opt-out. An ignored value for another setting does not."""
    own = str(store.root / layout.SETTINGS)
    for problem in store.config.problems:
        is_of_one_value = f"{own}: ignored:" in problem
        if own in problem and (not is_of_one_value or "all_projects" in problem):
            return problem
    return ""
