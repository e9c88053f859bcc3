"""What the prompt hook saw, which is kept until the transcript shows it too."""

import time

from daybook.capture.state import State
from daybook.common.text import plain
from daybook.hosts.turn import MESSAGE, RawTurn

_COMPARED = 60  # characters: a host may expand or wrap the rest
_MARKS = ("[REDACTED]", "[private]", "[…")


def is_made_up(state: State, key: str) -> bool:
    """Some hosts give their prompt hook no id for the turn."""
    return key == state.key and key.startswith(f"{state.session}:")


def with_prompt(state: State, key: str, said: str) -> State:
    """While a turn is open, what looks like a new prompt may be a message within that turn."""
    before = "" if state.open else state.last
    key = key or f"{state.session}:{time.time()}"
    return state._replace(key=key, prompt=said, before=before, open=True, settled=False)


def with_remark(state: State, said: str) -> State:
    return state._replace(remarks=(*state.remarks, said)) if said else state


def without_found(state: State, turn: RawTurn, entry_id: str) -> State:
    is_new = entry_id != state.before
    is_named = state.key in turn.aliases or _is_among(state.prompt, turn.as_sent)
    if state.prompt and (is_named or (is_new and is_in(state.prompt, turn))):
        state = state._replace(prompt="")
    return state._replace(remarks=tuple(text for text in state.remarks if not is_in(text, turn)))


def is_in(seen: str, turn: RawTurn) -> bool:
    messages = (step.text for step in turn.steps if step.kind == MESSAGE)
    return _is_among(seen, [turn.prompt, turn.plan, *messages, *turn.as_sent])


def _is_among(seen: str, texts: list[str]) -> bool:
    """`seen` is redacted and the turn is not, so they are compared up to the first mark."""
    opening = _normal(seen[: 2 * _COMPARED])
    for mark in _MARKS:
        opening = opening.partition(mark)[0]
    opening = opening[:_COMPARED].strip()
    return any(opening in _normal(plain(text)) for text in texts)


def _normal(text: str) -> str:
    return " ".join(text.split())
