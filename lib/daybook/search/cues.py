"""What sets a recall off. Each kind of cue is a function here, and all go through one pipeline."""

from datetime import date
from typing import NamedTuple

from daybook.common import limits
from daybook.common.text import cut

_POINTERS = 3
_SHORT_PROMPT = 400  # characters


class Cue(NamedTuple):
    text: str
    today: date  # what words such as "yesterday" count from
    limit: int  # how many entries are wanted
    needs_subject: bool = False  # nobody asked, so words that name no subject recall nothing
    known_thread: str = ""  # the conversation whose turns the model still has


def of_query(text: str, today: date, limit: int) -> Cue:
    return Cue(text, today, limit)


def of_prompt(prompt: str, today: date, session: str) -> list[Cue]:
    """Cues to try in turn. In a long paste the person's own words are at one end or the other."""
    texts = [prompt]
    if len(prompt) > _SHORT_PROMPT:
        ends = f"{prompt[:_SHORT_PROMPT]}\n{prompt[-_SHORT_PROMPT:]}"
        lines = [line for line in ends.splitlines() if line.strip()]
        texts = [*lines[:1], *lines[-1:], cut(prompt, limits.QUERY)]
    return [
        Cue(text, today, _POINTERS, needs_subject=True, known_thread=session)
        for text in dict.fromkeys(texts)
    ]
