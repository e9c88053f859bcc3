"""What each hit of a list quotes: the whole sentences that are likeliest to answer the query.

The list shares its room, so the best hit says most.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from daybook.recall import sentences
from daybook.recall.excerpt import excerpt, terms_held
from daybook.recall.pipeline import Result
from daybook.recall.sentences import CODE, HEADING, PROSE, ROW, Sentence
from daybook.store import bullets
from daybook.store.bullets import Passage
from daybook.work import wording

_ROOM_A_HIT = 295  # characters
_MOST_OF_ENTRIES = 0.7  # of short ones too, the least likely sentences are left out
_LEAST_ROOM = 700  # for a list, however short
_MOST_QUOTED = 30  # hits; the later ones of a longer list give their opening, which is quicker
_LAYOUT_COST = 6  # characters for a label or a gap
_SHORTEST_COST = 60  # a fragment is not worth a place just because it is cheap

# A hit's chance to hold the answer
_FALL_BY_RANK = 0.9
_WEAK = 0.8

# A sentence's chance, beside the share of the query's words that it holds.
_ANY = 0.05
_WORDS_BEFORE = 0.3  # an answer often follows the words that name its subject
_FADING = 0.6  # of those, with each sentence between
_SPREAD = 0.5  # a word that is all over an entry marks no sentence of it
_OPENING = 0.5  # of a reply, a plan or a note
_USERS_OPENING = 0.25
_OPENING_FADES = 0.75
_CONCLUSION = 0.15
_STRESS = 0.15
_LENGTH_POWER = 0.3  # a longer sentence is likelier to hold the answer, but not in proportion

# What is left of that chance
_TABLE_ROW = 0.8
_HEADING = 0.6
_CODE = 0.5
_ASKED = 0.6  # a question, which has the query's words and no answer
_PASTED = 0.5  # in a long message of the user's
_LEAD_IN = 0.6  # it ends in a colon, and what follows it says more
_ASIDE = 0.3  # commands, lists of files, and remarks on the way
_CHATTER = 0.2
_TYPED = 500  # characters; a longer message is mostly pasted
_LONGEST_CHATTER = 90
_LEAST_SUBSTANCE = 3  # words
_TELLING = 20  # characters; "Summary of changes" and "yes, do it" say nothing

_ENDS = ".?!:;,。？！"
_CONCLUDING = (
    *("because", "cause", "the fix", "the issue", "the bug", "the problem", "the reason"),
    *("instead", "decided", " now ", " so "),
)
_CHATTY = (
    *("all tests", "tests pass", "all done", "all green", "here's", "here is", "let me"),
    *("now let me", "now i ", "i now have", "want me", "would you like", "shall i", "should i"),
    *("i'll ", "i’ll ", "i’m ", "perfect", "excellent"),
    *("all pass", "all clean", "all checks", "everything passes", "done. here", "done! all"),
    *("great question", "good question", "good catch", "good point", "you're right."),
)


class _Offer(NamedTuple):
    worth: float  # for each character
    hit: int
    sentence: int
    text: str


def of(results: list[Result]) -> list[str]:
    """One line for each result."""
    return [*_quoted(results[:_MOST_QUOTED]), *map(_opening_of, results[_MOST_QUOTED:])]


def _opening_of(result: Result) -> str:
    is_turn = result.document.anchor.is_turn
    return excerpt(result.best_chunk().text, "", _ROOM_A_HIT, is_turn=is_turn)


def _quoted(results: list[Result]) -> list[str]:
    texts = [sentences.of(result.document) for result in results]
    offers = [offer for n, result in enumerate(results) for offer in _offers(n, result, texts[n])]
    whole = sum(len(offer.text) for offer in offers)
    room = min(_ROOM_A_HIT * len(results), int(_MOST_OF_ENTRIES * whole))
    chosen = _choose(offers, max(room, _LEAST_ROOM))
    return [
        _line(texts[n], sorted(chosen[n]), is_turn=result.document.anchor.is_turn)
        if n in chosen
        else _opening_of(result)  # it has no words
        for n, result in enumerate(results)
    ]


def _choose(offers: list[_Offer], room: int) -> dict[int, list[int]]:
    """Each hit's best sentence, and then the best of all the others. Nothing is said twice."""
    offers = sorted(offers, key=lambda offer: -offer.worth)
    firsts = {offer.hit: offer for offer in reversed(offers)}
    chosen = {hit: [offer.sentence] for hit, offer in firsts.items()}
    said = {offer.text for offer in firsts.values()}
    room -= sum(len(text) + _LAYOUT_COST for text in said)
    for offer in offers:
        cost = len(offer.text) + _LAYOUT_COST
        if offer.worth and cost <= room and offer.text not in said:
            chosen[offer.hit].append(offer.sentence)
            said.add(offer.text)
            room -= cost
    return chosen


