"""Where work stands: what is done, and what is left."""

from collections import Counter
from collections.abc import Iterator

from daybook.common.text import counted, one_line
from daybook.store.entry import FAILED, Commit
from daybook.work import wording
from daybook.work.layout import Line
from daybook.work.turns import Turn

_OUTSIDE = ("/", "~")
_SCRATCH = ("/tmp/", "/var/", "/private/", "~/.")
_NEW_BRANCH = ("git checkout -b ", "git switch -c ")
_NAME = 60  # characters
_ENDING = 400  # characters of a reply in which a closing question is looked for


def commits(turns: list[Turn]) -> list[tuple[Commit, Turn]]:
    """Oldest first, and one for each subject."""
    found = {commit.subject: (commit, turn) for turn in turns for commit in turn.entry.commits}
    return list(found.values())


def elsewhere(turn: Turn, branch: str) -> str:
    """Why a turn's commits may not be on the branch, if there is a sign of that."""
    edits = [path for path in turn.entry.edits if not path.startswith(_SCRATCH)]
    if edits and all(path.startswith(_OUTSIDE) for path in edits):
        return "the turn edited another folder"
    for command in turn.entry.commands if branch else ():
        for making in _NEW_BRANCH:
            made = command.text.partition(making)[2].split()[:1]
            if made and made[0].strip("'\"") != branch and not made[0].endswith("…"):
                return f"perhaps on {one_line(made[0], _NAME)}, which the turn made"
    return ""


def edited(turns: list[Turn]) -> list[str]:
    """The most often edited first. Scratch files outside the project count only if alone."""
    counts = Counter(path for turn in turns for path in turn.entry.edits)
    paths = [path for path, _ in counts.most_common()]
    return [path for path in paths if not path.startswith(_OUTSIDE)] or paths


def left(turns: list[Turn], is_followed: bool = False) -> list[Line]:
    return [*_failing(turns), *_waiting(turns[-1], is_followed), *open_items(turns)]


def unfinished(turns: list[Turn], is_followed: bool = False) -> list[Line]:
    """What is left, without a reply's closing question, which is often only an offer."""
    is_asking = bool(turns[-1].entry.unanswered) and not is_followed
    return left(turns, is_followed=not is_asking)


def _last_with(turns: list[Turn], key: str) -> int | None:
    return next((n for n in reversed(range(len(turns))) if getattr(turns[n].anchor, key)), None)


def _editing(turns: list[Turn]) -> int:
    return sum(1 for turn in turns if turn.entry.edits or turn.entry.commits)


def open_items(turns: list[Turn]) -> list[Line]:
    """The task list as the last turn that changed it left it."""
    place = _last_with(turns, "tasks")
    if place is None:
        return []
    turn, later = turns[place], _editing(turns[place + 1 :])
    note = f"may be done: {counted(later, 'later turn')} made changes" if later else ""
    return [Line(wording.flat(item), turn.id, note) for item in turn.entry.open_items]


def _failing(turns: list[Turn]) -> Iterator[Line]:
    place = _last_with(turns, "check")
    if place is None or turns[place].anchor.check != FAILED:
        return
    turn = turns[place]
    text = "The last test or build failed"
    for command in [command for command in turn.entry.commands if command.failed][-1:]:
        text = f"Failing when last run: `{command.text}` {command.error}".strip()
    note = "not run again after later changes" if _editing(turns[place + 1 :]) else ""
    yield Line(wording.flat(text), turn.id, note, weight=2)


def _waiting(last: Turn, is_followed: bool) -> Iterator[Line]:
    if is_followed:
        return
    for question in last.entry.unanswered or _closing_question(last.entry.reply):
        yield Line(
            f"The agent was waiting for an answer: {wording.flat(question)}", last.id, weight=1
        )


def _closing_question(reply: str) -> list[str]:
    ending = reply[-_ENDING:].rstrip("*_ \n")
    if not ending.endswith(("?", "？")):
        return []
    sentences = list(wording.sentences(ending.rpartition("\n")[2]))
    first = next(n for n, sentence in enumerate(sentences) if sentence.endswith(("?", "？")))
    return [" ".join(sentences[first:])]
