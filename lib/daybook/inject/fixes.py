"""How a conversation got past an error, read from what it did next."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from daybook import shell
from daybook.capture import outcomes
from daybook.hosts import turn as hosts_turn
from daybook.shell import error_lines
from daybook.shell.error_lines import Sign
from daybook.store.copies import EDIT, RUN, SAY, USERS_KINDS, Step, Turn
from daybook.store.entry import Entry

TURNS = 3  # the one that failed, and those in which a fix is still looked for
_FURTHEST = 25  # steps from the failure to the success; beyond that nothing tells what did it
_CLAIM = (
    r"(?i)\b(?:fixed|resolved|solved|works now|now (?:works|passes|builds)|the fix (?:is|was))\b"
)
_NO_CLAIM = r"(?i)\b(?:not|n't|never|unable to) (?:\w+ ){0,2}(?:fix|resolv|solv)|\bstill fail"
_NOT_OPERANDS = r"\w+=.*|-.*|\d*[<>].*|env|sudo|time"
_CUT_MARK = "…"


class Fix(NamedTuple):
    turn: str  # the id of the entry that failed
    error: str  # the line, as it was then
    sign: Sign
    failed: Step
    between: list[Step]  # from the last failure on
    passed: str  # the command that then worked; empty if only the reply says that it is fixed
    reply: str  # of the turn in which it was fixed


def as_copy(entry: Entry) -> Turn:
    """For a turn whose transcript copy is on another machine, or gone."""
    runs = [Step(RUN, each.text, each.error, each.failed) for each in entry.commands]
    failures = [n for n, step in enumerate(runs) if step.failed]
    after = failures[-1] + 1 if failures else 0  # the entry does not say when it edited
    steps = (*runs[:after], *(Step(EDIT, path) for path in entry.edits), *runs[after:])
    return Turn(entry.anchor.id, prompt=entry.prompt, reply=entry.reply, steps=steps)


def errors(step: Step) -> dict[Sign, str]:
    if step.kind != RUN or not step.failed:
        return {}
    found = error_lines.in_output(step.output)
    if shell.only_looks(step.text):  # that a file is not there is an answer, and needs no fix
        return {sign: line for sign, line in found.items() if "No such file" not in line}
    return found


def _same(step: Step, wanted: Collection[Sign]) -> Iterator[tuple[Sign, str]]:
    """The wanted errors that a step met. A line that the journal cut matches by its start."""
    for sign, line in errors(step).items():
        for each in wanted:
            is_start = line.endswith(_CUT_MARK) and each[: len(sign) - 1] == sign[:-1]
            if each == sign or is_start:
                yield each, line


def find(turns: list[Turn], wanted: Collection[Sign]) -> Fix | None:
    """`turns` begins with the one that may have met one of the errors."""
    steps = [(turn, step) for turn in turns for step in _steps(turn)]
    for n, (turn, step) in enumerate(steps):
        if turn is not turns[0]:
            break
        for sign, line in _same(step, wanted):
            if fix := _after(steps[n + 1 :], Fix(turn.id, line, sign, step, [], "", turn.reply)):
                return fix
    return None


def _steps(turn: Turn) -> list[Step]:
    """The prompt is a step too, since it may hold the fix for the turn before."""
    return [Step(USERS_KINDS[0], turn.prompt), *turn.steps]


def _after(later: list[tuple[Turn, Step]], fix: Fix) -> Fix | None:
    between: list[Step] = []
    for turn, step in later[:_FURTHEST]:
        if any(_same(step, [fix.sign])):
            return None  # nothing so far has helped, and this failure has its own turn to be read
        if "git stash" in step.text and step.kind == RUN and "git " not in fix.failed.text:
            return None  # the agent is trying whether the error was there before its changes
        if _passes(step, fix):
            return fix._replace(between=between, passed=step.text, reply=turn.reply)
        between.append(step)
    own = [step for turn, step in later if turn.id == fix.turn]
    return fix._replace(between=own) if _is_claimed(fix, own) else None


def _is_claimed(fix: Fix, steps: list[Step]) -> bool:
    """The command was not run again, but something was done, and the reply says that it worked."""
    if len(steps) > _FURTHEST or any(step.failed for step in steps):
        return False
    if shell.only_looks(fix.failed.text) or not any(map(changes_something, steps)):
        return False
    said = set(re.findall(r"[\w-]+", fix.reply.lower()))
    is_about_it = not said.isdisjoint(error_lines.telling(fix.sign))
    return (
        is_about_it and bool(re.search(_CLAIM, fix.reply)) and not re.search(_NO_CLAIM, fix.reply)
    )


def changes_something(step: Step) -> bool:
    if step.failed:
        return False
    return step.kind == EDIT or (step.kind == RUN and not shell.only_looks(step.text))


def _passes(step: Step, fix: Fix) -> bool:
    if step.kind != RUN or step.failed or not _does_the_job(step.text, fix):
        return False
    found = error_lines.in_output(step.output)
    if len(shell.split(step.text, ("|", "||", ";"))) > 1:  # the exit code is another command's
        return not found and not outcomes.has_failed(
            hosts_turn.RawStep(RUN, step.text, step.output)
        )
    return fix.sign not in found


def _jobs(command: str) -> list[list[str]]:
    """Each part that does something, as its program and its operands."""
    parts = shell.split(command, shell.EVERY_SEPARATOR)
    doing = [part for part in parts if not shell.only_looks(part)] or parts[:1]
    words = (part.partition("\n")[0].split() for part in doing)
    jobs = ([word for word in each if not re.fullmatch(_NOT_OPERANDS, word)] for each in words)
    return [job for job in jobs if job]


def _does_the_job(command: str, fix: Fix) -> bool:
    """Whether it is the failed command again, perhaps with other flags or in another spelling.

    Of a chain it is the last part, or an earlier one that the output names.
    """
    failed = _jobs(fix.failed.text)
    named = set(re.findall(r"\w+", fix.failed.output))
    wanted = failed[-1:] + [job for job in failed[:-1] if job[-1] in named]
    return any(_is_like(job, other, fix.error) for job in wanted for other in _jobs(command))


def _is_like(failed: list[str], other: list[str], error: str) -> bool:
    """What the error complains of may have changed."""
    named = set(re.findall(r"[\w./-]+", error))
    dropped = [word for word in failed if word not in other]
    if not dropped:
        return True
    is_blamed = len(dropped) == 1 and not named.isdisjoint(dropped[0].split(","))
    return is_blamed and len(failed) > 1 and len(other) >= len(failed) and dropped != failed[1:2]


def explanation(fix: Fix) -> list[Step]:
    """What the user and the agent said between the failure and the success."""
    return [step for step in fix.between if step.kind in (SAY, *USERS_KINDS) and step.text]
