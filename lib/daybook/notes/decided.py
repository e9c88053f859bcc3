"""The lines that a person has decided on, so that none is offered twice.

A hash finds a line word for word. To know it in other words takes its text, which lies among the
proposals, where `forget` and `redact` reach it.
"""

import json
from typing import NamedTuple

from daybook.common import records
from daybook.index import chunks
from daybook.notes import material
from daybook.store.store import Store

_REJECTED = "state/rejected-lines"
_ACCEPTED = "state/accepted-lines"
_WORDINGS = "proposals/rejected.json"


class Fingerprints(NamedTuple):
    rejected: frozenset[str] = frozenset()
    accepted: frozenset[str] = frozenset()


def fingerprint(line: str) -> str:
    return chunks.digest(material.uncited(line))


def fingerprints(store: Store) -> Fingerprints:
    hashes = (store.folder.read(name).text.split() for name in (_REJECTED, _ACCEPTED))
    return Fingerprints(*map(frozenset, hashes))


def rejected(store: Store) -> list[str]:
    return list(records.strings(records.read_table(store.folder.path(_WORDINGS)).get("add")))


def note_rejection(store: Store, wordings: list[str]) -> None:
    """Each cites the entries that it came from. The caller holds the store's write lock."""
    if not wordings:
        return
    store.folder.append(_REJECTED, list(map(fingerprint, wordings)))
    table = {"add": list(dict.fromkeys([*rejected(store), *wordings]))}
    store.folder.write(_WORDINGS, json.dumps(table, ensure_ascii=False, indent=1).encode())


def note_acceptance(store: Store, lines: list[str]) -> None:
    """The caller holds the store's write lock."""
    if lines:
        store.folder.append(_ACCEPTED, list(map(fingerprint, lines)))
