"""What the user had to tell the agent about a routine, beyond asking for it."""

import re
from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

from daybook.skills import speech
from daybook.skills.routines import Routine
from daybook.skills.speech import Sentence

_OWN = 0.5  # of the conversations that have a word, the share in which it is said in this routine
_MOST_QUOTES = 2
_SHORT = 120  # characters; a longer sentence is about that one time
_STANDING = r"\b(?i:always|never(?! mind)|remember to|make sure|don'?t forget|from now on)\b"
_CORRECTING = (
    r"\b(?i:don'?t|do not|instead|rather than|as well|go back|forgot|should|must|without"
    r"|includ\w+|referenc\w+|directly|only|us(?:e|ing)|not (?:as|on|in|to|from)|ha(?:ve|s) to)\b"
    r"|\w: ?[A-Z]"
)
_INSTRUCTING = f"{_STANDING}|{_CORRECTING}"
_DOUBT = r"(?i)\b(?:don'?t|do not) (?:know|think|see|understand|need)\b|^(?:why|what|how|is|are)\b"


class Correction(NamedTuple):
    terms: frozenset[str]  # what it is about
    quotes: list[Sentence]
    entries: list[str]  # one from each conversation in which it was said


def instructs(sentence: Sentence) -> bool:
    if re.search(_DOUBT, sentence.text):
        return False
    return speech.objects(sentence.text) or bool(re.search(_INSTRUCTING, sentence.text))


def _by_term(routine: Routine) -> dict[str, dict[int, list[Sentence]]]:
    found: dict[str, dict[int, list[Sentence]]] = defaultdict(lambda: defaultdict(list))
    for occurrence in routine.occurrences:
        for turn in occurrence.turns:
            for sentence in turn.said:
                for term in dict.fromkeys(sentence.terms):
                    found[term][occurrence.conversation].append(sentence)
    return found


def _plainness(sentence: Sentence) -> tuple[bool, int]:
    return not re.search(_STANDING, sentence.text), len(sentence.text)


def _plainest(sentences: list[Sentence]) -> Sentence:
    return min(sentences, key=_plainness)


def _repeated(term: str, said: dict[int, list[Sentence]]) -> Correction | None:
    """A word that came up in several conversations, and in instructions."""
    instructing = [found for each in said.values() if (found := list(filter(instructs, each)))]
    best = sorted(map(_plainest, instructing), key=_plainness)
    is_firm = any(each.interrupts and re.search(_STANDING, each.text) for each in best)
    if len(said) < 2 or (len(best) < max(_OWN * len(said), 2) and not is_firm):
        return None
    quotes = best if len(best) > 1 else sorted(map(_plainest, said.values()), key=_plainness)
    different = [next(same) for _, same in groupby(quotes, lambda each: each.text)]
    return Correction(frozenset({term}), different[:_MOST_QUOTES], [each.entry for each in quotes])


def _said_once(routine: Routine, subject: set[str]) -> list[Correction]:
    """A standing instruction, or an interruption, that speaks of the routine itself."""
    found = []
    for turn in routine.turns:
        for sentence in turn.said:
            is_firm = sentence.interrupts or re.search(_STANDING, sentence.text)
            is_about_it = len(sentence.text) <= _SHORT and subject.intersection(sentence.terms)
            if is_firm and is_about_it and instructs(sentence):
                found.append(Correction(frozenset(), [sentence], [sentence.entry]))
    return found


def of(routine: Routine, title: set[str], spread: Counter[str]) -> list[Correction]:
    """Most repeated first. `spread` has the number of conversations in which each word was said."""
    by_term = _by_term(routine)
    own = {term for term, said in by_term.items() if len(said) >= _OWN * spread[term]}
    repeated = filter(None, (_repeated(term, by_term[term]) for term in sorted(own - title)))
    found: list[Correction] = []
    told: set[str] = set()
    by_weight = sorted(repeated, key=lambda each: -len(each.entries))
    for correction in by_weight + _said_once(routine, title):
        quotes = [each for each in correction.quotes if each.text not in told]
        is_new = len(told.intersection(correction.entries)) < _OWN * len(correction.entries)
        if quotes and is_new:
            found.append(correction._replace(quotes=quotes))
            told.update(each.text for each in quotes)
            told.update(correction.entries)
    return found
