"""From the copy of a turn to its journal entry.

The user's words get their room first, and then the reply. Commands and chatter get what is left.
"""

from typing import cast

from daybook import shell
from daybook.common import limits
from daybook.common.text import cut, one_line
from daybook.shell import output
from daybook.store.copies import RUN, SAY, USERS_KINDS, Step, Turn
from daybook.store.entry import FAILED, PASSED, Anchor, Entry, Remark, RemarkKind, Run

_FILES = 20
_COMMANDS = 6
_FAILURES = 3  # of those
_COMMAND_LINE = 160
_OCCASION_LINE = 400
_REMARK_LINE = 140
_ANNOUNCEMENT = 40  # so few characters, such as "I'll run the test first.", tell nothing


def anchor_of(copy: Turn, known: Anchor) -> Anchor:
    """`known` has what the copy does not say, such as the author."""
    return known._replace(
        session=copy.session,
        turn=copy.turn,
        id=copy.id,
        host=copy.host,
        branch=copy.branch,
        commit=copy.commit,
        check=copy.check,
        tasks=copy.tasks,
        rewound="yes" if copy.rewound else "",
        chat=copy.chat,
        scripted="yes" if copy.scripted else "",
        fork=copy.fork,
        at=copy.at,
    )


def of(copy: Turn, anchor: Anchor) -> Entry:
    prompt = cut(copy.prompt, limits.USERS_TEXT)
    room = limits.ENTRY - len(prompt)
    reply = cut(copy.reply, room)
    room = max(room - len(copy.reply), 0)
    commands = _commands(copy, room)
    room -= sum(len(command.text) + len(command.error) for command in commands)
    return Entry(
        anchor_of(copy, anchor),
        prompt=prompt,
        remarks=tuple(_remark(step) for step in copy.steps if step.kind in USERS_KINDS),
        plan=cut(copy.plan, limits.PLAN),
        reply=reply,
        unanswered=copy.unanswered,
        open_items=copy.open_items,
        edits=copy.edited[:_FILES],
        more_edits=len(copy.edited[_FILES:]),
        commits=copy.commits,
        commands=commands,
        progress=_progress(copy, min(room, limits.PROGRESS)),
    )


def _remark(step: Step) -> Remark:
    kind = cast(RemarkKind, step.kind)
    return Remark(kind, cut(step.text, limits.USERS_TEXT), one_line(step.about, _OCCASION_LINE))


def _command(step: Step) -> Run:
    error = output.error_line(step.output) if step.failed else ""
    return Run(one_line(step.text, _COMMAND_LINE), step.failed, one_line(error, _COMMAND_LINE))


def _commands(copy: Turn, room: int) -> tuple[Run, ...]:
    """Each once and in order: the first failures, the last successes, and the last check."""
    runs = [step for step in copy.steps if step.kind == RUN and not shell.only_looks(step.text)]
    distinct: dict[tuple[str, bool], Run] = {}
    for command in map(_command, runs):
        distinct.setdefault((command.text, command.failed), command)
    last = []
    if copy.check in (FAILED, PASSED):  # it always has room, and it stands last
        checks = [step for step in runs if shell.is_check(step.text)]
        last = [_command(step) for step in checks if step.failed == (copy.check == FAILED)][-1:]
    for command in last:
        del distinct[command.text, command.failed]
    failures = [command for command in distinct.values() if command.failed]
    failures = failures[: _FAILURES - sum(command.failed for command in last)]
    successes = [command for command in distinct.values() if not command.failed]
    successes = successes[len(last) + len(failures) - _COMMANDS :]
    chosen = []
    for command in [*failures, *reversed(successes)]:
        room -= len(command.text) + len(command.error)
        if room >= 0:
            chosen.append(command)
    return (*(command for command in distinct.values() if command in chosen), *last)


def _progress(copy: Turn, room: int) -> str:
    """What the agent said as it worked, which can name findings that its reply leaves out."""
    if copy.plan:  # then it only goes through the plan's steps again
        return ""
    said = [step.text for step in copy.steps if step.kind == SAY and step.text not in copy.reply]
    remarks = " ".join(one_line(text, _REMARK_LINE) for text in dict.fromkeys(said))
    if len(remarks) <= _ANNOUNCEMENT or room < _REMARK_LINE:
        return ""
    return cut(remarks, room)
