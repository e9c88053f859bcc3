"""One-way marks of the values that `redact` removed, since a host's transcript can bring one back.

They lie outside the store, so git never sees them.
"""

from collections.abc import Sequence
from pathlib import Path

from daybook.common import records
from daybook.store.store import Store


def _path(store: Store) -> Path:
    return store.aside / "redacted.json"


def read(store: Store) -> tuple[str, ...]:
    return records.strings(records.read_table(_path(store)).get("fingerprints"))


def write(store: Store, fingerprints: Sequence[str]) -> None:
    records.write_table(_path(store), {"fingerprints": fingerprints})
