"""Layer one: the best entries for a query, each described as a hit."""

from functools import partial
from typing import NamedTuple

from daybook.git.branches import Branches
from daybook.index.documents import Document
from daybook.search import hit, listing, missing_files, quotes, titles
from daybook.search.cues import Cue
from daybook.search.hit import BRANCH, FILE_GONE, REMOTE, REVERSED_BY, SUPERSEDED, Hit, Nearby
from daybook.search.listing import Listed
from daybook.search.pipeline import Result, Retrievers, Where, recall
from daybook.search.query import Query
from daybook.store.store import Store

_SPARE = 7  # results beyond those that are wanted, to take the place of drafts


class Found(NamedTuple):
    hit: Hit  # as yet without its excerpt, which depends on the whole list
    result: Result


class Answer(NamedTuple):
    hits: list[Hit]
    nearby: Nearby = Nearby()


def hits(cue: Cue, where: Where, retrievers: Retrievers) -> list[Hit]:
    return quoted(describe(rank(cue, where, retrievers), where, cue.limit))


def answer(cue: Cue, where: Where, retrievers: Retrievers) -> Answer:
    ranked = rank(cue, where, retrievers)
    best = quoted(describe(ranked, where, cue.limit))
    if any(each.match == "strong" for each in best):
        return Answer(best)
    return Answer(best, words_near(cue, ranked, where))


def rank(cue: Cue, where: Where, retrievers: Retrievers) -> list[Result]:
    ranked = recall(cue._replace(limit=cue.limit + _SPARE), where, retrievers)
    if where.filter.chat:  # what replaced a chat's turn was not said in that chat
        return [result._replace(successor="") for result in ranked]
    return ranked


def words_near(cue: Cue, ranked: list[Result], where: Where) -> Nearby:
    from daybook.search import suggestions  # a search with a strong hit does without it

    catalog = where.memory.catalog
    with catalog.snapshot():
        frequency = partial(catalog.frequency, where=where.filter)
        return suggestions.of(
            Query(cue.text, cue.today, catalog.totals()[0], frequency), ranked, where
        )


def describe(ranked: list[Result], where: Where, limit: int) -> list[Found]:
    index = where.memory
    with index.catalog.snapshot():
        listed = listing.of(ranked, where, limit)
        sessions = {each.result.document.anchor.session for each in listed} - {""}
        title = {session: titles.of(index, session, where.filter.chat) for session in sessions}
    local = [each.result.document for each in listed if not each.result.is_remote]
    warnings = _Warnings(index.store, local)
    found = []
    for each in listed:
        one = _hit(index.store, each, warnings)
        found.append(Found(one._replace(title=title.get(one.session, "")), each.result))
    return found


def quoted(found: list[Found]) -> list[Hit]:
    excerpts = quotes.of([each.result for each in found])
    # Rules that move a hit leave its score behind, and callers expect scores to fall.
    scores = sorted((each.hit.score for each in found), reverse=True)
    return [
        each.hit._replace(excerpt=excerpt, score=score)
        for each, excerpt, score in zip(found, excerpts, scores, strict=True)
    ]


def of_document(store: Store, document: Document, score: float, *, is_strong: bool) -> Hit:
    """The opening of an entry that was found by other means than a query."""
    plain = hit.of(store, document, document.chunks[0])
    flags = [*plain.flags, *_Warnings(store, [document]).of(document)]
    return plain._replace(score=round(score, 4), match=_match(is_strong), flags=flags)


def _match(is_strong: bool) -> str:
    return "strong" if is_strong else "weak"


class _Warnings:
    """The flags which say that the code here may differ from what an entry describes."""

    def __init__(self, store: Store, local: list[Document]) -> None:
        self._gone = missing_files.files(store.project, local)
        self._branches = Branches(store.project) if store.project.repository else None
        self._current = self._branches.current if self._branches else ""

    def of(self, document: Document) -> list[str]:
        flags = [FILE_GONE + path for path in document.edited if path in self._gone]
        name = document.anchor.branch
        if self._branches and name != self._current and not self._branches.is_trunk(name):
            flags.append(BRANCH + name)
        return flags


def _hit(store: Store, listed: Listed, warnings: _Warnings) -> Hit:
    result = listed.result
    plain = hit.of(store, result.document, result.best_chunk())
    holding = {
        SUPERSEDED: result.successor,
        REVERSED_BY + listed.reversed_by: listed.reversed_by,
        REMOTE: result.is_remote,
    }
    flags = [flag for flag, holds in holding.items() if holds]
    return plain._replace(
        score=round(result.score, 4),
        match=_match(result.is_strong),
        flags=[*flags, *plain.flags, *warnings.of(result.document)],
        superseded_by=result.successor,
    )
