"""A project's collection in Milvus, kept as a shadow of the local catalog.

Each row is a chunk, tagged with the machine that wrote it. A machine changes only its own rows.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from daybook.common import files, paths
from daybook.common.records import table
from daybook.index import chunks, terms, vectors
from daybook.index.catalog import Filter, marks
from daybook.index.chunks import Chunk
from daybook.index.documents import Document
from daybook.index.embedders import Matrix, unit
from daybook.index.refresh import Index
from daybook.store.project import NAME
from daybook.store.store import Store

Found = tuple[
    list[int], list[tuple[Document, Matrix]]
]  # the ids of our documents, and the documents of other machines
TIMEOUT = 20
_BATCH = 500
_TEXT_BYTES = 65_535
_FIELDS = ("key", "doc", "machine", "entry", "hash", "day", "wing", "paths")


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _fit(text: str) -> str:
    return text.encode(errors="replace")[:_TEXT_BYTES].decode(errors="ignore")


def _paths(names: list[str]) -> list[str]:
    """Every run of a path's parts, hashed, so that a filter needs no wildcard and no escaping."""
    parts = [name.split("/")[-12:] for name in names]
    runs = {
        "/".join(path[a:b])
        for path in parts
        for a in range(len(path))
        for b in range(a + 1, len(path) + 1)
    }
    return sorted(chunks.digest(run)[:10] for run in runs)[:1024]


def _machine(store: Store) -> str:
    """This copy of the store, in this user's account. A copied folder alone does not make two machines one."""
    path = paths.data_dir() / "machine"
    if not path.exists() or not store.author.identity:
        with store.writing(), files.lock(path.with_suffix(".lock")):
            if not path.exists():
                files.write(path, os.urandom(8).hex().encode())
    return chunks.digest(path.read_text() + store.author.identity)


