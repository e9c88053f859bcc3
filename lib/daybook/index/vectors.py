"""The local vectors: embedding the backlog, and an exact scan in blocks.

A vector is stored as a float32 scale and one int8 for each dimension.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial

import numpy as np
from numpy.typing import NDArray

from daybook.common import files
from daybook.errors import BusyError
from daybook.index import chunks
from daybook.index.catalog import Catalog, DamagedError, Filter
from daybook.index.embedders import Embedder, Matrix
from daybook.index.models import ModelError
from daybook.index.refresh import Index

_BLOCK = 2048


def pack(vector: Matrix) -> bytes:
    scale = np.float32(max(float(np.abs(vector).max()), 1e-9) / 127)
    return bytes(scale.tobytes() + np.rint(vector / scale).astype(np.int8).tobytes())


def _split(blobs: Iterable[bytes], size: int) -> tuple[Matrix, Matrix]:
    rows = np.frombuffer(
        b"".join(blobs), dtype=np.dtype([("scale", "<f4"), ("values", "i1", (size,))])
    )
    if not np.all((rows["scale"] > 0) & (rows["scale"] < 0.01)):
        raise DamagedError("it holds a vector that is not of unit length")
    return rows["values"].astype(np.float32), rows["scale"]


def unpack(blob: bytes) -> Matrix:
    values, scales = _split([blob], len(blob) - 4)
    return np.asarray(values[0] * scales[0])


def _cosines(blobs: Iterable[bytes], query: Matrix) -> Matrix:
    values, scales = _split(blobs, len(query))
    return np.asarray(
        np.einsum("ij,j->i", values, query) * scales
    )  # too small a job for BLAS and its threads


def adopt(index: Index, embedder: Embedder) -> None:
    """Another model's vectors all go at once, so two are never mixed."""

    def switch() -> None:
        index.catalog.db.execute("UPDATE vectors SET data = NULL WHERE data IS NOT NULL")
        index.catalog.put("model", embedder.identity)

    if index.catalog.get("model") != embedder.identity:
        index.write(switch)


def _save(catalog: Catalog, identity: str, rows: list[tuple[bytes, str]]) -> None:
    if catalog.get("model") != identity:
        raise ModelError(
            "another process changed the embedding model. Use the same settings for both"
        )
    catalog.db.executemany("UPDATE vectors SET data = ? WHERE key = ?", rows)


def fill(
    index: Index,
    embedder: Embedder,
    budget: float | None,
    progress: Callable[[int], object] | None = None,
) -> int:
    """Embed the backlog, newest first, for `budget` seconds. Returns how many chunks it did."""
    adopt(index, embedder)
    if budget == 0 or not index.catalog.backlog():
        return 0
    start, done = time.monotonic(), 0
    sql = """SELECT vectors.key, docs.heading, chunks.text FROM vectors INDEXED BY vectors_backlog
             CROSS JOIN chunks ON chunks.id = (SELECT id FROM chunks WHERE vector = vectors.id)
             CROSS JOIN docs ON docs.id = chunks.doc WHERE data IS NULL ORDER BY vectors.id DESC LIMIT ?"""
    with ExitStack() as stack:
        try:
            if index.catalog.path:
                stack.enter_context(
                    files.lock(
                        index.store.folder.path("index/embedding.lock"),
                        3600 if budget is None else 0,
                    )
                )
        except BusyError:
            return 0  # another process is at it
        except OSError:
            pass  # read-only: the vectors go to a copy in memory
        # The first batch is small, to learn the speed before much of a budget is spent.
        size = embedder.batch if budget is None else 4
        while rows := index.catalog.db.execute(sql, (size,)).fetchall():
            began = time.monotonic()
            vectors = embedder.embed(
                [chunks.searchable(heading, text) for _, heading, text in rows]
            )
            packed = [(pack(vector), row[0]) for vector, row in zip(vectors, rows, strict=True)]
            index.write(partial(_save, index.catalog, embedder.identity, packed))
            done += len(rows)
            if progress:
                progress(len(rows))
            now = time.monotonic()
            left = 1.5 if budget is None else min(start + budget - now, 1.5)
            if (
                size := min(
                    int(left * len(rows) / max(now - began, 1e-3)),
                    4 * len(rows),
                    16 * embedder.batch,
                )
            ) < 1:
                if budget is not None:
                    break
                size = 1
    index.record()
    return done


class Scan:
    """The cosine of a query with every stored vector, or with the first `limit`."""

    def __init__(self, catalog: Catalog, query: Matrix, limit: int = -1) -> None:
        self.catalog = catalog
        blocks = list(self._blocks(query, limit)) or [
            (np.zeros(0, np.int64), np.zeros(0, np.float32))
        ]
        self.ids, self.scores = (np.concatenate(parts) for parts in zip(*blocks, strict=True))

    def _blocks(self, query: Matrix, limit: int) -> Iterator[tuple[NDArray[np.int64], Matrix]]:
        cursor = self.catalog.db.execute(
            "SELECT id, data FROM vectors WHERE data IS NOT NULL LIMIT ?", (limit,)
        )
        while rows := cursor.fetchmany(_BLOCK):
            ids, blobs = zip(*rows, strict=True)
            yield np.array(ids, np.int64), _cosines(blobs, query)

    def typical(self) -> float:
        """The cosine of an unrelated text. Models differ widely in it."""
        return float(np.sort(self.scores)[:-1].mean()) if len(self.scores) > 2 else 0.0

    def nearest(self, where: Filter, limit: int) -> list[int]:
        """The documents of the nearest chunks."""
        ids, scores = self.ids, self.scores
        test, values = where.sql()
        if values:
            allowed = self.catalog.column(
                f"SELECT vector FROM docs JOIN chunks ON doc = docs.id WHERE {test}", *values
            )
            keep = np.isin(ids, allowed)
            ids, scores = ids[keep], scores[keep]
        best = ",".join(map(str, ids[np.argsort(-scores)[:limit]]))
        # One text can stand in thousands of entries. Its newest few are enough.
        sql = f"""SELECT doc FROM (SELECT doc, row_number() OVER (PARTITION BY vector ORDER BY at DESC) AS n
                  FROM chunks CROSS JOIN docs ON docs.id = doc WHERE vector IN ({best}) AND {test}) WHERE n <= 10"""
        return self.catalog.column(sql, *values)


def closeness(catalog: Catalog, query: Matrix, docs: list[int]) -> dict[int, dict[str, float]]:
    """For each document, the cosine of each chunk that has a vector, by chunk hash."""
    sql = f"""SELECT doc, hash, data FROM chunks JOIN vectors ON vectors.id = vector
              WHERE doc IN ({",".join(map(str, docs))}) AND data IS NOT NULL"""
    rows = catalog.db.execute(sql).fetchall()
    found: dict[int, dict[str, float]] = {}
    for (doc, name, _), score in zip(
        rows, _cosines((row[2] for row in rows), query).tolist(), strict=True
    ):
        found.setdefault(doc, {})[name] = score
    return found
