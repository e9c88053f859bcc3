"""How likely each sentence of a hit is to be the one that answers the query.

The weights were fitted on two projects. `python -m evaluation answers` scores them.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from daybook.common.sentences import HEADING, PROSE, is_question
from daybook.index.terms import held_in, telling_words
from daybook.search.pool import Result
from daybook.search.snippets import Snippet
from daybook.store.bullets import Passage


class Signs(NamedTuple):
    """What is known of a sentence. The logarithm of its chance is their weighted sum."""

    rank: float  # the logarithm of its hit's
    score: float  # its hit's, as a share of the best
    words: float  # the share of the query that it holds
    own_words: float  # the same, where a word that is all over the entry counts for less
    words_before: float  # an answer often follows the words that name its subject
    opening: float  # it is near the start of a reply, a plan, a note or a typed message
    announced: float  # it is shortly after a heading
    place: float  # the logarithm of its number in its part of the entry
    length: float  # a logarithm too
    stressed: float
    activity: float  # a command, a list of files, or a remark on the way
    says_little: float
    question: float  # it has the query's words and no answer


WEIGHTS = Signs(
    rank=-0.9,
    score=2.3,
    words=1.8,
    own_words=1.1,
    words_before=1.2,
    opening=0.95,
    announced=0.6,
    place=-0.45,
    length=0.75,
    stressed=0.55,
    activity=-1.35,
    says_little=-0.65,
    question=-1.1,
)

_FADING = 0.6  # of the words before, and of a heading, with each sentence between
_OPENING_FADES = 0.75

# In characters
_TYPED = 500  # a longer message is mostly pasted
_TELLING = 20  # "Summary of changes" and "yes, do it" say nothing
_LONGEST_LEAD_IN = 40
_LONGEST_CHATTER = 90
_LONG = 250  # a longer sentence is no likelier

_LEAST_SUBSTANCE = 3  # words


def chance(signs: Signs, weights: Signs) -> float:
    """Only its ratio to another sentence's means anything."""
    return math.exp(sum(sign * weight for sign, weight in zip(signs, weights, strict=True)))


def signs(results: list[Result], number: int, text: list[Snippet]) -> Iterator[Signs | None]:
    """For each sentence of one of the results. None for one that is not worth quoting."""
    result = results[number]
    score = max(result.score, 0) / max(0.01, *(each.score for each in results))
    weights = result.query.weights
    held = held_in([sentence.text for sentence in text], set(weights))
    own_share = _own_shares(held, weights)
    whole = sum(weights.values()) or 1
    told = (terms for terms, each in zip(held, text, strict=True) if not each.part.is_activity)
    in_account = set().union(*told)
    before = opening = announced = 0.0
    for sentence, terms in zip(text, held, strict=True):
        if not sentence.place:
            before, opening, announced = 0.0, float(_opens(sentence.part)), 0.0
        own = sum(own_share[term] for term in sorted(terms))
        found = Signs(
            rank=math.log(number + 1),
            score=score,
            words=sum(weights[term] for term in sorted(terms)) / whole,
            own_words=own,
            words_before=before,
            opening=opening,
            announced=announced,
            place=math.log1p(sentence.place),
            length=math.log(min(len(sentence.text), _LONG)),
            stressed=sentence.is_stressed,
            activity=sentence.part.is_activity,
            says_little=_says_little(sentence),
            question=is_question(sentence.text),
        )
        yield found if _is_worth_quoting(sentence, terms, in_account) else None
        before = max(own, before * _FADING)
        announced = 1.0 if _leads_in(sentence) else announced * _FADING
        if sentence.form == PROSE and not (found.says_little or sentence.text.endswith(":")):
            opening *= _OPENING_FADES


def _own_shares(held: list[set[str]], weights: dict[str, float]) -> dict[str, float]:
    spread = Counter(term for terms in held for term in terms)
    whole = sum(weights[term] for term in sorted(spread)) or 1
    return {term: weights[term] / whole / math.sqrt(count) for term, count in spread.items()}


def _is_worth_quoting(sentence: Snippet, terms: set[str], in_account: set[str]) -> bool:
    if sentence.part.is_activity:
        return bool(terms - in_account)  # for a word that nothing else in the entry has
    is_bare_heading = sentence.form == HEADING and len(sentence.text) < _TELLING
    return bool(terms) or not is_bare_heading


def _opens(part: Passage) -> bool:
    if part.is_users:
        return _TELLING <= len(part.text) <= _TYPED
    return part.is_reply or part.is_plan or not part.label


def _leads_in(sentence: Snippet) -> bool:
    is_label = sentence.text.endswith(":") and len(sentence.text) < _LONGEST_LEAD_IN
    return is_label or sentence.form == HEADING


def _says_little(sentence: Snippet) -> bool:
    """Such as "That is clear now.", a closing brace, or a file's name above its changes."""
    is_short = len(sentence.text) <= _LONGEST_CHATTER
    return is_short and len(telling_words(sentence.text)) < _LEAST_SUBSTANCE
