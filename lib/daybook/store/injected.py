"""The file that records what was injected: ids and counts, and never text.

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
_LOCK_WAIT = 0.2  # seconds


class Row(NamedTuple):
    at: str = ""
    session: str = ""
    kind: str = ""
    why: str = ""  # a fixed phrase
    ids: tuple[str, ...] = ()
    characters: int = 0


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
        files.append_lines(file, [json.dumps(row._replace(at=now)._asdict())])
        if file.stat().st_size > MOST_BYTES:
            newer = file.read_bytes()[-MOST_BYTES // 2 :].partition(b"\n")[2]
            files.write(file, newer, sync=False)
