"""Values that belong to a secret's name by layout: pairs, blocks, lists, tables and manifests."""

from collections.abc import Iterator
from itertools import islice

from daybook.redaction import literals, names, values
from daybook.redaction.names import Name
from daybook.redaction.spans import LONGEST_LINE, Span, compiled, line_after, line_before, lines_from

_PAIR_REACH = 160
_MOST_BLOCK_LINES = 30
_VALUE_FIELD = r"""(?i:(?<![a-z])(?:parameter_?|secret_?)?(?:value|default|content))\\?["']?[ \t]*+[:=>][ \t]*+"""
_FIELD_NAME = r"""(?i)(?:name|key|variable|id|param\w*)\\?["']?[ \t]*+[:=> ][ \t]*+\\?["']?[\w./:-]*\Z"""
_NEXT_ITEM = r"""(?i)[}]|/>|\n\s*+- |(?<![a-z])(?:name|key)["']?\s*+[:=]|\n\n"""
_ENTRY = r"""[ \t+]*+(?:- )?(?:["']?([\w./-]++)["']?[ \t]*+[:=](?:[ \t]++|(?=["'])))?"""
_SEPARATORS = (r"[|│┃]", r"\t+", r",", r";", r" {2,}", r" +")


def near(text: str, name: Name) -> Iterator[Span]:
    if compiled(_FIELD_NAME).search(text[max(name.start - 40, 0) : name.start]):
        yield from _pair(text, name)
    opening = compiled(r"""["']?\]?[ \t]*+(?::|=>?)[ \t]*+(?:(\[)|([|>][-+]?|\{|<<-?\w+)?[ \t]*+\n)""")
    if block := opening.match(text, name.end):
        if block[1]:
            yield from _list(text, name, block.end())
        else:
            yield from _block(text, name, block.end(), scalar=block[2] not in (None, "{"))


def _judged(text: str, at: int, kind: str, surety: str) -> Iterator[Span]:
    literal = literals.read(text, at)
    if not literal or (not literal.quoted and values.is_code(literal.value)):
        return
    if values.is_secret(literal.value, kind, surety):
        yield literals.span(text, literal)


def _pair(text: str, name: Name) -> Iterator[Span]:
    """`name: DB_PASSWORD` with `value: ...` as the next field, or as the one before."""
    field = compiled(rf"{_VALUE_FIELD}|</key>\s*+<string>").search(text, name.end, name.end + _PAIR_REACH)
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


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t+-"))


def _block(text: str, name: Name, at: int, scalar: bool) -> Iterator[Span]:
    """What is indented under the name."""
    depth = _indent(line_before(text, name.start))
    for start, line in islice(lines_from(text, at), _MOST_BLOCK_LINES):
        if _indent(line[:LONGEST_LINE]) <= depth:
            return
        entry = compiled(_ENTRY).match(text, start)
        assert entry
        field = (entry[1] or "").lower()
        if field in ("value", "default") or (scalar and not field):
            yield from _judged(text, entry.end(), name.kind, values.LIKELY)
        elif not names.describes(field) and (name.kind != names.VAGUE or not field):
            yield from _judged(text, entry.end(), name.kind, values.NEARBY)


