"""The local vectors: embedding the backlog, and an exact scan in blocks.

A vector is stored as a float32 scale and one int8 for each dimension.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daybook.common import files
from daybook.errors import BusyError
from daybook.index import chunks
from daybook.index.catalog import Catalog, Filter, condition
from daybook.index.database import LISTED, DamagedError, listed
from daybook.index.refresh import Index
from daybook.vectors.embedders import Embedder, Matrix, unit
from daybook.vectors.models import ModelError

_BLOCK = 2048  # vectors that are scanned at once
_SCALE_BYTES = 4
_LARGEST_INT8 = 127
_LARGEST_SCALE = 0.01  # no component of a unit vector is over 1
_COPIES = 10  # one text can stand in thousands of entries, and its newest few are enough

_FIRST_BATCH = 4  # small, to learn the speed before much of a budget is spent
_BATCH_SECONDS = 1.5
_BATCH_GROWTH = 4
_LARGEST_BATCH = 16  # times the embedder's own
_LOCK_WAIT = 3600  # seconds, for a run with no budget


def pack(vector: Matrix) -> bytes:
    scale = np.float32(max(float(np.abs(vector).max()), 1e-9) / _LARGEST_INT8)
    return bytes(scale.tobytes() + np.rint(vector / scale).astype(np.int8).tobytes())


def _split(data: bytes, count: int, size: int) -> tuple[NDArray[np.int8], Matrix]:
    """The values and the scales of `count` packed vectors."""
    if len(data) != count * (_SCALE_BYTES + size):
        raise DamagedError("it holds a vector of another size")
    rows = np.frombuffer(data, dtype=np.dtype([("scale", "<f4"), ("values", "i1", (size,))]))
    if not np.all((rows["scale"] > 0) & (rows["scale"] < _LARGEST_SCALE)):
        raise DamagedError("it holds a vector that is not of unit length")
    return rows["values"], rows["scale"]


def unpack(blob: bytes) -> Matrix:
    values, scales = _split(blob, 1, len(blob) - _SCALE_BYTES)
    return np.asarray(values[0] * scales[0])


def _cosines(data: bytes, count: int, query: Matrix) -> Matrix:
    values, scales = _split(data, count, len(query))
    # Not `@`, which would first copy all the values as floats.
    return np.asarray(np.einsum("ij,j->i", values, query) * scales)


def _adopt(catalog: Catalog, identity: str) -> None:
    """Another model's vectors all go at once, so two are never mixed."""
    catalog.db.run("UPDATE vectors SET data = NULL WHERE data IS NOT NULL")
    catalog.db.put("model", identity)


def _save(catalog: Catalog, identity: str, rows: list[tuple[bytes, str]]) -> None:
    if catalog.model() != identity:
        problem = "another process changed the embedding model"
        raise ModelError(f"{problem}. Use the same settings for both")
    catalog.db.run_each("UPDATE vectors SET data = ? WHERE key = ?", rows)


def _newest_first(catalog: Catalog) -> list[int]:
    """The backlog, by the dates of its entries. An old conversation may be imported last."""
    sql = """SELECT vectors.id FROM vectors INDEXED BY vectors_backlog
             CROSS JOIN chunks ON vector = vectors.id CROSS JOIN docs ON docs.id = doc
             WHERE data IS NULL ORDER BY at DESC, vectors.id DESC"""
    return list(dict.fromkeys(catalog.db.column(sql)))


def _embed_batch(index: Index, embedder: Embedder, ids: list[int]) -> int:
    sql = f"""SELECT vectors.key, docs.heading, chunks.text FROM vectors
              CROSS JOIN chunks ON chunks.id = (SELECT id FROM chunks WHERE vector = vectors.id)
              CROSS JOIN docs ON docs.id = chunks.doc
              WHERE vectors.id IN {LISTED} AND data IS NULL"""
    rows = index.catalog.db.run(sql, listed(ids))
    texts = {key: chunks.searchable(heading, text) for key, heading, text in rows}
    if texts:
        vectors = embedder.embed(list(texts.values()))
        packed = list(zip(map(pack, vectors), texts, strict=True))
        index.write(partial(_save, index.catalog, embedder.identity, packed))
    return len(texts)


def _embed_backlog(
    index: Index, embedder: Embedder, budget: float | None, advance: Callable[[int], object]
) -> int:
    waiting = iter(_newest_first(index.catalog))
    start = began = time.monotonic()
    size = embedder.batch if budget is None else _FIRST_BATCH
    done = 0
    while size >= 1 and (batch := list(islice(waiting, size))):
        done += _embed_batch(index, embedder, batch)
        count = len(batch)
        advance(count)
        now = time.monotonic()
        speed = count / max(now - began, 1e-3)
        if budget is None:
            affordable = max(int(speed * _BATCH_SECONDS), 1)
        else:
            affordable = int(speed * min(start + budget - now, _BATCH_SECONDS))
        size = min(affordable, _BATCH_GROWTH * count, _LARGEST_BATCH * embedder.batch)
        began = now
    return done


