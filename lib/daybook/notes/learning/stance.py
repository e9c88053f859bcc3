"""What an instruction asks for and against."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from daybook.index import terms
from daybook.notes.learning import vocabulary

Terms = frozenset[str]

_REMEMBERED = 1 << 16  # texts

# They say nothing of the subject.
_LIGHT = frozenset(
    """actually add adding again ah already alright always anymore anything around back bit btw call
    cannot cant come didnt doesnt dont else even ever every everything everywhere fine forward
    future general get gets give go goes going good got great hey hmm id ill im instead isnt ive
    keep know let lets like longer look looks make making maybe mean much must need needs never new
    next no nope not nothing now off oh ok okay once one ones only other out over own pass please
    pls prefer put rather really remember right run running said same see set something sounds
    still stop stuff sure take tell thanks thats theres thing things think time told try up use used
    uses using via want way well whenever wherever without wont work write writing yeah yep yes yet
    yourself avoid check create fix manage more open few two three""".split()
)
_NEGATION = (
    r"\b(?:do not|don'?t|never|not|no longer|no more|no|nothing|stop|avoid|quit|skip|drop|without"
    r"|instead of|rather than|less|fewer|too(?: many| much)?|(?:should|must|can|won)n?'t|shouldnt"
    r"|(?:moved|switched|migrated|moving) (?:off|from|away from)|done with"
    r"|we (?:left|dropped|ditched|replaced)"
    r"|leave(?= .* (?:out|alone)\b))\b"
)
_PREFERENCE = r"\b(prefer\w* .+?) over\b"
_DISMISSED = (
    r"(\S+) (?:is|are) (?:gone|out|eol|dead|deprecated|banned|forbidden|on (?:its|the) way out)"
)
_PHRASE_END = r"[,;:!?()—]|\.(?:\s|$)| - |\b(?:but|just|always|and(?= (?:use|keep|run)))\b"
_SETTING = (
    r"\b(?=(?:in|for|when|whenever|if|on|to|into|before|after|during|against|under|inside|from"
    r"|unless|while|of)\b)"
)
# Where something is to go is not its setting, but what is chosen.
_DESTINATION = (
    r"\b((?:put|store|save|go|goes|belongs?|keep (?:it|them))\b[^,;]*?) (?:in|into|under) "
)
_CHOICE = r"\b(?:use|using|with|via|prefer|(?:switch|mov)(?:e|ed)? to) (?:the |a |an )?([\w./-]+)"


class Stance(NamedTuple):
    terms: Terms
    wanted: Terms
    unwanted: tuple[Terms, ...]  # each thing that it speaks against
    setting: Terms  # where or when it holds
    choices: Terms  # the tools and numbers that it names
    place: Terms  # what follows "in"

    @property
    def against(self) -> Terms:
        return frozenset().union(*self.unwanted)


@cache
def _synonyms() -> dict[str, str]:
    groups = terms.stem([line.split() for line in vocabulary.SYNONYMS.strip().split("\n")])
    return {word: group[0] for group in groups for word in group}


@cache
def rivals() -> list[Terms]:
    return [terms_of(line) for line in vocabulary.RIVALS.strip().split("\n")]


_PHRASES = re.compile("|".join(rf"\b({phrase})\b" for phrase in vocabulary.PHRASES))
_MEANINGS = ["", *vocabulary.PHRASES.values()]


def _normal(text: str) -> str:
    lower = re.sub(r"\w+://\S+|from now on", "", text.lower())
    return _PHRASES.sub(lambda found: _MEANINGS[found.lastindex or 0], lower)


def _words(normal: str) -> list[str]:
    """Search has no use for "before" and "after", but an instruction does."""
    found = terms.words(normal) + re.findall(r"\b(?:before|after)\b", normal)
    return [word for word in found if word not in _LIGHT and (len(word) > 1 or word.isdecimal())]


@lru_cache(maxsize=_REMEMBERED)
def _terms(normal: str) -> Terms:
    synonyms = _synonyms()
    return frozenset(synonyms.get(stem, stem) for stem in terms.stem([_words(normal)])[0])


@lru_cache(maxsize=_REMEMBERED)
def terms_of(text: str) -> Terms:
    return _terms(_normal(text))


def prepare(texts: list[str]) -> None:
    """Stemming is far quicker for many words at once."""
    terms.stem([terms.words(" ".join(set(" ".join(texts).lower().split())))])


@lru_cache(maxsize=_REMEMBERED)
def of(text: str) -> Stance:
    question, _, answer = text.rpartition("? — ")
    if not question:
        return _of_statement(text)
    meant = _of_statement(answer)
    subject = terms_of(question).difference(*rivals())  # it may list what was not picked
    return meant._replace(terms=meant.terms | subject, setting=meant.setting | subject)


def _of_statement(text: str) -> Stance:
    normal = re.sub(_PREFERENCE, r"\1 not", _normal(text))
    normal = re.sub(_DESTINATION, r"\1 with ", normal)
    wanted: set[str] = set()
    unwanted = []
    setting: set[str] = set()
    for phrase in re.split(_PHRASE_END, re.sub(_DISMISSED, r", not \1,", normal)):
        # In "never push without asking", the second negation undoes the first.
        for negations, part in enumerate(re.split(_NEGATION, phrase)):
            head, *rest = re.split(_SETTING, part)
            if not _terms(head) and rest and (negations or len(rest) > 1):
                head = rest.pop(0)
            setting |= _terms(" ".join(rest))
            if negations % 2:
                unwanted.append(_terms(head))
            else:
                wanted |= _terms(head)
    against = frozenset().union(*unwanted)
    chosen = _terms(" ".join(re.findall(_CHOICE, normal)))
    numbers = frozenset(re.findall(r"\b\d+\b", normal))
    return Stance(
        terms=_terms(normal),
        wanted=frozenset(wanted),
        unwanted=tuple(filter(None, unwanted)),
        setting=frozenset(setting),
        choices=chosen - against | numbers,
        place=_terms(" ".join(re.findall(r"\bin ([^,;]+)", normal))),
    )


@cache
def chores() -> Terms:
    return terms_of(vocabulary.CHORES)


def with_rivals(some: Terms) -> Terms:
    """The terms of which a contradiction has at least one."""
    return some.union(*(group for group in rivals() if group & some))


@cache
def _everyday() -> Terms:
    return chores() | terms_of("before after")


def is_everyday(some: Iterable[str]) -> bool:
    return _everyday().issuperset(some)
