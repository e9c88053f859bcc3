"""Ordering a pool of candidates, as pure functions. Every index and the prompt hook share them.

evaluation/README.md shows what each part of the `context` fusion is worth.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from daybook.index.catalog import Row
from daybook.recall.dates import Period
from daybook.recall.query import Query, idf

_K1, _B = 1.2, 0.75
# Stems of words that announce a change. What follows one is the thing that was given up.
_CHANGES = frozenset(
    {"replac", "switch", "migrat", "drop", "instead", "longer", "stop", "retir", "abandon", "move"}
)


class Weights(NamedTuple):
    phrase: float = 0.5  # two query words side by side
    adapt: float = 0.5  # how far keywords gain on meaning when one entry covers the query
    neighbour: float = 0.2
    thread: float = 0.4
    substance: float = 0.05  # "yes, commit it" resembles many queries and answers none
    period: float = 1.0
    recency: float = 0.02


class Match(NamedTuple):
    """How one document matches the query's words."""

    bm25: float
    words: float  # BM25 with phrases
    coverage: float  # the share of the query's weight that it holds
    counts: dict[str, int]


class Dense(NamedTuple):
    cosines: dict[int, float]  # of each document that has a vector
    typical: float  # of an unrelated one
    sure: bool = (
        True  # whether the model knows the query's script, so that a high cosine means something
    )


def match(query: Query, text: str, average: float, weights: Weights) -> Match:
    damping = _K1 * (1 - _B + _B * text.count(" ") / average)
    counts = {term: count for term in query.idf if (count := text.count(f" {term} "))}
    bm25 = sum(
        query.idf[term] * count * (_K1 + 1) / (count + damping) for term, count in counts.items()
    )
    extra = 0.0
    for phrase, weight in query.phrases.items() if len(counts) > 1 else ():
        if count := text.count(f" {phrase} "):
            extra += weights.phrase * weight * count * (_K1 + 1) / (count + damping)
    coverage = sum(query.weights[term] for term in counts) / (sum(query.weights.values()) or 1)
    return Match(bm25, bm25 + extra, coverage, counts)


def _scaled(scores: dict[int, float], floor: float = 0.0) -> dict[int, float]:
    span = max(max(scores.values(), default=0) - floor, 1e-9)
    return {key: max(score - floor, 0) / span for key, score in scores.items()}


def rrf(matches: dict[int, Match], dense: Dense) -> dict[int, float]:
    fused = dict.fromkeys(matches, 0.0)
    for scores in (
        {key: found.bm25 for key, found in matches.items() if found.counts},
        dense.cosines,
    ):
        ranks = {
            score: n
            for n, score in reversed(list(enumerate(sorted(scores.values(), reverse=True))))
        }
        for key, score in scores.items():
            fused[key] += 30.5 / (
                61 + ranks[score]
            )  # k = 60, scaled so that first in both lists is 1
    return fused


def weighted(
    matches: dict[int, Match], dense: Dense, keyword: float, meaning: float
) -> dict[int, float]:
    words = _scaled({key: found.bm25 for key, found in matches.items()})
    vectors = _scaled(dense.cosines, min([dense.typical, *dense.cosines.values()]))
    return {key: keyword * words[key] + meaning * vectors.get(key, 0) for key in matches}


def _threads(rows: list[Row], matches: dict[int, Match]) -> dict[int, float]:
    """BM25 of each document's whole conversation, as far as the pool holds it."""
    counts: dict[tuple[str, str], dict[str, int]] = defaultdict(lambda: defaultdict(int))
    lengths: dict[tuple[str, str], int] = defaultdict(int)
    holders: dict[str, int] = defaultdict(int)
    for row in rows:
        lengths[row.file, row.thread] += row.terms.count(" ")
        held = counts[row.file, row.thread]
        for term, count in matches[row.id].counts.items():
            holders[term] += term not in held
            held[term] += count
    average = sum(lengths.values()) / len(lengths)
    rarity = {term: idf(count, len(counts)) for term, count in holders.items()}
    scores = {
        key: sum(
            rarity[t] * n / (n + _K1 * (1 - _B + _B * lengths[key] / average))
            for t, n in held.items()
        )
        for key, held in counts.items()
    }
    return _scaled({row.id: scores[row.file, row.thread] for row in rows})


