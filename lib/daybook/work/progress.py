"""Where work stands: what is done, and what is left."""

from collections import Counter
from collections.abc import Iterator

from daybook.common.paths import is_in_project
from daybook.common.text import counted, one_line
from daybook.store.entry import Commit, Entry
from daybook.store.finding import FAILING, QUESTION, TASK, UNANSWERED
from daybook.work.layout import Line

_SCRATCH = ("/tmp/", "/var/", "/private/", "~/.")
_NEW_BRANCH = ("git checkout -b ", "git switch -c ")
_NAME = 60  # characters


def commits(turns: list[Entry]) -> list[tuple[Commit, Entry]]:
    """Oldest first, and one for each subject."""
    found = {commit.subject: (commit, turn) for turn in turns for commit in turn.commits}
    return list(found.values())


def elsewhere(turn: Entry, branch: str) -> str:
    """Why a turn's commits may not be on the branch, if there is a sign of that."""
    edits = [path for path in turn.edits if not path.startswith(_SCRATCH)]
    if edits and not any(map(is_in_project, edits)):
        return "the turn edited another folder"
    for command in turn.commands if branch else ():
        for making in _NEW_BRANCH:
            made = command.text.partition(making)[2].split()[:1]
            if made and made[0].strip("'\"") != branch and not made[0].endswith("…"):
                return f"perhaps on {one_line(made[0], _NAME)}, which the turn made"
    return ""


def edited(turns: list[Entry]) -> list[str]:
    """The most often edited first. Scratch files outside the project count only if alone."""
    counts = Counter(path for turn in turns for path in turn.edits)
    paths = [path for path, _ in counts.most_common()]
    return list(filter(is_in_project, paths)) or paths


def left(turns: list[Entry], is_followed: bool = False) -> list[Line]:
    return [*_failing(turns), *_waiting(turns[-1], is_followed), *open_items(turns)]


def unfinished(turns: list[Entry], is_followed: bool = False) -> list[Line]:
    """What is left, without a reply's closing question, which is often only an offer."""
    is_asking = bool(turns[-1].unanswered) and not is_followed
    return left(turns, is_followed=not is_asking)


def _last_with(turns: list[Entry], key: str) -> int | None:
    return next((n for n in reversed(range(len(turns))) if getattr(turns[n].anchor, key)), None)


def _editing(turns: list[Entry]) -> int:
    return sum(1 for turn in turns if turn.edits or turn.commits)


def open_items(turns: list[Entry]) -> list[Line]:
    """The task list as the last turn that changed it left it."""
    place = _last_with(turns, "tasks")
    if place is None:
        return []
    turn, later = turns[place], _editing(turns[place + 1 :])
    note = f"may be done: {counted(later, 'later turn')} made changes" if later else ""
    return [Line(item.text, turn.id, note) for item in turn.found(TASK)]


def _failing(turns: list[Entry]) -> Iterator[Line]:
    place = _last_with(turns, "check")
    if place is None:
        return
    note = "not run again after later changes" if _editing(turns[place + 1 :]) else ""
    for check in turns[place].found(FAILING):
        text = f"Failing when last run: {check.text}" if check.text else "The last check failed"
        yield Line(text, turns[place].id, note, weight=2)


def _waiting(last: Entry, is_followed: bool) -> Iterator[Line]:
    for question in () if is_followed else (*last.found(UNANSWERED), *last.found(QUESTION)):
        yield Line(f"The agent was waiting for an answer: {question.text}", last.id, weight=1)
