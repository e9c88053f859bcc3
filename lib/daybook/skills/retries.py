"""Attempts that failed for the way a command was written, each with the one that then worked."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from daybook.skills import kinds
from daybook.skills.actions import Action
from daybook.skills.exchanges import Exchange
from daybook.skills.naming import Words
from daybook.store.copies import RUN

_FURTHEST = 4  # actions from the failure to the success
_ALIKE = 0.5  # the share of their words that two tries at one job have in common
_MOST_PREPARING = 2  # commands


class Retry(NamedTuple):
    failed: Action
    worked: Action
    first: tuple[Action, ...] = ()  # what had to come before it, if the command itself was right

    @property
    def only_quotes(self) -> bool:
        """Whether quoting was all that the failed try lacked."""
        bare = [[word.strip("\"'") for word in each.words] for each in (self.failed, self.worked)]
        return not self.first and bare[0] == bare[1]

    @property
    def only_values(self) -> bool:
        """Whether the failed try had the right form, and a wrong value in it."""
        return not self.first and form(self.failed.words) == form(self.worked.words)

    @property
    def change(self) -> tuple[str, ...]:
        """The same for each time that this mistake was made."""
        if self.first:
            return (self.worked.name, *(action.name for action in self.first))
        changed = set(form(self.failed.words)) ^ set(form(self.worked.words))
        return (self.worked.name, *sorted(changed or _refused(self.failed, self.worked)))


def form(words: Words) -> Words:
    """A command without the texts, numbers and files that differ each time."""
    masked = (_masked(word) for word in words)
    return tuple(dict.fromkeys(word for word in masked if word))


def _masked(word: str) -> str:
    if setting := re.match(r"""['"]?(-*[\w-]+=)""", word):
        return setting[1]
    if re.search(r"\s", word) or re.fullmatch(r"""['"]?(?:\S*\.\w*/?|[\da-f]+)['"]?""", word):
        return ""
    return re.sub(r"\d+", "0", word)


def of(turn: Exchange) -> Iterator[Retry]:
    for n, action in enumerate(turn.actions):
        if not action.failed or action.kind != RUN:
            continue
        if retry := _after(action, turn.actions[n + 1 : n + 1 + _FURTHEST]):
            yield retry


def kept(turns: list[Exchange]) -> Iterator[Action]:
    """What worked, but for a command that the user then had done in another way."""
    for turn, after in zip_longest(turns, turns[1:]):
        again = after.actions if after and after.corrects else ()
        for action in turn.actions:
            if not action.failed and not any(_replaces(each, action) for each in again):
                yield action


def _replaces(later: Action, action: Action) -> bool:
    return later.kind == action.kind == RUN and not later.failed and _is_same_job(action, later)


def _after(failed: Action, later: tuple[Action, ...]) -> Retry | None:
    between: list[Action] = []
    for action in later:
        if kinds.is_edit(action.name):
            break  # a success after this shows only that the fault was in the code
        if action.failed:
            continue
        if _is_same_job(failed, action):
            return _retry(failed, action, between)
        if not kinds.only_looks(action.name):
            between.append(action)
    if len(between) == 1 and _is_sibling(failed.name, between[0].name):
        return Retry(failed, between[0])
    return None


def _is_sibling(failed: str, other: str) -> bool:
    """As when `glab ci trace` does what `glab ci view` would not."""
    group = failed.rpartition(" ")[0]
    return " " in group and group == other.rpartition(" ")[0] and kinds.is_particular(failed)


def _is_same_job(failed: Action, other: Action) -> bool:
    if failed.name == other.name:
        return True
    if failed.name.split()[:2] == other.name.split()[:2] and " api " in failed.name:
        return failed.name.partition(":")[2] == other.name.partition(":")[2]
    one, two = set(form(failed.words)), set(form(other.words))
    return one < two or len(one & two) > _ALIKE * len(one | two)


def _retry(failed: Action, worked: Action, between: list[Action]) -> Retry | None:
    if form(failed.words) != form(worked.words):
        return Retry(failed, worked) if _teaches(failed, worked) else None
    if _refused(failed, worked) and kinds.is_particular(failed.name):
        return Retry(failed, worked)
    if 0 < len(between) <= _MOST_PREPARING and not all(kinds.verifies(a.name) for a in between):
        return Retry(failed, worked, tuple(between))
    return None


def _refused(failed: Action, worked: Action) -> set[str]:
    """The values that the error names and the next try did without, such as a file that moved."""
    gone = set(failed.words) - set(worked.words)
    return {word for word in gone if not word.isdecimal() and word in failed.error}


def _teaches(failed: Action, worked: Action) -> bool:
    """After a failed test the agent runs a part of it, and that is no correction."""
    if not kinds.verifies(failed.name) and not kinds.is_housekeeping(failed.name):
        return True
    changed = set(form(failed.words)) ^ set(form(worked.words))
    return failed.words[0] != worked.words[0] or any(map(kinds.is_unusual, changed))
