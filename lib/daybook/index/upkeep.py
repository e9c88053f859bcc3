"""The slow work that no search waits for: `daybook index`, and the same in the background."""

import time
from collections.abc import Callable
from typing import Any

from daybook.errors import DaybookError, explain
from daybook.index import models
from daybook.index.refresh import Index

Progress = Callable[[int, int], object]  # chunks just done, of how many in all


def _redo(index: Index) -> None:
    """Have every file read and embedded again. Each is swapped in whole, so a search meanwhile never finds it empty."""

    def expire() -> None:
        index.catalog.db.execute("INSERT INTO fts(fts) VALUES ('rebuild')")
        index.catalog.db.execute("UPDATE files SET signature = ''")
        index.catalog.db.execute("UPDATE vectors SET data = NULL")
        index.catalog.put("collection", "")

    index.write(expire)
    index.update()


def embed(index: Index, budget: float | None, progress: Progress | None = None) -> int:
    """Work on the backlog. With no budget it also downloads the models and brings Milvus up to date."""
    from daybook.index import embedders, vectors

    settings = index.store.settings
    embedder = embedders.load(settings, download=budget is None)
    vectors.adopt(index, embedder)
    total = index.catalog.backlog()
    done = vectors.fill(
        index, embedder, budget, progress and (lambda count: progress(count, total))
    )
    if budget is None and settings.reranker.model:
        models.fetch(models.Model(settings.reranker.model))
    if budget is None and settings.milvus.uri and index.catalog.path:
        from daybook.index import milvus

        milvus.using(
            index, embedder.identity, len(embedder.embed(["size"])[0]), lambda shadow: shadow.sync()
        )
    return done


def build(index: Index, force: bool, progress: Progress | None) -> dict[str, Any]:
    start, store = time.monotonic(), index.store
    if force:
        _redo(index)
    index.catalog.check()
    index.write(lambda: index.catalog.drop_unused(index.catalog.column("SELECT id FROM vectors")))
    embedded, problem = 0, ""
    if store.settings.embedding.provider != "none":
        try:
            embedded = embed(index, None, progress)
        except (ImportError, DaybookError) as error:
            problem = f"keywords are indexed, but: {explain(error)}"
    if index.sources and not index.catalog.path:
        problem = f"the index in {store.root} is read-only, full or busy, so nothing was saved. Fix that and try again"
    index.record()
    return counts(index) | {
        "embedded": embedded,
        "seconds": round(time.monotonic() - start, 2),
        "problem": problem,
    }


def counts(index: Index) -> dict[str, Any]:
    return {
        "files": index.catalog.one("SELECT count(*) FROM files"),
        "entries": index.catalog.one("SELECT count(DISTINCT entry) FROM docs"),
        "chunks": index.catalog.one("SELECT count(*) FROM chunks"),
        "backlog": index.catalog.backlog(),
        "failed": index.failed(),
    }