class Shadow:
    def __init__(
        self, index: Index, client: Any, identity: str, size: int, lite: Path | None
    ) -> None:
        self.index, self.catalog, self.client, self.lite = index, index.catalog, client, lite
        self.machine, self.team = _machine(index.store), index.store.settings.milvus.team
        self.prefix = (
            f"daybook_{chunks.digest(f'team {self.team}' if self.team else self.machine)}_"
        )
        self.name = f"{self.prefix}{chunks.digest(identity)[:10]}_v1"
        self.mine = f"machine == {_quoted(self.machine)}"
        self.exists = client.has_collection(self.name, timeout=TIMEOUT)
        if size and not self.exists:
            self._create(size)
        if self.exists:
            described = client.describe_collection(self.name, timeout=TIMEOUT)
            self.has_bm25 = any(field["name"] == "sparse" for field in described["fields"])
            client.load_collection(self.name, timeout=6 * TIMEOUT)

    def _create(self, size: int) -> None:
        from pymilvus import DataType, Function, FunctionType, MilvusException

        version = self.client.get_server_version(timeout=TIMEOUT)
        bm25 = not version.lstrip("v").startswith(("2.0", "2.1", "2.2", "2.3", "2.4"))
        schema, indexes = (
            self.client.create_schema(auto_id=False),
            self.client.prepare_index_params(),
        )
        for name in _FIELDS[:-1]:
            schema.add_field(name, DataType.VARCHAR, max_length=1024, is_primary=name == "key")
        schema.add_field(
            "paths", DataType.ARRAY, element_type=DataType.VARCHAR, max_capacity=1024, max_length=16
        )
        for name in ("text", "meta"):
            schema.add_field(name, DataType.VARCHAR, max_length=_TEXT_BYTES)
        schema.add_field(
            "terms",
            DataType.VARCHAR,
            max_length=_TEXT_BYTES,
            **({"enable_analyzer": True} if bm25 else {}),
        )
        schema.add_field("dense", DataType.FLOAT_VECTOR, dim=size)
        indexes.add_index(
            "dense", index_type="FLAT" if self.lite else "AUTOINDEX", metric_type="IP"
        )
        if bm25:
            schema.add_field("sparse", DataType.SPARSE_FLOAT_VECTOR)
            schema.add_function(Function("bm25", FunctionType.BM25, ["terms"], ["sparse"]))
            indexes.add_index("sparse", index_type="SPARSE_INVERTED_INDEX", metric_type="BM25")
        try:
            # On a real server a read just after a write is empty without Strong consistency.
            self.client.create_collection(
                self.name,
                schema=schema,
                index_params=indexes,
                consistency_level="Strong",
                timeout=6 * TIMEOUT,
            )
        except MilvusException:
            if not self.client.has_collection(
                self.name, timeout=TIMEOUT
            ):  # else a teammate made it just now
                raise
        self.exists = True

    def _query(self, test: str, fields: list[str], **more: object) -> list[dict[str, Any]]:
        return list(
            self.client.query(self.name, test, output_fields=fields, timeout=TIMEOUT, **more)
        )

    def count(self) -> int:
        return int(
            self._query(self.mine, ["count(*)"])[0]["count(*)"]
        )  # the collection's statistics lag

    def _reconcile(self) -> None:
        """Ask the server what it holds of ours, when that is not what we think we sent."""
        keys: list[str] = []
        pages = self.client.query_iterator(
            self.name, 5000, filter=self.mine, output_fields=["key"], timeout=TIMEOUT
        )
        while page := pages.next():
            keys += [row["key"] for row in page]
        pages.close()
        self._withdraw(keep=self.name)

        def record() -> None:
            self.catalog.db.execute("DELETE FROM published")
            self.catalog.db.executemany(
                "INSERT OR IGNORE INTO published VALUES (?)", ((key[17:],) for key in keys)
            )
            self.catalog.put("collection", self.name)

        self.index.write(record)

    def _withdraw(self, keep: str = "") -> None:
        """Take this machine's rows out of the project's collections, such as those of an earlier model."""
        for name in self.client.list_collections(timeout=TIMEOUT):
            if name.startswith(self.prefix) and name != keep:
                if self.team:
                    self.client.load_collection(name, timeout=6 * TIMEOUT)
                    self.client.delete(name, filter=self.mine, timeout=TIMEOUT)
                else:
                    self.client.drop_collection(name, timeout=TIMEOUT)

    def purge(self) -> bool:
        """Remove what the markdown no longer has. True if its bytes stay until the server compacts them."""
        if (
            self.lite
        ):  # a deleted row stays in Lite's files, so the collection goes and is built again
            self._withdraw()
        elif self.exists:
            self.sync(budget=0)
        return not self.lite

    def sync(self, budget: float | None = None) -> None:
        """Make the server's rows for this machine match the markdown. Deletions are never put off."""
        deadline = time.monotonic() + (float("inf") if budget is None else budget)
        if self.catalog.get("collection") != self.name or self.count() != self.catalog.one(
            "SELECT count(*) FROM published"
        ):
            self._reconcile()
        sql = """SELECT docs.key || ':' || hash, doc FROM docs JOIN chunks ON doc = docs.id WHERE file != ?
                 AND vector NOT IN (SELECT id FROM vectors WHERE data IS NULL)"""
        wanted = dict(self.catalog.db.execute(sql, (f"{NAME}/USER.md" if self.team else "",)))
        sent = set(self.catalog.column("SELECT key FROM published"))
        gone, new = list(sent - wanted.keys()), [key for key in wanted if key not in sent]
        for n in range(0, len(gone), _BATCH):
            self.client.delete(
                self.name,
                ids=[f"{self.machine}:{key}" for key in gone[n : n + _BATCH]],
                timeout=TIMEOUT,
            )
            self._note("DELETE FROM published WHERE key = ?", gone[n : n + _BATCH])
        for n in range(0, len(new), _BATCH):
            if n and time.monotonic() > deadline:
                self.index.notices.append(
                    f"{len(new) - n} chunks are not in Milvus yet. `daybook index` sends them"
                )
                break
            with self.catalog.transaction():
                rows = [row for key in new[n : n + _BATCH] for row in self._rows(key, wanted[key])]
            self.client.upsert(self.name, rows, timeout=6 * TIMEOUT)
            self._note("INSERT OR IGNORE INTO published VALUES (?)", new[n : n + _BATCH])

    def _note(self, sql: str, keys: list[str]) -> None:
        self.index.write(lambda: self.catalog.db.executemany(sql, ((key,) for key in keys)))

    def _rows(self, key: str, number: int) -> Iterator[dict[str, Any]]:
        sql = (
            "SELECT data FROM chunks JOIN vectors ON vectors.id = vector WHERE doc = ? AND hash = ?"
        )
        if not (data := self.catalog.one(sql, number, key[17:])):
            return  # edited by another process since we looked
        document = self.catalog.document(number)
        n, chunk = next(
            (n, chunk) for n, chunk in enumerate(document.chunks) if chunk.hash == key[17:]
        )
        anchor = {"author": self.index.store.author} | {
            k: v for k, v in document.anchor.items() if k != "transcript"
        }
        meta = document._replace(anchor=anchor, chunks=[])._asdict() | {
            "lines": [chunk.start_line, chunk.end_line, n]
        }
        words = terms.extract(
            f"{chunks.searchable(document.heading, chunk.text)} {anchor.get('branch', '')}"
        )
        wing = chunks.digest(document.wing)
        values = (
            f"{self.machine}:{key}",
            document.key,
            self.machine,
            document.entry,
            chunk.hash,
            document.at[:10],
            wing,
        )
        yield dict(
            zip(_FIELDS, (*values, _paths([document.file, *document.edited])), strict=True)
        ) | {
            "text": _fit(chunk.text),
            "meta": _fit(_quoted(meta)),
            "terms": _fit(" ".join(words) or "_"),
            "dense": vectors.unpack(data).tolist(),
        }

    def candidates(
        self, vector: Matrix, words: list[str], filters: list[Filter], pool: int
    ) -> Found:
        from pymilvus import AnnSearchRequest, RRFRanker

        found: dict[str, str] = {}
        pool = min(pool, 4000)
        for where in filters:
            tests = ("day >= {}", "day <= {}", "wing == {}", "array_contains(paths, {})")
            values = (
                where.since,
                where.until,
                where.wing and chunks.digest(where.wing),
                where.file and chunks.digest(where.file)[:10],
            )
            test = " and ".join(
                text.format(_quoted(value))
                for text, value in zip(tests, values, strict=True)
                if value
            )
            common = {"output_fields": ["doc", "machine"], "timeout": TIMEOUT}
            if self.has_bm25 and words:
                requests = [
                    AnnSearchRequest([vector.tolist()], "dense", {}, pool // 2, expr=test or None),
                    AnnSearchRequest([" ".join(words)], "sparse", {}, pool, expr=test or None),
                ]
                hits = self.client.hybrid_search(
                    self.name, requests, RRFRanker(), limit=pool + pool // 2, **common
                )
            else:
                hits = self.client.search(
                    self.name, [vector.tolist()], test, limit=pool, anns_field="dense", **common
                )
            found |= {hit["entity"]["doc"]: hit["entity"]["machine"] for hit in hits[0]}
        ours = self.catalog.column(f"SELECT id FROM docs WHERE key IN ({marks(found)})", *found)
        theirs = [key for key, machine in found.items() if machine != self.machine]
        return ours, self._documents(f"doc in {_quoted(theirs)}") if theirs else []

    def entry(self, name: str) -> list[Document]:
        """Another machine's entry, by its id or a chunk's hash."""
        rows = (
            self._query(f"entry == {_quoted(name)} or hash == {_quoted(name)}", ["entry"], limit=1)
            if self.exists
            else []
        )
        return [
            document
            for row in rows
            for document, _ in self._documents(f"entry == {_quoted(row['entry'])}")
        ]

    def _documents(self, test: str) -> list[tuple[Document, Matrix]]:
        parts: dict[str, dict[int, tuple[Chunk, Any]]] = {}
        found: dict[str, Document] = {}
        for row in self._query(
            f"({test}) and machine != {_quoted(self.machine)}",
            ["hash", "text", "meta", "dense"],
            limit=16_000,
        ):
            with suppress(KeyError, TypeError, ValueError):  # a row from another version of daybook
                meta = table(row["meta"])
                start, end, n = meta.pop("lines")
                found[meta["key"]] = Document(**meta)
                parts.setdefault(meta["key"], {})[n] = (
                    Chunk(row["hash"], row["text"], start, end),
                    row["dense"],
                )
        result = []
        for key, document in found.items():
            # An entry that also came through git is ours to read, and one that we forgot stays forgotten.
            if document.entry not in self.index.forgotten and not self.catalog.find(document.entry):
                pieces, rows = zip(*(parts[key][n] for n in sorted(parts[key])), strict=True)
                result.append((document._replace(chunks=list(pieces)), unit(rows)))
        return sorted(result, key=lambda item: item[0].position)
