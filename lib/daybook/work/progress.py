"""What the turns of a piece of work record as done."""

from collections import Counter

from daybook.common.paths import is_in_project
from daybook.common.sentences import SUBSTANTIAL
from daybook.common.text import one_line
from daybook.store.entry import FAILED, PASSED, Commit, Entry

_CLOSING_TURNS = 4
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
    """The project's files, the most often edited first."""
    counts = Counter(path for turn in turns for path in turn.edits)
    return [path for path, _ in counts.most_common() if is_in_project(path)]


def last_checked(turns: list[Entry]) -> Entry | None:
    """The last that ran a test or a build, unless a later one has changed the code."""
    for turn in reversed(turns):
        if turn.anchor.check or edited([turn]):
            return turn if turn.anchor.check in (PASSED, FAILED) else None
    return None


def conclusion(turns: list[Entry]) -> Entry:
    """The last turn is often only "commit this", so one shortly before it may say more."""
    own = [turn for turn in turns[-_CLOSING_TURNS:] if turn.conversation == turns[-1].conversation]
    return next((turn for turn in reversed(own) if len(turn.reply) >= SUBSTANTIAL), turns[-1])
