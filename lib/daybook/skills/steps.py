"""The steps of a routine, in their usual order: commands, and what lies between them."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

from daybook.skills import kinds, retries
from daybook.skills.actions import EDITING, Action
from daybook.skills.naming import Words
from daybook.skills.retries import Retry
from daybook.skills.routines import Occurrence, Routine
from daybook.skills.templates import Parameters, Templates
from daybook.store.copies import RUN

REPORTING = "report"  # the agent shows what it found, and the user says how to go on
COMMITTING = "commit"  # in the usual way, which needs no command

_RECENT = 20  # conversations that say how it is done today
_USUAL = 0.4  # the share of them that must have a step
_USUAL_LOOK = 0.5
_LOOK_LIFT = 2  # times as often as any conversation has that look
_TOGETHER = 0.5  # of its conversations, the share in which a key must come with the first key
_ESTABLISHED = 0.8
_MOST_STEPS = 12
_MOST_CHECKS = 3
_MOST_FILES = 3
_STAGING = ("git add", "git commit")


class Step(NamedTuple):
    kind: str  # RUN, EDIT, TOOL, REPORTING or COMMITTING
    name: str
    command: str = ""
    is_occasional: bool = False  # half of the conversations or more did without it
    files: tuple[str, ...] = ()  # of an edit, those that nearly every conversation changed


class Outline(NamedTuple):
    steps: list[Step]
    parameters: Parameters
    alternatives: list[str]  # keys that some conversations used in place of the first
    given_up: list[str]  # steps that were usual, and that the latest conversations did without

    @property
    def commands(self) -> tuple[str, ...]:
        return tuple(step.command for step in self.steps if step.command)


def _worked(routine: Routine) -> list[list[Action]]:
    """By conversation, oldest first."""
    found: dict[int, list[Action]] = defaultdict(list)
    for occurrence in routine.occurrences:
        found[occurrence.conversation] += retries.kept(occurrence.turns)
    return list(found.values())[-_RECENT:]


def _was_given_up(had: list[bool], least: int) -> bool:
    run = max(least, 2)
    earlier, latest = had[:-run], had[-run:]
    while earlier and not earlier[-1]:
        del earlier[-1]
    return len(earlier) >= run and sum(earlier) >= _ESTABLISHED * len(earlier) and not any(latest)


def _is_new_habit(had: list[bool], least: int) -> bool:
    since = had[had.index(True) :]
    return all(since) and len(since) >= max(least, 2)


def _is_step(name: str, had: list[bool], rate: float, least: int) -> bool:
    """`had` says which conversations had it, and `rate` is the share of all others that did."""
    share = sum(had) / len(had)
    if kinds.only_looks(name):
        return name != "git status" and share >= max(_USUAL_LOOK, _LOOK_LIFT * rate)
    if _is_new_habit(had, least) and not kinds.is_housekeeping(name):
        return True
    return share >= _USUAL and sum(had) >= min(max(least, 2), len(had))


def _chosen(
    routine: Routine, done: list[set[str]], rates: dict[str, float], least: int
) -> list[str]:
    """Keys first, then the most usual."""
    names = []
    for name in sorted(set().union(*done)):
        had = [name in each for each in done]
        if name == routine.keys[0] or _is_step(name, had, rates[name], least):
            names.append(name)
    names.sort(key=lambda name: (name not in routine.keys, -sum(name in each for each in done)))
    checks: dict[str, str] = {}  # `test` and `test:ci` are two ways of one check
    for name in filter(kinds.verifies, names):
        checks.setdefault(name.partition(":")[0], name)
    kept = list(checks.values())[:_MOST_CHECKS]
    return [name for name in names if name in kept or not kinds.verifies(name)][:_MOST_STEPS]


def _alternatives(keys: list[str], done: list[set[str]]) -> list[str]:
    found = []
    for key in keys[1:]:
        with_first = [keys[0] in names for names in done if key in names]
        if sum(with_first) < _TOGETHER * len(with_first):
            found.append(key)
    return found


def _sequence(occurrence: Occurrence, names: list[str]) -> list[str]:
    """Fetching and editing begin a routine, so their first time counts. Of the rest, the last."""
    places: dict[str, int] = {}
    for n, action in enumerate(occurrence.actions):
        name = action.name
        is_early = kinds.only_looks(name) or kinds.is_edit(name) or kinds.fetches(name)
        if name in names and not action.failed and not (is_early and name in places):
            places[name] = n
    return sorted(places, key=places.__getitem__)


def _in_order(names: list[str], occurrences: list[Occurrence]) -> list[str]:
    """Next comes the step that the fewest of those left came before."""
    before: Counter[tuple[str, str]] = Counter()
    for occurrence in occurrences:
        before.update(combinations(_sequence(occurrence, names), 2))
    left, ordered = list(names), []
    while left:
        leads = {a: sum(max(before[b, a] - before[a, b], 0) for b in left) for a in left}
        ordered.append(min(left, key=leads.__getitem__))
        left.remove(ordered[-1])
    return ordered


def _waits_for_the_user(routine: Routine) -> bool:
    """Whether the agent's changes mostly came only after the user had heard what it found."""
    changing = [each for each in routine.occurrences if any(t.changes_files for t in each.turns)]
    waited = [each for each in changing if not each.turns[0].changes_files]
    return len(waited) > 1 and len(waited) >= _USUAL * len(changing)


