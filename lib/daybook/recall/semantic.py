"""The part of a search that needs the packages: embedding the query, and finding what lies near it."""

from daybook.index import documents, embedders, models, vectors
from daybook.index.catalog import Filter, Row
from daybook.index.documents import Document
from daybook.index.refresh import Index
from daybook.recall.query import Query
from daybook.recall.ranking import Dense


class Semantic:
    def __init__(
        self, index: Index, query: Query, filters: list[Filter], pool: int, mode: str
    ) -> None:
        """Does all that writes, or waits on the network, so that ranking can then read one snapshot."""
        self.index, self.filters, self.pool = index, filters, pool
        settings = index.store.settings
        self.embedder = embedders.load(settings)
        self.vector = embedders.query_vector(self.embedder, query.text or "?", query.emphasis)
        vectors.fill(index, self.embedder, settings.index.budget)
        if backlog := index.catalog.backlog():
            index.notices.append(
                f"{backlog} chunks are not embedded yet, and match by keyword only. `daybook index` finishes them"
            )
        self.chunks: dict[int, dict[str, float]] = {}
        self.foreign: list[Row] = []
        self.elsewhere: dict[int, Document] = {}
        self._from_milvus: list[int] | None = None
        self._typical = 0.0
        english_only = (
            settings.embedding.provider == "local"
            and models.chosen(settings).name == models.DEFAULT
        )
        self._sure = not (
            english_only and any(ord(letter) > 0x2FF and letter.isalpha() for letter in query.text)
        )
        if settings.milvus.uri:
            self._ask_milvus(query, mode)

    def _ask_milvus(self, query: Query, mode: str) -> None:
        from daybook.index import milvus
        from daybook.index.shadow import Found, Shadow

        def ask(shadow: Shadow) -> Found:
            shadow.sync(self.index.store.settings.index.budget * 5)
            return shadow.candidates(
                self.vector, [] if mode == "dense" else list(query.idf), self.filters, self.pool
            )

        self._from_milvus, theirs = milvus.using(
            self.index, self.embedder.identity, len(self.vector), ask
        )
        found = [document for document, _ in theirs]
        for n, ((document, rows), text) in enumerate(
            zip(theirs, documents.keywords(found), strict=True), 1
        ):
            self.elsewhere[-n] = document
            self.chunks[-n] = dict(
                zip((c.hash for c in document.chunks), (rows @ self.vector).tolist(), strict=True)
            )
            turn = "session" in document.anchor
            self.foreign.append(
                Row(
                    -n,
                    document.file,
                    document.entry,
                    document.at,
                    document.thread,
                    document.position,
                    turn,
                    text,
                )
            )
        # Term statistics are this machine's, with the teammates' candidates added.
        query.total += len(self.foreign)
        for term in query.counts:
            query.counts[term] += sum(f" {term} " in row.terms for row in self.foreign)
        query.weigh()

    def nearest(self) -> list[int]:
        catalog = self.index.catalog
        if catalog.get("model") != self.embedder.identity:  # changed by another process just now
            return []
        scan = vectors.Scan(catalog, self.vector, -1 if self._from_milvus is None else 2000)
        self._typical = scan.typical()
        if self._from_milvus is not None:
            return self._from_milvus
        return [doc for where in self.filters for doc in scan.nearest(where, self.pool // 2)]

    def score(self, docs: list[int]) -> Dense:
        if self.index.catalog.get("model") == self.embedder.identity:
            self.chunks |= vectors.closeness(self.index.catalog, self.vector, docs)
        return Dense(
            {doc: max(found.values()) for doc, found in self.chunks.items()},
            self._typical,
            self._sure,
        )
