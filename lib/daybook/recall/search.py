"""Layer one: the best entries for a query, each described as a hit."""

import os
from datetime import date

from daybook.index.documents import Document
from daybook.recall.cues import Cue
from daybook.recall.hit import BRANCH, CUT, FILE_GONE, GLOBAL, REMOTE, REWOUND, SUPERSEDED, Hit
from daybook.recall.pipeline import Result, Retrievers, Where, recall
from daybook.recall.query import Query
from daybook.store import personal, sources
from daybook.store.store import Store


def hits(cue: Cue, where: Where, retrievers: Retrievers) -> list[Hit]:
    store = where.memory.store
    results = recall(cue, where, retrievers)[: cue.limit]
    if where.filter.chat:  # what replaced a chat's turn was not said in that chat
        results = [result._replace(successor="") for result in results]
    # Rules that move a hit leave its score behind, and callers expect scores to fall.
    scores = sorted((result.score for result in results), reverse=True)
    branch = _current_branch(store)
    return [
        _hit(store, result._replace(score=score), branch)
        for result, score in zip(results, scores, strict=True)
    ]


def of_document(store: Store, document: Document, score: float, *, is_strong: bool) -> Hit:
    """The opening of an entry that was found by other means than a query."""
    opening = document._replace(chunks=document.chunks[:1])
    query = Query("", date.today(), 0, lambda term: 0)
    result = Result(opening, score, 0, is_strong, False, "", query, {})
    return _hit(store, result, _current_branch(store))


def _current_branch(store: Store) -> str | None:
    repository = store.project.repository
    return repository.head()[0] if repository else None


def _gone_files(store: Store, document: Document) -> list[str]:
    relative = [path for path in document.edited if not os.path.isabs(path)]
    worktree = store.project.worktree
    return [path for path in relative if not os.path.lexists(worktree / os.path.expanduser(path))]


def _flags(store: Store, result: Result, current_branch: str | None) -> list[str]:
    document, anchor = result.document, result.document.anchor
    holding = {
        SUPERSEDED: result.successor,
        REWOUND: anchor.rewound,
        CUT: document.is_cut,
        GLOBAL: document.file == personal.SOURCE,
        REMOTE: result.is_remote,
    }
    flags = [flag for flag, holds in holding.items() if holds]
    if not result.is_remote:
        flags += [FILE_GONE + path for path in _gone_files(store, document)]
    if anchor.branch and current_branch not in (None, anchor.branch):
        flags.append(BRANCH + anchor.branch)
    return flags


def _hit(store: Store, result: Result, current_branch: str | None) -> Hit:
    document, anchor, chunk = result.document, result.document.anchor, result.best_chunk()
    return Hit(
        id=document.entry,
        # Twins share their first chunk, so its hash could lead to the other one.
        chunk_hash=document.entry if chunk.hash == document.name else chunk.hash,
        content=chunk.text,
        source=sources.shown(store, document.file),
        heading=document.heading,
        start_line=chunk.start_line,
        end_line=chunk.end_line,
        score=round(result.score, 4),
        date=document.day,
        session=anchor.session,
        turn=anchor.turn,
        wing=document.wing,
        match="strong" if result.is_strong else "weak",
        flags=_flags(store, result, current_branch),
        author=anchor.author or document.wing or anchor.host,
        host=anchor.host,
        branch=anchor.branch,
        superseded_by=result.successor,
    )
