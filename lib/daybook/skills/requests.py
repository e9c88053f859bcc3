"""The user's own words for a routine: a title, other ways of asking, and words for a step."""

import re
from collections import Counter
from math import sqrt
from typing import NamedTuple

from daybook.skills import corrections, routines, speech
from daybook.skills.routines import Routine
from daybook.skills.speech import Sentence

_LONGEST = 70  # characters of a clause that could serve as a title
_LEAST_EXAMPLES = 3
_MOST_EXAMPLES = 6
_MOST_TURNS = 200  # the newest say enough
_ONE_WORD = 0.6  # "look at the comments" does not say which
_ORDER_BONUS = 1.5
_CONTENDERS = 3  # of so many best clauses, an order makes a better title than a report
_STRAY_WORD = 0.35  # what a word that no other conversation used takes from a clause's score
_NO_ORDER = frozenset(
    """a an another any anything are do does did few got has have how i i'm i've is it it's its more
    my no one other our some that the there there's these they this those time we we're what when
    where which why""".split()
)
_REPORT = r"(?i)(?:\S+ ){1,2}(?:is|are|was|has|have|needs?|failed|broke)\b"  # "the build failed"
_BEFORE_PHRASE = r"(?= (?:for|to|that|in|on|with|from|of|about|because) )"
_NOUN_PHRASE = r"(?i)\b(?:the|our|these) (.+?)(?: (?:from|on|in|for|with) .*)?$"
_PARTICULARS = r"\s*(?:\S*://\S*|(?:\b(?:to|for|as|a) )*#?\bv?\d[\w.-]*)"


class Asking(NamedTuple):
    title: Sentence
    examples: list[Sentence]  # the title first


def _general(clause: Sentence) -> Sentence:
    """Without the link, number or version of that one time."""
    text = re.sub(r"\b([A-Za-z]+-)\d+", r"\1N", clause.text)
    text = speech.trimmed(re.sub(_PARTICULARS, "", text))
    return clause._replace(text=text, terms=speech.terms_of([text])[0])


def _is_order(clause: Sentence) -> bool:
    return clause.text.split()[0].lower() not in _NO_ORDER and not re.match(_REPORT, clause.text)


def _asking_clauses(routine: Routine) -> list[tuple[int, Sentence, float]]:
    """Each with its conversation, and the share of the routine's keys that its turn took."""
    found = []
    for occurrence in routine.occurrences[-_MOST_TURNS:]:
        for turn in occurrence.turns:
            share = len(turn.done.intersection(routine.keys)) / len(routine.keys)
            for sentence in turn.request:
                for clause in map(_general, speech.clauses(sentence)):
                    if clause.text and routines.cues_of([clause]) & routine.cues:
                        found.append((occurrence.conversation, clause, share))
    return found


def _score(clause: Sentence, share: float, spread: Counter[str], total: int) -> float:
    """High for a short order in the words that most of the `total` conversations used."""
    terms = sorted(set(clause.terms))
    score = sum(spread[term] / total for term in terms) * (1 + share) / sqrt(len(terms))
    score *= (1 - _STRAY_WORD) ** sum(spread[term] == 1 for term in terms)
    if len(terms) == 1:
        score *= _ONE_WORD
    if _is_order(clause) and not corrections.instructs(clause):
        score *= _ORDER_BONUS
    return score if len(clause.text) <= _LONGEST else score / len(clause.text)


def _without_occasion(clause: Sentence, spread: Counter[str]) -> Sentence:
    """From "add a migration for the email column" comes "add a migration"."""
    phrases = re.split(_BEFORE_PHRASE, clause.text)
    is_shared = [any(spread[term] > 1 for term in terms) for terms in speech.terms_of(phrases)]
    if not any(is_shared):
        return clause
    while not is_shared[len(phrases) - 1]:
        del phrases[-1]
    text = _without_own_names("".join(phrases), spread)
    return clause._replace(text=text, terms=speech.terms_of([text])[0])


def _without_own_names(text: str, spread: Counter[str]) -> str:
    """From "rotate the stripe key" comes "rotate the key". The verb and the last noun stay."""
    words = text.split()
    times = [max(map(spread.__getitem__, terms), default=0) for terms in speech.terms_of(words)]
    kept = words[:1]
    for word, own, following in zip(words[1:], times[1:], [*times[2:], 0], strict=False):
        if own != 1 or not (following > 1 or word.istitle()):
            kept.append(word)
    return speech.trimmed(" ".join(kept))


def _examples(title: Sentence, ranked: list[Sentence], spread: Counter[str]) -> list[Sentence]:
    """Each adds a word. Beyond the first few, one that another conversation used too."""
    examples = [title]
    for least, most in ((2, _MOST_EXAMPLES), (1, _LEAST_EXAMPLES)):
        for clause in ranked:
            added = set(clause.terms).difference(*(each.terms for each in examples))
            is_new = any(spread[term] >= least for term in added)
            if is_new and len(clause.text) <= _LONGEST and len(examples) < most:
                examples.append(clause)
    return examples


def asking(routine: Routine) -> Asking:
    """The title is the clause most like all the others."""
    found = _asking_clauses(routine)
    pairs = {(conversation, term) for conversation, clause, _ in found for term in clause.terms}
    spread = Counter(term for _, term in pairs)
    total = len(routine.conversations)
    scores = {clause: _score(clause, share, spread, total) for _, clause, share in found}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if not ranked:  # the cue's words stood in different clauses
        ranked = routine.occurrences[-1].turns[0].request
    best = next(filter(_is_order, ranked[:_CONTENDERS]), ranked[0])
    title = _without_occasion(best, spread)
    return Asking(title, _examples(title, [each for each in ranked if each != best], spread))


def subject(found: Asking) -> str:
    """What the requests are about, such as "the PR comments". Empty if no article tells."""
    phrases = (re.search(_NOUN_PHRASE, each.text) for each in found.examples)
    return next((f"the {phrase[1]}" for phrase in phrases if phrase), "")
