"""A document as a row of `docs`, and back, with the checksum that shows a garbled one."""

import json
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from daybook.index.database import DamagedError, Database
from daybook.index.document import Chunk, Document
from daybook.store.entry import Anchor


class Stored(NamedTuple):
    """The columns of `docs` that never change, and that its checksum covers."""

    key: str
    file: str
    name: str
    fingerprint: str
    at: str
    thread: str
    position: int
    wing: str
    cut: int
    turn: int
    rewound: int
    revision: int
    chat: str
    replaces: str
    branch: str
    dated: int
    kind: str
    hearsay: int
    scripted: int
    first: int
    first_line: int
    last_line: int
    moment: str
    seconds: float
    conversation: str
    edited: str
    heading: str
    anchor: str
    terms: str
    said_terms: str
    said: str


COLUMNS = ", ".join(Stored._fields)


def checksum(stored: Stored, pieces: Sequence[Chunk]) -> int:
    values = [*stored, *(value for chunk in pieces for value in chunk)]
    return crc32("\0".join(map(str, values)).encode(errors="replace"))


def load(db: Database, number: int) -> Document:
    row = db.run(f"SELECT entry, checksum, {COLUMNS} FROM docs WHERE id = ?", number).fetchone()
    if not row:
        raise DamagedError("it lacks an entry that it lists")
    entry, expected, *columns = row
    stored = Stored(*columns)
    sql = "SELECT hash, text, start_line, end_line FROM chunks WHERE doc = ? ORDER BY id"
    pieces = [Chunk(*values) for values in db.run(sql, number)]
    if expected != checksum(stored, pieces) or entry not in (stored.name, stored.fingerprint):
        raise DamagedError("its text does not match its checksum")
    return Document(
        key=stored.key,
        file=stored.file,
        entry=entry,
        name=stored.name,
        fingerprint=stored.fingerprint,
        heading=stored.heading,
        anchor=Anchor.of(json.loads(stored.anchor)),
        at=stored.at,
        thread=stored.thread,
        position=stored.position,
        wing=stored.wing,
        edited=tuple(stored.edited.splitlines()),
        chunks=pieces,
        is_cut=bool(stored.cut),
        said=stored.said,
        is_dated=bool(stored.dated),
    )
