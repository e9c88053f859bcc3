"""Telling a branch that serves one piece of work from one that serves many, as `next` does."""

from typing import NamedTuple

from daybook.index import terms
from daybook.index.extraction import NAMES_A_SUBJECT
from daybook.store.entry import Entry
from daybook.work import goals, progress

LONG_LIVED = 5  # subjects
_LOOKED_BACK = 4  # subjects, to which a conversation may return
_SHARED_FILES = 0.5  # of a conversation's own
_SHARED_WORDS = 0.5  # of its request's


class _Subject(NamedTuple):
    turns: list[Entry]
    files: set[str]
    words: set[str]

    def has(self, other: "_Subject") -> bool:
        """Words count only where files cannot tell."""
        if self.files and other.files:
            return len(self.files & other.files) > _SHARED_FILES * len(other.files)
        return len(self.words & other.words) > _SHARED_WORDS * len(other.words)


def divided(conversations: list[list[Entry]]) -> list[list[Entry]]:
    """A branch's turns by subject, if it is long-lived. Else all as one."""
    found: list[_Subject] = []
    for turns in conversations:
        asked = goals.request(goals.first(turns))
        words = terms.telling_words(asked.detail or asked.text)
        own = _Subject(list(turns), set(progress.edited(turns)), words)
        earlier = [each for each in found[-_LOOKED_BACK:] if each.has(own)]
        if asked.weight < NAMES_A_SUBJECT:
            earlier = earlier or found[-1:]
        if earlier:
            earlier[-1].turns.extend(turns)
            earlier[-1].files.update(own.files)
        else:
            found.append(own)
    if len(found) < LONG_LIVED:
        return [[turn for turns in conversations for turn in turns]]
    return [each.turns for each in found]
