"""Whether a transcript shows what the prompt hook saw."""

from daybook.common.text import plain
from daybook.hosts.turn import MESSAGE, Turn

_COMPARED = 60  # characters: a host may expand or wrap the rest
_MARKS = ("[REDACTED]", "[private]", "[…")


def _normal(text: str) -> str:
    return " ".join(text.split())


def is_in(seen: str, turn: Turn) -> bool:
    """`seen` is redacted and the turn is not, so they are compared up to the first mark."""
    opening = _normal(seen[: 2 * _COMPARED])
    for mark in _MARKS:
        opening = opening.partition(mark)[0]
    opening = opening[:_COMPARED].strip()
    messages = (step.text for step in turn.steps if step.kind == MESSAGE)
    return any(opening in _normal(plain(text)) for text in (turn.prompt, turn.plan, *messages))
