"""For a search with no strong hit: the words that this store uses near the query."""

import re
from collections import Counter

from daybook.index import languages, terms
from daybook.index.document import Document
from daybook.search import snippets
from daybook.search.hit import Nearby
from daybook.search.pipeline import Where
from daybook.search.pool import Result
from daybook.search.query import Query, idf

_MOST = 8
_ENTRIES = 10
_LOOKED_UP = 60  # the words that recur most
_FALL_BY_RANK = 0.5
_NAME_WORTH = 2.0  # an identifier or a file's name makes a better query than a word
_MOST_REPEATS = 3  # in one entry
_COMMON_ONE_IN = 12  # entries
_SMALL_STORE = 4  # so many entries may hold a word that is not common
_WORD = r"[^\W\d][\w%s./-]{2,}"  # with the text's combining marks
_LONGEST_WORD = 50  # characters
_SAME_START = 2  # letters
_ALIKE = 0.8
_SHORTEST_MISSPELT = 5
_MOST_MISSPELT = 4


def of(query: Query, results: list[Result], where: Where) -> Nearby:
    unknown = _unknown(query)
    respelt = [word for each in unknown[:_MOST_MISSPELT] for word in _respelt(each, where)]
    words = dict.fromkeys([*respelt, *_recurring(query, results[:_ENTRIES], where)])
    # The counts are of the whole store, of which a shared chat may learn nothing.
    return Nearby(tuple(words)[:_MOST], () if where.filter.chat else tuple(unknown[:_MOST]))


def _unknown(query: Query) -> list[str]:
    words = zip(terms.words(query.text, query=True), query.sequence, strict=True)
    missing = (word for word, term in words if query.counts.get(term) == 0)
    return [word for word in dict.fromkeys(missing) if _could_name(word) and not terms.is_cjk(word)]


def _could_name(word: str) -> bool:
    return bool(terms.telling_words(word)) and not word.isdecimal()


def _words_in(document: Document) -> list[str]:
    said = [each.text for each in snippets.of(document) if not each.part.is_activity]
    text = " ".join([document.heading, *said])
    found = [*re.findall(_WORD % languages.marks_in(text), text), *document.edited]
    words = (word.rstrip("./-").rpartition("/")[2] for word in found)
    return [word for word in words if len(word) <= _LONGEST_WORD]


def _is_name(word: str) -> bool:
    is_camel_case = word != word.lower() and not (word.istitle() or word.isupper())
    return "_" in word or "." in word or is_camel_case


def _recurring(query: Query, results: list[Result], where: Where) -> list[str]:
    worth: dict[str, float] = {}
    spelling: dict[str, str] = {}
    for rank, result in enumerate(results, 1):
        for word, count in Counter(_words_in(result.document)).items():
            key = word.lower()
            if _is_name(word) or word.islower() or key not in spelling:
                spelling[key] = word
            share = min(count, _MOST_REPEATS) * (_NAME_WORTH if _is_name(word) else 1)
            worth[key] = worth.get(key, 0) + share * rank**-_FALL_BY_RANK
    frequent = [key for key in sorted(worth, key=lambda key: -worth[key]) if _could_name(key)]
    keys = frequent[:_LOOKED_UP]
    common = max(query.total / _COMMON_ONE_IN, _SMALL_STORE)
    scores: dict[tuple[str, ...], tuple[float, str]] = {}
    for key, stems in zip(
        keys, terms.stem([terms.words(spelling[key]) for key in keys]), strict=True
    ):
        new = [term for term in stems if term not in query.counts and not terms.is_cjk(term)]
        counts = [where.memory.catalog.frequency(term, where.filter) for term in new]
        if counts and min(counts) <= common:
            score = worth[key] * idf(min(counts), query.total)
            scores.setdefault(tuple(stems), (score, spelling[key]))
    return [word for _, word in sorted(scores.values(), reverse=True)]


def _respelt(word: str, where: Where) -> list[str]:
    """The store's word that is spelt most like one that it lacks."""
    if len(word) < _SHORTEST_MISSPELT:
        return []
    import difflib  # slow to import, and most searches do without it

    catalog, (term, *_) = where.memory.catalog, terms.stored([[word]])[0]
    close = difflib.get_close_matches(term, catalog.words_from(term[:_SAME_START]), 1, _ALIKE)
    for row in catalog.rows_by_id(catalog.matching(close, where.filter, 1), where.filter):
        words = terms.words(catalog.document(row.id).text())
        stored = dict(zip(terms.stored([words])[0], words, strict=True))
        return [stored[each] for each in close if each in stored]
    return []
