"""The SQLite file behind every search: documents, their keywords and their vectors.

It uses a rollback journal, because a WAL database cannot be read where nothing may be written.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from daybook.common import files
from daybook.common.records import table
from daybook.index import chunks, documents
from daybook.index.chunks import Chunk
from daybook.index.documents import Document

VERSION = 1  # raise it when the schema, the terms or the chunks change: an index of another version is rebuilt
_SCHEMA = """
CREATE TABLE meta(key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE files(name TEXT PRIMARY KEY, signature TEXT, error TEXT, documents INT, length INT) WITHOUT ROWID;
CREATE TABLE docs(id INTEGER PRIMARY KEY, key TEXT, file TEXT, entry TEXT, at TEXT, thread TEXT, position INT,
                  wing TEXT, replaces TEXT, turn INT, edited TEXT, heading TEXT, anchor TEXT, terms TEXT);
CREATE INDEX docs_file ON docs(file, key);
CREATE INDEX docs_key ON docs(key);
CREATE INDEX docs_entry ON docs(entry);
CREATE INDEX docs_at ON docs(at);
CREATE INDEX docs_replaces ON docs(replaces) WHERE replaces != '';
CREATE TABLE chunks(id INTEGER PRIMARY KEY, doc INT, vector INT, hash TEXT, start_line INT, end_line INT, text TEXT);
CREATE INDEX chunks_doc ON chunks(doc, vector);
CREATE INDEX chunks_vector ON chunks(vector, doc);
CREATE INDEX chunks_hash ON chunks(hash);
CREATE TABLE vectors(id INTEGER PRIMARY KEY, key TEXT UNIQUE, data BLOB);
CREATE INDEX vectors_backlog ON vectors(id) WHERE data IS NULL;
CREATE TABLE published(key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE VIRTUAL TABLE fts USING fts5(terms, content='docs', content_rowid='id', tokenize='ascii')
"""


class DamagedError(sqlite3.DatabaseError):
    """The file opens, but what it holds is wrong."""


class Filter(NamedTuple):
    since: str = ""
    until: str = ""
    wing: str = ""
    file: str = (
        ""  # a file or folder that the entry edited, or the markdown file that holds the entry
    )

    def sql(self) -> tuple[str, list[str]]:
        paths = "replace('/' || docs.file || char(10) || docs.edited, char(10), '//') || '/'"
        tests = (
            "docs.at >= ?",
            "docs.at < ? || 'Z'",
            "docs.wing = ?",
            f"instr({paths}, '/' || ? || '/')",
        )
        used = [(test, value) for test, value in zip(tests, self, strict=True) if value]
        return " AND ".join(test for test, _ in used) or "1", [value for _, value in used]


class Row(NamedTuple):
    """What ranking needs to know of a document."""

    id: int
    file: str
    entry: str
    at: str
    thread: str
    position: int
    turn: bool
    terms: str


def marks(values: Iterable[object]) -> str:
    return ",".join("?" for _ in values)


class Catalog:
    def __init__(self, path: Path | None, wait: float = 0) -> None:
        """With no path it lives in memory."""
        self.path = path
        if path and not path.exists():
            os.close(files.open_private(path, os.O_RDWR))
        self.db = sqlite3.connect(path or ":memory:", timeout=wait, isolation_level=None)
        try:
            self.db.executescript("PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF")
            self.is_new = not self.one("SELECT count(*) FROM sqlite_master")
            if self.is_new:
                with self.transaction(write=True):
                    if not self.one("SELECT count(*) FROM sqlite_master"):
                        for statement in (*_SCHEMA.split(";"), f"PRAGMA user_version = {VERSION}"):
                            self.db.execute(statement)
            if self.one("PRAGMA user_version") != VERSION:
                raise DamagedError("it is of another version")
        except BaseException:
            self.db.close()
            raise

    def move_to_memory(self) -> None:
        """Go on with a private copy, where the file cannot be written."""
        if self.path:
            copy = sqlite3.connect(":memory:", isolation_level=None)
            with self.transaction():
                self.one(
                    "SELECT count(*) FROM meta"
                )  # takes the read lock, which a backup would wait for for ever
                self.db.backup(copy)
            self.db.close()
            self.db, self.path = copy, None

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[None]:
        if (
            write
        ):  # changed pages stay in memory, so that readers are kept out only during the commit
            self.db.execute("PRAGMA cache_spill = OFF")
        self.db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self.db:
            yield

    def one(self, sql: str, *values: object) -> Any:
        row = self.db.execute(sql, values).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.db.execute(sql, values)]

    def get(self, key: str) -> str:
        return str(self.one("SELECT value FROM meta WHERE key = ?", key) or "")

    def put(self, key: str, value: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))

    def set_file(
        self, name: str, found: list[Document], signature: str | None, error: str = ""
    ) -> list[int]:
        """Make a file's documents these. With no signature the file is gone. Returns vectors that may now be unused."""
        old = dict(self.db.execute("SELECT key, id FROM docs WHERE file = ?", (name,)))
        length = self.one("SELECT length FROM files WHERE name = ?", name) or 0
        loose = []
        expired = self.one("SELECT signature FROM files WHERE name = ?", name) == ""
        kept = set() if expired else old.keys() & {document.key for document in found}
        for key in old.keys() - kept:
            text = self.one("SELECT terms FROM docs WHERE id = ?", old[key])
            length -= text.count(" ")
            loose += self.column("SELECT vector FROM chunks WHERE doc = ?", old[key])
            self.db.execute(
                "INSERT INTO fts(fts, rowid, terms) VALUES ('delete', ?, ?)", (old[key], text)
            )
            self.db.execute("DELETE FROM chunks WHERE doc = ?", (old[key],))
            self.db.execute("DELETE FROM docs WHERE id = ?", (old[key],))
        new = [document for document in found if document.key not in kept]
        for n in range(0, len(new), 200):
            for document, text in zip(
                new[n : n + 200], documents.keywords(new[n : n + 200]), strict=True
            ):
                self._add(document, text)
                length += text.count(" ")
        self.db.execute("DELETE FROM files WHERE name = ?", (name,))
        if signature is not None:
            self.db.execute(
                "INSERT INTO files VALUES (?, ?, ?, ?, ?)",
                (name, signature, error, len(found), length),
            )
        return loose

    def _add(self, doc: Document, text: str) -> None:
        row = (
            doc.key,
            doc.file,
            doc.entry,
            doc.at,
            doc.thread,
            doc.position,
            doc.wing,
            doc.anchor.get("replaces", ""),
        )
        rest = (
            "session" in doc.anchor,
            "\n".join(doc.edited),
            doc.heading,
            json.dumps(doc.anchor),
            text,
        )
        number = self.db.execute(
            f"INSERT INTO docs VALUES (NULL, {marks((*row, *rest))})", (*row, *rest)
        ).lastrowid
        self.db.execute("INSERT INTO fts(rowid, terms) VALUES (?, ?)", (number, text))
        for chunk in doc.chunks:
            key = chunks.digest(chunks.searchable(doc.heading, chunk.text))
            self.db.execute("INSERT OR IGNORE INTO vectors(key) VALUES (?)", (key,))
            self.db.execute(
                "INSERT INTO chunks VALUES (NULL, ?, (SELECT id FROM vectors WHERE key = ?), ?, ?, ?, ?)",
                (number, key, chunk.hash, chunk.start_line, chunk.end_line, chunk.text),
            )

    def drop_unused(self, vectors: Iterable[int]) -> None:
        sql = "DELETE FROM vectors WHERE id = ? AND NOT EXISTS (SELECT 1 FROM chunks WHERE vector = vectors.id)"
        self.db.executemany(sql, ((vector,) for vector in vectors))

    def scrub(self) -> None:
        """Leave no trace of deleted text: FTS5 keeps its words until it is optimised, and SQLite its pages."""
        with self.transaction(write=True):
            self.drop_unused(self.column("SELECT id FROM vectors"))
            self.db.execute("INSERT INTO fts(fts) VALUES ('optimize')")
        self.db.execute("VACUUM")

    def check(self) -> None:
        if self.one("PRAGMA quick_check(1)") != "ok":
            raise DamagedError("it fails SQLite's check")

    def totals(self) -> tuple[int, int]:
        """How many documents there are, and how many terms in them."""
        count, length = self.db.execute(
            "SELECT total(documents), total(length) FROM files"
        ).fetchone()
        return int(count), int(length)

    def backlog(self) -> int:
        return int(self.one("SELECT count(*) FROM vectors WHERE data IS NULL"))

    def frequency(self, term: str) -> int:
        return int(self.one("SELECT count(*) FROM fts WHERE fts MATCH ?", f'"{term}"'))

    def matching(self, terms: list[str], where: Filter, limit: int) -> list[int]:
        """The best documents that hold any of the terms. A term has only letters and digits, so quotes make it text."""
        if not terms:
            return []
        test, values = where.sql()
        join = "CROSS JOIN docs ON docs.id = fts.rowid" if values else ""
        sql = f"SELECT fts.rowid FROM fts {join} WHERE fts MATCH ? AND {test} ORDER BY bm25(fts), fts.rowid DESC LIMIT ?"
        return self.column(sql, " OR ".join(f'"{term}"' for term in terms), *values, limit)

    def rows(self, test: str, *values: object) -> list[Row]:
        sql = f"SELECT id, file, entry, at, thread, position, turn, terms FROM docs WHERE {test}"
        return [Row(*row) for row in self.db.execute(sql, values)]

    def rows_by_id(self, ids: Iterable[int], where: Filter) -> list[Row]:
        test, values = where.sql()
        return self.rows(f"id IN ({','.join(str(int(n)) for n in ids)}) AND {test}", *values)

    def document(self, number: int) -> Document:
        sql = "SELECT key, file, entry, heading, anchor, at, thread, position, wing, edited FROM docs WHERE id = ?"
        key, file, entry, heading, anchor, at, thread, position, wing, edited = self.db.execute(
            sql, (number,)
        ).fetchone()
        anchor = table(anchor)
        sql = "SELECT hash, text, start_line, end_line FROM chunks WHERE doc = ? ORDER BY id"
        pieces = [Chunk(*row) for row in self.db.execute(sql, (number,))]
        owner = chunks.owner(heading, anchor)
        if not pieces or any(
            chunks.digest(f"{owner}\n{piece.text}") != piece.hash for piece in pieces
        ):
            raise DamagedError("its text does not match its hashes")
        return Document(
            key,
            file,
            entry,
            heading,
            anchor,
            at,
            thread,
            position,
            wing,
            edited.splitlines(),
            pieces,
        )

    def find(self, name: str) -> list[int]:
        """The documents with this entry id or chunk hash."""
        return self.column(
            "SELECT id FROM docs WHERE entry = ? UNION SELECT doc FROM chunks WHERE hash = ?",
            name,
            name,
        )

    def successors(self) -> dict[str, str]:
        return dict(
            self.db.execute(
                "SELECT replaces, entry FROM docs WHERE replaces != '' ORDER BY +at, +id"
            )
        )
