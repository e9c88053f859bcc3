"""forgotten.md: the ids of entries that must not come back. It never holds their text."""

import hashlib
import re
from datetime import date
from pathlib import Path

from daybook.common import files
from daybook.store.store import Store

FILE = "forgotten.md"


def plan_path(store: Store) -> Path:
    """An unfinished `forget`, which the next command finishes: ids and file names, never text.

    It lies outside the store, where no clone can plant one.
    """
    return store.aside / "forgetting.json"


def read(store: Store) -> set[str]:
    return set(
        re.findall(
            r"^[-*] ([0-9a-f]{12,64})\b", files.read(store.folder.path(FILE)).text, re.MULTILINE
        )
    )


def add(store: Store, entry_id: str) -> None:
    old = files.read(store.folder.path(FILE))
    if entry_id not in read(store):
        text = old.text.rstrip("\n") or "# Forgotten\n"
        store.folder.write(FILE, old.encode(f"{text}\n- {entry_id} {date.today()}\n"))


def of_turn(turn: str) -> str:
    """The tombstone for a host's turn that another tool journalled, and so has no id of ours."""
    return hashlib.sha256(f"turn\n{turn}".encode(errors="replace")).hexdigest()[:12]
