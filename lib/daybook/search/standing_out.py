"""Finding an old conversation that is about a task's subject, and plainly more so than others."""

from collections import Counter
from collections.abc import Mapping

from daybook.index.catalog import Row
from daybook.search import ranking
from daybook.search.ranking import Match

_USUAL_LENGTH = 200  # terms, of the matching parts of one conversation
# A word counts with its weight, and the more fully the more often the conversation has it.
_ENOUGH = 1.3
_ABOVE_THE_THIRD = 1.3  # the second may be on the same subject, and have amended it
_SECOND_ABOVE_THE_THIRD = 1.2
_SECOND = 0.55  # of the best one's score
_NEAR_BEST_TURN = 0.6


def conversations(
    rows: list[Row], matches: Mapping[int, Match], subject: Mapping[str, float], share: float
) -> list[Row]:
    """For each, the turn with which the subject came up, or else its note.

    `share` is how much of the subject the best one must have.
    """
    threads: dict[str, list[Row]] = {}
    for row in rows:
        threads.setdefault(row.thread, []).append(row)

    def score(own: list[Row]) -> float:
        counts = sum((Counter(matches[row.id].counts) for row in own), Counter[str]())
        damping = ranking.damping_of(sum(matches[row.id].length for row in own), _USUAL_LENGTH)
        return sum(subject.get(term, 0) * n / (n + damping) for term, n in counts.items())

    ranked = sorted(((score(own), key) for key, own in threads.items()), reverse=True)
    best, second, third = [*(points for points, _ in ranked), 0, 0, 0][:3]
    crowd = _ABOVE_THE_THIRD * third
    if best < max(_ENOUGH, share * sum(subject.values()), crowd):
        return []
    count = 2 if second >= max(_SECOND * best, _SECOND_ABOVE_THE_THIRD * third) else 1
    return [_opening(threads[key], matches) for _, key in ranked[:count]]


def _opening(rows: list[Row], matches: Mapping[int, Match]) -> Row:
    turns = [row for row in rows if row.turn] or rows
    enough = _NEAR_BEST_TURN * max(matches[row.id].words for row in turns)
    near = (row for row in turns if matches[row.id].words >= enough)
    return min(near, key=lambda row: (row.at, row.position))
