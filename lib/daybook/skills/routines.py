"""Routines: a request that recurs, with the steps that follow it and seldom follow anything else.

A cue is a word of a request, or two that stand near each other. A step that a cue predicts is a
key. Keys that the same requests lead to belong to one routine, however the requests were worded.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from daybook.skills import kinds, retries
from daybook.skills.actions import Action
from daybook.skills.exchanges import Conversation, Exchange
from daybook.skills.speech import Sentence

Cue = tuple[str, ...]
Place = tuple[int, int]  # of a turn: its conversation, and its number there

_NEAR = 3  # words
_PRECISION = 0.4  # of the turns with a cue, the share that must have the key
_LOW_PRECISION = 0.1  # will do for a word with other uses, if nothing else leads to the key
_NEARLY_ALL = 0.8
_RECALL = 0.25  # of the conversations with a key, the share in which its best cue asked for it
_LIFT = 4  # times as often as the key follows any request
_IMAGINED_TURNS = 100  # in a short history every step is common, which would hide its routines
_SHARED = 0.5  # of a key's turns, the share that another routine must have to take it in
_FOLLOW_UP_WORDS = 3  # a request with more has a subject of its own
_MOST_FOLLOW_UPS = 3
_MOST_ROUTINES = 60


class Occurrence(NamedTuple):
    """From the request to the end of the work, which may take several turns."""

    conversation: int
    turns: list[Exchange]

    @property
    def actions(self) -> list[Action]:
        return [action for turn in self.turns for action in turn.actions]


class Routine(NamedTuple):
    cue: Cue  # the one that predicts it best
    cues: frozenset[Cue]
    keys: tuple[str, ...]  # best first
    occurrences: list[Occurrence]  # oldest first

    @property
    def conversations(self) -> list[int]:
        return list(dict.fromkeys(each.conversation for each in self.occurrences))

    @property
    def turns(self) -> list[Exchange]:
        return [turn for each in self.occurrences for turn in each.turns]


class _Seed(NamedTuple):
    strength: float
    keys: list[str]
    cue: Cue
    cues: set[Cue]
    places: set[Place]  # where a cue led to a key


def cues_of(sentences: Iterable[Sentence]) -> set[Cue]:
    found: set[Cue] = set()
    for sentence in sentences:
        for n, term in enumerate(sentence.terms):
            found.add((term,))
            near = (other for other in sentence.terms[n + 1 : n + _NEAR] if other != term)
            found.update((min(term, other), max(term, other)) for other in near)
    return found


def _carries_on(turn: Exchange) -> bool:
    """A "yes" to the agent's proposal, or a correction of what it did."""
    is_assent = bool(turn.request) and not any(sentence.terms for sentence in turn.request)
    return is_assent or turn.corrects


def _outcome(conversation: Conversation, number: int) -> set[str]:
    """What came of a request, also in the turn that carries it on."""
    after = conversation[number + 1 : number + 2]
    return conversation[number].done.union(*(turn.done for turn in after if _carries_on(turn)))


def _places_of_keys(conversations: list[Conversation], least: int) -> dict[str, list[Place]]:
    """A check counts only if the agent keeps getting its command wrong."""
    places: dict[str, list[Place]] = defaultdict(list)
    stumbles: Counter[str] = Counter()
    for c, conversation in enumerate(conversations):
        stumbles.update({each.worked.name for turn in conversation for each in retries.of(turn)})
        for n in range(len(conversation)):
            for name in _outcome(conversation, n):
                places[name].append((c, n))
    return {
        name: found
        for name, found in places.items()
        if _spread(found) >= least and _may_be_key(name, stumbles[name] >= least)
    }


def _may_be_key(name: str, is_tricky: bool) -> bool:
    if kinds.is_housekeeping(name) or (kinds.only_looks(name) and name.startswith("git ")):
        return False
    return is_tricky or not kinds.verifies(name)


def _spread(places: Iterable[Place]) -> int:
    return len({conversation for conversation, _ in places})


def _seeds(conversations: list[Conversation], least: int) -> Iterator[_Seed]:
    asked = Counter(cue for each in conversations for turn in each for cue in cues_of(turn.request))
    total = sum(map(len, conversations)) + _IMAGINED_TURNS
    for key, places in _places_of_keys(conversations, least).items():
        by_cue: dict[Cue, list[Place]] = defaultdict(list)
        for c, n in places:
            for cue in cues_of(conversations[c][n].request):
                by_cue[cue].append((c, n))
        by_chance = min(_LIFT * len(places) / total, 1 - _PRECISION)
        strengths = {}
        for cue, found in by_cue.items():
            precision = len(found) / asked[cue]
            is_only_way = len(found) >= _NEARLY_ALL * len(places) and kinds.is_particular(key)
            needed = max(_LOW_PRECISION if is_only_way else _PRECISION, by_chance)
            if precision >= needed and _spread(found) >= least:
                strengths[cue] = _spread(found) * precision
        best = max(sorted(strengths), key=strengths.__getitem__, default=())
        if best and _spread(by_cue[best]) >= _RECALL * _spread(places):
            led = {place for cue in strengths for place in by_cue[cue]}
            yield _Seed(strengths[best], [key], best, set(strengths), led)


