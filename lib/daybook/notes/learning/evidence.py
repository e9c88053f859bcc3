"""Whether sayings that share a word or two are one instruction, or talk about one subject.

A subject comes up many times in a conversation, in questions and in long messages. An instruction
comes up about once in each, curtly. The more was said, the more such groups arise by chance.
"""

from collections import Counter
from collections.abc import Iterable
from math import log2
from statistics import mean

from daybook.notes.learning import stance
from daybook.notes.learning.sayings import Force, Saying

Key = tuple[str, ...]  # one term or two, which all the sayings of a group hold

SEVERAL = 3  # conversations
CURT = 160  # characters of a message
_CURT_TERMS = 5  # of a saying, on average

# What one conversation adds
_ORDER = 1.0  # a rule, given as an order or in refusing something
_STATEMENT = 0.7  # another rule
_ADDITION = 0.5  # a request that the user had to add to the task
_TASK = 0.15
_IN_LONG_MESSAGE = 0.5  # a factor

_LEAST_PURITY = 0.5  # conversations for each message with the key
_LEAST_COHESION = 0.6  # added to the share of words that the sayings have in common
_OF_CHORE_WORDS = 0.7  # a factor
_BAR = 1.0
_BAR_PER_DOUBLING = 0.36
_FEW = 6  # sayings, from which the bar rises
_HIGHEST_BAR = 2.6
_HIGHEST_FOR_RULES = 1.95
_HIGHEST_FOR_TWO_RULES = 2.15


def conversations(said: Iterable[Saying]) -> int:
    return len({saying.message.conversation for saying in said})


def weight(saying: Saying) -> float:
    if saying.force < Force.RULE:
        worth = _TASK if saying.opens and saying.stands_alone else _ADDITION
    elif saying.is_order or saying.message.kind == "refusal":
        worth = _ORDER
    else:
        worth = _STATEMENT
    return worth if len(saying.message.text) <= CURT else worth * _IN_LONG_MESSAGE


def is_firm(saying: Saying) -> bool:
    return weight(saying) >= _STATEMENT


def may_instruct(saying: Saying) -> bool:
    return weight(saying) >= _ADDITION


def _strongest(said: list[Saying]) -> list[Saying]:
    """One for each conversation."""
    return list({each.message.conversation: each for each in sorted(said, key=weight)}.values())


def suffices(key: Key, meant: list[Saying], holding: list[Saying], total: int) -> bool:
    """`holding` is all that has the key, and `meant` the part of it that asks for something."""
    times = conversations(meant)
    if times < max(2, _LEAST_PURITY * len({each.message for each in holding})):
        return False
    if times < SEVERAL and len({each.text for each in _strongest(meant)}) == 1:
        return False  # one message, which was sent again
    firm = list(filter(is_firm, meant))
    telling = len(set(key) - stance.chores())
    if (telling < 2 and not firm) or (not telling and not any(each.is_order for each in firm)):
        return False
    is_over_bar = _score(key, meant, holding) >= _bar(total, times, conversations(firm))
    if not is_over_bar and not (telling > 1 and _is_always_curt(meant, holding)):
        return False
    return not _is_only_a_place(key, meant)


def _is_always_curt(meant: list[Saying], holding: list[Saying]) -> bool:
    """A subject would have turned up in a long message too, however much else was said."""
    if any(len(each.message.text) > CURT for each in holding):
        return False
    if mean(len(each.terms) for each in meant) > _CURT_TERMS:
        return False
    times = conversations(meant)
    is_once_each = times == len({each.message for each in holding})
    needed = 1 if times >= SEVERAL else times
    return is_once_each and conversations(filter(is_firm, meant)) >= needed


def _is_only_a_place(key: Key, meant: list[Saying]) -> bool:
    """As in "no mocks in the tests" and "no sleeping in the tests"."""
    as_setting = [stance.of(each.text).setting.issuperset(key) for each in meant]
    if len(key) == 1 and conversations(meant) < SEVERAL:
        return any(as_setting)
    return (len(key) == 1 or stance.is_everyday(key)) and all(as_setting)


def _score(key: Key, meant: list[Saying], holding: list[Saying]) -> float:
    best = _strongest(meant)
    purity = len(best) / len({saying.message for saying in holding})
    counts = Counter(term for saying in best for term in saying.terms)
    usual = {term for term in counts if counts[term] >= max(2, len(best) / 2)}
    cohesion = mean(len(each.terms & usual) / len(each.terms) for each in best)
    times = min(len(best), SEVERAL)
    total = times * mean(map(weight, best)) * purity * (_LEAST_COHESION + cohesion)
    return total * _OF_CHORE_WORDS if stance.chores().issuperset(key) else total


def _bar(sayings: int, times: int, as_rule: int) -> float:
    """The score that a group needs, among so many sayings."""
    rising = _BAR + _BAR_PER_DOUBLING * log2(max(sayings / _FEW, 1))
    if as_rule < 2:
        return min(rising, _HIGHEST_BAR)
    return min(rising, _HIGHEST_FOR_RULES if times >= SEVERAL else _HIGHEST_FOR_TWO_RULES)
