"""What happened when a routine was done, counted over its cases and put into lines.

Each line is of one of them, and begins or ends with the ids of the entries that it is from.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from daybook import shell
from daybook.common.text import counted, one_line, plain
from daybook.reflect import material
from daybook.shell import error_lines, nesting, output
from daybook.skills import commands
from daybook.skills.conversations import Occasion
from daybook.store.copies import EDIT, RUN, SAY, TOOL, USERS_KINDS, Step, Turn

# In characters
_COMMAND = 260
_REQUEST = 220
_SAID = 420
_ERROR = 160
_REPLY = 140  # at each end
_BRIEF = 70

_FORMS = 2  # of each command
_CITED = 3
_FURTHEST = 6  # steps from a failure to what worked
_FIRST_TURNS = 6
_LAST_TURNS = 2
_STEPS = 12  # of a turn


class Case(NamedTuple):
    occasion: Occasion
    turns: list[Turn]
    is_later: bool = False  # than the skill that there is

    def head(self, turn: Turn) -> str:
        return f"[{turn.id}] {turn.at[:10]}{' NEW' if self.is_later else ''}"

    @property
    def trouble(self) -> int:
        return sum(map(self.occasion.corrects, self.turns))


def line(text: str, limit: int) -> str:
    return one_line(plain(text), limit)


def _code(text: str, limit: int = _COMMAND) -> str:
    return f"`{line(nesting.without_documents(text).replace(chr(10), ' ⏎ '), limit)}`"


def _asked(turn: Turn, limit: int) -> str:
    plan = f"(with a plan: {line(turn.plan, _BRIEF)})" if turn.plan else ""
    return f"{line(material.message(turn.prompt), limit)} {plan}".strip()


def _cited(ids: Iterable[str]) -> str:
    return " ".join(f"[{name}]" for name in list(dict.fromkeys(ids))[:_CITED])


def _steps(cases: list[Case]) -> Iterator[tuple[Case, Turn, Step]]:
    """The newest turn first."""
    return (
        (case, turn, step) for case in cases for turn in case.turns[::-1] for step in turn.steps
    )


def requests(cases: list[Case]) -> list[str]:
    found: dict[str, str] = {}
    for case in cases:
        found.setdefault(_asked(case.turns[0], _REQUEST), case.head(case.turns[0]))
    return [f"{head}: {text}" for text, head in found.items()]


def _names(step: Step) -> tuple[str, ...]:
    if commands.has_failed(step):
        return ()
    if step.kind == TOOL and not step.text.startswith(("Read ", "[")):
        return (f"the tool {step.text.partition(' ')[0]}",)
    if step.kind == EDIT:
        return (f"an edit of {step.text}",)
    return commands.names_in(step.text) if step.kind == RUN else ()


def recurring(cases: list[Case]) -> list[str]:
    """Commands, tools and edited files, each with its commonest and its newest form."""
    sessions: dict[str, set[str]] = defaultdict(set)
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for case, _, step in _steps(cases):
        for name in _names(step):
            sessions[name].add(case.occasion.session)
            if step.kind == RUN:
                forms[name][step.text] += 1
    total = len({case.occasion.session for case in cases})
    found, shown = [], set[str]()
    for name in sorted(sessions, key=lambda name: -len(sessions[name])):
        if len(sessions[name]) >= min(total, 2):
            own = forms[name]
            best = sorted(own, key=lambda text: (len(text) > _COMMAND, -own[text]))[:1]
            texts = [text for text in dict.fromkeys([*best, *own]) if text not in shown][:_FORMS]
            shown.update(texts)
            count = f"in {len(sessions[name])} of {counted(total, 'conversation')}"
            found.append("\n    ".join([f"{line(name, _COMMAND)}, {count}", *map(_code, texts)]))
    return found


def _what_worked(failed: Step, later: tuple[Step, ...]) -> str:
    programs = {name.partition(" ")[0] for name in commands.names_in(failed.text)}
    between: list[str] = []
    for step in later[:_FURTHEST]:
        names = commands.names_in(step.text) if commands.has_worked(step) else ()
        if not programs.isdisjoint(name.partition(" ")[0] for name in names):
            return " ".join([*between[-2:], f"Then this worked: {_code(step.text)}"])
        if step.kind == SAY:
            between.append(f"The agent said: {line(step.text, _ERROR)}")
        elif step.kind == EDIT or names:
            between.append(f"It {_did(step)}.")
    return " ".join([*between[:2], "Nothing like it is seen to work soon after."])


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

    def rank(own: list[tuple[Case, Turn, int]]) -> tuple[bool, bool, int]:
        case, turn, n = own[0]
        sessions = {each.occasion.session for each, _, _ in own}
        return not case.is_later, shell.is_check(turn.steps[n].text), -len(sessions)

    found = []
    for own in sorted(groups.values(), key=rank):
        (case, turn, n), times = own[0], counted(-rank(own)[-1], "conversation")
        step = turn.steps[n]
        error = line(output.error_line(step.output), _ERROR)
        parts = [
            f"{case.head(turn)}, in {times}: {_code(step.text)} failed: {error}",
            _what_worked(step, turn.steps[n + 1 :]),
            _cited(each.id for _, each, _ in own if each is not turn),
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
        return (
            "read" if step.text.startswith(("Read ", "Grep ", "Glob ")) else line(step.text, _BRIEF)
        )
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
    edits = counted(len(turn.edited), "file") if turn.edited else "nothing"
    yield f"  The agent changed {edits}. Its steps: {'; '.join(done) or 'none'}"
    if turn.reply:
        yield f"  It said: {_ends(turn.reply)}"


def story(case: Case) -> str:
    """Turn by turn, since much of a routine is no command: waiting, asking, handing on."""
    told = ["\n    ".join(_told(case, turn)) for turn in case.turns]
    if len(told) > _FIRST_TURNS + _LAST_TURNS:
        told[_FIRST_TURNS:-_LAST_TURNS] = ["[… more turns …]"]
    return "\n  ".join(told)
