"""A very large index in minutes, where reading and embedding its journals would take hours.

Each entry of a real index is filed again several times, under new ids and with stand-in vectors.
The journals keep only the originals, so such a store is good for timing searches alone.
"""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from daybook.index import chunks, documents, refresh
from daybook.index.catalog import Filter
from daybook.index.document import Document
from daybook.index.documents import Reading
from daybook.index.filing import Filing
from daybook.store.store import Store
from daybook.vectors import embedders, local_vectors

_DIRECTIONS = 32  # real vectors too fill few of their dimensions, which a graph index relies on


class _StandIn:
    """Random vectors under the real model's name. A scan takes as long whatever they are."""

    batch = 1000

    def __init__(self, real: embedders.Embedder) -> None:
        self.identity = real.identity
        self._chance = np.random.default_rng(0)
        self._basis = self._chance.normal(size=(_DIRECTIONS, real.embed(["size"]).shape[1]))

    def embed(self, texts: list[str], *, query: bool = False) -> embedders.Matrix:
        return embedders.unit(self._chance.normal(size=(len(texts), _DIRECTIONS)) @ self._basis)


def multiply(project: Path, times: int) -> None:
    refresh.using(Store(project), [], partial(_multiply, times))


def _multiply(times: int, index: refresh.Index) -> None:
    catalog = index.catalog
    by_file = defaultdict(list)
    for row in catalog.newest(Filter(), catalog.totals()[0]):
        by_file[row.file].append(catalog.document(row.id))
    # One transaction, since each commit would rewrite pages all over the file.
    with catalog.db.transaction(write=True):
        for file, originals in sorted(by_file.items()):
            _file_again(index, file, originals, times)
    local_vectors.fill(index, _StandIn(embedders.load(index.store.settings)), budget=None)


def _file_again(index: refresh.Index, file: str, originals: list[Document], times: int) -> None:
    change = Filing(index.catalog.db, file)
    keywords = zip(documents.keywords(originals), documents.users_keywords(originals), strict=True)
    for original, (terms, said_terms) in zip(originals, keywords, strict=True):
        for number in range(1, times):
            change.add("copy", _copy(original, number), terms, said_terms)
    change.save(Reading(set(change.stamps()), {}, change.copies()), index.signature(file))


def _copy(original: Document, number: int) -> Document:
    """Its text differs by a number, so that it gets vectors of its own."""
    key = chunks.digest(f"{original.key} {number}")
    pieces = [
        chunk._replace(hash=chunks.digest(key + chunk.hash), text=f"{chunk.text} {number}")
        for chunk in original.chunks
    ]
    thread = f"{original.thread}-{number}"
    return original._replace(key=key, name=key, fingerprint=key, thread=thread, chunks=pieces)
