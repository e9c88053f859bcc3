"""forgotten.md: the ids of entries that must not come back. It never holds their text."""

import hashlib
import re
from collections.abc import Container, Sequence
from datetime import date
from pathlib import Path

from daybook.common import files
from daybook.errors import DaybookError
from daybook.store import layout, personal
from daybook.store.store import Store

FILE = "forgotten.md"
_LINE = r"(?m)^[-*] ([0-9a-f]{12,64})\b"
_OWN = "state/forgotten"  # the user's own lines again, since a checkout can take FILE away
_CITED_AS = "cited as"
_ID_LENGTH = 12


def plan_path(store: Store) -> Path:
    """An unfinished `forget`, which the next command finishes: ids and file names, never text.

    It lies outside the store, where no clone can plant one.
    """
    return store.aside / layout.PLAN


def _text(store: Store) -> str:
    own = store.folder.read(_OWN).text
    return f"{_public_text(store)}\n{own}" if own else _public_text(store)


def _public_text(store: Store) -> str:
    try:
        return store.folder.read(FILE).text
    except files.UnreadableError as error:
        store.config.report(str(error))
    # Its ids are plain ASCII, and what they hide must stay hidden until the file is fixed.
    data = store.folder.path(FILE).read_bytes()
    return data.replace(b"\0", b"").decode("ascii", "ignore")


def read(store: Store) -> set[str]:
    """The project's, and those of the global facts, which the project's index may hold."""
    text = _text(store) + _global_text()
    return set(re.findall(_LINE, text)) if text else set()


def _global_text() -> str:
    path = personal.folder() / FILE
    return "\n" + path.read_bytes().decode("ascii", "ignore") if path.is_file() else ""


def add_global(tombstone: str) -> None:
    with personal.writing():
        if f"- {tombstone} " not in _global_text():
            files.append_lines(personal.folder() / FILE, [f"- {tombstone} {date.today()}"])


def other_names(store: Store, tombstones: Container[str]) -> set[str]:
    """The hashes by which summaries may cite these entries."""
    lines = re.findall(rf"{_LINE}.* {_CITED_AS} ([0-9a-f ]+)", _text(store))
    return {name for tombstone, names in lines if tombstone in tombstones for name in names.split()}


def was_forgotten(store: Store, name: str) -> bool:
    """An entry with no id is shown under another hash than its tombstone."""
    standing = read(store)
    return name in standing or name in other_names(store, standing)


def add(store: Store, tombstone: str, cited_as: Sequence[str] = ()) -> None:
    """The caller holds the store's write lock."""
    line = f"- {tombstone} {date.today()}"
    if cited_as:
        line += f" {_CITED_AS} {' '.join(cited_as)}"
    if store.sharing.is_on or store.mirror.away or store.folder.is_tracked("memory"):
        _add_line(store, _OWN, tombstone, line)
    if not store.sharing.is_put_aside(FILE):
        _add_line(store, FILE, tombstone, line)


def _add_line(store: Store, file: str, tombstone: str, line: str) -> None:
    old = store.folder.read(file)
    if tombstone not in re.findall(_LINE, old.text):
        text = old.text.rstrip("\n") or "# Forgotten\n"
        store.folder.write(file, old.encode(f"{text}\n{line}\n"))


def swept(store: Store) -> set[str]:
    """The tombstones whose traces have been removed from this copy of the store."""
    return set(store.folder.read(layout.SWEPT).text.split())


def mark_swept(store: Store, tombstones: set[str]) -> None:
    if tombstones != swept(store):
        store.folder.write(
            layout.SWEPT, "".join(f"{name}\n" for name in sorted(tombstones)).encode()
        )


def pending(store: Store) -> bool:
    """Whether `notes.forget.finish` has work to do. It is cheap, and writes nothing."""
    try:
        if plan_path(store).exists():
            return True
        return read(store) != swept(store) and store.folder.path("").is_dir()
    except (OSError, DaybookError):  # the index reports a file that cannot be read
        return False


def of_turn(turn: str) -> str:
    """The tombstone for a host's turn that another tool journalled, and so has no id of ours."""
    return hashlib.sha256(f"turn\n{turn}".encode(errors="replace")).hexdigest()[:_ID_LENGTH]