def _runs(name: str, worked: list[list[Action]], mended: list[Retry]) -> list[list[Words]]:
    """By conversation. If there are others, none in a form that had to be mended."""
    wrong = {retries.form(each.failed.words) for each in mended if not each.only_values}
    refused = {each.failed.words for each in mended}

    def is_right(words: Words) -> bool:
        return words not in refused and retries.form(words) not in wrong

    every = [[each.words for each in actions if each.name == name] for actions in worked]
    right = [list(filter(is_right, runs)) for runs in every]
    return list(filter(None, right)) or list(filter(None, every))


def _usual_files(worked: list[list[Action]]) -> tuple[str, ...]:
    edited = [{each.words[0] for each in actions if each.name == EDITING} for actions in worked]
    counts = Counter(path for paths in edited for path in paths)
    needed = max(_ESTABLISHED * len(worked), 2)
    return tuple(sorted(path for path in counts if counts[path] >= needed))[:_MOST_FILES]


def _has_own_way(runs: list[list[Words]]) -> bool:
    """Such as commits that are always signed off."""
    return all(any(kinds.is_unusual(word) or word == "-s" for word in each[-1]) for each in runs)


def outline(
    routine: Routine, rates: dict[str, float], least: int, is_wanted: Callable[[Words], bool]
) -> Outline:
    """`rates` has the share of all conversations that take each step."""
    worked = _worked(routine)
    done = [{action.name for action in actions} for actions in worked]
    kind_of = {action.name: action.kind for actions in worked for action in actions}
    given_up = [name for name in kind_of if _was_given_up([name in d for d in done], least)]
    keys = [key for key in routine.keys if key in kind_of and key not in given_up]
    alternatives = _alternatives(keys, done)
    left_out = {*given_up, *alternatives}
    names = [name for name in _chosen(routine, done, rates, least) if name not in left_out]
    mended = [each for turn in routine.turns for each in retries.of(turn) if not each.first]
    templates = Templates(least, is_wanted)
    steps: list[Step] = []
    for name in _in_order(names, routine.occurrences):
        if name == EDITING and steps and _waits_for_the_user(routine):
            steps.append(Step(REPORTING, REPORTING))
        if kind_of[name] != RUN:
            is_occasional = 2 * sum(name in each for each in done) <= len(done)
            files = _usual_files(worked) if name == EDITING else ()
            steps.append(Step(kind_of[name], name, "", is_occasional, files))
            continue
        runs = _runs(name, worked, mended)
        if name not in _STAGING or _has_own_way(runs):
            steps.append(Step(RUN, name, templates.command(name, runs)))
        elif name == _STAGING[-1]:
            steps.append(Step(COMMITTING, name))
    return Outline(steps, templates.parameters, alternatives, given_up)
