"""The cells under a heading that is a secret's name, in a table or an SQL INSERT."""

from collections.abc import Iterator

from daybook.redaction import names, values
from daybook.redaction.names import Name
from daybook.redaction.spans import (
    LONGEST_LINE,
    Span,
    compiled,
    line_after,
    line_before,
    lines_from,
)

_SEPARATORS = (r"[|│┃]", r"\t+", r",", r";", r" {2,}", r" +")
_SQL_VALUE = (
    r"""\s*+(?:[NE]?'((?:[^']|''){0,400}+)'|"([^"]{0,400}+)"|(?:[^,()]"""
    r"""|\([^()]{0,400}+\)){1,400}+)\s*+([,)])"""
)


class Tables:
    def __init__(self, text: str) -> None:
        self._text = text
        self._read_to: dict[tuple[str, int], int] = {}  # so that no column is read twice

    def column(self, name: Name) -> Iterator[Span]:
        text = self._text
        if not compiled(r"""["*`]*+(?:[ ]*+[|│┃\t,;\n]|  )""").match(text, name.end):
            return
        before = line_before(text, name.start)
        after = line_after(text, name.end)
        if len(before) >= LONGEST_LINE or not compiled(r"""[\w \t|│┃,;"*`/#-]++""").fullmatch(
            before + "_" + after
        ):
            return
        heading = before + text[name.start : name.end] + after
        separator = next(
            (each for each in _SEPARATORS if compiled(each).search(heading.strip())), None
        )
        if not separator:
            return
        if "," in heading and (heading[0].isspace() or heading.rstrip().endswith((",", ";"))):
            return  # a list in code
        cells = _cells(heading, separator)
        if any(len(heading[start:end].split()) > 3 for start, end in cells):
            return
        index = sum(start <= len(before) for start, _ in cells) - 1
        if self._read_to.get((separator, index), 0) <= name.start:
            yield from self._rows(name, name.end + len(after) + 1, separator, cells, index)

    def _rows(
        self, name: Name, at: int, separator: str, heading: list[Span], index: int
    ) -> Iterator[Span]:
        for start, line in lines_from(self._text, at):
            self._read_to[separator, index] = start
            if line and not any(map(str.isalnum, line)):
                continue  # a rule
            cell = _cell(line, separator, heading, index)
            if not cell:
                return
            value = line[cell[0] : cell[1]]
            if (
                " " in value
                or values.is_code(value)
                or (name.kind == names.VAGUE and values.is_identifier(value))
            ):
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
    edges = [
        0,
        *(edge for found in compiled(separator).finditer(line) for edge in found.span()),
        len(line),
    ]
    cells = []
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        cell = line[start:end]
        start += len(cell) - len(cell.lstrip(' "`*'))
        cells.append((start, start + len(cell.strip(' "`*'))))
    return cells


def inserted(text: str, name: Name) -> Iterator[Span]:
    """The values that `INSERT INTO t (a, password) VALUES ...` gives to the column."""
    rest = compiled(r"""(?i)[\w\s,"`\]\[]{0,300}+\)\s*+values\s*+\(""").match(text, name.end)
    if not rest:
        return
    wanted = text[max(name.start - LONGEST_LINE, 0) : name.start].rpartition("(")[2].count(",")
    at = rest.end()
    index = 0
    while cell := compiled(_SQL_VALUE).match(text, at):
        if index == wanted and cell[1] and values.is_secret(cell[1], name.kind, values.CERTAIN):
            yield cell.span(1)
        at = cell.end()
        index += 1
        if cell[3] == ")":
            next_row = compiled(r"\s*+,\s*+\(").match(text, at)
            if not next_row:
                return
            at = next_row.end()
            index = 0
