"""The user's own words for a routine: a title, other ways of asking, and words for a step."""

import re
from collections import Counter
from typing import NamedTuple

from daybook.distil import corrections, routines, speech
from daybook.distil.routines import Routine
from daybook.distil.speech import Sentence

_LONGEST = 70  # characters of a clause that could serve as a title
_MOST_EXAMPLES = 6
_MOST_TURNS = 200  # the newest say enough
_ONE_WORD = 0.6  # "look at the comments" does not say which
_ORDER_BONUS = 1.5
_STRAY_WORD = 0.35  # what a word that no other conversation used takes from a clause's score
_NO_ORDER = frozenset(
    """a an another any are do does did few got has have how i i'm i've is it it's its more my no
    one other our some that the there there's these they this those we we're what when where which
    why""".split()
)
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
    return clause.text.split()[0].lower() not in _NO_ORDER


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


def asking(routine: Routine) -> Asking:
    """The title is the clause most like all the others. Each example adds a word of its own."""
    found = _asking_clauses(routine)
    pairs = {(conversation, term) for conversation, clause, _ in found for term in clause.terms}
    spread = Counter(term for _, term in pairs)
    total = len(routine.conversations)
    scores: dict[Sentence, float] = {}
    for _, clause, share in found:
        terms = sorted(set(clause.terms))
        score = sum(spread[term] / total for term in terms) * (1 + share) / len(terms) ** 0.5
        score *= (1 - _STRAY_WORD) ** sum(spread[term] == 1 for term in terms)
        if len(terms) == 1:
            score *= _ONE_WORD
        if _is_order(clause) and not corrections.instructs(clause):
            score *= _ORDER_BONUS
        scores[clause] = score if len(clause.text) <= _LONGEST else score / len(clause.text)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if not ranked:  # the cue's words stood in different clauses
        ranked = routine.occurrences[-1].turns[0].request
    examples = ranked[:1]
    covered = set(ranked[0].terms)
    for clause in ranked[1:]:
        is_new = any(spread[term] > 1 for term in set(clause.terms) - covered)
        if is_new and len(clause.text) <= _LONGEST and len(examples) < _MOST_EXAMPLES:
            examples.append(clause)
            covered.update(clause.terms)
    return Asking(ranked[0], examples)


def subject(found: Asking) -> str:
    """What the requests are about, such as "the PR comments". Empty if no article tells."""
    phrases = (re.search(_NOUN_PHRASE, each.text) for each in found.examples)
    return next((f"the {phrase[1]}" for phrase in phrases if phrase), "")
