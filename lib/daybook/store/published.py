"""What this store has put into the work tree's folder. It holds ids and names, and no text."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from daybook.common import records
from daybook.store.folder import Folder

FILE = "state/published.json"


class Published(NamedTuple):
    ids: tuple[str, ...] = ()  # of entries that teammates may have
    versions: tuple[str, ...] = ()  # hashes of those entries' texts as they were here
    files: tuple[str, ...] = ()
    writer: str = ""  # in the names of its copies of the project's notes
    note: str = ""  # the newest of those,
    note_number: int = 0  # how many it has begun,
    note_state: str = ""  # and which copy of the store left that one with which text


def read(folder: Folder) -> Published:
    return records.read(Published, folder.path(FILE))


def write(folder: Folder, published: Published) -> None:
    """The caller holds the store's write lock."""
    folder.write(FILE, json.dumps(published._asdict()).encode())


def add_ids(folder: Folder, ids: Iterable[str]) -> None:
    old = read(folder)
    new = old._replace(ids=tuple(dict.fromkeys([*old.ids, *ids])))
    if new != old:
        write(folder, new)
