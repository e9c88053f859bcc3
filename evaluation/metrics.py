"""Scores for one ranked list.

`gold` has one group of ids for each needed fact, and any id in a group counts.
"""

import math
from collections.abc import Iterable

_DEPTH = 10  # a hit further down counts for nothing


def recall(found: list[str], gold: list[list[str]], k: int) -> float:
    return sum(_rank(found, group) <= k for group in gold) / len(gold)


def score(found: list[str], gold: list[list[str]]) -> dict[str, float]:
    ranks = [_rank(found[:_DEPTH], group) for group in gold]
    best_ranks = range(1, min(len(gold), _DEPTH) + 1)
    return {
        "R@1": recall(found, gold, 1),
        "R@5": recall(found, gold, 5),
        "R@10": recall(found, gold, 10),
        "MRR": 1 / min(ranks),
        "NDCG@10": min(_gain(ranks) / _gain(best_ranks), 1),  # one hit can hold two facts
    }


def _rank(found: list[str], group: list[str]) -> float:
    for rank, item in enumerate(found, 1):
        if item in group:
            return rank
    return math.inf


def _gain(ranks: Iterable[float]) -> float:
    return sum(1 / math.log2(rank + 1) for rank in ranks)
