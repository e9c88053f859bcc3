"""The one way from a cue to ranked entries: gather candidates, score them, and order the best."""

import os
from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from daybook.errors import DaybookError, explain
from daybook.index import user_text
from daybook.index.catalog import Filter, Row
from daybook.index.chunks import Chunk
from daybook.index.documents import Document
from daybook.index.refresh import Index
from daybook.search import ranking
from daybook.search.cues import Cue
from daybook.search.excerpt import terms_held
from daybook.search.fusion import Weights
from daybook.search.query import Query
from daybook.search.ranking import Dense, Match

if TYPE_CHECKING:
    from daybook.search.semantic import Semantic

_POOL = 200  # candidates by keyword; half as many come by meaning
_POSTINGS = 4000  # about how many documents the terms that select candidates may match
_STRONG_IN_CUT_TEXT = 0.85  # coverage; cut text has no vector to show that a match is not chance
_MAY_WAIT = 30  # chunks with no vector, for which no search loads the model: a dozen turns


class Where(NamedTuple):
    memory: Index
    filter: Filter = Filter()


class Retrievers(NamedTuple):
    mode: str = "auto"  # or "hybrid", "keyword" or "dense"
    fusion: str = "context"
    rerank: bool = False
    weights: Weights = Weights()


class Result(NamedTuple):
    document: Document
    score: float
    coverage: float  # the share of the cue's words that it holds, or that what it replaced holds
    is_strong: bool
    is_remote: bool  # a teammate's, from a shared server
    successor: str  # the entry that replaces it
    query: Query
    cosines: Mapping[str, float]  # by chunk hash

    def best_chunk(self) -> Chunk:
        return _best_chunk(self.document, self.query, self.cosines)


class _Ranked(NamedTuple):
    row: Row
    score: float
    coverage: float
    is_strong: bool


class _Run:
    """What the steps of one recall share."""

    def __init__(self, cue: Cue, where: Where, retrievers: Retrievers, query: Query) -> None:
        self.cue = cue
        self.where = where
        self.retrievers = retrievers
        self.query = query
        self.semantic: Semantic | None = None
        # What was done to see whether keywords suffice is not done again.
        self.by_keyword: dict[str, list[Row]] = {}  # by the catalog's revision
        self.matches: dict[float, dict[str, Match]] = {}  # by the average length, then by terms

    def document(self, row: Row) -> Document:
        index = self.where.memory
        document = self.remote().get(row.id) or index.catalog.document(row.id)
        if not self.where.filter.from_user:
            return document
        size = index.store.settings.index.chunk_size
        return document._replace(chunks=user_text.in_place_of(document.chunks, document.said, size))

    def remote(self) -> Mapping[int, Document]:
        return self.semantic.remote if self.semantic else {}

    def remote_rows(self) -> list[Row]:
        return self.semantic.remote_rows if self.semantic else []

    @property
    def by_meaning_alone(self) -> bool:
        return self.retrievers.mode == "dense" and bool(self.semantic)


class Pool(NamedTuple):
    """The candidates for a subject, and how each matches."""

    rows: list[Row]
    matches: dict[int, Match]
    dense: Dense
    average: float  # the length of a document


def recall(cue: Cue, where: Where, retrievers: Retrievers) -> list[Result]:
    """The best `cue.limit` entries, best first, with what replaced an entry just above it."""
    catalog = where.memory.catalog
    query = _query(cue, where)
    if cue.needs_subject and (query.only_time or not query.has_subject):
        return []
    run = _start(cue, where, retrievers, query)
    with catalog.snapshot():
        best = _of_period(run) if query.only_time else _of_subject(run)
        successors = catalog.successors()
        for document in run.remote().values():
            successors.setdefault(document.anchor.replaces, document.entry)
        placed = _below_successors(best, successors, where)
        return [_result(run, item, successors) for item in placed]


def candidates(cue: Cue, where: Where, retrievers: Retrievers) -> tuple[Query, Pool]:
    """What `recall` would put in order. The tuning tries its weights on these."""
    run = _start(cue, where, retrievers, _query(cue, where))
    return run.query, _gather(run)


def _query(cue: Cue, where: Where) -> Query:
    catalog = where.memory.catalog
    total, _ = catalog.totals()
    return Query(cue.text, cue.today, total, partial(catalog.frequency, where=where.filter))


def _start(cue: Cue, where: Where, retrievers: Retrievers, query: Query) -> _Run:
    """Do all that may write or wait on the network, so that ranking can read one snapshot."""
    run = _Run(cue, where, retrievers, query)
    if _keywords_suffice(run):
        _catch_up(where.memory)
    else:
        run.semantic = _semantic(cue, where, retrievers.mode, query)
    return run


