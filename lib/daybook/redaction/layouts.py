"""Values that belong to a secret's name by layout: pairs, blocks and lists."""

from collections.abc import Iterator
from itertools import islice

from daybook.redaction import literals, names, values
from daybook.redaction.names import Name
from daybook.redaction.spans import (
    LONGEST_LINE,
    Span,
    compiled,
    line_before,
    lines_from,
)

_PAIR_REACH = 160
_MOST_BLOCK_LINES = 30
_VALUE_FIELD = (
    r"""(?i:(?<![a-z])(?:parameter_?|secret_?)?(?:value|default"""
    r"""|content))\\?["']?[ \t]*+[:=>][ \t]*+"""
)
_FIELD_NAME = (
    r"""(?i)(?:name|key|variable|id|param\w*)\\?["']?[ \t]*[:=> ][ \t]*+\\?["']?[\w./:-]*\Z"""
)
_NEXT_ITEM = r"""(?i)[}]|/>|\n\s*+- |(?<![a-z])(?:name|key)["']?\s*+[:=]|\n\n"""
_LIST_ITEM = r" {0,8}+(?:[-*•]|\d\d?[.)]) ((?:\S{1,40}+ ){0,4}+)`?([^\s`]{1,200}+)`?"
ENTRY = r"""[ \t+]*+(?:- )?(?:["']?([\w./-]++)["']?[ \t]*+[:=](?:[ \t]++|(?=["'])))?"""


def near(text: str, name: Name) -> Iterator[Span]:
    lead = text[max(name.start - 40, 0) : name.start]
    if lead.endswith("<") or compiled(_FIELD_NAME).search(lead):
        yield from _pair(text, name)
    opening = compiled(
        r"""["']?\]?[ \t]*+(?::|=>?)[ \t]*+(?:(\[)|([|>][-+]?|\{|<<-?\w+)?[ \t]*+\n)"""
    )
    if block := opening.match(text, name.end):
        if block[1]:
            yield from _list(text, name, block.end())
        else:
            yield from _block(text, name, block.end(), scalar=block[2] not in (None, "{"))


def listed(text: str, name: Name) -> Iterator[Span]:
    """The last word of each item in a list whose heading ends with the name."""
    if not text.startswith((":", "\n", "*"), name.end) or name.kind == names.VAGUE:
        return
    heading = compiled(r"[:*]{0,3}+\n\n?").match(text, name.end)
    if not heading:
        return
    for start, line in islice(lines_from(text, heading.end()), _MOST_BLOCK_LINES):
        item = compiled(_LIST_ITEM).fullmatch(line)
        if not item:
            return
        value = item[2]
        if names.describes(item[1].lower().strip(" :=-")) or values.is_identifier(value):
            continue
        is_strong = name.kind == names.PASSWORD and values.is_strong(value)
        surety = values.LIKELY if is_strong else values.NEARBY
        if not values.is_code(value) and values.is_secret(value, name.kind, surety):
            yield start + item.start(2), start + item.end(2)


def _judged(text: str, at: int, kind: str, surety: str) -> Iterator[Span]:
    literal = literals.read(text, at)
    if not literal or (not literal.quoted and values.is_code(literal.value)):
        return
    if not literal.quoted and text.startswith(",", literal.end) and surety == values.CERTAIN:
        surety = values.LIKELY
    if values.is_secret(literal.value, kind, surety):
        yield literals.span(text, literal)


def _pair(text: str, name: Name) -> Iterator[Span]:
    """`name: DB_PASSWORD` with `value: ...` as the next field, or as the one before."""
    field = compiled(rf"{_VALUE_FIELD}|</key>\s*+<string>").search(
        text, name.end, name.end + _PAIR_REACH
    )
    if field and not compiled(_NEXT_ITEM).search(text, name.end, field.start()):
        yield from _judged(text, field.end(), name.kind, values.CERTAIN)
        return
    start = max(name.start - _PAIR_REACH, 0)
    earlier = list(compiled(_VALUE_FIELD).finditer(text, start, name.start))
    if earlier and not compiled(r"[}]|/>|\n\s*+- ").search(text, earlier[-1].end(), name.start):
        yield from _judged(text, earlier[-1].end(), name.kind, values.LIKELY)


def _list(text: str, name: Name, at: int) -> Iterator[Span]:
    while gap := compiled(r"""[\s,]{0,80}+(?=["'])""").match(text, at):
        item = literals.read(text, gap.end())
        if not item or not item.quoted:
            return
        if values.is_secret(item.value, name.kind, values.LIKELY):
            yield item.start, item.end
        at = item.end + 1


def indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t+-"))


def _block(text: str, name: Name, at: int, scalar: bool) -> Iterator[Span]:
    """What is indented under the name."""
    depth = indent(line_before(text, name.start))
    for start, line in islice(lines_from(text, at), _MOST_BLOCK_LINES):
        if indent(line[:LONGEST_LINE]) <= depth:
            return
        entry = compiled(ENTRY).match(text, start)
        assert entry
        field = (entry[1] or "").lower()
        if field in ("value", "default") or (scalar and not field):
            yield from _judged(text, entry.end(), name.kind, values.LIKELY)
        elif not names.describes(field) and (name.kind != names.VAGUE or not field):
            yield from _judged(text, entry.end(), name.kind, values.NEARBY)
