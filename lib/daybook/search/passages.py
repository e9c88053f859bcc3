"""`transcript --query`: a conversation cut down to the passages that match."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import NamedTuple

from daybook.common import sentences
from daybook.common.text import cut, spans
from daybook.index import terms
from daybook.search import dialogue
from daybook.store.copies import EDIT, RUN, SAY, TOOL, Turn

_MOST = 3
_SIZE = 1200  # characters
_UNMATCHED = 400  # characters of a text that is shown only for its setting
_LEAST_SHARE = 0.4  # of the best score
_BY_LENGTH = 0.1  # BM25's b. With the usual 0.75, a remark on the way beats the explanation
_TOOL_SHARE = 0.7  # what was said about a thing leads, before a command that only names it
# The parts of a turn beside its steps, which count from 0. The prompt comes before the first.
_PROMPT, _PLAN, _REPLY, _OPEN = -1, -3, -5, -7
_LABELS = {_PROMPT: "[Human]", _PLAN: "[Approved plan]", _REPLY: "[Reply]", _OPEN: "[Open]"}
_WHOLE_PART = 2400  # characters
_MARGIN = 600
_ABOVE = "(the best match, above)"


class Matching(NamedTuple):
    text: str  # the best passage, uncut, and then the turns
    turns: list[Turn]  # with the best passages, each cut down to those and the steps beside them


class _Passage(NamedTuple):
    turn: int
    part: int
    start: int
    text: str


def _parts(turn: Turn) -> Iterator[tuple[int, str]]:
    yield _PROMPT, turn.prompt
    yield _PLAN, turn.plan
    yield _OPEN, "\n".join([*turn.unanswered, *turn.open_items])
    for n, step in enumerate(turn.steps):
        yield n, f"{step.text}\n{step.output}\n{step.about}"
    if not dialogue.has_reply_in_steps(turn):
        yield _REPLY, turn.reply


def _all_passages(turns: list[Turn]) -> Iterator[_Passage]:
    for n, turn in enumerate(turns):
        for part, text in _parts(turn):
            if text:
                yield from (_Passage(n, part, a, text[a:b]) for a, b in spans(text, _SIZE))


def _bm25(texts: list[str], query: str) -> list[float]:
    asked = set(terms.extract(query, query=True))
    held = terms.stem([terms.words(text) for text in texts])
    if not find_spec("rank_bm25"):  # on bare Python, the first passages with most of the words
        return [len(asked.intersection(words)) for words in held]
    from rank_bm25 import BM25Plus  # slow to import

    # BM25Plus, because Okapi's weights turn negative in a conversation of two or three passages.
    scorer = BM25Plus([words or [""] for words in held], b=_BY_LENGTH, delta=0)
    return list(scorer.get_scores(sorted(asked)))


def _best(turns: list[Turn], query: str) -> list[_Passage]:
    passages = list(_all_passages(turns))
    if not passages:
        return []
    scores = _bm25([passage.text for passage in passages], query)
    for n, passage in enumerate(passages):
        if passage.part >= 0 and turns[passage.turn].steps[passage.part].kind in (RUN, EDIT, TOOL):
            scores[n] *= _TOOL_SHARE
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


def _cut_down(turn: Turn, best: list[_Passage]) -> Turn:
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


def _whole_part(turn: Turn, passage: _Passage) -> tuple[str, str]:
    """The label and the text of the part that a passage is from."""
    if passage.part < 0:
        return _LABELS[passage.part], dict(_parts(turn))[passage.part]
    return "", "\n".join(dialogue.step_lines(turn.steps[passage.part]))


def _lead(turn: Turn, passage: _Passage) -> str:
    """The whole of a short part. Of a long one, the passage out to the ends of its sentences."""
    label, whole = _whole_part(turn, passage)
    title = f"Best match, in turn {turn.id} of {dialogue.time_of(turn)}:"
    if len(whole) <= _WHOLE_PART:
        return f"{title}\n{f'{label} {whole}'.strip()}"
    text = dict(_parts(turn))[passage.part]
    start, end = _widened(text, passage.start, passage.start + len(passage.text))
    words = [label or dialogue.label_at(turn.steps[passage.part], start), text[start:end].strip()]
    if start:
        words.insert(1, "…")
    if text[end:].strip():
        words.append("…")
    return f"{title}\n{' '.join(words)}"


def _widened(text: str, start: int, end: int) -> tuple[int, int]:
    """From the start of the sentence before it to the end of the sentence after it."""
    earliest = max(start - _MARGIN, 0)
    stops = [earliest + place for place in sentences.starts(text[earliest : end + _MARGIN])]
    before = (place for place in stops if place < start)
    after = (place for place in stops if place > end + 1)
    return max(before, default=earliest), min(after, default=min(end + _MARGIN, len(text)))


def _without(turn: Turn, lead: _Passage, best: list[_Passage]) -> Turn:
    """The turn cut down, with a pointer in place of the part that has been shown."""
    is_whole = len(_whole_part(turn, lead)[1]) <= _WHOLE_PART
    if not is_whole and any(found.part == lead.part for found in best[1:]):
        return _cut_down(turn, best[1:])
    others = [found for found in best if found.part != lead.part]
    if lead.part >= 0:
        steps = list(turn.steps)
        steps[lead.part] = steps[lead.part]._replace(text=_ABOVE, output="", about="", failed=False)
        reply = "" if dialogue.has_reply_in_steps(turn) else turn.reply
        turn = turn._replace(steps=tuple(steps), reply=reply)
    elif lead.part == _PROMPT:
        turn = turn._replace(prompt=_ABOVE)
    elif lead.part == _PLAN:
        turn = turn._replace(plan=_ABOVE)
    elif lead.part == _REPLY:
        turn = turn._replace(reply=_ABOVE)
    return _cut_down(turn, [*others, lead._replace(start=0, text=_ABOVE)])


def matching(turns: list[Turn], query: str) -> Matching:
    best = _best(turns, query)
    if not best:
        return Matching("", [])
    order = list(dict.fromkeys(found.turn for found in best))
    own = {n: [found for found in best if found.turn == n] for n in order}
    cut_down = [_cut_down(turns[n], own[n]) for n in order]
    first = order[0]
    shown = [_without(turns[first], best[0], own[first]), *cut_down[1:]]
    texts = [_lead(turns[first], best[0]), *map(dialogue.render, shown)]
    return Matching("\n\n".join(texts), cut_down)
