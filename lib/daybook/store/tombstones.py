"""forgotten.md: the ids of entries that must not come back. It never holds their text."""

import hashlib
import re
from datetime import date
from pathlib import Path

from daybook.store.store import Store

FILE = "forgotten.md"
_LINE = r"(?m)^[-*] ([0-9a-f]{12,64})\b"
_ID_LENGTH = 12


def plan_path(store: Store) -> Path:
    """An unfinished `forget`, which the next command finishes: ids and file names, never text.

    It lies outside the store, where no clone can plant one.
    """
    return store.aside / "forgetting.json"


def read(store: Store) -> set[str]:
    text = store.folder.read(FILE).text
    return set(re.findall(_LINE, text)) if text else set()


def add(store: Store, entry_id: str) -> None:
    if entry_id in read(store):
        return
    old = store.folder.read(FILE)
    text = old.text.rstrip("\n") or "# Forgotten\n"
    store.folder.write(FILE, old.encode(f"{text}\n- {entry_id} {date.today()}\n"))


def pending(store: Store) -> bool:
    """Whether `notes.forget.finish` has work to do. It is cheap, and writes nothing."""
    return plan_path(store).exists()


def of_turn(turn: str) -> str:
    """The tombstone for a host's turn that another tool journalled, and so has no id of ours."""
    return hashlib.sha256(f"turn\n{turn}".encode(errors="replace")).hexdigest()[:_ID_LENGTH]
