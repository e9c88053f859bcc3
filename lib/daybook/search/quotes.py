"""What each hit of a list quotes: the whole sentences that are likeliest to answer the query.

The list shares its room, so the best hit says most.
"""

from collections.abc import Iterator
from typing import NamedTuple

from daybook.common.sentences import HEADING
from daybook.common.text import one_line
from daybook.index.document import Document
from daybook.search import snippet_score, snippets
from daybook.search.pool import Result
from daybook.search.snippets import Snippet
from daybook.store import bullets

_ROOM_A_HIT = 295  # characters
_OPENING = 480
_MOST_OF_ENTRIES = 0.7  # of short ones too, the least likely sentences are left out
_LEAST_ROOM = 700  # for a list, however short
_MOST_QUOTED = 30  # hits; the later ones of a longer list give their opening, which is quicker
_LAYOUT_COST = 6  # characters for a label or a gap
_SHORTEST_COST = 40  # a fragment is not worth a place just because it is cheap
_ENDS = ".?!:;,。？！"


class _Offer(NamedTuple):
    worth: float  # for each character
    hit: int
    sentence: int
    text: str


def of(results: list[Result], room: int = 0) -> list[str]:
    """One line for each result. Without a `room` for them all, it goes by their number."""
    later = (opening_of(result.document) for result in results[_MOST_QUOTED:])
    return [*_quoted(results[:_MOST_QUOTED], room), *later]


def opening_of(document: Document) -> str:
    """Where there is no query to choose by."""
    text = snippets.of(document._replace(chunks=document.chunks[:1]))
    line = _line(text, list(range(len(text))), is_turn=document.anchor.is_turn)
    return one_line(line, _OPENING)


def _quoted(results: list[Result], room: int) -> list[str]:
    texts = [snippets.of(result.document) for result in results]
    offers = list(_offers(results, texts))
    whole = sum(len(offer.text) for offer in offers)
    usual = min(_ROOM_A_HIT * len(results), int(_MOST_OF_ENTRIES * whole))
    chosen = _choose(offers, room or max(usual, _LEAST_ROOM))
    return [
        _line(texts[n], sorted(chosen.get(n, [])), is_turn=result.document.anchor.is_turn)
        for n, result in enumerate(results)
    ]


def _offers(results: list[Result], texts: list[list[Snippet]]) -> Iterator[_Offer]:
    for number, text in enumerate(texts):
        for n, signs in enumerate(snippet_score.signs(results, number, text)):
            chance = snippet_score.chance(signs, snippet_score.WEIGHTS) if signs else 0.0
            cost = max(len(text[n].text), _SHORTEST_COST) + _LAYOUT_COST
            yield _Offer(chance / cost, number, n, text[n].text)


def _choose(offers: list[_Offer], room: int) -> dict[int, list[int]]:
    """Each hit's best sentence, and then the best of all the others."""
    offers = sorted(offers, key=lambda offer: -offer.worth)
    firsts: dict[int, _Offer] = {}
    for offer in [*filter(_stands_alone, offers), *offers]:
        firsts.setdefault(offer.hit, offer)
    chosen = {hit: [offer.sentence] for hit, offer in firsts.items()}
    said = set(map(_saying, firsts.values()))
    room -= sum(len(offer.text) + _LAYOUT_COST for offer in firsts.values())
    for offer in offers:
        cost = len(offer.text) + _LAYOUT_COST
        if offer.worth and cost <= room and _saying(offer) not in said:
            chosen[offer.hit].append(offer.sentence)
            said.add(_saying(offer))
            room -= cost
    return chosen


def _stands_alone(offer: _Offer) -> bool:
    """Unlike "The changes are:", which would be all that its hit says."""
    return bool(offer.worth) and not offer.text.endswith(":")


def _saying(offer: _Offer) -> tuple[int | None, str]:
    """Nothing is said twice, except that two hits may have one short answer, such as "No."."""
    return offer.hit if len(offer.text) < _SHORTEST_COST else None, offer.text


def _line(text: list[Snippet], chosen: list[int], *, is_turn: bool) -> str:
    """A label says whose words follow, and an ellipsis that some are left out."""
    words: list[str] = []
    last = -1
    for n in chosen:
        sentence = text[n]
        is_new_part = last < 0 or text[last].part is not sentence.part
        if is_new_part and sentence.part.label:
            words.append(f"{sentence.part.label}:")
        if sentence.place and (is_new_part or n > last + 1):
            words.append("…")
        elif (
            not is_new_part
            and text[last].line != sentence.line
            and text[last].text[-1] not in _ENDS
        ):
            words[-1] += ":" if text[last].form == HEADING else ";"
        is_lookalike = is_turn and bullets.looks_like_users(sentence.text)
        words.append(f'"{sentence.text}"' if is_lookalike else sentence.text)
        last = n
    line = " ".join(words)
    return line if is_turn else bullets.as_note(line)