def _merged(seeds: Iterable[_Seed]) -> list[_Seed]:
    kept: list[_Seed] = []
    for seed in sorted(seeds, key=_precedence):
        same = next((other for other in kept if _is_variant(seed, other)), None)
        if same and not kinds.only_looks(seed.keys[0]):  # many other requests lead to a look
            same.keys.extend(seed.keys)
            same.cues.update(seed.cues)
            same.places.update(seed.places)
        elif not same and len(kept) < _MOST_ROUTINES:
            kept.append(seed)
    return kept


def _precedence(seed: _Seed) -> tuple[bool, float, list[str]]:
    return kinds.only_looks(seed.keys[0]), -seed.strength, seed.keys


def _is_variant(seed: _Seed, other: _Seed) -> bool:
    return seed.cue in other.cues or len(seed.places & other.places) >= _SHARED * len(seed.places)


def _follows_up(turn: Exchange, before: Exchange) -> bool:
    """Such as "yes", or "fix them all" after a turn that only reported."""
    words = sum(len(sentence.terms) for sentence in turn.request)
    is_short = bool(turn.request) and words <= _FOLLOW_UP_WORDS
    return _carries_on(turn) or (is_short and not before.changes_files)


def _last_turn(conversation: Conversation, first: int, keys: set[str]) -> int:
    last = first
    for n in range(first + 1, len(conversation)):
        if n > last + _MOST_FOLLOW_UPS:
            break
        turn = conversation[n]
        if turn.done & keys or (n == last + 1 and _follows_up(turn, conversation[last])):
            last = n
    return last


def _occurrences(
    conversations: list[Conversation], places: set[Place], keys: set[str]
) -> list[Occurrence]:
    """Each request with the turns that carry it on."""
    found = []
    reached = (-1, -1)
    for c, first in sorted(places):
        if (c, first) > reached:
            last = _last_turn(conversations[c], first, keys)
            found.append(Occurrence(c, conversations[c][first : last + 1]))
            reached = (c, last)
    return found


def _does_something(turn: Exchange) -> bool:
    return any(not kinds.only_looks(name) and not kinds.is_edit(name) for name in turn.done)


def _asked_since(seed: _Seed, conversations: list[Conversation], least: int) -> set[Place]:
    """Where the request went on after its keys had fallen out of use."""
    places = set()
    for c in range(max(seed.places)[0] + 1, len(conversations)):
        for n, turn in enumerate(conversations[c]):
            has_cue = any(set(seed.cue).issubset(each.terms) for each in turn.request)
            if has_cue and _does_something(turn):
                places.add((c, n))
    return places if _spread(places) >= max(least, 2) else set()


def _routine(seed: _Seed, conversations: list[Conversation], least: int) -> Routine:
    places = seed.places | _asked_since(seed, conversations, least)
    found = _occurrences(conversations, places, set(seed.keys))
    return Routine(seed.cue, frozenset(seed.cues), tuple(seed.keys), found)


def find(conversations: list[Conversation], least: int) -> list[Routine]:
    """Those that were asked for in at least so many conversations."""
    seeds = _merged(_seeds(conversations, least))
    return [_routine(seed, conversations, least) for seed in seeds]


def asked_with(conversations: list[Conversation], terms: Cue) -> Routine | None:
    """Whatever followed the requests with the most of these words, even if that was once."""
    shared = {
        (c, n): len({term for each in turn.request for term in each.terms}.intersection(terms))
        for c, conversation in enumerate(conversations)
        for n, turn in enumerate(conversation)
        if _outcome(conversation, n)
    }
    most = max(shared.values(), default=0)
    if most <= len(set(terms)) * _SHARED:
        return None
    places = {place for place, count in shared.items() if count == most}
    done = Counter(
        name for c, n in sorted(places) for name in sorted(_outcome(conversations[c], n))
    )
    key = max(done, key=lambda name: (_may_be_key(name, False), done[name]))
    cues = frozenset((term,) for term in terms)
    return Routine(terms, cues, (key,), _occurrences(conversations, places, set()))
