"""Running the rules that a text's cue strings call for. Each import here waits for its cue."""

from collections.abc import Iterator
from functools import lru_cache

from daybook.redaction import formats, logins, names, policy, runs
from daybook.redaction.cues import Cues
from daybook.redaction.spans import MARK, PRIVATE, Span, compiled

_SHORTEST_TEXT = 7
_LONGEST_REPEATED = 400
_CUES = Cues(names.CUES | formats.CUES | logins.CUES)

# A text is crowded when it has more names than either limit allows: (a start, one per so many
# characters). The first is for short texts, and the second for long ones.
_NAME_LIMITS = ((300, 50), (2000, 1000))
_CUES_PER_NAME = 12  # most cues are parts of other words, as in a log of passed tests


def secrets(text: str) -> list[Span]:
    """Where the secrets are. Spans may overlap, and come in no order."""
    if len(text) < _SHORTEST_TEXT:
        return []
    if len(text) <= _LONGEST_REPEATED:
        return list(_remembered(text))
    return _found(text)


@lru_cache(maxsize=4096)
def _remembered(text: str) -> tuple[Span, ...]:
    """Commands, paths and tools' stock replies come again and again."""
    return tuple(_found(text))


def _found(text: str) -> list[Span]:
    return [span for span in _candidates(text) if not _is_marked(text, *span)]


def _is_marked(text: str, start: int, end: int) -> bool:
    if start == end:
        return True
    return text.startswith((MARK, PRIVATE), start) or text.startswith((MARK, PRIVATE), start - 1)


def _candidates(text: str) -> Iterator[Span]:
    long_runs = runs.find(text)
    if long_runs or "BEGIN " in text:
        from daybook.redaction import shapes

        yield from shapes.find(text, long_runs)
    text = _unwrapped(text)
    # Offsets must agree, and the dotted capital I is the one letter that lowering lengthens.
    lower = text.replace("İ", "i").lower()
    cues = _CUES.present(lower)
    yield from formats.find(text, lower, cues)
    yield from policy.find(text)
    if login_cues := cues & logins.CUES:
        yield from logins.find(text, lower, login_cues)
    if " -" in text:
        from daybook.redaction import commands

        yield from commands.find(text)
    if "secret" in cues and "kind" in lower:
        from daybook.redaction import manifests

        yield from manifests.find(_unnumbered(text))
    if name_cues := cues & names.CUES:
        yield from _named(text, lower, name_cues)
    if random_runs := [run for run in long_runs if runs.could_be_random(text, *run)]:
        from daybook.redaction import unnamed

        yield from unnamed.find(_unnumbered(text), random_runs)
    if ":" in text and (colons := runs.pairs(text)):
        from daybook.redaction import unnamed

        yield from unnamed.in_pairs(text, colons)


def _named(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    most = min(start + len(text) // spacing for start, spacing in _NAME_LIMITS)
    found = None
    if sum(map(lower.count, cues)) <= _CUES_PER_NAME * most:
        found = names.find(text, lower, cues, most)
    if found is None:
        from daybook.redaction import crowded

        yield from crowded.find(text, list(cues))
    elif found:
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
