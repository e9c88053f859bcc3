"""Text to keywords: the same for documents and queries, and for every index."""

import re
import sqlite3
from contextlib import closing
from functools import lru_cache
from itertools import chain, pairwise

from daybook.index import languages
from daybook.wordings import CHINESE_STOP_WORDS, FILLER, STOP_WORDS

# Kana, Han, Hangul, Thai, Lao, Burmese and Khmer: spaces do not mark off their words.
_UNSPACED_RUN = (
    "([\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+)"
)
_WORD = r"\w[\w%s]{0,99}"  # with the text's combining marks. A longer run is split
_BETWEEN_PARTS = r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})"
_STEMMER = "porter unicode61 remove_diacritics 2"
SMALL_TALK = 1500  # characters, in which any other prompt has a telling word
_ENDING = 2  # the most letters at the end of a stem that its word may lack
_REMEMBERED = 1 << 16  # words

_stems: dict[str, str] = {}  # of every word that this process has met


def extract(text: str, *, query: bool = False) -> list[str]:
    return stem([words(text, query=query)])[0]


def telling_words(text: str) -> set[str]:
    """The words that could name a subject. "Yes, go ahead" has none."""
    return {word for word in words(text, query=True) if word not in FILLER and word[1:]}


def is_cjk(term: str) -> bool:
    """Whether it starts in one of the unspaced scripts, which include those of South-East Asia."""
    first = term[0]
    if first < "\u0e00":
        return False
    is_burmese_or_khmer = "\u1000" <= first <= "\u109f" or "\u1780" <= first <= "\u17ff"
    return first <= "\u0eff" or is_burmese_or_khmer or "\u3040" <= first <= "\ud7af"


def words(text: str, *, query: bool = False) -> list[str]:
    """Keywords in order, not yet stemmed."""
    if not text.isascii():
        text = languages.normal(text)
    if text.isascii() or not any(map(is_cjk, languages.beyond_ascii(text))):
        return _spaced_words(text)
    return _mixed_words(text, query)


def _spaced_words(text: str) -> list[str]:
    found = re.findall(_WORD % languages.marks_in(text), text)
    return list(chain.from_iterable(map(_keywords_of, found)))


@lru_cache(maxsize=_REMEMBERED)
def _keywords_of(word: str) -> tuple[str, ...]:
    """handlePaymentEvent and handle_payment_event both give the whole name and its three parts."""
    parts = [word]
    if not (word.isalpha() and (word.islower() or word.istitle() or word.isupper())):
        parts = [part for part in re.split(_BETWEEN_PARTS, word) if part]
    if len(parts) > 1:
        parts.insert(0, "".join(parts))
    return tuple(part for part in map(str.lower, parts) if part not in STOP_WORDS)


def _mixed_words(text: str, query: bool) -> list[str]:
    if query:
        text = re.sub(CHINESE_STOP_WORDS, " ", text)
    runs = re.split(_UNSPACED_RUN, text)  # spaced and unspaced in turn, with spaced at both ends
    found = _spaced_words(runs[0])
    for unspaced, spaced in zip(runs[1::2], runs[2::2], strict=True):
        found += _unspaced_words(unspaced, query)
        found += _spaced_words(spaced)
    return found


def _unspaced_words(run: str, query: bool) -> list[str]:
    """Pairs of characters. A document gives single ones too, so that a query of one can match."""
    pairs = [first + second for first, second in pairwise(run)]
    if query and pairs:
        return pairs
    return [*pairs, *run]


def stem(texts: list[list[str]]) -> list[list[str]]:
    """The terms by which words are compared."""
    return [
        [term if term.isascii() else languages.stem(term) for term in text]
        for text in stored(texts)
    ]


def stored(texts: list[list[str]]) -> list[list[str]]:
    """The terms that the index holds: Latin words stemmed and without accents, others whole."""
    unseen = set(chain.from_iterable(texts)).difference(_stems)
    latin = set(filter(languages.is_latin, unseen))
    if latin:
        _stems.update(_porter(list(latin)))
    _stems.update((word, word) for word in unseen - latin)
    return [list(map(_stems.__getitem__, text)) for text in texts]


def _porter(words: list[str]) -> dict[str, str]:
    """The standard library's only stemmer is inside SQLite: index the words, and read the terms."""
    with closing(sqlite3.connect(":memory:")) as scratch:
        scratch.execute(
            f"CREATE VIRTUAL TABLE words USING fts5(word, content='', tokenize='{_STEMMER}')"
        )
        scratch.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
        scratch.executemany("INSERT INTO words(rowid, word) VALUES (?, ?)", enumerate(words))
        stems = dict(scratch.execute("SELECT doc, term FROM stems"))
    return {word: stems.get(number, word) for number, word in enumerate(words)}


def held_in(texts: list[str], asked: set[str]) -> list[set[str]]:
    """Which of these terms each text has. Stemming is slow, so only likely words are stemmed."""
    starts = tuple(term[: max(len(term) - _ENDING, 1)] for term in asked)
    likely = [_likely_words(text, starts) for text in texts]
    return [asked.intersection(stems) for stems in stem(likely)]


def _likely_words(text: str, starts: tuple[str, ...]) -> list[str]:
    joined = text.lower().replace("_", "")  # as in the term for a whole identifier
    if text.isascii() and not any(map(joined.__contains__, starts)):
        return []
    return [word for word in words(text) if word.startswith(starts) or not word.isascii()]
