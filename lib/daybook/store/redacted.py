"""One-way marks of the values that `redact` removed: a host's transcript can bring one back."""

from collections.abc import Sequence

from daybook.common import records
from daybook.store.layout import REDACTED
from daybook.store.store import Store


def read(store: Store) -> tuple[str, ...]:
    return records.strings(records.read_table(store.folder.path(REDACTED)).get("fingerprints"))


def write(store: Store, fingerprints: Sequence[str]) -> None:
    records.write_table(store.folder.path(REDACTED), {"fingerprints": fingerprints})