def _keywords_suffice(run: _Run) -> bool:
    """Loading the model is most of a search, so the default first tries to do without."""
    retrievers, settings = run.retrievers, run.where.memory.store.settings
    # Whoever chose another fusion, reranking or Milvus wants what needs the model.
    is_default = retrievers.mode == "auto" and retrievers.fusion == "context"
    if not is_default or retrievers.rerank or settings.milvus.uri or run.query.only_time:
        return False
    with run.where.memory.catalog.snapshot():
        matches = _gather(run).matches
        if not matches:
            return False
        best = max(matches, key=lambda key: matches[key].words)
        if not ranking.is_sure(run.query, matches[best]):
            return False
        return not _is_doubtful(run.where.memory.catalog.document(best), matches[best].coverage)


def _is_doubtful(document: Document, coverage: float) -> bool:
    return document.is_cut and coverage < _STRONG_IN_CUT_TEXT


def _catch_up(index: Index) -> None:
    """Keep the vectors from falling far behind while no search needs them."""
    if index.store.settings.embedding.provider == "none":
        return
    if index.catalog.model() and index.catalog.backlog() <= _MAY_WAIT:
        return
    if not index.catalog.path or not os.access(index.catalog.path, os.W_OK):
        return  # they could not be kept
    try:
        from daybook.search import semantic  # needs the packages

        semantic.catch_up(index)
    except (ImportError, DaybookError) as error:
        index.notices.append(f"keyword search only: {explain(error)}")


def _pool(cue: Cue) -> int:
    return max(_POOL, 2 * cue.limit)


def _filters(given: Filter, query: Query) -> list[Filter]:
    """The caller's filter, then the same within the period that the query names."""
    if not query.period:
        return [given]
    first, last = str(query.period.first), str(query.period.last)
    within = given._replace(since=max(given.since, first), until=min(given.until or last, last))
    return [given, within]


def _semantic(cue: Cue, where: Where, mode: str, query: Query) -> "Semantic | None":
    index, settings = where.memory, where.memory.store.settings
    if mode == "keyword":
        return None
    if settings.embedding.provider == "none":
        if mode == "dense":
            index.notices.append("keyword search only: embedding.provider is none")
        return None
    if not settings.milvus.team and (query.only_time or not query.total):
        return None
    try:
        from daybook.search.semantic import Semantic  # needs the packages

        return Semantic(index, query, _filters(where.filter, query), _pool(cue), mode)
    except (ImportError, DaybookError) as error:
        index.notices.append(f"keyword search only: {explain(error)}")
        return None


def _of_period(run: _Run) -> list[_Ranked]:
    within = _filters(run.where.filter, run.query)[-1]
    rows = run.where.memory.catalog.openings(within, _pool(run.cue))
    rows += [row for row in run.remote_rows() if within.since <= row.at[:10] <= within.until]
    rows.sort(key=lambda row: row.at, reverse=True)
    rows.sort(key=lambda row: row.position)
    each_once = islice({row.entry: row for row in rows}.values(), run.cue.limit)
    return [_Ranked(row, score=1.0, coverage=0.0, is_strong=True) for row in each_once]


def _by_keyword(run: _Run) -> list[Row]:
    catalog, query = run.where.memory.catalog, run.query
    revision = catalog.revision()
    if revision not in run.by_keyword:
        ids = set()
        for within in _filters(run.where.filter, query):
            # A filter can exclude every entry that has the rare terms, so then all are tried.
            postings = query.total * len(query.counts) if within.narrows else _POSTINGS
            ids.update(catalog.matching(query.selective(postings), within, _pool(run.cue)))
        run.by_keyword[revision] = catalog.rows_by_id(ids, run.where.filter)
    return run.by_keyword[revision]


def _local_rows(run: _Run) -> list[Row]:
    index = run.where.memory
    rows = [] if run.by_meaning_alone else _by_keyword(run)
    if run.semantic:
        more = set(run.semantic.nearest()) - {row.id for row in rows}
        rows = rows + index.catalog.rows_by_id(more, run.where.filter)
    return [row for row in rows if row.file not in index.stale]


def _gather(run: _Run) -> Pool:
    rows = _local_rows(run)
    dense = run.semantic.score([row.id for row in rows]) if run.semantic else Dense({}, 0.0)
    rows += run.remote_rows()
    if not rows:
        return Pool([], {}, dense, 0)
    average = _average_length(run, rows)
    matches = run.matches.setdefault(average, {})
    for terms in {row.terms for row in rows} - matches.keys():
        matches[terms] = ranking.match(run.query, terms, average, run.retrievers.weights)
    return Pool(rows, {row.id: matches[row.terms] for row in rows}, dense, average)


