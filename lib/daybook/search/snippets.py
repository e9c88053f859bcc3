"""An entry as the pieces that a hit can quote: whole sentences, each with its speaker."""

from collections.abc import Iterator
from typing import NamedTuple

from daybook.common import sentences
from daybook.common.sentences import PROSE, QUOTATION, Sentence
from daybook.common.text import spans
from daybook.index.document import Document
from daybook.store import bullets
from daybook.store.bullets import Passage

# In characters
_LONGEST = 420  # a longer run with no full stop is divided
_SHORTEST = 12  # a shorter sentence, such as "No.", stays with the next one


class Snippet(NamedTuple):
    text: str
    form: str
    part: Passage  # the bullet that it is from
    place: int  # within that bullet
    line: int
    is_stressed: bool


def of(document: Document) -> list[Snippet]:
    parts = bullets.passages(document.whole_text())
    if not document.anchor.is_turn:  # then what looks like a label is only text
        lines = (": ".join(filter(None, part)) for part in parts)
        parts = [Passage("", "\n".join(lines))]
    return [each for part in parts for each in _of_part(part)]


def _of_part(part: Passage) -> Iterator[Snippet]:
    place = 0
    for text, form, line, is_stressed in _joined(part.text):
        for start, end in spans(text, _LONGEST):
            if piece := text[start:end].strip():
                shown = PROSE if form == QUOTATION else form
                yield Snippet(piece, shown, part, place, line, is_stressed)
                place += 1


def _joined(text: str) -> list[Sentence]:
    found: list[Sentence] = []
    for sentence in sentences.split(text):
        last = found[-1] if found else None
        is_short = last and len(last.text) < _SHORTEST and last.text.isascii()
        if last and is_short and last.line == sentence.line:
            found[-1] = sentence._replace(text=f"{last.text} {sentence.text}")
        else:
            found.append(sentence)
    return found
