"""Turns of the work that a prompt takes up again. evaluation/prompts.md weighs each signal."""

from collections.abc import Iterator
from datetime import datetime
from math import inf

from daybook.index import documents
from daybook.index.catalog import Row
from daybook.recall.unasked import findings
from daybook.recall.unasked.pool import Pool
from daybook.recall.unasked.situation import Pick
from daybook.work import wording

RESTATED = "restates the prompt"
ON_BRANCH = "work on this branch"
LATELY = "recent work on its subject"

# A prompt that repeats an entry, as when a review's finding is pasted, needs no other signal.
_NEARLY_ALL = 0.85
_SPECIFIC = 1.7  # the weight of the shared words: about two rare ones
_SPECIFIC_IF_MUTUAL = 1.2
_SHARE_OF_ENTRY = 0.15

# What each signal adds to a turn's score, at most.
_RELEVANCE = 3.0  # its rank by words, beside the best match of any age
_COVERAGE = 1.0  # the share of the prompt that it holds
_PHRASES = 1.0  # the prompt's words side by side
_SAME_BRANCH = 1.25
_FIRST_PROMPT = 1.0
_RECENT = 1.0  # under two days old
_FRESH = 1.0  # halved after a day

_SPEAK_AT = 6.35
_OFF_BRANCH = 1.2  # the weight of the words that a turn from elsewhere must share
_BESIDE_BEST = 1.5  # how far below the best a further pointer may be

_RECENT_HOURS = 48
_FRESH_HOURS = 24
_CLOCKS_DIFFER = 24  # hours by which a teammate's clock may be ahead
_FULL_PHRASES = 10  # in BM25's units
_FULL_SUBSTANCE = 3  # words; any entry covers a shorter prompt
_READ = 6


def _restates(pool: Pool, row: Row) -> bool:
    """The entry holds nearly all of the prompt, or each holds much of the other."""
    shared = pool.shared(row)
    if pool.coverage(row) >= _NEARLY_ALL and sum(shared) >= _SPECIFIC:
        return True
    if sum(shared) < _SPECIFIC_IF_MUTUAL or not pool.is_strong(row):
        return False
    return len(shared) >= _SHARE_OF_ENTRY * len(set(row.terms.split()))


def restated(pool: Pool) -> Iterator[Pick]:
    rows = [row for row in pool.rows if row.turn and _restates(pool, row)]
    for row in sorted(rows, key=lambda row: -pool.relevance[row.id])[:_READ]:
        yield Pick(pool.document(row), RESTATED, pool.query)


def continued(pool: Pool) -> Iterator[Pick]:
    situation = pool.situation
    rows = [row for row in pool.rows if row.turn and row.entry not in situation.seen]
    is_feature = situation.branch not in ("", *documents.TRUNKS)
    on_branch = pool.on_branch(rows, situation.branch) if is_feature else set()
    substance = min(wording.substance(pool.text) / _FULL_SUBSTANCE, 1)
    # A chore, such as "fix the tests", can only be about this branch.
    rows = [row for row in rows if row.id in on_branch or sum(pool.shared(row)) >= _OFF_BRANCH]
    scores = {row: _score(pool, row, row.id in on_branch, substance) for row in rows}
    best_first = sorted(rows, key=lambda row: -scores[row])[:_READ]
    if not best_first or scores[best_first[0]] < _SPEAK_AT:
        return
    telling = [row for row in best_first if findings.has_any(pool.document(row))]
    if not telling or scores[telling[0]] < _SPEAK_AT:
        return
    for row in telling:
        if scores[row] >= min(scores[telling[0]] - _BESIDE_BEST, _SPEAK_AT):
            yield Pick(pool.document(row), ON_BRANCH if row.id in on_branch else LATELY, pool.query)


def _score(pool: Pool, row: Row, is_on_branch: bool, substance: float) -> float:
    match = pool.matches[row.id]
    age = _hours_since(row.at, pool.situation.now)
    is_recent = age < _RECENT_HOURS
    return (
        _RELEVANCE * pool.relevance[row.id]
        + _COVERAGE * match.coverage * substance
        + _PHRASES * min((match.words - match.bm25) / _FULL_PHRASES, 1)
        + _SAME_BRANCH * is_on_branch
        + _FIRST_PROMPT * pool.situation.is_first
        + _RECENT * is_recent
        + _FRESH / (1 + age / _FRESH_HOURS)
    )


def _hours_since(at: str, now: datetime) -> float:
    """What a wrong clock has dated counts as old."""
    try:
        hours = (now - datetime.fromisoformat(at)).total_seconds() / 3600
    except ValueError:
        return inf
    return max(hours, 0) if hours > -_CLOCKS_DIFFER else inf
