"""What an instruction asks for and against, and whether two of them agree."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from daybook.index import terms
from daybook.notes.learning import vocabulary

Terms = frozenset[str]

_ALIKE = 0.6  # the share of the shorter instruction's words that the other must have
_RESEMBLING = 0.5
_NEARLY_ALL = 0.75
_SAME_SUBJECT = 0.5  # and that of a line's other words, for a choice to take its place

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
_CHOICE = r"\b(?:use|using|with|via|prefer|(?:switch|mov)(?:e|ed)? to) (?:the |a |an )?([\w./-]+)"


class Stance(NamedTuple):
    terms: Terms
    wanted: Terms
    unwanted: tuple[Terms, ...]  # each thing that it speaks against
    setting: Terms  # where or when it holds
    choices: Terms  # the tools and numbers that it names

    @property
    def against(self) -> Terms:
        return frozenset().union(*self.unwanted)


@cache
def _synonyms() -> dict[str, str]:
    groups = terms.stem([line.split() for line in vocabulary.SYNONYMS.strip().split("\n")])
    return {word: group[0] for group in groups for word in group}


@cache
def _rivals() -> list[Terms]:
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


def _terms(normal: str) -> Terms:
    synonyms = _synonyms()
    return frozenset(synonyms.get(stem, stem) for stem in terms.stem([_words(normal)])[0])


def terms_of(text: str) -> Terms:
    return _terms(_normal(text))


def prepare(texts: list[str]) -> None:
    """Stemming is far quicker for many words at once."""
    terms.stem([terms.words(" ".join(set(" ".join(texts).lower().split())))])


@lru_cache(maxsize=4096)
def of(text: str) -> Stance:
    question, _, answer = text.rpartition("? — ")
    if not question:
        return _of_statement(text)
    meant = _of_statement(answer)
    subject = terms_of(question).difference(*_rivals())  # it may list what was not picked
    return meant._replace(terms=meant.terms | subject, setting=meant.setting | subject)


def _of_statement(text: str) -> Stance:
    normal = re.sub(_PREFERENCE, r"\1 not", _normal(text))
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
    spoken_against = tuple(filter(None, unwanted))
    return Stance(
        _terms(normal),
        frozenset(wanted),
        spoken_against,
        frozenset(setting),
        chosen - against | numbers,
    )


def contradicts(one: Stance, other: Stance) -> bool:
    if _forbids(one, other) or _forbids(other, one):
        return True
    if _numbers(one) and _numbers(other):
        return _differ_in_number(one, other)
    return _picks_a_rival(one, other) or _chooses_otherwise(one, other)


def plainly_contradicts(one: Stance, other: Stance) -> bool:
    """For what was said once and in passing, it is not enough to name some other tool."""
    if one.unwanted or _numbers(one):
        return contradicts(one, other)
    return _picks_a_rival(one, other)


def _numbers(meant: Stance) -> Terms:
    return frozenset(filter(str.isdecimal, meant.choices))


def _differ_in_number(one: Stance, other: Stance) -> bool:
    """Such as "target Node 18" and "target Node 22"."""
    ours, theirs = _numbers(one), _numbers(other)
    if ours == theirs:
        return False
    subjects = [each.terms - ours - theirs for each in (one, other)]
    shared = subjects[0] & subjects[1]
    is_named = bool(ours & theirs)  # "120 and no longer 80"
    return bool(shared) and (is_named or _share(min(subjects, key=len), shared) > _ALIKE)


def _can_meet(one: Stance, other: Stance, disputed: Terms) -> bool:
    """Not so "no tabs in YAML" and "tabs in Go"."""
    ours, theirs = one.setting - disputed, other.setting - disputed
    return not ours or not theirs or bool(ours & other.terms or theirs & one.terms)


def _forbids(one: Stance, other: Stance) -> bool:
    asked = other.wanted | other.choices
    if set(one.unwanted) & set(other.unwanted):
        return False
    return any(
        thing <= asked and _is_at_heart(thing, one, other) and _can_meet(one, other, thing)
        for thing in one.unwanted
        if not thing <= one.wanted and not thing <= other.against
    )


def _is_at_heart(thing: Terms, one: Stance, other: Stance) -> bool:
    """Whether the other is about the forbidden thing, and does not just have the word."""
    is_chosen = bool(other.choices) and other.choices <= thing
    has_more_in_common = bool((one.terms & other.terms) - thing)
    return is_chosen or has_more_in_common or _share(other.wanted, thing) > _SAME_SUBJECT


def _picks_a_rival(one: Stance, other: Stance) -> bool:
    for rivals in _rivals():
        ours, theirs = (rivals & each.terms - each.against for each in (one, other))
        if ours and theirs and not ours & theirs:
            rest = min(one.terms - rivals, other.terms - rivals, key=len)
            is_named = bool(one.against & theirs or other.against & ours)
            if is_named or _share(rest, one.terms & other.terms) >= _SAME_SUBJECT:
                return True
    return False


def _chooses_otherwise(one: Stance, other: Stance) -> bool:
    """Such as "deploy with Ansible" and "deploy with Nomad"."""
    if not one.choices or not other.choices or one.choices & other.choices:
        return False
    if _numbers(one) or _numbers(other):
        return False
    if one.choices & other.terms - other.against or other.choices & one.terms - one.against:
        return False
    shared = (one.terms & other.terms) - one.choices - other.choices
    subjects = [each.terms - each.choices - each.against for each in (one, other)]
    shares = sorted(_share(subject, shared) for subject in subjects)
    return bool(shared) and shares[0] >= _SAME_SUBJECT / 2 and shares[1] > _SAME_SUBJECT


def _share(whole: Terms, part: Terms) -> float:
    return len(whole & part) / len(whole) if whole else 1


def agrees(one: Stance, other: Stance) -> bool:
    """Whether they are one instruction, perhaps in other words."""
    shared = one.terms & other.terms
    if not shared or contradicts(one, other):
        return False
    if any(thing in other.unwanted for thing in one.unwanted):
        return _can_meet(one, other, one.against & other.against)
    shorter, longer = sorted((one.terms, other.terms), key=len)
    if any(thing.isdisjoint(other.terms) for thing in one.unwanted[:1]) and not other.unwanted:
        return _share(one.terms, shared) >= _ALIKE  # else it only has the other for its setting
    if len(shared) == 1:
        return len(shorter) == 1 and (len(longer) <= 2 or shared <= one.choices & other.choices)
    return _share(shorter, shared) >= _ALIKE


def resembles(one: Stance, other: Stance) -> bool:
    """Like `agrees`, for where it is better to take two instructions for one than the reverse."""
    shared = one.terms & other.terms
    if not shared - chores() or contradicts(one, other):
        return agrees(one, other)
    return agrees(one, other) or _share(min(one.terms, other.terms, key=len), shared) >= _RESEMBLING


def is_part_of(one: Stance, other: Stance) -> bool:
    """Whether the other says it too, perhaps among much else."""
    return _share(one.terms, other.terms) >= _NEARLY_ALL and not contradicts(one, other)


@cache
def chores() -> Terms:
    return terms_of(vocabulary.CHORES)


def with_rivals(some: Terms) -> Terms:
    """The terms of which a contradiction has at least one."""
    return some.union(*(rivals for rivals in _rivals() if rivals & some))
