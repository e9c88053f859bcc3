"""What happened when a routine was done, counted over its cases and put into lines.

Each line is of one of them, and begins or ends with the ids of the entries that it is from.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from daybook import shell
from daybook.common.text import counted, one_line, plain
from daybook.hosts import verbs
from daybook.reflect import material
from daybook.reflect.context import fitting
from daybook.shell import error_lines, nesting, output
from daybook.skills import commands
from daybook.skills.conversations import Occasion
from daybook.store.copies import EDIT, RUN, SAY, TOOL, USERS_KINDS, Step, Turn

# In characters
_COMMAND = 260
_WHOLE_COMMAND = 600  # of one to be copied
_REQUEST = 220
_SAID = 420
_ERROR = 160
_REPLY = 140  # at each end
_BRIEF = 70

_READING = r"(?i)(?:read|grep|glob) |\["  # a tool that only looks, or the mark of a cut
_USUAL = 1 / 3  # of the conversations, for an edited file to be a part of the routine
_EDIT = "an edit of "
_FORMS = 2  # of each command
_CITED = 3
_FURTHEST = 12  # steps from a failure to what worked
_STORY = 3_000  # bytes
_STEPS = 12  # of a turn


class Case(NamedTuple):
    occasion: Occasion
    turns: list[Turn]
    is_later: bool = False  # than the skill that there is
    next_job: str = ""  # in its conversation

    def head(self, turn: Turn) -> str:
        return f"[{turn.id}] {turn.at[:10]}{' NEW' if self.is_later else ''}"

    @property
    def trouble(self) -> int:
        return sum(map(self.occasion.corrects, self.turns))


def line(text: str, limit: int) -> str:
    return one_line(plain(text), limit)


def _code(text: str, limit: int = _COMMAND) -> str:
    lines = nesting.without_documents(text).replace("\\\n", " ").split("\n")
    return f"`{line(' ; '.join(each for each in lines if each.strip()[:1] not in '#'), limit)}`"


def _asked(turn: Turn, limit: int) -> str:
    plan = f"(with a plan: {line(turn.plan, _BRIEF)})" if turn.plan else ""
    return f"{line(material.message(turn.prompt), limit)} {plan}".strip()


def _cited(ids: Iterable[str]) -> str:
    return " ".join(f"[{name}]" for name in list(dict.fromkeys(ids))[:_CITED])


def _steps(cases: list[Case]) -> Iterator[tuple[Case, Step]]:
    """The newest turn first."""
    return ((case, step) for case in cases for turn in case.turns[::-1] for step in turn.steps)


def requests(cases: list[Case]) -> list[str]:
    found: dict[str, str] = {}
    for case in cases:
        found.setdefault(_asked(case.turns[0], _REQUEST), case.head(case.turns[0]))
    return [f"{head}: {text}" for text, head in found.items()]


def _names(step: Step) -> tuple[str, ...]:
    if commands.has_failed(step):
        return ()
    if step.kind == TOOL and not re.match(_READING, step.text):
        return (f"the tool {step.text.partition(' ')[0]}",)
    if step.kind == EDIT:
        return (_EDIT + step.text,)
    return commands.names_in(step.text) if step.kind == RUN else ()


def _forms(runs: list[str], shown: set[str]) -> list[str]:
    """The commonest way to run a command, whatever its numbers, and the newest."""
    by_shape: dict[str, list[str]] = defaultdict(list)
    for text in runs:
        by_shape[re.sub(r"\d+", "", text)].append(text)
    shapes = [own for own in by_shape.values() if own[0] not in shown]
    commonest = max(shapes, key=lambda own: (len(own[0]) < _WHOLE_COMMAND, len(own)), default=[])
    texts = list(dict.fromkeys([*commonest[:1], *(own[0] for own in shapes)]))[:_FORMS]
    shown.update(texts)
    return list(map(_code, texts, (_WHOLE_COMMAND, _COMMAND)))


def _around(case: Case) -> Iterator[str]:
    """A command may be the host's own or a plugin's, which no skills folder shows."""
    for turn in case.turns:
        for name in (*verbs.skills_started(turn.prompt), *turn.skills):
            yield f"the user's own command or skill /{name}"
    if case.next_job:
        yield f"a next request, to {case.next_job}"


def recurring(cases: list[Case]) -> list[str]:
    """Commands, tools, edited files, skills and the jobs that followed, the commonest first."""
    sessions: dict[str, set[str]] = defaultdict(set)
    runs: dict[str, list[str]] = defaultdict(list)
    for case, step in _steps(cases):
        for name in _names(step):
            sessions[name].add(case.occasion.session)
            runs[name] += [step.text] if step.kind == RUN else []
    for case in cases:
        for name in _around(case):
            sessions[name].add(case.occasion.session)
    total = len({case.occasion.session for case in cases})
    found, shown = [], set[str]()
    for name, own in sorted(sessions.items(), key=lambda pair: -len(pair[1])):
        is_rare_edit = name.startswith(_EDIT) and len(own) < _USUAL * total
        if len(own) >= min(total, 2) and not is_rare_edit:
            share = f"{counted(len(own), 'conversation')} of the last {total}"
            head = f"{line(name, _COMMAND)}, in {share}"
            found.append("\n    ".join([head, *_forms(runs[name], shown)]))
    return found


def _next_try(failed: Step, later: tuple[Step, ...]) -> int | None:
    """The same command again, or else the same program, where it gave no error."""
    worked = {n: commands.names_in(s.text) for n, s in enumerate(later) if commands.has_worked(s)}
    name = commands.names_in(failed.text)[-1]
    program = name.partition(" ")[0]
    same = [n for n, names in worked.items() if name in names]
    akin = (n for n, names in worked.items() if any(x.partition(" ")[0] == program for x in names))
    return next(iter(same), next(akin, None))


def _afterwards(failed: Step, later: tuple[Step, ...]) -> Iterator[str]:
    end = _next_try(failed, later)
    between = later[:end]
    said = [step.text for step in between if step.kind == SAY]
    yield from (f"The agent said: {line(text, _REQUEST)}" for text in said[:1])
    acts = (s for s in between if s.kind == EDIT or (s.kind == RUN and commands.names_in(s.text)))
    if done := list(dict.fromkeys(map(_did, acts)))[:_CITED]:
        yield f"It {'; '.join(done)}"
    if end is not None:
        is_sure = not shell.hides_exit_code(later[end].text)
        how = "gave no error" if is_sure else "ran, with its exit code hidden"
        yield f"Then this {how}: {_code(later[end].text)}"


def failures(cases: list[Case]) -> list[str]:
    """Alike errors of one command are one. A failing test is usual, so those come last."""
    groups: dict[tuple[object, ...], list[tuple[Case, Turn, int]]] = defaultdict(list)
    for case in cases:
        for turn in case.turns:
            for n, step in enumerate(turn.steps):
                if step.kind == RUN and commands.has_failed(step):
                    signs = tuple(error_lines.in_output(step.output))[:1]
                    if names := commands.names_in(step.text):
                        groups[names[-1], signs].append((case, turn, n))

    def times(own: list[tuple[Case, Turn, int]]) -> int:
        return len({case.occasion.session for case, _, _ in own})

    def rank(own: list[tuple[Case, Turn, int]]) -> tuple[bool, bool, int]:
        case, turn, n = own[0]
        return not case.is_later, shell.is_check(turn.steps[n].text), -times(own)

    found = []
    for own in sorted(groups.values(), key=rank):
        case, turn, n = own[0]
        often = counted(times(own), "conversation")
        step = turn.steps[n]
        error = line(output.error_line(step.output), _ERROR)
        parts = [
            f"{case.head(turn)} {_code(step.text)} failed: {error}",
            *_afterwards(step, turn.steps[n + 1 : n + 1 + _FURTHEST]),
            f"It failed in {often}: {_cited(each.id for _, each, _ in own)}" if own[1:] else "",
        ]
        found.append("\n    ".join(filter(None, parts)))
    return found


def _remark(step: Step) -> str:
    about = f" ({line(step.about, _BRIEF)})" if step.about else ""
    return f"User, meanwhile ({step.kind}){about}: {line(material.message(step.text), _REQUEST)}"


def corrections(cases: list[Case]) -> list[str]:
    """Those that reflection found come first: a bare refusal says little."""
    found = []
    for case in cases:
        for before, turn in zip([Turn(), *case.turns], case.turns, strict=False):
            if case.occasion.corrects(turn):
                parts = [f"{case.head(turn)} User: {_asked(turn, _SAID)}"]
                parts += [_remark(step) for step in turn.steps if step.kind in USERS_KINDS][:_CITED]
                if before.reply:
                    parts.append(f"The agent had just said: {_ends(before.reply)}")
                is_found = turn.id in case.occasion.corrections
                found.append((not case.is_later, not is_found, "\n    ".join(parts)))
    return [text for *_, text in sorted(found, key=lambda each: each[:2])]


def _ends(reply: str) -> str:
    text = " ".join(plain(reply).split())
    return text if len(text) <= 2 * _REPLY else f"{text[:_REPLY]} […] {text[-_REPLY:]}"


def _did(step: Step) -> str:
    if step.kind == EDIT:
        return f"edited {line(step.text, _BRIEF)}"
    if step.kind == TOOL:
        return "read" if re.match(_READING, step.text) else line(step.text, _BRIEF)
    if not commands.names_in(step.text):
        return "read" if shell.only_looks(step.text) else "ran a script"
    return f"ran {_code(step.text, _BRIEF)}{' (failed)' if commands.has_failed(step) else ''}"


def _told(case: Case, turn: Turn) -> Iterator[str]:
    yield f"{case.head(turn)} User: {_asked(turn, _REQUEST)}"
    yield from [_remark(step) for step in turn.steps if step.kind in USERS_KINDS][:_FORMS]
    acts = (step for step in turn.steps if step.kind in (RUN, TOOL, EDIT))
    done = list(dict.fromkeys("edited files" if s.kind == EDIT else _did(s) for s in acts))
    if len(done) > _STEPS:
        done[_STEPS // 2 : -_STEPS // 2] = ["…"]
    edits = counted(len(turn.edited), "file") if turn.edited else "no file"
    yield f"  The agent edited {edits}. Its steps: {'; '.join(done) or 'none'}"
    if turn.reply:
        yield f"  It said: {_ends(turn.reply)}"


def story(case: Case) -> str:
    """Turn by turn, since much of a routine is no command: waiting, asking, handing on."""
    told = ["\n    ".join(_told(case, turn)) for turn in case.turns]
    first = fitting(told[:-1], _STORY - len(told[-1].encode(errors="replace")))
    gap = ["[… more turns …]"] if len(first) < len(told) - 1 else []
    return "\n  ".join([*first, *gap, told[-1]])
