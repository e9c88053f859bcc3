"""Running the rules that a text's cue strings call for. Each import here waits for its cue."""

from collections.abc import Iterator

from daybook.redaction import formats, names, shapes
from daybook.redaction.spans import MARK, PRIVATE, Span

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
    return any(text.find(mark, max(start - 1, 0), start + len(mark)) >= 0 for mark in (MARK, PRIVATE))


def _candidates(text: str) -> Iterator[Span]:
    # Offsets must agree, and the dotted capital I is the one letter that lowering lengthens.
    lower = text.replace("İ", "i").lower()
    yield from shapes.find(text)
    yield from formats.find(text, lower)
    if " -" in text:
        from daybook.redaction import commands

        yield from commands.find(text)
    if "secret" in lower and "kind" in lower:
        from daybook.redaction import layouts

        yield from layouts.manifests(text)
    if found := names.find(text, lower):
        from daybook.redaction import beside

        yield from beside.find(text, found)
