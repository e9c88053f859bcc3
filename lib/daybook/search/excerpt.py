"""The few words of an entry that a list of hits has room for."""

import re

from daybook.common.text import one_line, plain
from daybook.index import terms
from daybook.index.chunks import spans
from daybook.store import bullets
from daybook.store.entry import Entry

_LAYOUT = r"(?m)^(?:- |#+ |\|[-| :]+$|```\w*|---$)|\*\*"
_PIECES = 3  # an excerpt has room for about this many
_OWN_WORD_WORTH = 0.1  # a piece's own words beat the same words in the next piece
_REPLY_WORTH = 0.5
_STEM_ENDING = 2  # the most letters at the end of a stem that its word may lack
_GIST_PROMPT = 90
_GIST_REPLY = 170
_GIST_ALONE = 200


def _flat(text: str) -> str:
    """One line, without the marks that only lay markdown out."""
    return " ".join(re.sub(_LAYOUT, "", text).split())


def _passage(passage: bullets.Passage) -> str:
    text = f"{passage.label}: {passage.text}" if passage.label else passage.text
    return _flat(text)


def excerpt(text: str, query: str, size: int, *, is_turn: bool) -> str:
    """The opening of a chunk, then its piece with most of the query's words if that comes later."""
    passages = bullets.passages(text)
    parts = [_passage(passage) for passage in passages]
    if not is_turn:
        parts = [bullets.as_note(" ".join(filter(None, parts)))]
    elif not passages[0].is_users and bullets.looks_like_users(parts[0]):
        parts[0] = f"… {parts[0]}"  # the chunk begins inside somebody's quotation
    line = " ".join(filter(None, parts))
    if len(line) <= size:
        return line
    reply = next((n for n, passage in enumerate(passages) if is_turn and passage.is_reply), 0)
    reply_start = sum(len(part) + 1 for part in parts[:reply])
    places = list(spans(line, size // _PIECES))
    best = _best_piece(line, places, query, reply_start)
    if best > 1:
        opening_end, best_start = places[0][1], places[best][0]
        line = f"{line[:opening_end]} … {line[best_start:]}"
    return one_line(line, size)


def terms_held(texts: list[str], asked: set[str]) -> list[set[str]]:
    """Which of these terms each text has. Stemming is slow, so only likely words are stemmed."""
    starts = tuple(term[: max(len(term) - _STEM_ENDING, 1)] for term in asked)
    likely = [_likely_words(text, starts) for text in texts]
    return [asked.intersection(stems) for stems in terms.stem(likely)]


def _likely_words(text: str, starts: tuple[str, ...]) -> list[str]:
    joined = text.lower().replace("_", "")  # as in the term for a whole identifier
    if text.isascii() and not any(map(joined.__contains__, starts)):
        return []
    return [word for word in terms.words(text) if word.startswith(starts) or not word.isascii()]


def _best_piece(line: str, places: list[tuple[int, int]], query: str, reply_start: int) -> int:
    asked = set(terms.extract(query, query=True))
    held = terms_held([line[start:end] for start, end in places], asked)

    def worth(n: int) -> float:
        words = len(held[n] | held[n + 1]) + _OWN_WORD_WORTH * len(held[n])
        return words + _REPLY_WORTH if places[n][1] > reply_start else words

    return max(range(1, len(places) - 1), key=worth, default=1)


def gist(entry: Entry) -> str:
    """What was asked and how the answer began, or how a fact or a note begins."""
    opening = _flat(plain(entry.prompt)) or bullets.as_note(_flat(plain(entry.text)))
    reply = _flat(plain(entry.reply))
    if not reply:
        return one_line(opening, _GIST_ALONE)
    return f"{one_line(opening, _GIST_PROMPT)} → {one_line(reply, _GIST_REPLY)}".lstrip()
