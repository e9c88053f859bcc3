"""The SQLite file behind every search: its tables, and the connection to it.

It uses a rollback journal, because a WAL database cannot be read where nothing may be written.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from daybook.common import files

# Raise it when the schema, the terms or the chunks change: an index of another version is rebuilt.
VERSION = 8
_SAME_VECTORS_SINCE = 1  # the rebuild of an index from this version on keeps its vectors

# Text that the journal cut has a keyword table of its own, and no vectors. A pasted log can be
# larger than all the entries, and must not change how rare a word is among them.
KEYWORDS = "fts"
CUT_KEYWORDS = "cut_fts"

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS meta(key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE files(
    name TEXT PRIMARY KEY, signature TEXT, error TEXT, documents INT, length INT
) WITHOUT ROWID;
CREATE TABLE copies(file TEXT, name TEXT, signature TEXT, PRIMARY KEY(file, name)) WITHOUT ROWID;
CREATE TABLE docs(
    id INTEGER PRIMARY KEY, stamp TEXT, entry TEXT, outdated INT, checksum TEXT,
    key TEXT, file TEXT, name TEXT, fingerprint TEXT, at TEXT, thread TEXT, position INT,
    wing TEXT, cut INT, turn INT, rewound INT, revision INT, chat TEXT, replaces TEXT,
    edited TEXT, heading TEXT, anchor TEXT, terms TEXT,
    branch TEXT, said_terms TEXT, said TEXT, dated INT
);
CREATE INDEX docs_file ON docs(file, stamp, cut, key);
CREATE INDEX docs_key ON docs(key);
CREATE INDEX docs_name ON docs(name);
CREATE INDEX docs_fingerprint ON docs(fingerprint);
CREATE INDEX docs_thread ON docs(thread, at);
CREATE INDEX docs_at ON docs(at);
CREATE INDEX docs_replaces ON docs(replaces) WHERE replaces != '';
CREATE TABLE former(doc INT, hash TEXT, PRIMARY KEY(doc, hash)) WITHOUT ROWID;
CREATE INDEX former_hash ON former(hash);
CREATE TABLE chunks(
    id INTEGER PRIMARY KEY, doc INT, vector INT, hash TEXT, start_line INT, end_line INT, text TEXT
);
CREATE INDEX chunks_doc ON chunks(doc, vector);
CREATE INDEX chunks_vector ON chunks(vector, doc);
CREATE INDEX chunks_hash ON chunks(hash);
CREATE TABLE IF NOT EXISTS vectors(id INTEGER PRIMARY KEY, key TEXT UNIQUE, data BLOB);
CREATE INDEX IF NOT EXISTS vectors_backlog ON vectors(id) WHERE data IS NULL;
CREATE TABLE published(key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE VIRTUAL TABLE {KEYWORDS} USING fts5(terms, content='', tokenize='ascii');
CREATE VIRTUAL TABLE {CUT_KEYWORDS} USING fts5(terms, content='', tokenize='ascii');
CREATE VIRTUAL TABLE {KEYWORDS}_words USING fts5vocab({KEYWORDS}, row);
CREATE VIRTUAL TABLE {CUT_KEYWORDS}_words USING fts5vocab({CUT_KEYWORDS}, row);
PRAGMA user_version = {VERSION}
"""

LISTED = "(SELECT value FROM json_each(?))"  # takes a list of any length, from `listed`


class DamagedError(sqlite3.DatabaseError):
    """The file opens, but what it holds is wrong."""


def listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class Database:
    def __init__(self, path: Path | None, wait: float = 0) -> None:
        """With no path it lives in memory."""
        self.path = path
        if path and not path.exists():
            os.close(files.open_private(path, os.O_RDWR))
        self._connection = sqlite3.connect(path or ":memory:", timeout=wait, isolation_level=None)
        try:
            self.run("PRAGMA temp_store = MEMORY")
            self.run("PRAGMA trusted_schema = OFF")
            self.is_new = self._is_empty()
            if self.is_new:
                self._create_tables()
            elif self._is_renewable():
                self._renew()
            if self.one("PRAGMA user_version") != VERSION:
                raise DamagedError("it is of another version")
        except BaseException:
            self.close()
            raise

    def _is_empty(self) -> bool:
        return not self.one("SELECT count(*) FROM sqlite_master")

    def _create_tables(self) -> None:
        with self.transaction(write=True):
            if self._is_empty():  # else another process was quicker
                self._run_schema()

    def _run_schema(self) -> None:
        for statement in _SCHEMA.split(";"):
            self.run(statement)

    def _is_renewable(self) -> bool:
        return bool(_SAME_VECTORS_SINCE <= self.one("PRAGMA user_version") < VERSION)

    def _renew(self) -> None:
        """Empty an index of an earlier version, but for the vectors, which are slow to make."""
        # A virtual table goes first, and takes its own tables with it.
        tables = """SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'
                    AND name NOT IN ('meta', 'vectors') ORDER BY rootpage"""
        with self.transaction(write=True):
            if not self._is_renewable():  # another process was quicker
                return
            for name in self.column(tables):
                quoted = name.replace('"', '""')
                self.run(f'DROP TABLE IF EXISTS "{quoted}"')
            self.run("DELETE FROM meta WHERE key != 'model'")
            self.run("DELETE FROM vectors WHERE data IS NULL")
            self._run_schema()

    def close(self) -> None:
        self._connection.close()

    def move_to_memory(self) -> None:
        """Go on with a private copy, where the file cannot be written."""
        if not self.path:
            return
        copy = sqlite3.connect(":memory:", isolation_level=None)
        with self.transaction():
            self._is_empty()  # takes the read lock, which a backup would wait for for ever
            self._connection.backup(copy)
        self.close()
        self._connection, self.path = copy, None

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[None]:
        if write:
            # Changed pages stay in memory, so that readers are kept out only during the commit.
            self.run("PRAGMA cache_spill = OFF")
        self.run("BEGIN IMMEDIATE" if write else "BEGIN")
        with self._connection:
            yield

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, values)

    def run_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def one(self, sql: str, *values: object) -> Any:
        row = self.run(sql, *values).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(sql, *values)]

    def get(self, key: str) -> str:
        return str(self.one("SELECT value FROM meta WHERE key = ?", key) or "")

    def put(self, key: str, value: str) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)
