"""Which of many cue strings a text holds, without a search of the text for each."""

from collections.abc import Iterable

from daybook.redaction.spans import byte_table

_MOST_REMEMBERED = 50_000
_LETTERS = b"abcdefghijklmnopqrstuvwxyz" + bytes(range(128, 256))
_LETTER_OR_SPACE = byte_table(_LETTERS, _LETTERS)


def _words(lower: str) -> list[str]:
    return lower.encode(errors="replace").translate(_LETTER_OR_SPACE).decode().split()


class Cues:
    """Texts repeat their words, so each word is searched for cues only once."""

    def __init__(self, cues: Iterable[str]) -> None:
        self._by_stem: dict[str, list[str]] = {}  # the stem is a cue's longest word
        self._signs: list[str] = []  # the cues that have no word
        for cue in cues:
            stem = cue if cue.isalpha() else max(_words(cue), key=len, default="")
            if len(stem) > 1:
                self._by_stem.setdefault(stem, []).append(cue)
            else:
                self._signs.append(cue)
        self._ascii_stems = list(filter(str.isascii, self._by_stem))
        self._by_word: dict[str, tuple[str, ...]] = {}  # the cues whose stem the word holds

    def present(self, lower: str) -> set[str]:
        words = set(_words(lower))
        known = self._by_word
        if len(known) > _MOST_REMEMBERED:
            known = self._by_word = {}  # another thread may still be reading the old one
        if new := words.difference(known):
            known.update(self._examine(new))
        possible = set(self._signs).union(*filter(None, map(known.get, words)))
        return set(filter(lower.__contains__, possible))

    def _examine(self, words: set[str]) -> dict[str, tuple[str, ...]]:
        joined = f" {' '.join(words)} "
        stems = self._ascii_stems if joined.isascii() else self._by_stem
        cues: dict[str, tuple[str, ...]] = dict.fromkeys(words, ())
        for stem in [stem for stem in stems if stem in joined]:
            end = 0
            while (at := joined.find(stem, end)) >= 0:
                end = joined.find(" ", at)
                word = joined[joined.rfind(" ", 0, at) + 1 : end]
                cues[word] += tuple(self._by_stem[stem])
        return cues
