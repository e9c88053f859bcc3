"""Telling a damaged index from one that cannot be written, and from a fault that is not its own."""

import sqlite3

from daybook.errors import BusyError
from daybook.index import rows
from daybook.index.database import DamagedError, Database

_CANNOT_WRITE = ("READONLY", "CANTOPEN", "FULL", "IOERR", "PERM", "BUSY", "LOCKED", "PROTOCOL")
_CORRUPT = ("CORRUPT", "NOTADB")
_TYPES: dict[str, dict[str, type]] = {
    "meta": {"key": str, "value": str},
    "files": {"name": str, "signature": str, "error": str, "documents": int, "length": int},
    "copies": {"file": str, "name": str, "signature": str},
    "former": {"doc": int, "hash": str},
    "docs": {"stamp": str, "outdated": int},
    "vectors": {"key": str, "substr(coalesce(data, x'00'), 1, 1)": bytes},
    "published": {"key": str},
}


def _is_named(error: BaseException, words: tuple[str, ...]) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    return any(word in name for word in words)


def cannot_write(error: BaseException) -> bool:
    return isinstance(error, OSError | BusyError) or _is_named(error, _CANNOT_WRITE)


def check_pages(db: Database) -> None:
    if db.one("PRAGMA quick_check(1)") != "ok":
        raise DamagedError("it fails SQLite's check")


def check_all(db: Database) -> None:
    """Garbled pages do not always upset SQLite: they can come back as wrong values."""
    with db.transaction():
        if db.one("PRAGMA integrity_check(1)") != "ok":
            raise DamagedError("it fails SQLite's check")
        for table, columns in _TYPES.items():
            for row in db.run(f"SELECT {', '.join(columns)} FROM {table}"):
                if list(map(type, row)) != list(columns.values()):
                    raise DamagedError("it holds a value of the wrong type")
        for number in db.column("SELECT id FROM docs"):
            rows.load(db, number)


def explains(db: Database, error: Exception) -> bool:
    """Whether the index is damaged, now that a job on it has failed with this error."""
    if isinstance(error, DamagedError) or _is_named(error, _CORRUPT):
        return True
    try:
        check_all(db)
    except (sqlite3.Error, UnicodeError) as found:  # SQLite's own message can quote the garbage
        return not cannot_write(found)
    return False
