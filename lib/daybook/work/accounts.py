"""What the agent said that the work is about, where the user's own words say little."""

from collections.abc import Iterator

from daybook.work import wording
from daybook.work.layout import Line
from daybook.work.turns import Turn

_TURNS = 30  # from the start
_LENGTHS = range(50, 400)  # characters
_MOST_OF_NAME = 0.66
_DEPENDENT = ("But ", "That ", "This means", "So ", "And ", "I ")  # they need what came before


def description(turns: list[Turn]) -> list[Line]:
    """Such as "This branch adds an export", as a review begins."""
    for line in _sentences(turns, wording.WORK_NOUNS):
        if wording.describes_work(line.text):
            return [line]
    return []


def mention(turns: list[Turn], named: frozenset[str], branch: str) -> list[Line]:
    """The first sentence that has most words of the branch's name, even inside an identifier."""
    for line in _sentences(turns, tuple(named)):
        said = line.text.replace(branch, "").lower()
        if sum(stem in said for stem in named) >= _MOST_OF_NAME * len(named):
            return [line]
    return []


def _sentences(turns: list[Turn], cues: tuple[str, ...]) -> Iterator[Line]:
    for turn in turns[:_TURNS]:
        for sentence in wording.sentences_with(turn.entry.reply, cues):
            stands_alone = not sentence.startswith(_DEPENDENT) and not sentence.endswith((":", "?"))
            if stands_alone and len(sentence) in _LENGTHS:
                yield Line(sentence, turn.id)
