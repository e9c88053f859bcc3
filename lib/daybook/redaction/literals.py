"""Where a value starts and ends, with or without quotes."""

from typing import NamedTuple

from daybook.redaction.spans import Span, compiled
from daybook.redaction.values import JUDGED, before_wide

_QUOTINGS = (
    r'"{3}\n?([^"]{1,4000}+)"{3}',
    r'\\"([^"\n]{0,4000}?)\\"',  # inside another string
    r'"((?:[^"\\\n]|\\.){0,4000}+)"',
    r"""'((?:[^'\n]|'\\''|'"'"'|''(?=[^\s,;)])){0,4000}+)'""",  # with a shell's or SQL's escapes
    r"`([^`\n]{1,400}+)`",
    r"[“„«「‘] ?([^“”»」’\n]{1,400}?) ?[“”»」’]",
    r"&quot;([^&\n]{1,400}+)&quot;",
    r"\*\*([^*\s]{1,400}+)\*\*",
)
_QUOTED = rf"[bruf@NL]?(?:{'|'.join(_QUOTINGS)})(?![A-Za-z0-9])"
# A bare value ends at white space, or where the next field starts.
_NEXT_FIELD = (
    r"[;&,](?:amp;)?[A-Za-z_][A-Za-z_ .-]{1,30}="
    r"""|["'],["']|</|\\n(?:[\w-]{1,40}[=:]|[\s\\"]|\Z)"""
)
_BARE = rf"(?:(?!{_NEXT_FIELD})\S)++"
_REST_OF_BARE = rf"(?:(?!{_NEXT_FIELD})[!-~])++"
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}


class Literal(NamedTuple):
    value: str  # at most as much as is judged
    start: int
    end: int
    quoted: bool


def read(text: str, at: int) -> Literal | None:
    """The quoted string or the bare word that starts here."""
    if not text[at : at + 2].isalnum() and (quoted := compiled(_QUOTED).match(text, at)):
        start, end = quoted.span(quoted.lastindex or 0)
        return Literal(text[start:end][:JUDGED], start, end, True)
    bare = compiled(_BARE).match(text, at, at + JUDGED)
    if not bare:
        return None
    value = _trimmed(before_wide(bare[0]))
    return Literal(value, at, at + len(value), False)


def span(text: str, literal: Literal) -> Span:
    """All of a literal, however long. Reading stops early, so that refusing one is cheap."""
    if literal.quoted or literal.end - literal.start < JUDGED // 2:
        return literal.start, literal.end
    bare = compiled(_REST_OF_BARE).match(text, literal.end)
    if not bare:
        return literal.start, literal.end
    return literal.start, literal.end + len(_trimmed(bare[0]))


def _trimmed(word: str) -> str:
    """Without the punctuation of the sentence or the code around it."""
    head = word[:JUDGED]
    end = len(word)
    while end:
        last = word[end - 1]
        unopened = last in _OPENERS and _OPENERS[last] not in head
        if not unopened and last not in ".,;:\"'`\\":
            break
        end -= 1
    return word[:end]
