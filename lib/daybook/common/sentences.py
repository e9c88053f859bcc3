"""Markdown as sentences, in any script. Nothing here knows what a word means."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from daybook.common.text import one_line, plain

PROSE = "prose"
HEADING = "heading"
ROW = "row"  # of a table
CODE = "code"
QUOTATION = "quotation"

# In characters
TYPED = 1000  # a longer message is mostly pasted
SUBSTANTIAL = 250  # a shorter reply only says that something was done
_TYPED_WITH_LAYOUT = 400
_TYPED_AT_MOST = 2000  # in one paragraph, as when it is dictated
_OPENING = 1500  # that `flat` and `prose` read
_WRAPPED = 60  # no editor wraps a shorter line

_FEW_SENTENCES = 5  # they fill less than one part in so many of their room

_FULL_STOP = (
    r"(?<=[.?!।؟۔։።])(?<!\b\d\.)(?<!e\.g\.)(?<!i\.e\.)(?<!\b(?:vs|eg|ie|cf)\.) +|(?<=[。？！])"
)
_LAYOUT = r"#{1,6} |\||│|(?:[-*] |\d+\. )?\*\*"
_LINK = r"\[([^\[\]]+)\]\([^()\s]+\)"  # its address would take the room of a sentence
# Stars that stress words, and not those of a glob, a power or `**kwargs`.
_STRESSED = r"(?<![A-Za-z0-9/*])\*\*(?![\s/*])((?:(?!\*\*).)+)(?<![\s/(])\*\*"
_STRESS = "\x1f"  # stands for them while a line is split. No line has it, since it is white space
_FENCE = r'''`{3,}(?!.*```)|~{3,}(?!.*~~~)|"""(?!.*""")'''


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
        line = _marked(line, _STRESS)
        pieces = re.split(_FULL_STOP, line) if form in (PROSE, QUOTATION) else [line]
        for piece in pieces:
            if words := _without_marks(piece.replace(_STRESS, "")).strip():
                yield Sentence(words, form, number, _STRESS in piece)


def starts(text: str) -> list[int]:
    """Where each sentence but the first begins, in a text that is shown as it is."""
    return [stop.end() for stop in re.finditer(f"\n|{_FULL_STOP}", text)]


def is_question(text: str) -> bool:
    return text.rstrip("*_ \n").endswith(("?", "？"))


def within(text: str, limit: int, spare: int = 0) -> str:
    """On one line, and as many whole sentences as fit.

    If too few do, the next is finished with up to `spare` more characters, or the cut is marked.
    """
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    ends = [len(line[:start].rstrip()) for start in starts(line[: limit + spare + 1])]
    ends = [end for end in (*ends, len(line)) if limit // _FEW_SENTENCES <= end <= limit + spare]
    end = max((end for end in ends if end <= limit), default=min(ends, default=0))
    return line[:end] if end else one_line(line, limit)


def flat(text: str) -> str:
    """The start of a text on one line."""
    return " ".join(_without_marks(line) for line, _ in _lines(plain(text[:_OPENING])))


def prose(text: str) -> str:
    """Like `flat`, and without code, tables and headings if there is anything else."""
    lines = (line for line, form in _lines(plain(text[: 2 * _OPENING])) if form == PROSE)
    return " ".join(map(_closed, map(_without_marks, lines)))[:_OPENING] or flat(text)


def _closed(line: str) -> str:
    """A list's item often has no full stop, and would run into the next."""
    return f"{line}." if line[-1:].isalnum() or line.endswith(("`", ")")) else line


def without_command(prompt: str) -> str:
    """A prompt without the slash command with which it may begin."""
    first, _, rest = prompt.strip().replace("\n", " \n", 1).partition(" ")
    is_command = first.startswith(("/", "$")) and first[1:2].isalpha() and "/" not in first[1:]
    return rest.lstrip(" -\n") if is_command else prompt.strip()


def fenced(text: str) -> str:
    """On lines of its own, in a fence that nothing in it can close."""
    fence = "~" * (max(map(len, re.findall("~{3,}", text)), default=2) + 1)
    return f"\n{fence}\n{text}\n{fence}\n"


def by_writer(message: str) -> list[tuple[str, bool]]:
    """A message in stretches, as it was written, each with whether the user typed it.

    What they fenced or quoted is not theirs, nor what stands between the two ends of a long text.
    """
    lines = list(_with_fences(message.split("\n")))
    own = [n for n, (line, in_fence) in enumerate(lines) if not in_fence and _is_own(line)]
    if _is_a_report([lines[n][0].strip() for n in own]):
        own = [n for n in {own[0], own[-1]} if len(lines[n][0]) <= _TYPED_AT_MOST]
    marked = ((line, n in own) for n, (line, _) in enumerate(lines) if line.strip())
    stretches = groupby(marked, key=lambda each: each[1])
    return [("\n".join(line for line, _ in group), is_own) for is_own, group in stretches]


def _is_own(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(">")


def _is_a_report(texts: list[str]) -> bool:
    """Long, or laid out with more care than people take in a prompt."""
    is_laid_out = any(re.match(_LAYOUT, text) for text in texts)
    return sum(map(len, texts)) > (_TYPED_WITH_LAYOUT if is_laid_out else TYPED)


def typed(message: str) -> list[Sentence]:
    """The sentences that the user wrote, as against those that they fenced, quoted or pasted."""
    own = (text for text, is_own in by_writer(message) if is_own)
    found = [each for each in split("\n\n".join(own)) if each.form == PROSE]
    return found if sum(len(each.text) for each in found) <= TYPED else []


def _lines(text: str) -> Iterator[tuple[str, str]]:
    for raw, in_code in _with_fences(_unwrapped(text.split("\n"))):
        line = " ".join(raw.split())
        if not any(map(str.isalnum, line)):
            continue
        if in_code:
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


def _with_fences(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line other than a fence's own, and whether it stands in one."""
    fence = ""
    for line in lines:
        bare = line.strip()
        if fence and bare.startswith(fence) and not bare.strip(fence[0]):
            fence = ""
        elif not fence and bare[:1] in '`~"' and (opened := re.match(_FENCE, bare)):
            fence = opened[0]
        else:
            yield line, bool(fence)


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


def _marked(line: str, mark: str) -> str:
    return re.sub(_STRESSED, rf"{mark}\1{mark}", line) if "**" in line else line


def _without_marks(line: str) -> str:
    line = _marked(line, "")
    return re.sub(_LINK, r"\1", line) if "](" in line else line
