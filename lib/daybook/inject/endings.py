"""How a conversation went on from a turn that matches: the user's last words, and the outcome.

A symptom matches the opening turn, which holds the first proposal. So that is never told alone.
"""

from typing import NamedTuple

from daybook.common import sentences
from daybook.common.text import shares
from daybook.index import terms
from daybook.index.catalog import Catalog, Filter
from daybook.index.document import Document
from daybook.inject.grounds import Pick
from daybook.search import quotes
from daybook.search.pool import Result
from daybook.store import bullets
from daybook.store.finding import REMARK, REVERTED, RULE

_READ = 30  # later turns
_FOLLOWING = 2  # of them, which answer what was proposed whatever their words
_TOLD = 4
_ON_SUBJECT = 0.3  # the share of the matching turn's weight
# In characters
_SAID = 280
_FIRST_QUOTE = 260
_PASSING_REPLY = 170
_OUTCOME = 420
_SHORTEST_REPLY = 60


class Step(NamedTuple):
    id: str
    text: str


class _Turn(NamedTuple):
    document: Document
    is_ruling: bool
    is_reverted: bool

    @property
    def said(self) -> str:
        typed = " ".join(each.text for each in sentences.typed(self.document.said))
        return typed or sentences.flat(self.document.said)

    @property
    def reply(self) -> str:
        parts = bullets.passages(self.document.whole_text())
        return sentences.prose("\n".join(part.text for part in parts if part.is_reply))


def _later(catalog: Catalog, pick: Pick, turns: list[int]) -> list[_Turn]:
    """Those that have the user's further words on it, oldest first."""
    rows = catalog.rows_by_id(turns, Filter())
    places = {row.entry: turns.index(row.id) for row in rows}
    numbers = turns[places.get(pick.document.entry, len(turns)) + 1 :]
    numbers = numbers[:_FOLLOWING] + numbers[_FOLLOWING:][-_READ:]
    kinds = {doc: {each.kind for each in own} for doc, own in catalog.findings(numbers).items()}
    weights, held = pick.query.weights, {row.id: row.terms for row in rows}
    subject = terms.held_in([pick.document.text()], weights.keys() - pick.query.filler)[0]
    enough = _ON_SUBJECT * sum(weights[term] for term in subject)
    found = []
    for n, number in enumerate(numbers):
        shared = sum(weights[term] for term in subject if f" {term} " in held[number])
        if n < _FOLLOWING or shared >= enough:
            own = kinds.get(number, set())
            turn = _Turn(catalog.document(number), bool(own & {RULE, REMARK}), REVERTED in own)
            if not n or terms.telling_words(turn.said) or turn.is_ruling:
                found.append(turn)
    if len(found) <= _TOLD:
        return found
    middle = sorted(found[1:-1], key=lambda turn: turn.is_ruling or turn.is_reverted)
    return [turn for turn in found if turn in (found[0], found[-1], *middle[2 - _TOLD :])]


def of(catalog: Catalog, pick: Pick, turns: list[int], room: int) -> list[Step]:
    """`turns` are the documents of the conversation's. The user's words get their room first."""
    later = _later(catalog, pick, turns)
    said = [sentences.within(turn.said, min(_SAID, room // (len(later) + 1))) for turn in later]
    wants = [_FIRST_QUOTE, *(_PASSING_REPLY for _ in later)]
    wants[-1] = _OUTCOME
    first, *rooms = shares(wants, room - sum(map(len, said)))
    quote = pick.quote or quotes.of([Result(pick.document, pick.query)], first)[0]
    steps = [Step(pick.document.entry, sentences.within(quote, max(first, _SAID)))]
    for turn, words, share in zip(later, said, rooms, strict=True):
        text = "Then it was taken back." if turn.is_reverted else "Then"
        text += f" {bullets.as_users(words)}" if words else ""
        if turn.reply and share >= _SHORTEST_REPLY:
            text += f" → {sentences.within(turn.reply, share)}"
        steps.append(Step(turn.document.entry, text))
    return steps
