"""A project's collection in Milvus, kept as a shadow of the local catalog.

Each row is tagged with the machine that wrote it. A machine changes only its own rows.
"""

import math
import os
import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from daybook.common import files, paths
from daybook.index import chunks, user_text
from daybook.index.catalog import Filter
from daybook.index.database import FROM_GIT, LISTED, listed
from daybook.index.document import Document
from daybook.index.refresh import Index
from daybook.store import sources
from daybook.store.store import Store
from daybook.vectors import collection, local_vectors
from daybook.vectors.collection import LONG_TIMEOUT, TIMEOUT, quoted
from daybook.vectors.embedders import Matrix, unit

_BATCH = 500
_PAGE = 5000
_MOST_HITS = 1024  # of one search, on Zilliz Cloud's free and serverless tiers
_MOST_ROWS = 16_000  # in one answer of the server's
_SENT = "sent"  # the state of the catalog that the server was last brought level with


class Remote(NamedTuple):
    """A document of another machine's, and a vector for each of its chunks."""

    document: Document
    vectors: Matrix


class Candidates(NamedTuple):
    ours: list[int]
    theirs: list[Remote]


def _machine(store: Store) -> str:
    """This copy of the store in this user's account. A copied folder is not the same machine."""
    path = paths.data_dir() / "machine"
    if not path.exists() or not store.author.identity:
        with store.writing(), files.lock(path.with_suffix(".lock")):
            if not path.exists():
                files.write(path, os.urandom(8).hex().encode())
    return chunks.digest(path.read_text() + store.author.identity)


def _batches(keys: list[str]) -> Iterator[list[str]]:
    return (keys[start : start + _BATCH] for start in range(0, len(keys), _BATCH))


