"""An entry as whole sentences, each with its speaker: the units that a hit can quote."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from daybook.index.chunks import spans
from daybook.index.documents import Document
from daybook.store import bullets
from daybook.store.bullets import Passage

PROSE = "prose"
HEADING = "heading"
ROW = "row"  # of a table
CODE = "code"

_LONGEST = 420  # characters; a longer run with no full stop is divided
_SHORTEST = 12  # a shorter sentence, such as "No.", stays with the next one
_WRAPPED = 60  # no editor wraps a shorter line
_FULL_STOP = (
    r"(?<=[.?!।؟۔։።])(?<!\b\d\.)(?<!e\.g\.)(?<!i\.e\.)(?<!\b(?:vs|eg|ie|cf)\.) +"
    r"|(?<=[。？！])"
    r"|(?<=:) (?=(?:Let me|Now let me|Now I) )"  # remarks on the way are joined into one line
)
_LINK = r"\[([^\[\]]+)\]\([^()\s]+\)"  # its address would take the room of a sentence
_PLAN_WRAPPER = "implement the following plan"  # what stands before a plan in older journals


class Sentence(NamedTuple):
    text: str
    form: str
    part: Passage  # the bullet that it is from
    place: int  # within that bullet
    line: int  # sentences of one paragraph or list item have the same
    is_stressed: bool  # its writer set some of it in bold


def whole_text(document: Document) -> str:
    """With a line that two chunks share put together again."""
    pieces = [document.chunks[0].text]
    for before, chunk in pairwise(document.chunks):
        is_same_line = chunk.start_line == before.end_line and not chunk.text.startswith("- ")
        pieces += [" " if is_same_line else "\n", chunk.text]
    return "".join(pieces)


def of(document: Document) -> list[Sentence]:
    parts = bullets.passages(whole_text(document))
    if not document.anchor.is_turn:  # then what looks like a label is only text
        lines = (": ".join(filter(None, part)) for part in parts)
        parts = [Passage("", "\n".join(lines))]
    return [each for part in parts for each in of_part(part)]


def of_part(part: Passage) -> Iterator[Sentence]:
    place = 0
    for number, (line, form) in enumerate(_lines(part.text)):
        for sentence in _split(line) if form == PROSE else [line]:
            is_stressed = form != CODE and "**" in sentence
            text = sentence if form == CODE else _plain(sentence)
            for start, end in spans(text, _LONGEST):
                if piece := text[start:end].strip():
                    yield Sentence(piece, form, part, place, number, is_stressed)
                    place += 1


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """Without the marks that only lay markdown out."""
    in_code = False
    for raw in _unwrapped(text.split("\n")):
        line = " ".join(raw.split())
        if line.startswith(("```", "~~~")) and line.count("```") < 2:
            in_code = not in_code
        elif not any(map(str.isalnum, line)) or line.lower().startswith(_PLAN_WRAPPER):
            continue
        elif in_code:
            yield line, CODE
        elif line.startswith(("|", "│")):
            cells = line.replace("│", "|").split("|")
            yield " | ".join(filter(None, map(str.strip, cells))), ROW
        elif line.lstrip("#").startswith(" ") or _is_bold(line):
            yield line.lstrip("# "), HEADING
        else:
            yield line.removeprefix("- ").removeprefix("* ").removeprefix("> "), PROSE


def _unwrapped(lines: list[str]) -> list[str]:
    """A sentence that an editor wrapped is one line again."""
    joined = lines[:1]
    for line in lines[1:]:
        before = joined[-1]
        is_open = len(before) >= _WRAPPED and (before[-1].isalnum() or before[-1] == ",")
        if is_open and line.lstrip()[:1].islower() and not before.startswith(("#", "|")):
            joined[-1] = f"{before} {line}"
        else:
            joined.append(line)
    return joined


def _is_bold(line: str) -> bool:
    return line.startswith("**") and line.rstrip(":").endswith("**") and line.count("**") == 2


def _plain(line: str) -> str:
    line = line.replace("**", "")
    return re.sub(_LINK, r"\1", line) if "](" in line else line


def _split(line: str) -> list[str]:
    found: list[str] = []
    for sentence in filter(None, re.split(_FULL_STOP, line)):
        if found and len(found[-1]) < _SHORTEST and found[-1].isascii():
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found
