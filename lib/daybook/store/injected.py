"""The file that records what was injected, and what model calls cost: ids and counts, never text.

It lies outside the store, and the oldest half goes when it is full.
"""

import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from daybook.common import files, records
from daybook.errors import BusyError
from daybook.store.store import Store

MOST_BYTES = 512 << 10
MODEL_CALL = "model call"  # a kind of row
_LOCK_WAIT = 0.2  # seconds


class Row(NamedTuple):
    at: str = ""
    session: str = ""
    kind: str = ""
    why: str = ""  # a fixed phrase
    ids: tuple[str, ...] = ()
    characters: int = 0
    after: str = ""  # the conversation's last turn that had ended
    files: tuple[str, ...] = ()  # the digest of each path: `forget` would not find text here
    tokens: int = 0


def path(store: Store) -> Path:
    return store.user_state_dir / "injected.jsonl"


def lines(store: Store) -> list[bytes]:
    with suppress(OSError):
        return path(store).read_bytes().splitlines()
    return []


def rows(store: Store) -> list[Row]:
    return [records.build(Row, line) for line in lines(store)]


def append(store: Store, row: Row) -> None:
    """Where nothing may be written, the row is dropped."""
    file, now = path(store), datetime.now().astimezone().isoformat(timespec="seconds")
    with suppress(OSError, BusyError), files.lock(file.with_suffix(".lock"), _LOCK_WAIT):
        filled = {key: value for key, value in row._replace(at=now)._asdict().items() if value}
        files.append_lines(file, [json.dumps(filled)])
        if file.stat().st_size > MOST_BYTES:
            newer = file.read_bytes()[-MOST_BYTES // 2 :].partition(b"\n")[2]
            files.write(file, newer, sync=False)
