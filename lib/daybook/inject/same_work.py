"""Turns of the work that a prompt takes up again. evaluation/prompts.md weighs each signal."""

from collections.abc import Iterator
from datetime import datetime
from math import inf, log1p

from daybook.index import documents
from daybook.index.catalog import Row
from daybook.inject import findings
from daybook.inject.pool import Pool
from daybook.inject.situation import Pick
from daybook.search.excerpt import terms_held

RESTATED = "restates the prompt"
ON_BRANCH = "work on this branch"
LATELY = "recent work on its subject"

# A prompt that repeats an entry, as when a review's finding is pasted, needs no other signal.
# Shared words are weighed by their rarity, and one that a single entry holds weighs 1.
_NEARLY_ALL = 0.85
_UNMISTAKABLE = 4.0  # a long entry holds all of a shorter prompt by chance
_SPECIFIC_IF_ASKED = 1.7  # in the entry's own request
_SPECIFIC = 1.2
_SHARE_OF_ENTRY = 0.15

# What each signal adds to a turn's score.
_RELEVANCE = 1.65  # times the cube of its score by words, where the best match of any age has 1
_SAME_BRANCH = 1.35
_LATEST = 1.0  # it is the newest turn of any other conversation
_FINDING = 1.05
_PLAN = 0.45
_PHRASES = 0.75  # these two, times a logarithm
_AGE = -0.25

_SPEAK_AT = 3.0
_SPEAK_AGAIN_AT = 3.65  # of a turn that the wake-up has named
_BESIDE_BEST = 1.25  # how far below the best a further pointer may be

_LATEST_HOURS = 48
_CLOCKS_DIFFER = 24  # hours by which a teammate's clock may be ahead
_PHRASE_UNIT = 2  # of BM25 for the prompt's pairs of words
_FULL_PHRASES = 30  # such units
_READ = 6


def _restates(pool: Pool, row: Row) -> bool:
    """The entry or its request holds nearly all of the prompt, or each holds much of the other."""
    shared = pool.shared(row)
    weight = sum(shared)
    if weight < _SPECIFIC:
        return False
    if pool.coverage(row) >= _NEARLY_ALL and weight >= _SPECIFIC_IF_ASKED:
        if weight >= _UNMISTAKABLE:
            return True
        (asked,) = terms_held([pool.document(row).said], set(pool.subject))
        if sum(pool.subject[term] for term in asked) >= _NEARLY_ALL * weight:
            return True
    return pool.is_strong(row) and len(shared) >= _SHARE_OF_ENTRY * len(set(row.terms.split()))


def restated(pool: Pool) -> Iterator[Pick]:
    rows = [row for row in pool.rows if row.turn and _restates(pool, row)]
    for row in sorted(rows, key=lambda row: -pool.relevance[row.id])[:_READ]:
        yield Pick(pool.document(row), RESTATED, pool.query)


def continued(pool: Pool) -> Iterator[Pick]:
    situation = pool.situation
    rows = [row for row in pool.rows if row.turn and situation.may_tell(row.entry)]
    is_feature = situation.branch not in ("", *documents.TRUNKS)
    on_branch = pool.on_branch(rows, situation.branch) if is_feature else set()
    # A chore, such as "fix the tests", can only be about this branch. Later on it is about
    # the conversation's own work.
    chores = on_branch if situation.is_first else set()
    rows = [row for row in rows if row.id in chores or sum(pool.shared(row)) >= _SPECIFIC]
    scores = {row: _score(pool, row, row.id in on_branch) for row in rows}
    rows = [row for row in rows if scores[row] + _FINDING + _PLAN >= _SPEAK_AT - _BESIDE_BEST]
    read = sorted(rows, key=lambda row: -scores[row])[:_READ]
    for row in read:
        document = pool.document(row)
        scores[row] += _FINDING * findings.has_any(document) + _PLAN * findings.has_plan(document)

    best = 0.0
    for row in sorted(read, key=lambda row: -scores[row]):
        pick = Pick(pool.document(row), ON_BRANCH if row.id in on_branch else LATELY, pool.query)
        needed = _SPEAK_AGAIN_AT if row.entry in situation.named else _SPEAK_AT
        is_beside_best = best > 0 and scores[row] >= best - _BESIDE_BEST
        if (scores[row] >= needed or is_beside_best) and findings.is_news(pick, situation):
            best = max(best, scores[row])
            yield pick


def _score(pool: Pool, row: Row, is_on_branch: bool) -> float:
    """All that can be known without reading the entry."""
    phrases = pool.matches[row.id].phrases * pool.query.worth / _PHRASE_UNIT
    age = _hours_since(row.at, pool.situation.now)
    is_latest = row.entry == pool.latest and age < _LATEST_HOURS
    return (
        _RELEVANCE * pool.relevance[row.id] ** 3
        + _SAME_BRANCH * is_on_branch
        + _LATEST * is_latest
        + _PHRASES * log1p(min(phrases, _FULL_PHRASES))
        + _AGE * log1p(age)
    )


def _hours_since(at: str, now: datetime) -> float:
    """What a wrong clock has dated counts as old."""
    try:
        hours = (now - datetime.fromisoformat(at)).total_seconds() / 3600
    except ValueError:
        return inf
    return max(hours, 0) if hours > -_CLOCKS_DIFFER else inf
