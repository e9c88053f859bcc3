"""What a turn's commands show: its commits, and its last check."""

import re
from collections.abc import Iterable, Iterator

from daybook import shell
from daybook.hosts.turn import RUN, RawStep
from daybook.store.entry import Commit

_COMMITTING = ("commit", "cherry-pick", "revert")
_COMMITTED = r"(?m)^\[[^\]\n]+ ([0-9a-f]{7,40})\] (.+)$"  # such as [main 1a2b3c4] Fix the total
_MESSAGE = r"""\s(?:-[a-zA-Z]*m|--message)[ =]*(?:"((?:[^"\\\n]|\\.)+)|'([^'\n]+)|([^\s"']+))"""
_NOT_COMMITTED = ("nothing to commit", "no changes added to commit", "nothing added to commit")


def commits(steps: Iterable[RawStep]) -> list[Commit]:
    """One for each subject: a commit that was amended keeps its last hash."""
    hashes: dict[str, str] = {}
    for step in steps:
        if step.kind == RUN and "git " in step.text:
            for commit in _commits(step):
                hashes[commit.subject] = commit.hash or hashes.get(commit.subject, "")
    return [Commit(subject, short_hash) for subject, short_hash in hashes.items()]


def _commits(step: RawStep) -> Iterator[Commit]:
    committing = [each.text for each in shell.parse(step.text) if _commits_something(each)]
    if not committing:
        return
    printed = re.findall(_COMMITTED, step.output)
    yield from (Commit(subject.strip(), short_hash) for short_hash, subject in printed)
    may_have_failed = step.failed or any(sign in step.output for sign in _NOT_COMMITTED)
    if len(printed) >= len(committing) or may_have_failed or not step.finished:
        return
    for part in committing:  # it ran quietly, or its output was cut
        subject = _subject(part)
        if subject and "--dry-run" not in part:
            yield Commit(subject, _listed_hash(subject, step.output))


def _commits_something(command: shell.Command) -> bool:
    return command.program == "git" and "".join(command.words[1:2]) in _COMMITTING


def _subject(command: str) -> str:
    message = re.search(_MESSAGE, command.partition("\n")[0])
    quoted = "".join(message.groups("")) if message else ""
    if quoted and not quoted.startswith("$"):
        return quoted.replace('\\"', '"').strip()
    document = re.search(rf"(?m){shell.OPENS_DOCUMENT}\n\s*(.+)", command)
    return document[2].strip() if document else ""


def _listed_hash(subject: str, output: str) -> str:
    """From a later `git log --oneline` in the same call."""
    listed = re.search(rf"(?m)^([0-9a-f]{{7,40}}) (?:\(.*\) )?{re.escape(subject)}", output)
    return listed[1] if listed else ""


def last_check(steps: list[RawStep]) -> RawStep | None:
    finished = (step for step in reversed(steps) if step.kind == RUN and step.finished)
    return next((step for step in finished if shell.is_check(step.text)), None)
