"""Layer one: gather candidates by keyword and by meaning, rank them, and describe the best."""

import os
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from daybook.errors import DaybookError, explain
from daybook.index import terms
from daybook.index.catalog import Filter, Row
from daybook.index.chunks import Chunk
from daybook.index.documents import Document
from daybook.index.refresh import Index
from daybook.recall import ranking
from daybook.recall.query import Query
from daybook.recall.ranking import Dense, Weights
from daybook.store import sources

if TYPE_CHECKING:
    from daybook.recall.semantic import Semantic

POOL = 200  # candidates by keyword; half as many come by meaning
_POSTINGS = 4000


class Hit(NamedTuple):
    id: str
    chunk_hash: str
    content: str
    source: str
    heading: str
    start_line: int
    end_line: int
    score: float
    date: str
    session: str
    turn: str
    wing: str
    match: str  # "strong" or "weak"
    flags: list[str]
    author: str
    host: str
    branch: str
    superseded_by: str


class Options(NamedTuple):
    today: date
    top_k: int = 5
    where: Filter = Filter()
    mode: str = "hybrid"
    fusion: str = "context"
    rerank: bool = False
    weights: Weights = Weights()


class Search:
    """One query against one index."""

    def __init__(self, index: Index, text: str, options: Options) -> None:
        self.index, self.catalog, self.options = index, index.catalog, options
        total, length = self.catalog.totals()
        self.average = length / total if total else 0.0
        self.query = Query(text, options.today, total, self.catalog.frequency)
        self.semantic: Semantic | None = None
        self.dense = Dense({}, 0.0)
        self.matches: dict[int, ranking.Match] = {}
        self.scores: dict[int, float] = {}
        self._inherited: set[str] = set()  # entries that replaced a strong hit
        self.elsewhere: dict[
            int, Document
        ] = {}  # teammates' entries from a shared server, under negative ids

    def hits(self) -> list[Hit]:
        if (
            self.options.mode != "keyword"
            and self.index.store.settings.embedding.provider != "none"
        ):
            self._prepare_meaning()
        elif self.options.mode == "dense":
            self.index.notices.append("keyword search only: embedding.provider is none")
        with self.catalog.transaction():
            rows = self._of_period() if self.query.only_time else self._best()
            successors = self.catalog.successors()
            for document in self.elsewhere.values():
                successors.setdefault(document.anchor.get("replaces", ""), document.entry)
            rows = self._after_successors(rows, successors)[: self.options.top_k]
            hits = [self._hit(row, successors.get(row.entry, "")) for row in rows]
        # Rules that move a hit leave its score behind, and callers expect scores to fall down the list.
        falling = sorted((hit.score for hit in hits), reverse=True)
        return [hit._replace(score=score) for hit, score in zip(hits, falling, strict=True)]

    def _prepare_meaning(self) -> None:
        settings = self.index.store.settings
        if not settings.milvus.team and (self.query.only_time or not self.query.total):
            return
        try:
            from daybook.recall.semantic import Semantic

            self.semantic = Semantic(
                self.index, self.query, self._filters(), self._pool(), self.options.mode
            )
            self.elsewhere = self.semantic.elsewhere
        except (ImportError, DaybookError) as error:
            self.index.notices.append(f"keyword search only: {explain(error)}")

    def _pool(self) -> int:
        return max(POOL, 2 * self.options.top_k)

    def _filters(self) -> list[Filter]:
        """The caller's filter, then the same within the period that the query names."""
        where, period = self.options.where, self.query.period
        if not period:
            return [where]
        since, until = (
            max(where.since, str(period.first)),
            min(where.until or "9999", str(period.last)),
        )
        return [where, where._replace(since=since, until=until)]

    def _of_period(self) -> list[Row]:
        """Each conversation's first turn, newest first, then each one's second, and so on."""
        where = self._filters()[-1]
        test, values = where.sql()
        dated = "(turn OR length(at) > 10 OR instr(file, substr(at, 1, 10)))"  # not a note that was merely saved then
        rows = self.catalog.rows(
            f"{test} AND {dated} ORDER BY position, at DESC LIMIT ?", *values, self._pool()
        )
        rows += [
            row
            for row in (self.semantic.foreign if self.semantic else [])
            if where.since <= row.at[:10] <= where.until
        ]
        rows.sort(key=lambda row: row.at, reverse=True)
        rows = list({row.entry: row for row in sorted(rows, key=lambda row: row.position)}.values())
        self.scores = {row.id: 1.0 for row in rows}
        return rows

    def ranked(self) -> Iterator[Row]:
        query, options, weights = self.query, self.options, self.options.weights
        by_meaning = options.mode == "dense" and self.semantic
        ids = set(self.semantic.nearest() if self.semantic else [])
        for where in [] if by_meaning else self._filters():
            # A filter can exclude every entry that has the rare terms, so then all terms are tried.
            words = query.selective(
                _POSTINGS if where == Filter() else query.total * len(query.counts)
            )
            ids.update(self.catalog.matching(words, where, self._pool()))
        rows = [
            row
            for row in self.catalog.rows_by_id(ids, options.where)
            if row.file not in self.index.stale
        ]
        if self.semantic:
            self.dense = self.semantic.score([row.id for row in rows])
            rows += self.semantic.foreign
        if not rows:
            return iter([])
        average = self.average or sum(row.terms.count(" ") for row in rows) / len(rows)
        self.matches = {row.id: ranking.match(query, row.terms, average, weights) for row in rows}
        settings = self.index.store.settings
        if by_meaning:
            scores = {row.id: self.dense.cosines.get(row.id, 0) for row in rows}
        elif options.fusion == "rrf":
            scores = ranking.rrf(self.matches, self.dense)
        elif options.fusion == "weighted":
            keyword, meaning = settings.search.keyword_weight, settings.search.dense_weight
            scores = ranking.weighted(
                self.matches, self.dense, keyword if self.dense.cosines else 1, meaning
            )
        else:
            scores = ranking.context(rows, self.matches, self.dense, average, weights)
        self.scores = ranking.with_time(scores, rows, query.period, weights)
        if options.rerank:
            self._rerank(rows)
        return ranking.order(rows, self.scores, self.matches, query)

    def _rerank(self, rows: list[Row]) -> None:
        try:
            from daybook.recall import rerank

            head = sorted(rows, key=lambda row: -self.scores[row.id])[: rerank.HEAD]
            texts = {row.id: self._chunk(row, self._document(row)).text for row in head}
            self.scores |= rerank.rescore(
                self.index.store.settings, self.semantic, self.query, texts, self.scores
            )
        except (ImportError, DaybookError) as error:
            self.index.notices.append(f"not reranked: {explain(error)}")

    def _best(self) -> list[Row]:
        return list(islice(self.ranked(), self.options.top_k))

    def _after_successors(self, rows: list[Row], successors: dict[str, str]) -> list[Row]:
        """Put each replaced entry directly below what replaced it, whether or not that matched."""
        placed: dict[str, Row] = {}
        for row in rows:
            chain = [row]
            while (name := successors.get(chain[-1].entry)) and all(
                name != link.entry for link in chain
            ):
                test, values = self.options.where.sql()
                found = [r for r in rows if r.entry == name] or self.catalog.rows(
                    f"entry = ? AND {test}", name, *values
                )
                if not found:
                    break
                self.scores.setdefault(found[0].id, self.scores[row.id])
                chain.append(found[0])
            for link in reversed(chain):
                placed.setdefault(link.entry, link)
                if self.is_strong(row) and link is not row:
                    self._inherited.add(link.entry)
        return list(placed.values())

    def is_strong(self, row: Row) -> bool:
        if self.query.only_time or row.entry in self._inherited:
            return True
        return row.id in self.matches and ranking.is_strong(
            self.query, row, self.matches[row.id], self.dense
        )

    def _document(self, row: Row) -> Document:
        return self.elsewhere.get(row.id) or self.catalog.document(row.id)

    def _chunk(self, row: Row, document: Document) -> Chunk:
        """The part of a long entry that matches best."""
        if len(document.chunks) == 1:
            return document.chunks[0]
        cosines = self.semantic.chunks.get(row.id, {}) if self.semantic else {}
        held = terms.stem([terms.words(chunk.text) for chunk in document.chunks])
        whole = sum(self.query.weights.values()) or 1

        def worth(n: int) -> float:
            return sum(self.query.weights.get(t, 0) for t in set(held[n])) / whole + cosines.get(
                document.chunks[n].hash, 0
            )

        return document.chunks[max(range(len(held)), key=worth)]

    def _hit(self, row: Row, successor: str) -> Hit:
        store, document = self.index.store, self._document(row)
        chunk, anchor = self._chunk(row, document), document.anchor
        flags = ["superseded"] * bool(successor)
        if row.id in self.elsewhere:
            flags.append("remote")
        else:
            gone = [
                path
                for path in document.edited
                if not os.path.lexists(store.project.worktree / os.path.expanduser(path))
            ]
            flags += [f"file-gone:{path}" for path in gone if not os.path.isabs(path)]
        branch = anchor.get("branch", "")
        if branch and branch != (
            store.project.repository.head()[0] if store.project.repository else branch
        ):
            flags.append(f"branch:{branch}")
        return Hit(
            id=document.entry,
            chunk_hash=chunk.hash,
            content=chunk.text,
            source=sources.shown(store, document.file),
            heading=document.heading,
            start_line=chunk.start_line,
            end_line=chunk.end_line,
            score=round(self.scores[row.id], 4),
            date=document.at[:10],
            session=anchor.get("session", ""),
            turn=anchor.get("turn", ""),
            wing=document.wing,
            match="strong" if self.is_strong(row) else "weak",
            flags=flags,
            author=anchor.get("author") or document.wing or anchor.get("host", ""),
            host=anchor.get("host", ""),
            branch=branch,
            superseded_by=successor,
        )
