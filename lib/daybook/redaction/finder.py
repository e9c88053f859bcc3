"""Running the rules that a text's cue strings call for. Each import here waits for its cue."""

from collections.abc import Iterator

from daybook.redaction import formats, names, shapes
from daybook.redaction.spans import MARK, PRIVATE, Span, compiled

_SHORTEST_TEXT = 7


def secrets(text: str) -> Iterator[Span]:
    """Where the secrets are. Spans may overlap, and come in no order."""
    if len(text) < _SHORTEST_TEXT:
        return
    for start, end in _candidates(text):
        if not _is_marked(text, start, end):
            yield start, end


def _is_marked(text: str, start: int, end: int) -> bool:
    if start == end:
        return True
    return any(
        text.find(mark, max(start - 1, 0), start + len(mark)) >= 0 for mark in (MARK, PRIVATE)
    )


def _candidates(text: str) -> Iterator[Span]:
    yield from shapes.find(text)
    text = _unwrapped(text)
    # Offsets must agree, and the dotted capital I is the one letter that lowering lengthens.
    lower = text.replace("İ", "i").lower()
    yield from formats.find(text, lower)
    if " -" in text:
        from daybook.redaction import commands

        yield from commands.find(text)
    if "secret" in lower and "kind" in lower:
        from daybook.redaction import manifests

        yield from manifests.find(_unnumbered(text))
    if found := names.find(text, lower):
        from daybook.redaction import beside

        yield from beside.find(_unnumbered(text), found)


def _unwrapped(text: str) -> str:
    """The text at the same offsets, with real line ends where a JSON string holds a whole file."""
    if text.count("\\n") < 2:
        return text
    return "\n".join(map(_unescaped, text.split("\n")))


def _unescaped(line: str) -> str:
    if line.count("\\n") < 2:
        return line
    return line.replace("\\\\n", "  \n").replace("\\n", " \n").replace("\\t", " \t")


def _unnumbered(text: str) -> str:
    """The text at the same offsets, without the line numbers that a file viewer adds."""
    if "\t" not in text and "→" not in text:
        return text
    number = compiled(r"\n *+\d{1,6}+(?:→|(?=\t))")
    return number.sub(lambda found: "\n".ljust(len(found[0])), "\n" + text)[1:]
