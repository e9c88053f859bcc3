"""What a piece of work is for, and a title by which a person would know it."""

from typing import NamedTuple

from daybook.common.text import one_line
from daybook.work import wording
from daybook.work.turns import Turn

TITLE = 80  # characters
_CANDIDATES = 12  # turns that state something, from the start
_FULL_SUBSTANCE = 3  # words
_PLAN_WORDS = ("implementation plan", "plan")
_PLAN_FURNITURE = frozenset(
    """approach background changes context critical files details files goal implementation notes
    overview plan problem solution steps summary testing tests verification""".split()
) | {"to", "modify", "change", "key", "modified", "of", "create"}

# What speaks for a turn as the goal.
_NAMES_BRANCH = 4.0  # for all the words of the branch's name
_OPENS_WORK = 2.0
_OPENS_CONVERSATION = 0.5
_HAS_PLAN = 0.5
_EACH_LATER = -0.25
_THIN = -1.25  # for each word by which it falls short of full substance


class Goal(NamedTuple):
    turn: Turn
    text: str
    is_stated: bool  # else it is only the first thing that was asked


def plan_title(plan: str) -> str:
    title = wording.flat(plan.lstrip().partition("\n")[0])
    for word in _PLAN_WORDS:
        if title.lower().startswith(f"{word}:"):
            return title[len(word) + 1 :].strip()
    return title


def plan_outline(plan: str) -> list[str]:
    """Its headings, or else the items of its list."""
    lines = "\n".join(plan.strip().split("```")[::2]).split("\n")[1:]
    headings = [wording.flat(line) for line in lines if line.startswith(("## ", "### "))]
    headings = [each for each in headings if not _PLAN_FURNITURE.issuperset(each.lower().split())]
    items = [line for line in lines if line[:1].isdecimal() or line.startswith(("- ", "* "))]
    if len(headings) > 1:
        return headings
    return list(filter(None, map(wording.flat, items or lines)))


def asked(turn: Turn) -> str:
    """What a turn set out to do. Another tool's entry has only its own account of that."""
    entry = turn.entry
    request = wording.request(entry.prompt)
    if entry.plan and not wording.substance(request):
        return plan_title(entry.plan)
    return wording.flat(request) or wording.flat(_account(entry.text))


def _account(text: str) -> str:
    return text.strip().partition("\n")[0]


def find(turns: list[Turn], branch: str = "") -> Goal:
    named = wording.keywords(branch.rpartition("/")[2])
    seen: set[str] = set()
    best, best_score, candidates = None, 0.0, 0
    for turn in turns:
        text = asked(turn)
        substance = wording.substance(text)
        if not substance:
            continue
        score = _EACH_LATER * candidates + _THIN * max(_FULL_SUBSTANCE - substance, 0)
        if not candidates:
            score += _OPENS_WORK
        if turn.conversation not in seen:
            score += _OPENS_CONVERSATION
        if turn.entry.plan:
            score += _HAS_PLAN
        if named:
            score += _NAMES_BRANCH * len(named & wording.keywords(text)) / len(named)
        if not best or score > best_score:
            best, best_score = Goal(turn, text, True), score
        seen.add(turn.conversation)
        candidates += 1
        if candidates >= _CANDIDATES or (not named and substance >= _FULL_SUBSTANCE):
            break
    return best or _first_chore(turns)


def _first_chore(turns: list[Turn]) -> Goal:
    for turn in turns:
        if not wording.is_small_talk(text := asked(turn)):
            return Goal(turn, text, False)
    return Goal(turns[0], "", False)


def title(turns: list[Turn], branch: str = "") -> str:
    return title_of(find(turns, branch), turns)


def title_of(goal: Goal, turns: list[Turn]) -> str:
    """Work with no stated goal is known by what came of it."""
    if goal.is_stated:
        planned = plan_title(goal.turn.entry.plan)
        text = planned if wording.substance(planned) else goal.text
        return one_line(wording.without_preamble(text), TITLE)
    subjects = [commit.subject for turn in turns for commit in turn.entry.commits]
    replies = (wording.prose(turn.entry.reply) for turn in turns)
    chore = wording.without_preamble(goal.text)
    outcome = next(filter(wording.substance, [*subjects, *replies]), "")
    said = " → ".join(filter(None, (one_line(chore, TITLE // 2), outcome)))
    return one_line(said or wording.flat(goal.turn.entry.prompt) or "(no words)", TITLE)
