"""A question about what was decided, what the conventions are, or what was given up.

Its answer is a kind of finding, whatever words that has. Those findings lead the list.
"""

from daybook import wordings
from daybook.index import overlap, terms
from daybook.index.catalog import Catalog
from daybook.search.pipeline import Asked, Where
from daybook.search.pool import Result
from daybook.store import lessons
from daybook.store.finding import FACT, NOTE, REVERTED, RULE

_READ = 2000  # entries
_ON_SUBJECT = 0.5  # of the weight of the question's other words
_BESIDE_OTHERS = 3  # hits, where the question names a subject


def _candidates(where: Where, kind: str) -> list[int]:
    """Documents in force, those that say most first."""
    catalog = where.memory.catalog
    if kind == wordings.ABANDONED:
        return catalog.with_finding(REVERTED, _READ) + catalog.lessons_of(lessons.TRAP, _READ)
    stated = catalog.with_finding(FACT, _READ) + catalog.with_finding(NOTE, _READ)
    if kind == wordings.DECIDED:
        return catalog.lessons_of(lessons.DECISION, _READ) + stated
    learned = (catalog.lessons_of(each, _READ) for each in (lessons.CONVENTION, lessons.PREFERENCE))
    return [*stated, *(number for own in learned for number in own), *_ruling(catalog)]


def _ruling(catalog: Catalog) -> list[int]:
    numbers = catalog.with_finding(RULE, _READ)
    found = catalog.findings(numbers)
    rules = [(n, each) for n in numbers for each in reversed(found[n]) if each.kind == RULE]
    return [rules[place][0] for place in overlap.still_standing([rule for _, rule in rules])]


def leading(asked: Asked, where: Where, ranked: list[Result]) -> list[Result]:
    """`ranked` with the direct answers in front."""
    kind, rest = wordings.asks_for(asked.text)
    if not kind or where.filter.from_user:
        return ranked
    catalog, query = where.memory.catalog, where.query(asked._replace(text=rest))
    within = where.filter
    if query.period:
        within = within._replace(since=str(query.period.first), until=str(query.period.last))
    numbers = _candidates(where, kind)
    rows = {row.id: row for row in catalog.rows_by_id(numbers, within)}
    shares = {number: query.share_in(rows[number].terms) for number in numbers if number in rows}
    chosen = list(shares)[: asked.limit]
    if terms.telling_words(query.text):
        on_subject = (number for number in shares if shares[number] >= _ON_SUBJECT)
        chosen = sorted(on_subject, key=lambda number: -shares[number])[:_BESIDE_OTHERS]
    score = max((each.score for each in ranked), default=1.0)
    first = [Result(catalog.document(n), query, score, shares[n]) for n in chosen]
    successors = catalog.successors()  # of a note that has lost one of its points
    known = {
        each.document.entry: each._replace(successor=successors.get(each.document.entry, ""))
        for each in first
    }
    return [*known.values(), *(each for each in ranked if each.document.entry not in known)]
