"""A past fix: a command that failed with an error of its own, and later passed."""

import re
from collections.abc import Iterator

from daybook import shell
from daybook.common import sentences
from daybook.common.text import is_cut, one_line
from daybook.index import terms
from daybook.shell import error_lines, output
from daybook.shell.error_lines import Sign
from daybook.store import finding
from daybook.store.copies import EDIT, MESSAGE, RUN, SAY, USERS_KINDS, Step, Turn
from daybook.store.entry import Entry
from daybook.store.finding import Finding

_FURTHEST = 25  # steps from the failure to the success; beyond that nothing tells what did it
_FILES = 3  # with more edits than this, the error went away in the course of other work
_COMMANDS = 3
_REMARKS = 2
_SHARED_WORDS = 2
# In characters
_LINE = 200
_SAID = 360

_NOT_OPERANDS = r"\w+=.*|-.*|\d*[<>].*"


def as_turn(entry: Entry) -> Turn:
    """For a turn whose transcript copy is on another machine, or gone."""
    runs = [Step(RUN, each.text, each.error, each.failed) for each in entry.commands]
    failures = [n for n, step in enumerate(runs) if step.failed]
    after = failures[-1] + 1 if failures else 0  # the entry does not say when it edited
    steps = (*runs[:after], *(Step(EDIT, path) for path in entry.edits), *runs[after:])
    return Turn(entry.anchor.id, prompt=entry.prompt, steps=steps)


def found_in(turn: Turn, before: Turn | None) -> Iterator[Finding]:
    """Those that passed in this turn. Its prompt may hold the fix for the turn before it."""
    earlier = before.steps[-_FURTHEST:] if before else ()
    steps = [*earlier, Step(MESSAGE, turn.prompt), *turn.steps]
    errors = list(map(_errors, steps))
    for start, failed in enumerate(steps):
        for sign, line in errors[start].items():
            end = _passing(steps, errors, start, sign)
            if end > len(earlier) and (how := _how(sign, steps[start : end + 1], turn.reply)):
                yield Finding(
                    finding.FIX,
                    finding.CODE,
                    one_line(line, _LINE),
                    "\n".join([*how, _outcome(failed, steps[end])]),
                    earlier=before.id if before and start < len(earlier) else "",
                    triggers=(error_lines.key(sign),),
                )


def _errors(step: Step) -> dict[Sign, str]:
    if step.kind != RUN or not step.failed:
        return {}
    found = error_lines.in_output(step.output)
    if shell.only_looks(step.text):  # that a file is not there is an answer, and needs no fix
        return {sign: line for sign, line in found.items() if "No such file" not in line}
    return found


def _passing(steps: list[Step], errors: list[dict[Sign, str]], start: int, sign: Sign) -> int:
    """The step at which the failed command worked. 0 if it never did."""
    failed = steps[start]
    for n, step in enumerate(steps[start + 1 : start + 1 + _FURTHEST], start + 1):
        if sign in errors[n]:
            return 0  # nothing so far has helped, and that failure is read in its turn
        if step.kind != RUN or step.failed:
            continue
        if "git stash" in step.text and "git " not in failed.text:
            return 0  # the agent is trying whether the error was there before its changes
        if _does_the_job(step.text, failed, errors[start][sign]) and _is_clean(step, sign):
            return n
    return 0


def _is_clean(step: Step, sign: Sign) -> bool:
    found = error_lines.in_output(step.output)
    if shell.hides_exit_code(step.text):
        verdict = output.has_passed(step.text, step.output, exit_is_zero=True)
        return not found and verdict is not False
    return sign not in found


def _jobs(text: str) -> list[list[str]]:
    """Each command that does something, as its program and its operands."""
    commands = shell.parse(text)
    doing = [command for command in commands if not command.only_looks] or commands[:1]
    jobs = ([w for w in each.words if not re.match(_NOT_OPERANDS, w)] for each in doing)
    return [job for job in jobs if job]


def _does_the_job(text: str, failed: Step, error: str) -> bool:
    """Whether it is the failed command again, perhaps with other flags or in another spelling.

    Of a chain it is the last part, or an earlier one that the output names.
    """
    jobs = _jobs(failed.text)
    named = set(re.findall(r"\w+", failed.output))
    wanted = jobs[-1:] + [job for job in jobs[:-1] if job[-1] in named]
    return any(_is_like(job, other, error) for other in _jobs(text) for job in wanted)


def _is_like(failed: list[str], other: list[str], error: str) -> bool:
    """What the error complains of may have changed."""
    named = set(re.findall(r"[\w./-]+", error))
    dropped = [word for word in failed if word not in other]
    if not dropped:
        return True
    is_blamed = len(dropped) == 1 and not named.isdisjoint(dropped[0].split(","))
    return is_blamed and len(failed) > 1 and len(other) >= len(failed) and dropped != failed[1:2]


def _how(sign: Sign, steps: list[Step], reply: str) -> list[str]:
    """Nothing, unless it tells what to do. That some files were edited does not."""
    failed, *between, passed = steps
    done = [step for step in between if not step.failed]
    edited = list(dict.fromkeys(step.text for step in done if step.kind == EDIT))
    commands = dict.fromkeys(step.text for step in done if step.kind == RUN)
    ran = [text for text in commands if not shell.only_looks(text) and not shell.is_check(text)]
    # With edits the agent was at work on its code, and most of what is said is about that.
    lines = _said(sign, between, reply, only_about=bool(edited) or is_cut(failed.output))
    is_unchanged = not ran and passed.text == failed.text
    is_unclear = bool(edited) and not any(_shared_words(text, sign) for text in ran)
    if len(edited) > _FILES or (not lines and (is_unclear or is_unchanged)):
        return []
    if ran:
        lines.append(f"It ran {', '.join(map(_code, ran[-_COMMANDS:]))}")
    if edited:
        lines.append(f"It edited {one_line(', '.join(edited), _SAID)}")
    return lines


def _outcome(failed: Step, passed: Step) -> str:
    if passed.text == failed.text:
        return f"Then {_code(passed.text)} passed."
    return f"Then {_code(passed.text)} passed, where {_code(failed.text)} had failed."


def _code(command: str) -> str:
    return f"`{one_line(command, _LINE)}`"


def _said(sign: Sign, between: list[Step], reply: str, *, only_about: bool) -> list[str]:
    told = [step for step in between if terms.telling_words(step.text[:_SAID])]
    if only_about:
        told = [step for step in told if _is_about(step.text, sign)]
    by_user = [step.text for step in told if step.kind in USERS_KINDS]
    by_agent = [step.text for step in told if step.kind == SAY][:_REMARKS]
    in_reply = [each.text for each in sentences.split(reply) if _is_about(each.text, sign)]
    words = {"user": by_user[-1:], "agent": dict.fromkeys([*by_agent, *in_reply[:1]])}
    return [
        f'The {speaker} said: "{one_line(" ".join(map(sentences.prose, texts)), _SAID)}"'
        for speaker, texts in words.items()
        if texts
    ]


def _is_about(text: str, sign: Sign) -> bool:
    """Whether it has some of the error's own words."""
    return _shared_words(text, sign) >= min(_SHARED_WORDS, len(set(error_lines.telling(sign))))


def _shared_words(text: str, sign: Sign) -> int:
    return len(set(error_lines.telling(sign)).intersection(re.findall(r"[\w-]+", text.lower())))
