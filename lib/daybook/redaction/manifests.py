"""Kubernetes Secrets, whose values are secret whatever their names."""

from collections.abc import Iterator

from daybook.redaction import literals, values
from daybook.redaction.layouts import ENTRY, indent
from daybook.redaction.spans import Span, compiled, line_before, lines_from


def find(text: str) -> Iterator[Span]:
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
    sections = list(
        compiled(r"""\b(?:data|stringData)\\?["']?:[ \t]*+(\{|\n)""").finditer(document)
    )
    done = 0
    for count, section in enumerate(sections):
        # A list may mix ConfigMaps in, and each item's kind may come before its data or after it.
        if section.start() < done or (len(kinds) == len(sections) and kinds[count][1] != "Secret"):
            continue
        if section[1] == "{":
            spans = list(_json_values(document, section.end()))
        else:
            depth = indent(line_before(document, section.start()))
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
        if indent(line) <= depth:
            return
        entry = compiled(rf"""{ENTRY}["']?""").match(line)
        assert entry
        value = line[entry.end() :].partition(" #")[0].rstrip(" \"'")
        if value and not value.startswith("#") and not value.endswith(":"):
            yield start + entry.end(), start + entry.end() + len(value)
