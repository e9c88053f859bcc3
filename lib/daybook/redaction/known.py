"""Remembered values, and finding them again."""

from collections.abc import Iterator, Sequence
from itertools import compress, count

from daybook.redaction.spans import MARK, PRIVATE, Span, compiled, places

SHORTEST = 4
_SHORTEST_NAME = 2
_LONGEST = 4000
_FEW = 200  # up to this many values, a search for each beats one pass over the text
_MOST_FINGERPRINTS = 128
_ESCAPES = (
    r"(?:%[0-7][0-9A-Fa-f]|%[CDcd][0-9A-Fa-f]%[89ABab][0-9A-Fa-f]|%[Ee][0-9A-Fa-f]"
    r"(?:%[89ABab][0-9A-Fa-f]){2})"
)
_ANCHOR = r"(?m)^<!-- (?:session|id):[^\s>]++(?: [a-z_]++:[^\s>]++)*+ -->$"

Marked = tuple[Span, str]


class Known:
    def __init__(self, fingerprints: Sequence[str]) -> None:
        self.marks: dict[str, str] = {}  # by value
        self._forms: dict[str, str] = {}  # marks, by each way to write a value
        self._lengths: dict[tuple[str, ...], set[int]] = {}  # of the forms, by how they end
        self._unprinted: dict[str, str] = {}
        self._printed: set[str] = set()
        self._inherited = list(fingerprints)[-_MOST_FINGERPRINTS:]
        self._fingerprints = list(self._inherited)

    def add(self, value: str, mark: str, fingerprinted: bool = True) -> None:
        shortest = _SHORTEST_NAME if mark == PRIVATE and value.isalpha() else SHORTEST
        if not shortest <= len(value) <= _LONGEST or MARK in value or PRIVATE in value:
            return
        self.marks.setdefault(value, mark)
        in_json = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        for form in dict.fromkeys([value, in_json, value.replace(" ", "+")]):
            self._forms.setdefault(form, mark)
            self._lengths.setdefault(tuple(form[-SHORTEST:]), set()).add(len(form))
            if fingerprinted and form not in self._printed:
                self._printed.add(form)
                self._unprinted[form] = mark

    def fingerprints(self) -> list[str]:
        if self._unprinted:
            from daybook.redaction import fingerprints  # late: hashlib is slow to load

            newest = list(self._unprinted.items())[-_MOST_FINGERPRINTS:]
            made = fingerprints.make(newest, self._fingerprints)
            self._fingerprints = list(dict.fromkeys(self._fingerprints + made))[
                -_MOST_FINGERPRINTS:
            ]
            self._unprinted.clear()
        return list(self._fingerprints)

    def find(self, text: str) -> list[Marked]:
        """Where remembered values stand, as they are or URL-encoded."""
        if not self._forms and not self._inherited:
            return []
        found = list(self._literal(text))
        if "%" in text:
            found += self._encoded(text)
        return _sparing_structure(text, [each for each in found if not _is_in_word(text, each)])

    def _literal(self, text: str) -> Iterator[Marked]:
        if self._inherited:
            from daybook.redaction import fingerprints  # late: hashlib is slow to load

            yield from fingerprints.find(text, self._inherited)
        are_few = len(self._forms) <= _FEW
        for form, mark in self._forms.items():
            if (are_few or len(form) < SHORTEST) and form in text:
                yield from (((at, at + len(form)), mark) for at in places(text, form))
        if are_few:
            return
        endings = zip(*(text[offset:] for offset in range(SHORTEST)), strict=False)
        for end in compress(count(SHORTEST), map(self._lengths.__contains__, endings)):
            for length in self._lengths[tuple(text[end - SHORTEST : end])]:
                if length <= end and text[end - length : end] in self._forms:
                    yield (end - length, end), self._forms[text[end - length : end]]

    def _encoded(self, text: str) -> Iterator[Marked]:
        escapes: list[int] = []  # where each decoded character stands in the decoded text
        saved = [0]  # how much shorter the text has become, after so many escapes
        pieces = []
        done = 0
        for escape in compiled(_ESCAPES).finditer(text):
            letter = bytes.fromhex(escape[0].replace("%", "")).decode(errors="replace")[0]
            pieces += [text[done : escape.start()], letter]
            escapes.append(escape.start() - saved[-1])
            saved.append(saved[-1] + len(escape[0]) - 1)
            done = escape.end()
        if not escapes:
            return
        from bisect import bisect_left  # late: it loads an extension, and few texts get here

        for span, mark in self._literal("".join([*pieces, text[done:]])):
            start, end = (at + saved[bisect_left(escapes, at)] for at in span)
            yield (start, end), mark


def _is_in_word(text: str, found: Marked) -> bool:
    """As the name Ann is in `Annual`, or a year in a longer number. One more letter is a plural."""
    (start, end), mark = found
    if mark != PRIVATE:
        return False
    word, before, after = text[start:end], text[start - 1 : start], text[end : end + 2]
    if word.isdigit():
        return before.isdigit() or after[:1].isdigit()
    goes_on = after[:1].islower() and (len(word) < SHORTEST or after[1:].islower())
    return word.isalpha() and (goes_on or (before.islower() and word[0].islower()))


def _sparing_structure(text: str, found: list[Marked]) -> list[Marked]:
    """Leave marks and a journal's anchors whole, even if a value happens to be part of one."""
    if not found:
        return found
    spared = [(at, at + len(mark)) for mark in (MARK, PRIVATE) for at in places(text, mark)]
    if "<!-- " in text:
        spared += [anchor.span() for anchor in compiled(_ANCHOR).finditer(text)]
    taken = bytearray(len(text))
    for start, end in spared:
        taken[start:end] = b"\1" * (end - start)
    return [
        ((start, end), mark)
        for (start, end), mark in found
        if not taken[start] and not taken[end - 1]
    ]
