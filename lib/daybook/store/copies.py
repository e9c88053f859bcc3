"""transcripts/: our own copy of each turn, one JSON Lines file a conversation."""

import hashlib
import json
import re
from typing import Any

from daybook.store import tombstones
from daybook.store.project import Store


def file_stem(session: str) -> str:
    """A session id as a file name. Ids come from payloads and anchors, so one may hold anything."""
    if re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", session, re.ASCII):
        return session
    return hashlib.sha256(session.encode(errors="replace")).hexdigest()[:32]


def name(session: str) -> str:
    return f"transcripts/{file_stem(session)}.jsonl"


def names(store: Store) -> list[str]:
    return sorted(
        f"transcripts/{path.name}" for path in store.path("transcripts").glob("*.jsonl") if not path.is_symlink()
    )


def _lines(store: Store, file: str) -> list[bytes]:
    path = store.path(file)
    return path.read_bytes().splitlines() if path.is_file() else []


def read(store: Store, file: str) -> list[dict[str, Any]]:
    """The turns in order, without forgotten ones and torn lines."""
    turns = {}
    for line in _lines(store, file):
        try:
            turn = json.loads(line)
            texts = [turn[key] for key in ("id", "host", "session", "turn", "at", "prompt", "reply")]
            texts += [step[key] for step in turn["steps"] for key in ("kind", "text", "output")]
        except (ValueError, TypeError, KeyError, RecursionError):
            continue
        if all(isinstance(text, str) for text in texts):
            turns[turn["id"]] = turn
    forgotten = tombstones.read(store)
    return [turn for key, turn in turns.items() if key not in forgotten]


def replace(store: Store, file: str, entry_id: str, line: str = "") -> None:
    """Swap one turn's line for another, or for nothing."""
    old, start = _lines(store, file), f'{{"id": "{entry_id}"'.encode()
    place = next((n for n, row in enumerate(old) if row.startswith(start)), len(old))
    new = [
        *old[:place],
        *[line.encode(errors="replace")] * bool(line),
        *(row for row in old[place:] if not row.startswith(start)),
    ]
    if not new:
        store.remove(file)
    elif new != old:
        store.write(file, b"\n".join(new) + b"\n")
