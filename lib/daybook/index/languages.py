"""Words in scripts other than Latin: the marks that a writer may leave out, and their endings.

The index holds such words whole, so it is the same whether or not its writer had the stemmers.
A reader that has them brings a word's forms together.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple


class Script(NamedTuple):
    first: str
    last: str
    language: str  # Snowball's name for the stemmer
    has_prefixes: bool = False  # so a stem does not say how its forms begin


_SCRIPTS = (
    Script("\u0370", "\u03ff", "greek"),
    Script("\u0400", "\u052f", "russian"),
    Script("\u0530", "\u058f", "armenian"),
    Script("\u0600", "\u06ff", "arabic", has_prefixes=True),
    Script("\u0900", "\u097f", "hindi"),
    Script("\u0b80", "\u0bff", "tamil"),
)
_OPTIONAL = (
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew points and accents
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed"  # Arabic vowels, hamza and tatweel
    "\u0711\u0730-\u074a"  # Syriac vowels
    "\u093c"  # the nukta of Devanagari
    "\u00ad\u200d\u2060\ufe00-\ufe0f\u20e3]"  # hints for layout
    "|(?<=[\u0370-\u03ff])[\u0300-\u036f]+"  # Greek accents, which capitals lack
    "|(?<=[\u0400-\u052f])[\u0300\u0301]|(?<=[\u0415\u0435])\u0308"  # stress, and the dots of ё
    "|(?<=[\u094d\u09cd\u0a4d\u0acd\u0b4d\u0bcd\u0c4d\u0ccd\u0d4d])\u200c"  # a visible virama
)
# Letters that Unicode does not take apart, and those that differ by keyboard.
_PLAINER = str.maketrans(
    dict(zip("łŁđĐøØıħĦ", "lLdDoOihH", strict=True))
    | {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
    | {"\u0671": "\u0627", "\u06a9": "\u0643", "\u06cc": "\u064a", "\u0649": "\u064a"}  # Arabic
    | {"\u0901": "\u0902"}  # Devanagari's two marks for a nasal vowel
    | {chr(zero + n): str(n) for zero in (0x660, 0x6F0, 0x966) for n in range(10)}
)
_FIRST_WITH_MARKS = "\u0300"
_SHARED_LETTERS = 2  # with which all of a stem's forms begin
_AFTER_ALL = "\U0010ffff"


def beyond_ascii(text: str) -> set[str]:
    return set(re.sub(r"[\0-\x7f]+", "", text))


def normal(text: str) -> str:
    """One spelling for all the ways to type a text."""
    import unicodedata  # a large library, which ASCII text does without

    text = unicodedata.normalize("NFKC", text)
    letters = beyond_ascii(text)
    if not _PLAINER.keys().isdisjoint(map(ord, letters)):
        text = text.translate(_PLAINER)
        letters = beyond_ascii(text)
    if not any(map(_is_unlike_latin, letters)):
        return text
    bare = re.sub(_OPTIONAL, "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare)


def _is_unlike_latin(letter: str) -> bool:
    is_punctuation = "\u2010" <= letter <= "\u205f"
    return letter == "\u00ad" or (letter >= _FIRST_WITH_MARKS and not is_punctuation)


def marks_in(text: str) -> str:
    """The combining marks of a text. Each belongs to a word, though `\\w` matches none."""
    if text.isascii():
        return ""
    import unicodedata  # as above

    return "".join(
        sorted(each for each in beyond_ascii(text) if unicodedata.category(each)[0] == "M")
    )


def is_latin(word: str) -> bool:
    return word.isascii() or all(
        letter < "\u0370" or "\u1e00" <= letter <= "\u1eff" for letter in word
    )


def _script(word: str) -> Script | None:
    return next((each for each in _SCRIPTS if each.first <= word[:1] <= each.last), None)


@cache
def _stemmer(language: str) -> Callable[[str], str] | None:
    try:
        import Stemmer  # a package
    except ImportError:
        return None
    stem_word: Callable[[str], str] = Stemmer.Stemmer(language).stemWord
    return stem_word


@cache
def stem(word: str) -> str:
    """The word itself, unless a stemmer for its script is installed."""
    script = _script(word)
    stemmer = _stemmer(script.language) if script else None
    if not stemmer:
        return word
    found = stemmer(word)
    is_usable = len(found) >= _SHARED_LETTERS and _script(found) == script
    return found if is_usable else word


def range_of_forms(term: str) -> tuple[str, str] | None:
    """The first and the last word that may have this stem. None if only the term itself has."""
    script = None if term.isascii() else _script(term)
    if not script or not _stemmer(script.language):
        return None
    if script.has_prefixes:
        return script.first, script.last + _AFTER_ALL
    start = term[:1] if len(term) <= _SHARED_LETTERS else term[:_SHARED_LETTERS]
    return start, start + _AFTER_ALL


def stemmed(terms: str) -> str:
    """A document's terms as the index has them, for comparing with a query's."""
    if terms.isascii():
        return terms
    return " ".join([term if term.isascii() else stem(term) for term in terms.split(" ")])
