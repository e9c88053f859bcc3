"""How one candidate stands to another: it repeats it, or it overturns it."""

from functools import lru_cache

from daybook.index.catalog import Row
from daybook.search.query import Query
from daybook.wordings import GIVING_UP_STEMS

# A near-duplicate is about as long, and shares most of its terms.
_SHORTEST = 0.7
_LONGEST = 1.43
_SHARED_TERMS = 0.8
_REMEMBERED_ROWS = 1024  # more than a pool holds

_GIVEN_UP_TERMS = 2  # after a word such as "drop"
_SUBJECT_REACH = 3  # terms on either side of a word of the query
_SUBJECT_WEIGHT = 0.3  # the least that such a word must weigh
# The thing given up must be rare: in one document of so many, or in a handful.
_RARE_ONE_IN = 200
_HANDFUL = 4


def repeats(one: Row, other: Row) -> bool:
    if not _SHORTEST < len(one.terms) / len(other.terms) < _LONGEST:
        return False
    ones = _distinct(one.terms)
    others = _distinct(other.terms)
    shared = len(ones & others)
    return shared >= _SHARED_TERMS * (len(ones) + len(others) - shared)


@lru_cache(maxsize=_REMEMBERED_ROWS)
def _distinct(terms: str) -> frozenset[str]:
    return frozenset(terms.split())


def overturns(new: Row, old: Row, query: Query) -> bool:
    """Whether `new` gave up the very thing that `old` names beside a word of the query."""
    if day(new) <= day(old):
        return False
    things = given_up(new.terms.split()) & _beside_query(old, query)
    return bool(_rare(things, query))


def rare_things(row: Row, query: Query) -> set[str]:
    """What a later entry could overturn."""
    return _rare(_beside_query(row, query), query)


def _rare(things: set[str], query: Query) -> set[str]:
    most = max(query.total / _RARE_ONE_IN, _HANDFUL)
    return {term for term in things - query.idf.keys() if query.frequency(term) <= most}


def day(row: Row) -> str:
    return row.at[: len("YYYY-MM-DD")]


def given_up(terms: list[str]) -> set[str]:
    found: set[str] = set()
    for n, term in enumerate(terms):
        if term in GIVING_UP_STEMS:
            found.update(terms[n + 1 : n + 1 + _GIVEN_UP_TERMS])
    return found


def _beside_query(row: Row, query: Query) -> set[str]:
    terms = row.terms.split()
    found: set[str] = set()
    for n, term in enumerate(terms):
        if query.weights.get(term, 0) > _SUBJECT_WEIGHT:
            found.update(terms[max(n - _SUBJECT_REACH, 0) : n + 1 + _SUBJECT_REACH])
    return found