class Shadow:
    def __init__(self, index: Index, client: Any, identity: str, size: int, is_lite: bool) -> None:
        self.client = client
        self._index = index
        self._db = index.catalog.db
        self._is_lite = is_lite
        self._machine = _machine(index.store)
        self._mine = f"machine == {quoted(self._machine)}"
        self._team = index.store.settings.milvus.team
        owner = f"team {self._team}" if self._team else self._machine
        self._prefix = f"daybook_{chunks.digest(owner)}_"
        self.name = f"{self._prefix}{chunks.digest(identity)[:10]}_v1"
        self._exists = client.has_collection(self.name, timeout=TIMEOUT)
        if size and not self._exists:
            self._withdraw()  # first, since a server may allow only a few collections
            collection.create(client, self.name, size, is_lite)
            self._exists = True
        if self._exists:
            client.load_collection(self.name, timeout=LONG_TIMEOUT)

    def _query(self, test: str, fields: list[str], **more: object) -> list[collection.Row]:
        rows = self.client.query(self.name, test, output_fields=fields, timeout=TIMEOUT, **more)
        return list(rows)

    def count(self) -> int:
        """This machine's rows. The collection's own statistics lag."""
        rows = self.client.query(self.name, self._mine, output_fields=["count(*)"], timeout=TIMEOUT)
        return int(rows[0]["count(*)"])

    def _reconcile(self) -> None:
        """Ask the server what it holds of ours, when that is not what we think we sent."""
        keys: list[str] = []
        pages = self.client.query_iterator(
            self.name, _PAGE, filter=self._mine, output_fields=["key"], timeout=TIMEOUT
        )
        while page := pages.next():
            keys += [row["key"].removeprefix(f"{self._machine}:") for row in page]
        pages.close()
        self._withdraw(keep=self.name)

        def record() -> None:
            self._db.run("DELETE FROM published")
            self._db.run_each("INSERT OR IGNORE INTO published VALUES (?)", zip(keys))
            self._db.put("collection", self.name)
            self._db.put(_SENT, "")

        self._index.write(record)

    def _withdraw(self, keep: str = "") -> None:
        """Take our rows out of the project's collections, such as those of an earlier model."""
        for name in self.client.list_collections(timeout=TIMEOUT):
            if name == keep or not name.startswith(self._prefix):
                continue
            if self._team:
                self.client.load_collection(name, timeout=LONG_TIMEOUT)
                self.client.delete(name, filter=self._mine, timeout=TIMEOUT)
            else:
                self.client.drop_collection(name, timeout=TIMEOUT)

    def purge(self) -> bool:
        """Remove what the markdown no longer has. True if the bytes stay until a compaction."""
        if self._is_lite:
            self._withdraw()  # a deleted row stays in Lite's files, so the collection goes
        elif self._exists:
            self._index.write(lambda: self._db.put(_SENT, ""))
            self.sync(budget=0)
        return not self._is_lite

    def _wanted(self) -> dict[str, tuple[int, str]]:
        """The document and the chunk of each row. Cut text and commits are never sent.

        A team also gets nothing personal, and no chat in which others spoke.
        """
        sql = f"""SELECT docs.key, entry, doc, hash FROM docs JOIN chunks ON doc = docs.id
                  WHERE file NOT IN {LISTED} AND NOT cut AND NOT outdated
                  AND NOT (? AND (chat != '' OR json_extract(anchor, '$.personal') IS NOT NULL))
                  AND vector NOT IN (SELECT id FROM vectors WHERE data IS NULL)"""
        known: list[str] = self._db.column("SELECT name FROM files") if self._team else []
        kept_back = listed([*filter(sources.is_personal, known), *FROM_GIT])
        rows = self._db.run(sql, kept_back, bool(self._team))
        return {f"{key}:{entry}:{chunk}": (doc, chunk) for key, entry, doc, chunk in rows}

    def _state(self) -> str:
        """Changes with all that `_wanted` rests on, and is far cheaper to read."""
        with self._db.transaction():
            known_files = self._db.run("SELECT name, signature FROM files ORDER BY name").fetchall()
            rest = (self._db.get("forgotten"), self._index.catalog.backlog())
        return chunks.digest(repr((known_files, rest)))

    def sync(self, budget: float | None = None) -> None:
        """Make our rows match the markdown. Deletions are never put off."""
        deadline = math.inf if budget is None else time.monotonic() + budget
        is_ours = self._db.get("collection") == self.name
        if not is_ours or self.count() != self._db.one("SELECT count(*) FROM published"):
            self._reconcile()
        state = self._state()
        if state != self._db.get(_SENT) and self._send_changes(deadline):
            self._index.write(lambda: self._db.put(_SENT, state))

    def _send_changes(self, deadline: float) -> bool:
        """Returns whether it sent them all."""
        wanted, sent = self._wanted(), set(self._db.column("SELECT key FROM published"))
        for keys in _batches(list(sent - wanted.keys())):
            ids = [f"{self._machine}:{key}" for key in keys]
            self.client.delete(self.name, ids=ids, timeout=TIMEOUT)
            self._note("DELETE FROM published WHERE key = ?", keys)
        new = [key for key in wanted if key not in sent]
        left = len(new)
        for keys in _batches(new):
            with self._db.transaction():
                rows = [row for key in keys if (row := self._row(key, *wanted[key]))]
            self.client.upsert(self.name, rows, timeout=LONG_TIMEOUT)
            self._note("INSERT OR IGNORE INTO published VALUES (?)", keys)
            left -= len(keys)
            if left and time.monotonic() > deadline:
                notice = f"{left} chunks are not in Milvus yet. `daybook index` sends them"
                self._index.notices.append(notice)
                return False
        return True

    def _note(self, sql: str, keys: list[str]) -> None:
        self._index.write(lambda: self._db.run_each(sql, zip(keys)))

    def _row(self, key: str, number: int, chunk_hash: str) -> dict[str, object] | None:
        sql = """SELECT data FROM chunks JOIN vectors ON vectors.id = vector
                 WHERE doc = ? AND hash = ?"""
        data = self._db.one(sql, number, chunk_hash)
        if not data:
            return None  # edited by another process since we looked
        document = self._index.catalog.document(number)
        place = [chunk.hash for chunk in document.chunks].index(chunk_hash)
        return collection.write(document, place, self._index.store.author.name) | {
            "key": f"{self._machine}:{key}",
            "machine": self._machine,
            "dense": local_vectors.unpack(data).tolist(),
        }

    def _has_bm25(self) -> bool:
        described = self.client.describe_collection(self.name, timeout=TIMEOUT)
        return any(field["name"] == "sparse" for field in described["fields"])

    def _within_reach(self, where: Filter) -> Filter:
        """A server that is too old for BM25 may match no patterns. `admits` still filters."""
        plain = where._replace(branch="", session="", from_user=False)
        return where if where == plain or self._has_bm25() else plain

    def _search(self, vector: Matrix, words: list[str], test: str, pool: int) -> dict[str, str]:
        """The machine of each document that was found, by the document's key."""
        from pymilvus import AnnSearchRequest, RRFRanker  # slow to import

        asked = [vector.tolist()]
        common = {"output_fields": ["doc", "machine"], "timeout": TIMEOUT}
        if words and self._has_bm25():
            requests = [
                AnnSearchRequest(asked, "dense", {}, pool // 2, expr=test or None),
                AnnSearchRequest([" ".join(words)], "sparse", {}, pool, expr=test or None),
            ]
            both = min(pool + pool // 2, _MOST_HITS)
            hits = self.client.hybrid_search(self.name, requests, RRFRanker(), limit=both, **common)
        else:
            hits = self.client.search(
                self.name, asked, test, limit=pool, anns_field="dense", **common
            )
        return {hit["entity"]["doc"]: hit["entity"]["machine"] for hit in hits[0]}

    def candidates(
        self, vector: Matrix, words: list[str], filters: list[Filter], pool: int
    ) -> Candidates:
        found: dict[str, str] = {}
        for where in filters:
            test = collection.condition(self._within_reach(where))
            found |= self._search(vector, words, test, min(pool, _MOST_HITS))
        ours = self._db.column(f"SELECT id FROM docs WHERE key IN {LISTED}", listed(found))
        keys = [key for key, machine in found.items() if machine != self._machine]
        theirs = self._remotes(f"doc in {quoted(keys)}") if keys else []
        admitted = [each for each in theirs if collection.admits(filters[0], each.document)]
        return Candidates(ours, admitted)

    def entry(self, name: str) -> list[Document]:
        """Another machine's entry, by its id or a chunk's hash."""
        if not self._exists:
            return []
        rows = self._query(f"entry == {quoted(name)} or hash == {quoted(name)}", ["entry"], limit=1)
        if not rows:
            return []
        return [remote.document for remote in self._remotes(f"entry == {quoted(rows[0]['entry'])}")]

    def _remotes(self, test: str) -> list[Remote]:
        test = f"({test}) and machine != {quoted(self._machine)}"
        by_document: dict[str, dict[int, collection.Piece]] = defaultdict(dict)
        for row in self._query(test, ["hash", "text", "meta", "dense"], limit=_MOST_ROWS):
            if piece := collection.read(row):
                by_document[piece.document.key][piece.place] = piece
        found = [_joined([pieces[n] for n in sorted(pieces)]) for pieces in by_document.values()]
        found.sort(key=lambda remote: remote.document.position)
        return [remote for remote in found if self._is_only_there(remote.document)]

    def _is_only_there(self, document: Document) -> bool:
        """An entry that also came through git is read here, and a forgotten one stays forgotten."""
        names = chunks.Names(document.name, document.fingerprint)
        is_here = self._index.catalog.find(document.fingerprint)
        return not is_here and not names.among(self._index.forgotten)


def _joined(pieces: list[collection.Piece]) -> Remote:
    all_chunks = [piece.document.chunks[0] for piece in pieces]
    said = user_text.of_chunks(pieces[0].document.anchor, all_chunks)
    document = pieces[0].document._replace(chunks=all_chunks, said=said)
    return Remote(document, unit([piece.vector for piece in pieces]))