def context(
    rows: list[Row], matches: dict[int, Match], dense: Dense, average: float, weights: Weights
) -> dict[int, float]:
    """Keywords and meaning, plus what the neighbouring turns and the whole conversation say."""
    words = _scaled({key: found.words for key, found in matches.items()})
    # With few vectors the typical cosine is poorly known, and scaling from it would blow small differences up.
    vectors = _scaled(dense.cosines, dense.typical * len(dense.cosines) / (len(dense.cosines) + 5))
    best = max(matches.values(), key=lambda found: found.words)
    share = min(max(0.55 + weights.adapt * (best.coverage - 0.6), 0.1), 0.9) if vectors else 1.0
    # An entry that is not embedded yet is judged by its words alone.
    own = {
        key: share * word + (1 - share) * vectors.get(key, word * matches[key].coverage)
        for key, word in words.items()
    }
    placed = {(row.file, row.thread, row.position): own[row.id] for row in rows}
    threads = _threads(rows, matches)
    scores = {}
    for row in rows:
        beside = max(placed.get((row.file, row.thread, row.position + step), 0) for step in (-1, 1))
        if row.turn:
            substance = min(max(math.log(row.terms.count(" ") / average), -2), 1)
        else:  # a fact or a note is short on purpose, and needs no neighbours
            substance, beside = 0, max(beside, own[row.id] * 0.75)
        scores[row.id] = (
            own[row.id] + weights.neighbour * beside + weights.thread * share * threads[row.id]
        )
        scores[row.id] += weights.substance * substance
    return scores


def with_time(
    scores: dict[int, float], rows: list[Row], period: Period | None, weights: Weights
) -> dict[int, float]:
    """Lift a named period, and the days after it, which often tell of it. With none, lift newer entries a little."""
    days = {row.id: date.fromisoformat(row.at[:10]).toordinal() for row in rows}
    newest = max(days.values())

    def lift(day: int) -> float:
        if not period:
            return weights.recency / (1 + (newest - day) / 30)
        away = max(3 * (period.first.toordinal() - day), day - period.last.toordinal(), 0)
        return weights.period * (0.6 * math.exp(-away / 7) if away else 1)

    return {key: score + lift(days[key]) for key, score in scores.items()}


def _updates(new: Row, old: Row, query: Query) -> bool:
    """Whether `new` says that it gave up the very thing that `old` names beside a word of the query."""
    if new.at[:10] <= old.at[:10]:
        return False
    later, earlier = new.terms.split(), old.terms.split()
    given_up = {
        term for n, word in enumerate(later) if word in _CHANGES for term in later[n + 1 : n + 3]
    }
    subjects = {
        term
        for n, word in enumerate(earlier)
        if query.weights.get(word, 0) > 0.3
        for term in earlier[max(n - 3, 0) : n + 4]
    }
    return any(
        query.frequency(term) <= max(query.total / 200, 4)
        for term in (given_up & subjects) - query.idf.keys()
    )


def order(
    rows: list[Row], scores: dict[int, float], matches: dict[int, Match], query: Query
) -> Iterator[Row]:
    """Best first, each entry once. Near-duplicates of a hit go last, and the newest of them takes its place."""
    firsts: dict[str, Row] = {}
    for row in sorted(
        rows,
        key=lambda row: (round(scores[row.id], 6), row.at, row.position, row.entry),
        reverse=True,
    ):
        firsts.setdefault(row.entry, row)
    ranked = list(firsts.values())
    if ranked and not query.period:
        update = next((row for row in ranked[1:8] if _updates(row, ranked[0], query)), None)
        ranked.sort(key=lambda row: row is not update)
    sets: dict[int, set[str]] = {}

    def alike(a: Row, b: Row) -> bool:
        if (
            matches[a.id].counts.keys() != matches[b.id].counts.keys()
            or not 0.7 < len(a.terms) / len(b.terms) < 1.43
        ):
            return False
        one, other = (
            sets.get(row.id) or sets.setdefault(row.id, set(row.terms.split())) for row in (a, b)
        )
        shared = len(one & other)
        return shared >= 0.8 * (len(one) + len(other) - shared)

    repeats: list[Row] = []
    while ranked:
        group = [ranked[0], *(row for row in ranked[1:] if alike(ranked[0], row))]
        chosen = group[0] if query.period else max(group, key=lambda row: row.at)
        yield chosen
        repeats += [row for row in group if row is not chosen]
        taken = {row.id for row in group}
        ranked = [row for row in ranked if row.id not in taken]
    yield from repeats


def is_strong(query: Query, row: Row, found: Match, dense: Dense) -> bool:
    """Whether an entry is about the query's subject. It rests on shares, not on scores that grow with the store."""
    coverage = found.coverage * query.known_share
    # Half of a short query is one word, which proves little. Half of a long one is several.
    enough = 0.5 if sum(query.weights.values()) >= 2.5 else 0.58
    if not dense.sure or row.id not in dense.cosines:
        return coverage >= enough

    def above(floor: float) -> float:
        return (dense.cosines[row.id] - floor) / (1 - floor + 1e-9)

    if coverage >= enough and (
        above(dense.typical) >= 0.2 or (coverage >= 0.85 and query.has_subject)
    ):
        return True  # some of the words, in an entry about something else, are chance
    # In a large store many entries lie near any query, so a hit must stand out from those too.
    nearest = sorted(dense.cosines.values(), reverse=True)
    crowd = max(nearest[50], dense.typical) if len(nearest) > 100 else dense.typical
    return above((dense.typical + crowd) / 2) >= (0.38 if coverage >= 0.35 else 0.45)
