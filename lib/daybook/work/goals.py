"""What a piece of work is for, and a title by which a person would know it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from daybook.common.text import one_line
from daybook.work import plans, wording
from daybook.work.turns import Turn

TITLE = 80  # characters
_CANDIDATES = 20  # turns, from the start
_OPENING = 300  # characters of a prompt that a brief has room for
_PLAIN = 150  # characters; a longer message wanders
_TICKET_KEY = 5  # letters
_FULL_SUBSTANCE = 3  # words
_DESCRIPTIVE_NAME = 2  # words
_MOST_OF_NAME = 0.6
_MUCH_OF_NAME = 0.5
_EARLY = 3  # requests


class Goal(NamedTuple):
    turn: Turn
    text: str
    is_stated: bool  # else it is only the first thing that was asked


def asked(turn: Turn) -> str:
    """What a turn set out to do. Another tool's entry has only its own account of that."""
    entry = turn.entry
    request = wording.request(entry.prompt)
    if entry.plan and not wording.substance(request):
        return plans.title(entry.plan)
    return wording.flat(request) or wording.flat(entry.text.strip().partition("\n")[0])


def _requests(turns: list[Turn]) -> Iterator[Goal]:
    for turn in turns:
        if wording.substance(text := asked(turn)):
            yield Goal(turn, text, is_stated=True)


def _first_words(turns: list[Turn]) -> Goal:
    for turn in turns:
        if not wording.is_routine(text := asked(turn)):
            return Goal(turn, text, is_stated=False)
    return Goal(turns[0], "", is_stated=False)


def find(turns: list[Turn], branch: str = "") -> Goal:
    """A conversation's goal is its first request. A branch may have begun before the record did."""
    first = next(_requests(turns), None)
    opening = _first_words(turns)
    if not first or not branch:
        return first or opening
    named = subject(branch)
    if first.turn is opening.turn and _opens_the_work(first, named):
        return first
    for number, goal in enumerate(islice(_requests(turns), _CANDIDATES) if named else ()):
        if (number < _EARLY or goal.turn.entry.plan) and _restates(goal, named):
            return goal
    return opening


def name_of(branch: str) -> str:
    """The words of a branch's name, without a leading `feat/` or an author's name."""
    return branch.rpartition("/")[2].replace("_", " ").replace("-", " ")


def subject(branch: str) -> frozenset[str]:
    """What a branch's name says, without a ticket's key such as the `abc` of `abc-123`."""
    words = name_of(branch).split()
    has_key = len(words) > 1 and words[1].isdecimal() and len(words[0]) <= _TICKET_KEY
    return wording.keywords(" ".join(words[int(has_key) :]))


def is_descriptive(branch: str) -> bool:
    return bool(subject(branch))


def _share(named: frozenset[str], text: str) -> float:
    return len(named & wording.keywords(text)) / len(named) if named else 0.0


def _opens_the_work(goal: Goal, named: frozenset[str]) -> bool:
    """The less that a first request reads as a task, the more it must agree with the branch."""
    if wording.is_upkeep(goal.text) or wording.is_pasted(goal.text):
        return False
    plan = plans.title(goal.turn.entry.plan)
    shared = _share(named, f"{plan} {goal.text[:_OPENING]}")
    is_plain = len(goal.text) <= _PLAIN
    if plan or (wording.asks_to_build(goal.text) and not wording.is_question(goal.text)):
        return shared >= _MUCH_OF_NAME or len(named) < _DESCRIPTIVE_NAME
    return is_plain and (shared >= _MUCH_OF_NAME or not named)


def _restates(goal: Goal, named: frozenset[str]) -> bool:
    """Whether a later request says what the branch's name says."""
    if wording.is_upkeep(goal.text) or wording.is_question(goal.text):
        return False
    is_proposal = bool(goal.turn.entry.plan) or wording.asks_to_build(goal.text)
    return is_proposal and _share(named, goal.text[:_OPENING]) >= _MOST_OF_NAME


def says_little(goal: Goal) -> bool:
    """Such as "look at issue 70"."""
    return not goal.is_stated or len(wording.keywords(goal.text)) <= _FULL_SUBSTANCE


def title(turns: list[Turn], branch: str = "") -> str:
    return title_of(find(turns, branch), turns, branch)


def title_of(goal: Goal, turns: list[Turn], branch: str = "") -> str:
    """Where the user's words name no subject, the branch's name or what came of them does."""
    if not goal.is_stated and is_descriptive(branch):
        return one_line(name_of(branch), TITLE)
    planned = plans.title(goal.turn.entry.plan)
    text = wording.for_title(planned if wording.substance(planned) else goal.text)
    if not wording.keywords(text) and not goal.is_stated:
        subjects = [commit.subject for turn in turns for commit in turn.entry.commits]
        replies = [wording.prose(turn.entry.reply) for turn in (goal.turn, turns[-1])]
        outcome = next(filter(wording.substance, [*subjects, *replies]), "")
        text = " → ".join(filter(None, (one_line(text, TITLE // 2), outcome)))
    return one_line(text or wording.flat(goal.turn.entry.prompt) or "(untitled)", TITLE)