class Tables:
    """The cells under a heading that is a secret's name."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._read_to: dict[tuple[str, int], int] = {}  # so that no column is read twice

    def column(self, name: Name) -> Iterator[Span]:
        text = self._text
        if not compiled(r"""["*`]*+(?:[ ]*+[|│┃\t,;\n]|  )""").match(text, name.end):
            return
        before = line_before(text, name.start)
        after = line_after(text, name.end)
        if len(before) >= LONGEST_LINE or not compiled(r"""[\w \t|│┃,;"*`/#-]++""").fullmatch(before + "_" + after):
            return
        heading = before + text[name.start : name.end] + after
        separator = next((each for each in _SEPARATORS if compiled(each).search(heading.strip())), None)
        if not separator:
            return
        cells = _cells(heading, separator)
        if any(len(heading[start:end].split()) > 3 for start, end in cells):
            return
        index = sum(start <= len(before) for start, _ in cells) - 1
        if self._read_to.get((separator, index), 0) <= name.start:
            yield from self._rows(name, name.end + len(after) + 1, separator, cells, index)

    def _rows(self, name: Name, at: int, separator: str, heading: list[Span], index: int) -> Iterator[Span]:
        for start, line in lines_from(self._text, at):
            self._read_to[separator, index] = start
            if line and not any(map(str.isalnum, line)):
                continue  # a rule
            cell = _cell(line, separator, heading, index)
            if not cell:
                return
            value = line[cell[0] : cell[1]]
            if " " in value or values.is_code(value) or (name.kind == names.VAGUE and values.is_identifier(value)):
                continue
            if values.is_secret(value, name.kind, values.LIKELY):
                yield start + cell[0], start + cell[1]


def _cell(line: str, separator: str, heading: list[Span], index: int) -> Span | None:
    cells = _cells(line, separator)
    if len(cells) == len(heading):
        return cells[index]
    # An empty cell, or one with spaces: aligned columns still start where their heading does.
    return next((cell for cell in cells if cell[0] == heading[index][0] and len(cells) > 1), None)


def _cells(line: str, separator: str) -> list[Span]:
    edges = [0, *(edge for found in compiled(separator).finditer(line) for edge in found.span()), len(line)]
    cells = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        cell = line[start:end]
        start += len(cell) - len(cell.lstrip(' "`*'))
        cells.append((start, start + len(cell.strip(' "`*'))))
    return cells


def manifests(text: str) -> Iterator[Span]:
    """Every value in the data of a Kubernetes Secret, in YAML or JSON."""
    kinds = r"""\bkind\\?["']?: ?\\?["']?(\w+)"""
    start = 0
    for document in text.split("\n---"):
        found = [(kind.start(), kind[1]) for kind in compiled(kinds).finditer(document)]
        if any(kind == "Secret" for _, kind in found):
            for begin, end in _secret_data(document, found):
                yield start + begin, start + end
        start += len(document) + len("\n---")


def _secret_data(document: str, kinds: list[tuple[int, str]]) -> Iterator[Span]:
    kinds = [(at, kind) for at, kind in kinds if kind in ("Secret", "ConfigMap")]
    sections = list(compiled(r"""\b(?:data|stringData)\\?["']?:[ \t]*+(\{|\n)""").finditer(document))
    done = 0
    for count, section in enumerate(sections):
        # A list may mix ConfigMaps in, and each item's kind may come before its data or after it.
        if section.start() < done or (len(kinds) == len(sections) and kinds[count][1] != "Secret"):
            continue
        if section[1] == "{":
            spans = list(_json_values(document, section.end()))
        else:
            depth = _indent(line_before(document, section.start()))
            spans = list(_yaml_values(document, section.end(), depth))
        for start, end in spans:
            done = end
            if not values.is_stand_in(document[start:end][: values.JUDGED]):
                yield start, end


def _json_values(text: str, at: int) -> Iterator[Span]:
    while field := compiled(r"""[\s,\\"']{0,200}+[\w.-]++\\?["']?: ?""").match(text, at):
        literal = literals.read(text, field.end())
        if not literal:
            return
        yield literals.span(text, literal)
        at = max(literal.end, field.end())


def _yaml_values(text: str, at: int, depth: int) -> Iterator[Span]:
    for start, line in lines_from(text, at):
        if _indent(line) <= depth:
            return
        entry = compiled(rf"""{_ENTRY}["']?""").match(line)
        assert entry
        value = line[entry.end() :].partition(" #")[0].rstrip(" \"'")
        if value and not value.startswith("#") and not value.endswith(":"):
            yield start + entry.end(), start + entry.end() + len(value)
