"""Chains of steps that come together more often than chance would have it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

Chain = tuple[str, ...]  # the names of its steps
Sequences = dict[str, list[str]]  # the names of each conversation's steps, in order
Places = dict[str, list[tuple[int, ...]]]  # for each conversation, where a chain's steps stand

_LONGEST = 10
_GAP = 2  # other commands that may lie between two steps
_CONFIDENCE = 0.4  # how often the rarer of two steps must come with the other
_CHANCE = 0.001  # how seldom chance alone may put two steps together as often as they were
# In a short history every command is common, which would hide its workflows.
_IMAGINED_RUNS = 1000
# Just under 1, where the logarithms would fail.
_MOST_EXPECTED = 0.99
_MOST_SEEN = 0.999


def _following(sequence: list[str], place: int) -> Iterator[tuple[int, str]]:
    """The steps that are near enough to come next in a chain, with their places."""
    first = place + 1
    return enumerate(sequence[first : first + _GAP + 1], first)


def _surprise(trials: int, seen: float, expected: float) -> float:
    """Chernoff's bound on the chance of so high a rate, as a negative logarithm."""
    hits = seen * math.log(seen / expected)
    misses = (1 - seen) * math.log((1 - seen) / (1 - expected))
    return trials * (hits + misses)


def _links(sequences: Sequences) -> set[tuple[str, str]]:
    """Pairs of steps that belong together. One that follows everything, as tests do, has none."""
    counts = Counter(name for sequence in sequences.values() for name in sequence)
    pairs: Counter[tuple[str, str]] = Counter()
    for sequence in sequences.values():
        for place, name in enumerate(sequence):
            pairs.update({(name, later) for _, later in _following(sequence, place)})
    total = counts.total() + _IMAGINED_RUNS
    links = set()
    for (first, second), together in pairs.items():
        rare, common = sorted((counts[first], counts[second]))
        expected = min(common * (_GAP + 1) / total, _MOST_EXPECTED)
        seen = min(together / rare, _MOST_SEEN)
        is_usual = seen >= max(_CONFIDENCE, expected)
        if is_usual and _surprise(rare, seen, expected) > -math.log(_CHANCE):
            links.add((first, second))
    return links


def _single_steps(sequences: Sequences) -> dict[Chain, Places]:
    chains: dict[Chain, Places] = defaultdict(lambda: defaultdict(list))
    for conversation, sequence in sequences.items():
        for place, name in enumerate(sequence):
            chains[name,][conversation].append((place,))
    return chains


def _one_step_longer(
    chains: dict[Chain, Places], sequences: Sequences, links: set[tuple[str, str]]
) -> dict[Chain, Places]:
    longer: dict[Chain, Places] = defaultdict(lambda: defaultdict(list))
    for chain, places in chains.items():
        for conversation, occurrences in places.items():
            by_end = {occurrence[-1]: occurrence for occurrence in occurrences}
            for end, occurrence in by_end.items():
                for place, name in _following(sequences[conversation], end):
                    if name not in chain and (chain[-1], name) in links:
                        longer[(*chain, name)][conversation].append((*occurrence, place))
    return longer


def recurring(sequences: Sequences, least: int) -> dict[Chain, Places]:
    """Every chain of linked steps that enough conversations hold, grown one step at a time."""
    links = _links(sequences)
    found: dict[Chain, Places] = {}
    level = _single_steps(sequences)
    for _ in range(_LONGEST):
        level = {chain: places for chain, places in level.items() if len(places) >= least}
        found |= level
        level = _one_step_longer(level, sequences, links)
    return found