def _offers(number: int, result: Result, text: list[Sentence]) -> Iterator[_Offer]:
    of_hit = (number + 1) ** -_FALL_BY_RANK
    if not result.is_strong:
        of_hit *= _WEAK
    for n, chance in enumerate(_chances(result, text)):
        cost = max(len(text[n].text), _SHORTEST_COST)
        yield _Offer(of_hit * chance / cost**_LENGTH_POWER, number, n, text[n].text)


def _chances(result: Result, text: list[Sentence]) -> Iterator[float]:
    held = terms_held([sentence.text for sentence in text], set(result.query.weights))
    spread = Counter(term for terms in held for term in terms)
    whole = sum(result.query.weights[term] for term in spread) or 1
    share = {term: result.query.weights[term] / whole / n**_SPREAD for term, n in spread.items()}
    told = (terms for terms, each in zip(held, text, strict=True) if not each.part.is_activity)
    in_account = set().union(*told)
    before = opening = 0.0
    for sentence, terms in zip(text, held, strict=True):
        if not sentence.place:
            before, opening = 0.0, _opening(sentence.part)
        own = sum(share[term] for term in sorted(terms))
        chance = _ANY + own + _WORDS_BEFORE * before + opening + _by_cue(sentence)
        if sentence.part.is_activity:
            # It is worth the room only for words that nothing else in the entry has.
            alone = sum(share[term] for term in sorted(terms - in_account))
            chance = _ASIDE * (chance + alone) if alone else 0.0
        elif sentence.form == HEADING and not own and len(sentence.text) < _TELLING:
            chance = 0.0
        elif not own and _says_little(sentence):
            chance *= _CHATTER
        yield chance * _by_form(sentence) * _by_role(sentence)
        before = max(own, before * _FADING)
        if sentence.form == PROSE and _by_role(sentence) == 1:
            opening *= _OPENING_FADES


def _opening(part: Passage) -> float:
    if part.is_users and _TELLING <= len(part.text) <= _TYPED:
        return _USERS_OPENING
    return _OPENING if part.is_reply or part.is_plan or not part.label else 0.0


def _says_little(sentence: Sentence) -> bool:
    """Such as "The issue is clear now.", a closing brace, or a file's name above its changes."""
    is_short = len(sentence.text) <= _LONGEST_CHATTER
    return is_short and wording.substance(sentence.text) < _LEAST_SUBSTANCE


def _by_cue(sentence: Sentence) -> float:
    said = sentence.text.lower()
    bonus = _STRESS if sentence.is_stressed else 0.0
    if any(cue in said for cue in _CONCLUDING):
        bonus += _CONCLUSION
    return bonus


def _by_form(sentence: Sentence) -> float:
    return {PROSE: 1.0, ROW: _TABLE_ROW, HEADING: _HEADING, CODE: _CODE}[sentence.form]


def _by_role(sentence: Sentence) -> float:
    part, text = sentence.part, sentence.text
    if part.is_users and len(part.text) > _TYPED:
        return _PASTED
    if not part.is_users and len(text) <= _LONGEST_CHATTER and text.lower().startswith(_CHATTY):
        return _CHATTER
    if text.endswith(("?", "？")):
        return _ASKED
    return _LEAD_IN if text.endswith(":") else 1.0


def _line(text: list[Sentence], chosen: list[int], *, is_turn: bool) -> str:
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
