"""`transcript --query`: a conversation cut down to the passages that match."""

from collections.abc import Iterator
from typing import NamedTuple

from daybook.common.text import cut
from daybook.index import terms
from daybook.index.chunks import spans
from daybook.recall import dialogue
from daybook.recall.query import idf
from daybook.store.copies import SAY, Copy

_MOST = 3
_SIZE = 1200  # characters
_UNMATCHED = 400  # characters of a text that is shown only for its setting
_LEAST_SHARE = 0.4  # of the best score
# The parts of a turn beside its steps, which count from 0. The prompt comes before the first.
_PROMPT, _PLAN, _REPLY, _OPEN = -1, -3, -5, -7


class _Passage(NamedTuple):
    turn: int
    part: int
    start: int
    text: str


def _parts(turn: Copy) -> Iterator[tuple[int, str]]:
    yield _PROMPT, turn.prompt
    yield _PLAN, turn.plan
    yield _OPEN, "\n".join([*turn.unanswered, *turn.open_items])
    for n, step in enumerate(turn.steps):
        yield n, f"{step.text}\n{step.output}\n{step.about}"
    if not dialogue.has_reply_in_steps(turn):
        yield _REPLY, turn.reply


def _all_passages(turns: list[Copy]) -> Iterator[_Passage]:
    for n, turn in enumerate(turns):
        for part, text in _parts(turn):
            if text:
                yield from (_Passage(n, part, a, text[a:b]) for a, b in spans(text, _SIZE))


def _bm25(texts: list[str], query: str) -> list[float]:
    asked = set(terms.extract(query, query=True))
    held = terms.stem([terms.words(text) for text in texts])
    try:
        from rank_bm25 import BM25Plus  # a package
    except ImportError:  # the rarity of the words that a passage holds will do
        sets = [asked.intersection(words) for words in held]
        rarity = {term: idf(sum(term in found for found in sets), len(sets)) for term in asked}
        return [sum(rarity[term] for term in found) for found in sets]
    # BM25Plus, because Okapi's weights turn negative in a conversation of two or three passages.
    return list(BM25Plus([words or [""] for words in held], delta=0).get_scores(list(asked)))


def _best(turns: list[Copy], query: str) -> list[_Passage]:
    passages = list(_all_passages(turns))
    if not passages:
        return []
    scores = _bm25([passage.text for passage in passages], query)
    ranked = sorted(range(len(passages)), key=lambda n: -scores[n])[:_MOST]
    return [passages[n] for n in ranked if scores[n] > _LEAST_SHARE * scores[ranked[0]]]


def _shortened(text: str, part: int, best: list[_Passage]) -> str:
    """Only the passages that match, however far apart they lie."""
    matching = sorted(found for found in best if found.part == part and found.start < len(text))
    if not matching:
        return cut(text, _UNMATCHED)
    shown, end = "", 0
    for found in matching:
        if found.start > end:
            shown += " … "
        end = found.start + len(found.text)
        shown += text[found.start : end]
    if end < len(text):
        shown += " …"
    return shown.strip()


def _cut_down(turn: Copy, best: list[_Passage]) -> Copy:
    near = {found.part + step for found in best for step in (-1, 0, 1)} | {len(turn.steps) - 1}
    steps = [
        step._replace(text=_shortened(step.text, n, best))
        for n, step in enumerate(turn.steps)
        if n in near
    ]
    reply = _shortened(turn.reply, _REPLY, best)
    if dialogue.has_reply_in_steps(turn):
        reply = next((step.text for step in reversed(steps) if step.kind == SAY), "")
    return turn._replace(
        prompt=_shortened(turn.prompt, _PROMPT, best),
        plan=_shortened(turn.plan, _PLAN, best),
        reply=reply,
        steps=tuple(steps),
    )


def matching(turns: list[Copy], query: str) -> list[Copy]:
    """The turns with the best passages, each cut down to those and the steps beside them."""
    best = _best(turns, query)
    return [
        _cut_down(turns[n], [found for found in best if found.turn == n])
        for n in dict.fromkeys(found.turn for found in best)
    ]