def _of_subject(run: _Run) -> list[_Ranked]:
    query, weights = run.query, run.retrievers.weights
    rows, matches, dense, average = _gather(run)
    if not rows:
        return []
    scores = _fused(run, rows, matches, dense, average)
    scores = ranking.with_time(scores, rows, query.period, weights)
    if run.retrievers.rerank:
        scores |= _reranked(run, rows, scores)
    ordered = ranking.order(rows, scores, matches, query)
    unknown = (row for row in ordered if row.thread != run.cue.known_thread)
    best = []
    for row in islice(unknown, run.cue.limit):
        is_strong = ranking.is_strong(query, row, matches[row.id], dense)
        best.append(_Ranked(row, scores[row.id], matches[row.id].coverage, is_strong))
    return best


def _average_length(run: _Run, rows: list[Row]) -> float:
    total, length = run.where.memory.catalog.totals()
    if total and not run.where.filter.from_user:
        return length / total
    return sum(row.terms.count(" ") for row in rows) / len(rows)  # the totals do not describe these


def _fused(
    run: _Run, rows: list[Row], matches: dict[int, Match], dense: Dense, average: float
) -> dict[int, float]:
    if run.by_meaning_alone:
        return {row.id: dense.cosines.get(row.id, 0) for row in rows}
    if run.retrievers.fusion == "rrf":
        return ranking.rrf(matches, dense)
    if run.retrievers.fusion == "weighted":
        shares = run.where.memory.store.settings.search
        keyword = shares.keyword_weight if dense.cosines else 1
        return ranking.weighted(matches, dense, keyword, shares.dense_weight)
    return ranking.context(rows, matches, dense, average, run.retrievers.weights)


def _reranked(run: _Run, rows: list[Row], scores: dict[int, float]) -> dict[int, float]:
    index = run.where.memory
    try:
        from daybook.search import rerank  # needs the packages

        texts = {}
        for row in sorted(rows, key=lambda row: -scores[row.id])[: rerank.HEAD]:
            texts[row.id] = _best_chunk(run.document(row), run.query, _cosines(run, row)).text
        return rerank.rescore(index.store.settings, run.semantic, run.query, texts, scores)
    except (ImportError, DaybookError) as error:
        index.notices.append(f"not reranked: {explain(error)}")
        return {}


def _below_successors(
    best: list[_Ranked], successors: dict[str, str], where: Where
) -> list[_Ranked]:
    """Put each replaced entry directly below what replaced it, whether or not that matched."""
    known = {item.row.entry: item for item in best}
    order: list[str] = []
    for item in best:
        chain = [item.row.entry]
        while (name := successors.get(chain[-1])) and name not in chain:  # a hand can make a loop
            if name not in known:
                rows = where.memory.catalog.rows_of_entry(name, where.filter)
                if not rows:
                    break
                known[name] = item._replace(row=rows[0])
            known[name] = known[name]._replace(
                coverage=max(known[name].coverage, item.coverage),
                is_strong=known[name].is_strong or item.is_strong,
            )
            chain.append(name)
        order += reversed(chain)
    return [known[name] for name in dict.fromkeys(order)]


def _cosines(run: _Run, row: Row) -> Mapping[str, float]:
    return run.semantic.cosines_of(row.id) if run.semantic else {}


def _result(run: _Run, item: _Ranked, successors: dict[str, str]) -> Result:
    document = run.document(item.row)
    return Result(
        document=document,
        score=item.score,
        coverage=item.coverage,
        is_strong=item.is_strong and not _is_doubtful(document, item.coverage),
        is_remote=item.row.id in run.remote(),
        successor=successors.get(item.row.entry, ""),
        query=run.query,
        cosines=_cosines(run, item.row),
    )


def _best_chunk(document: Document, query: Query, cosines: Mapping[str, float]) -> Chunk:
    """The part of a long entry that matches best."""
    if len(document.chunks) == 1:
        return document.chunks[0]
    held = terms_held([chunk.text for chunk in document.chunks], set(query.weights))
    whole = sum(query.weights.values()) or 1
    worth = [
        sum(query.weights[term] for term in found) / whole + cosines.get(chunk.hash, 0)
        for chunk, found in zip(document.chunks, held, strict=True)
    ]
    return document.chunks[worth.index(max(worth))]
