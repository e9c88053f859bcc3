"""The sayings that are one instruction. The work grows in step with their number."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from daybook.notes.learning import compare, cues, evidence, stance
from daybook.notes.learning.evidence import SEVERAL, Key, conversations
from daybook.notes.learning.sayings import Force, Saying
from daybook.notes.learning.stance import Stance, Terms

_MOST_TERMS = 12  # a longer clause describes a task
_COMPARED = 100  # the newest sayings with each of an instruction's terms
_MOSTLY_KEY = 0.6  # of a saying's terms
_IN_COMMON = 0.25  # of the terms of two sayings, the least that both must have
_STRAY = 0.25  # what a word that no other saying has counts against a wording
_BETWEEN_PHRASES = r"(?=, | - | \(| (?:and|with|for|to|when|in|as|if|so|about) )"


class Instruction(NamedTuple):
    text: str
    said: list[Saying]  # oldest first

    @property
    def seconds(self) -> float:
        return self.said[-1].message.seconds

    @property
    def entry_ids(self) -> list[str]:
        return list(dict.fromkeys(saying.message.entry_id for saying in self.said))


def _is_meant(saying: Saying) -> bool:
    return saying.force > Force.MENTION and len(saying.terms) <= _MOST_TERMS


def _in_order(said: Iterable[Saying]) -> list[Saying]:
    return sorted(dict.fromkeys(said), key=lambda saying: saying.message.seconds)


def _keys(terms: Iterable[str]) -> list[Key]:
    ordered = sorted(term for term in terms if not term.isdecimal())
    return [*combinations(ordered, 1), *combinations(ordered, 2)]


def _has_much_of(one: Terms, other: Terms) -> bool:
    shared = len(one & other)
    return one == other or (shared > 1 and shared > _IN_COMMON * len(one | other))


def overrules(saying: Saying, meant: Stance) -> bool:
    if saying.force == Force.STANDING:
        return compare.contradicts(stance.of(saying.text), meant)
    if evidence.is_firm(saying) and not cues.POINTING.search(saying.text.partition(", ")[0]):
        return compare.plainly_contradicts(stance.of(saying.text), meant)
    return False


class Heard:
    """All that the user has said, oldest first."""

    def __init__(self, said: list[Saying]) -> None:
        self._said = [saying for saying in said if saying.terms]
        self._meant = list(filter(_is_meant, self._said))
        self._standing = [saying for saying in self._said if saying.force == Force.STANDING]
        self._by_term: dict[str, list[Saying]] = defaultdict(list)
        for saying in _in_order([*_rules(self._meant), *self._standing]):
            for term in saying.terms:
                self._by_term[term].append(saying)

    def rules_with(self, terms: Terms) -> list[Saying]:
        return _in_order(
            each for term in sorted(terms) for each in self._by_term[term][-_COMPARED:]
        )

    def instructions(self) -> Iterator[Instruction]:
        """Those that were repeated, most often first. Then the standing ones, newest first."""
        repeated = sorted([*self._repeated(), *self._habits()], key=lambda each: -_reach(each))
        standing = (Instruction(each.text, [each]) for each in reversed(self._standing))
        taken: set[Saying] = set()
        for instruction in (*repeated, *standing):
            if taken.isdisjoint(instruction.said):
                whole = self._with_other_times(instruction)
                taken.update(whole.said)
                yield whole

    def _with_other_times(self, instruction: Instruction) -> Instruction:
        meant = stance.of(instruction.text)
        near = self.rules_with(meant.terms)
        alike = (each for each in near if each.is_order and _has_much_of(each.terms, meant.terms))
        others = [each for each in alike if compare.agrees(stance.of(each.text), meant)]
        return instruction._replace(said=_in_order([*instruction.said, *others]))

    def is_overruled(self, instruction: Instruction) -> bool:
        meant = stance.of(instruction.text)
        rules = self.rules_with(stance.with_rivals(meant.terms))
        later = (each for each in rules if each.message.seconds > instruction.seconds)
        return any(overrules(each, meant) for each in later)

    def _repeated(self) -> Iterator[Instruction]:
        by_key = self._by_key()
        for key in sorted(by_key, key=lambda key: (-len(key), key)):
            meant = [each for each in by_key[key] if _is_meant(each)]
            if stance.is_everyday(key):
                meant = [each for each in meant if each.is_order or each.force >= Force.RULE]
            is_one = evidence.suffices(key, meant, by_key[key], len(self._meant))
            if instruction := _agreed(meant if is_one else _reworded(key, meant)):
                yield instruction

    def _by_key(self) -> dict[Key, list[Saying]]:
        """For each key of a firm rule, or of two requests, all the sayings that hold it."""
        counts: Counter[Key] = Counter()
        for saying in filter(evidence.may_instruct, self._meant):
            counts.update(dict.fromkeys(_keys(saying.terms), 1 + evidence.is_firm(saying)))
        found: dict[Key, list[Saying]] = {key: [] for key in counts if counts[key] > 1}
        known = {term for key in found for term in key}
        for saying in self._said:
            for key in _keys(sorted(saying.terms & known)[: 2 * _MOST_TERMS]):
                if key in found:
                    found[key].append(saying)
        return found

    def _habits(self) -> Iterator[Instruction]:
        """What the user keeps adding when they ask for a chore, as in "open a draft PR"."""
        by_detail: dict[tuple[str, str], list[Saying]] = defaultdict(list)
        for saying in (each for each in self._meant if each.is_order):
            for chore in (name for name, cue in cues.CHORES.items() if cue.match(saying.text)):
                for term in sorted(saying.terms - stance.chores()):
                    by_detail[chore, term].append(saying)
        for (chore, _), group in by_detail.items():
            if conversations(group) >= SEVERAL:
                text = _common_part(_best_worded(group), group)
                yield Instruction(f"For {chore}: {text[0].lower()}{text[1:]}", group)


def _reach(instruction: Instruction) -> int:
    return conversations(instruction.said)


def _rules(said: list[Saying]) -> list[Saying]:
    return [each for each in said if each.force >= Force.RULE]


def _reworded(key: Key, meant: list[Saying]) -> list[Saying]:
    """Orders in everyday words are one only if nearly all their words are the same."""
    orders = [each for each in meant if each.is_order and evidence.is_firm(each) and len(key) > 1]
    same = [each for each in orders if len(key) == len(each.terms)]
    alike = [each for each in orders if len(key) >= _MOSTLY_KEY * len(each.terms)]
    alike = [each for each in alike if not stance.of(each.text).setting.issuperset(key)]
    if conversations(alike) >= SEVERAL:
        return alike
    return same if len({each.text for each in same}) > 1 else []


def _agreed(group: list[Saying]) -> Instruction | None:
    """If the user changed their mind, the times since then count."""
    if not group:
        return None
    orders = [each for each in _rules(group) if each.is_order]
    latest = stance.of((orders or group)[-1].text)
    overruled = {each for each in orders if compare.contradicts(stance.of(each.text), latest)}
    said = [each for each in group if each not in overruled]
    best = _best_worded(said)
    said = [each for each in said if each is best or _goes_with(each, best)]
    return Instruction(best.text, said) if conversations(said) > 1 else None


def _goes_with(saying: Saying, best: Saying) -> bool:
    """A standing instruction gets a line of its own, unless the best wording says it too."""
    ours, theirs = stance.of(saying.text), stance.of(best.text)
    if saying.force == Force.STANDING:
        return compare.agrees(ours, theirs)
    return len(saying.terms & best.terms) > 1 or not compare.only_share_a_setting(ours, theirs)


def _best_worded(group: list[Saying]) -> Saying:
    """One that reads as an order, needs no context, and has most of what the others have."""
    counts = Counter(term for saying in group for term in saying.terms)

    def merit(saying: Saying) -> tuple[float, ...]:
        common = sum(counts[term] > len(group) / 2 for term in saying.terms)
        stray = sum(counts[term] == 1 for term in saying.terms)
        form = saying.is_order + saying.stands_alone + (saying.force >= Force.RULE)
        return (
            saying.force == Force.STANDING,
            form + common - _STRAY * stray,
            saying.message.seconds,
        )

    return max(group, key=merit)


def _common_part(best: Saying, group: list[Saying]) -> str:
    """Without the phrases at its end that were for that one time."""
    counts = Counter(term for saying in group for term in saying.terms)
    usual = {term for term in counts if counts[term] >= len(group) / 2}
    phrases = re.split(_BETWEEN_PHRASES, best.text.removesuffix("."))
    while len(phrases) > 1 and not stance.terms_of(phrases[-1]) & usual:
        del phrases[-1]
    return f"{''.join(phrases)}."