def fill(
    index: Index,
    embedder: Embedder,
    budget: float | None,
    progress: Callable[[int, int], object] | None = None,
) -> int:
    """Embed the backlog, newest first, for `budget` seconds. Returns how many chunks it did."""
    if index.catalog.model() != embedder.identity:
        index.write(partial(_adopt, index.catalog, embedder.identity))
    total = index.catalog.backlog()
    if budget == 0 or not total:
        return 0

    def advance(count: int) -> None:
        if progress:
            progress(count, total)

    with ExitStack() as stack:
        try:
            if index.catalog.path:
                path = index.store.folder.path("index/embedding.lock")
                stack.enter_context(files.lock(path, _LOCK_WAIT if budget is None else 0))
        except BusyError:
            return 0  # another process is at it
        except OSError:
            pass  # read-only: the vectors go to a copy in memory
        done = _embed_backlog(index, embedder, budget, advance)
    index.record()
    return done


def _blocks(catalog: Catalog) -> Iterator[tuple[NDArray[np.int64], bytes]]:
    """All the vectors and their ids. SQLite joins them sooner than Python can take each row."""
    sql = """SELECT max(id), group_concat(id), CAST(group_concat(data, '') AS BLOB) FROM (
                 SELECT id, data FROM vectors WHERE id > ? AND data IS NOT NULL ORDER BY id LIMIT ?
             )"""
    last = 0
    while True:
        last, ids, data = catalog.db.run(sql, last, _BLOCK).fetchone()
        if not ids:
            return
        yield np.fromstring(ids, np.int64, sep=","), data or b""


class Scan:
    """The cosine of a query with every stored vector, or with a sample of them."""

    def __init__(self, catalog: Catalog, query: Matrix, *, is_sample: bool = False) -> None:
        self._db = catalog.db
        all_ids, all_scores = [np.zeros(0, np.int64)], [np.zeros(0, np.float32)]
        for ids, data in _blocks(catalog):
            all_ids.append(ids)
            all_scores.append(_cosines(data, len(ids), query))
            if is_sample:
                break
        self._ids, self._scores = np.concatenate(all_ids), np.concatenate(all_scores)

    def typical(self) -> float:
        """The cosine of an unrelated text. Models differ widely in it."""
        others = np.sort(self._scores)[:-1]
        return float(others.mean()) if len(others) > 1 else 0.0

    def nearest(self, where: Filter, limit: int) -> list[int]:
        """The documents of the nearest chunks."""
        ids, scores = self._ids, self._scores
        test, values = condition(where)
        if where.narrows:
            sql = f"SELECT vector FROM docs JOIN chunks ON doc = docs.id WHERE NOT cut AND {test}"
            allowed = np.isin(ids, self._db.column(sql, *values))
            ids, scores = ids[allowed], scores[allowed]
        best = ids[np.argsort(-scores)[:limit]].tolist()
        sql = f"""SELECT doc FROM (
                      SELECT doc, row_number() OVER (PARTITION BY vector ORDER BY at DESC) AS n
                      FROM chunks CROSS JOIN docs ON docs.id = doc
                      WHERE vector IN {LISTED} AND {test}
                  ) WHERE n <= {_COPIES}"""
        return self._db.column(sql, listed(best), *values)


class Closeness(NamedTuple):
    """The cosines of a query with one document."""

    chunks: dict[str, float]  # in order, by hash
    whole: float  # with the mean of its chunks

    @classmethod
    def of(cls, hashes: list[str], rows: Matrix, query: Matrix) -> "Closeness":
        cosines = (rows @ query).tolist()
        whole = cosines[0] if len(rows) == 1 else float(unit(rows.sum(axis=0)) @ query)
        return cls(dict(zip(hashes, cosines, strict=True)), whole)


def closeness(catalog: Catalog, query: Matrix, docs: list[int]) -> dict[int, Closeness]:
    """For each document, by those of its chunks that have a vector."""
    sql = f"""SELECT doc, hash, data FROM chunks JOIN vectors ON vectors.id = vector
              WHERE doc IN {LISTED} AND data IS NOT NULL ORDER BY doc, chunks.id"""
    rows = catalog.db.run(sql, listed(docs)).fetchall()
    values, scales = _split(b"".join(data for _, _, data in rows), len(rows), len(query))
    matrix = values * scales[:, np.newaxis]
    found = {}
    start = 0
    for doc, group in groupby(rows, key=lambda row: row[0]):
        hashes = [name for _, name, _ in group]
        found[doc] = Closeness.of(hashes, matrix[start : start + len(hashes)], query)
        start += len(hashes)
    return found
