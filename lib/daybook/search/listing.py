"""Which of the ranked entries a list shows: no pile of drafts, and no decision without its end."""

from typing import NamedTuple

from daybook.index import terms
from daybook.index.catalog import Row
from daybook.search import likeness
from daybook.search.pipeline import Where
from daybook.search.pool import Result
from daybook.wordings import STOP_WORDS

_ALIKE = 0.4  # the share of two entries' words that both hold
_PUNCTUATION = str.maketrans(dict.fromkeys("""!"#'()*,-./:;=?[]`{|}""", " "))
_COMPARED = 30  # results; whoever asks for more wants them all
_CHECKED = 2  # the first hits: a reader is likely to act on them


class Listed(NamedTuple):
    result: Result
    reversed_by: str = ""


def of(ranked: list[Result], where: Where, limit: int) -> list[Listed]:
    if not ranked or ranked[0].query.only_time:
        return [Listed(result) for result in ranked[:limit]]
    if not where.filter.session:
        ranked = _varied(ranked[:_COMPARED], limit) + ranked[_COMPARED:]
    return _with_reversals(ranked[:limit], ranked[:_COMPARED], where)[:limit]


def _varied(ranked: list[Result], limit: int) -> list[Result]:
    """The last draft stands for the others, which go to the end."""
    words = _Words()
    kept: list[Result] = []
    put_off: list[Result] = []
    waiting = list(ranked)
    while waiting and len(kept) < limit:
        best = waiting.pop(0)
        if not best.document.anchor.session:
            kept.append(best)
            continue
        drafts = [other for other in waiting if words.are_drafts(best, other)]
        last = max([best, *drafts], key=lambda each: _standing(each, best))
        kept.append(last)
        put_off += [each for each in (best, *drafts) if each is not last]
        waiting = [other for other in waiting if not any(other is each for each in drafts)]
    return [*kept, *put_off, *waiting]


def _standing(draft: Result, best: Result) -> tuple[bool, bool, str, int]:
    """The newest wins, unless it lacks words of the query or was taken back."""
    document = draft.document
    matches_as_well = draft.coverage >= best.coverage
    return matches_as_well, not document.anchor.rewound, document.at, document.position


class _Words:
    def __init__(self) -> None:
        self._by_key: dict[str, set[str]] = {}

    def _of(self, result: Result) -> set[str]:
        document = result.document
        if document.key not in self._by_key:
            text = document.text()
            words = (
                text.lower().translate(_PUNCTUATION).split()
                if text.isascii()
                else terms.words(text)
            )
            self._by_key[document.key] = set(words) - STOP_WORDS
        return self._by_key[document.key]

    def are_drafts(self, one: Result, other: Result) -> bool:
        if one.document.anchor.session != other.document.anchor.session:
            return False
        if one.successor or other.successor:  # each keeps its place below what replaced it
            return False
        ones, others = self._of(one), self._of(other)
        return len(ones & others) >= _ALIKE * len(ones | others)


def _with_reversals(results: list[Result], ranked: list[Result], where: Where) -> list[Listed]:
    """What reversed a hit comes directly after it, unless it stands higher already."""
    listed: dict[str, Listed] = {}
    for number, result in enumerate(results):
        is_checked = number < _CHECKED and result.is_strong and not result.successor
        later = _reversal(result, ranked, where) if is_checked else None
        name = later.document.entry if later else ""
        listed[result.document.entry] = Listed(result, name)
        if later and name not in listed:
            listed[name] = Listed(later)
    return list(listed.values())


def _reversal(result: Result, ranked: list[Result], where: Where) -> Result | None:
    """Only the user's words and notes count. An agent says "instead of" of every other change."""

    def stated(each: Result) -> list[Row]:
        own = where.filter._replace(from_user=each.document.anchor.is_turn)
        return where.memory.catalog.rows_of_entry(each.document.entry, own)[:1]

    later = [each for each in ranked if each.document.day > result.document.day]
    for old in stated(result) if later else ():
        for each in later:
            if any(likeness.overturns(new, old, result.query) for new in stated(each)):
                return each
    return None
