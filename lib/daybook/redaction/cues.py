"""Which of many cue strings a text holds, without a search of the text for each."""

from collections.abc import Iterable
from itertools import chain, filterfalse

from daybook.redaction.spans import byte_table

_MOST_REMEMBERED = 50_000
_LETTERS = b"abcdefghijklmnopqrstuvwxyz" + bytes(range(128, 256))
_LETTER_OR_SPACE = byte_table(_LETTERS, _LETTERS)


def _words(lower: str) -> list[bytes]:
    return lower.encode(errors="replace").translate(_LETTER_OR_SPACE).split()


class Cues:
    """Texts repeat their words, so each word is searched for cues only once."""

    def __init__(self, cues: Iterable[str]) -> None:
        self._by_stem: dict[str, list[str]] = {}  # the stem is a cue's longest word
        self._signs: dict[str, list[str]] = {}  # the cues with no word, by their first character
        for cue in cues:
            stem = cue if cue.isalpha() else max(_words(cue), key=len, default=b"").decode()
            if len(stem) > 1:
                self._by_stem.setdefault(stem, []).append(cue)
            else:
                self._signs.setdefault(cue[0], []).append(cue)
        self._ascii_stems = list(filter(str.isascii, self._by_stem))
        self._plain: set[bytes] = set()  # words that hold no stem, which most do not
        self._by_word: dict[bytes, tuple[str, ...]] = {}  # the cues whose stem the word holds

    def present(self, lower: str) -> set[str]:
        if len(self._plain) + len(self._by_word) > _MOST_REMEMBERED:
            self._plain, self._by_word = set(), {}  # another thread may still read the old ones
        plain, known = self._plain, self._by_word
        words = set(filterfalse(plain.__contains__, _words(lower)))
        if new := words.difference(known):
            with_stems = self._examine(new)
            known.update(with_stems)
            plain.update(new.difference(with_stems))
        signs = map(self._signs.__getitem__, filter(lower.__contains__, self._signs))
        possible = set(chain(*signs, *filter(None, map(known.get, words))))
        return set(filter(lower.__contains__, possible))

    def _examine(self, words: set[bytes]) -> dict[bytes, tuple[str, ...]]:
        joined = f" {b' '.join(words).decode()} "
        stems = self._ascii_stems if joined.isascii() else self._by_stem
        cues: dict[bytes, tuple[str, ...]] = {}
        for stem in filter(joined.__contains__, stems):
            end = 0
            while (at := joined.find(stem, end)) >= 0:
                end = joined.find(" ", at)
                word = joined[joined.rfind(" ", 0, at) + 1 : end].encode()
                cues[word] = (*cues.get(word, ()), *self._by_stem[stem])
        return cues
