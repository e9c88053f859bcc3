"""Markdown as sentences, in any script. Nothing here knows what a word means."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from daybook.common.text import plain

PROSE = "prose"
HEADING = "heading"
ROW = "row"  # of a table
CODE = "code"
QUOTATION = "quotation"

# In characters
TYPED = 1000  # a longer message is mostly pasted
_OPENING = 1500  # that `flat` and `prose` read
_WRAPPED = 60  # no editor wraps a shorter line

_FULL_STOP = (
    r"(?<=[.?!।؟۔։።])(?<!\b\d\.)(?<!e\.g\.)(?<!i\.e\.)(?<!\b(?:vs|eg|ie|cf)\.) +|(?<=[。？！])"
)
_LINK = r"\[([^\[\]]+)\]\([^()\s]+\)"  # its address would take the room of a sentence
_FENCES = ("```", "~~~", '"""')


class Sentence(NamedTuple):
    text: str
    form: str
    line: int  # sentences of one paragraph or list item have the same
    is_stressed: bool  # its writer set some of it in bold


def split(text: str) -> Iterator[Sentence]:
    """Without the marks that only lay markdown out."""
    for number, (line, form) in enumerate(_lines(text)):
        if form == CODE:
            yield Sentence(line, form, number, False)
            continue
        pieces = re.split(_FULL_STOP, line) if form in (PROSE, QUOTATION) else [line]
        for piece in pieces:
            if words := _without_marks(piece).strip():
                yield Sentence(words, form, number, "**" in piece)


def starts(text: str) -> list[int]:
    """Where each sentence but the first begins, in a text that is shown as it is."""
    return [stop.end() for stop in re.finditer(f"\n|{_FULL_STOP}", text)]


def is_question(text: str) -> bool:
    return text.rstrip("*_ \n").endswith(("?", "？"))


def flat(text: str) -> str:
    """The start of a text on one line."""
    return " ".join(_without_marks(line) for line, _ in _lines(plain(text[:_OPENING])))


def prose(text: str) -> str:
    """Like `flat`, and without code, tables and headings if there is anything else."""
    lines = (line for line, form in _lines(plain(text[: 2 * _OPENING])) if form == PROSE)
    return _without_marks(" ".join(lines))[:_OPENING] or flat(text)


def without_command(prompt: str) -> str:
    """A prompt without the slash command with which it may begin."""
    first, _, rest = prompt.strip().replace("\n", " \n", 1).partition(" ")
    is_command = first.startswith(("/", "$")) and first[1:2].isalpha() and "/" not in first[1:]
    return rest.lstrip(" -\n") if is_command else prompt.strip()


def typed(message: str) -> list[Sentence]:
    """What the user wrote, as against what they fenced, quoted or pasted.

    Beside a paste, only the first line and the last can be told to be theirs.
    """
    found = [each for each in split(message) if each.form not in (CODE, QUOTATION)]
    if sum(len(each.text) for each in found) > TYPED:
        found = [each for each in found if each.line in (found[0].line, found[-1].line)]
    own = [each for each in found if each.form == PROSE]
    return own if sum(len(each.text) for each in own) <= TYPED else []


def _lines(text: str) -> Iterator[tuple[str, str]]:
    in_code = False
    for raw in _unwrapped(text.split("\n")):
        line = " ".join(raw.split())
        if line.startswith(_FENCES) and line.count(line[:3]) < 2:
            in_code = not in_code
        elif not any(map(str.isalnum, line)):
            continue
        elif in_code:
            yield line, CODE
        elif line.startswith(("|", "│")):
            cells = line.replace("│", "|").split("|")
            yield " | ".join(filter(None, map(str.strip, cells))), ROW
        elif line.lstrip("#").startswith(" ") or _is_bold(line):
            yield line.lstrip("# "), HEADING
        elif line.startswith(">"):
            yield line.lstrip("> "), QUOTATION
        else:
            yield line.removeprefix("- ").removeprefix("* "), PROSE


def _unwrapped(lines: list[str]) -> list[str]:
    """A sentence that an editor wrapped is one line again."""
    joined = lines[:1]
    for line in lines[1:]:
        before = joined[-1]
        is_open = len(before) >= _WRAPPED and (before[-1].isalnum() or before[-1] == ",")
        if is_open and line.lstrip()[:1].islower() and not before.startswith(("#", "|", ">")):
            joined[-1] = f"{before} {line}"
        else:
            joined.append(line)
    return joined


def _is_bold(line: str) -> bool:
    return line.startswith("**") and line.rstrip(":").endswith("**") and line.count("**") == 2


def _without_marks(line: str) -> str:
    line = line.replace("**", "")
    return re.sub(_LINK, r"\1", line) if "](" in line else line
