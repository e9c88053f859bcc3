"""The hashes that entries had before words were taken out, and what each is called now.

A weak password could be guessed from such a hash, so they are never shared.
"""

import re
from collections.abc import Mapping

from daybook.store.store import Store

_FILE = "state/renamed"
_HASH = r"\b[0-9a-f]{16}\b"


def read(store: Store) -> dict[str, str]:
    lines = store.folder.read(_FILE).text.splitlines()
    return {old: new for old, _, new in (line.partition(" ") for line in lines)}


def add(store: Store, names: Mapping[str, str]) -> None:
    """The caller holds the store's write lock."""
    if names:
        every = {old: names.get(new, new) for old, new in read(store).items()} | dict(names)
        store.folder.write(_FILE, "".join(f"{old} {new}\n" for old, new in every.items()).encode())


def applied(names: Mapping[str, str], text: str) -> str:
    return re.sub(_HASH, lambda found: names.get(found[0], found[0]), text)
