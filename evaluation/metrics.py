"""Scores for one ranked list. `gold` has one group of ids for each needed fact, and any id in a group counts."""

import math


def recall(found: list[str], gold: list[list[str]], k: int) -> float:
    return sum(any(item in found[:k] for item in group) for group in gold) / len(gold)


def score(found: list[str], gold: list[list[str]]) -> dict[str, float]:
    ranks = [
        next((n for n, item in enumerate(found[:10], 1) if item in group), math.inf)
        for group in gold
    ]
    ideal = sum(1 / math.log2(n + 1) for n in range(1, min(len(gold), 10) + 1))
    return {
        **{f"R@{k}": recall(found, gold, k) for k in (1, 5, 10)},
        "MRR": 1 / min(ranks),
        "NDCG@10": min(sum(1 / math.log2(rank + 1) for rank in ranks) / ideal, 1),
    }
