"""An installed skill's commands, held against how they have fared since.

This changes a line and adds a note, so it serves text that a person or a model wrote.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from daybook.skills import actions, kinds, naming, quoting, retries, skill_file, wording
from daybook.skills.actions import Action
from daybook.skills.exchanges import Conversation, Exchange
from daybook.skills.naming import Words
from daybook.skills.templates import Templates
from daybook.store.copies import RUN

HEADING = "## Since this was written"

_GONE = (
    r"(?i)command not found|no such file|missing script|no rule to make|no task|deprecated"
    r"|(?:unknown|unrecognized|invalid) (?:flag|option|command|argument)"
)


class Change(NamedTuple):
    old: str  # the command, as the skill has it
    new: str  # empty if nothing is known to work
    note: str
    entries: list[str]


class _Run(NamedTuple):
    conversation: int
    turn: Exchange
    action: Action


def _options(words: Words) -> set[str]:
    return {word.partition("=")[0] for word in words if word[0] == "-" or kinds.is_unusual(word)}


def _fits(written: Words, run: Words) -> bool:
    line = " ".join(run)
    fixed = skill_file.fixed_parts(" ".join(written))
    return _options(written) == _options(run) and all(part in line for part in fixed)


class Reviser:
    def __init__(self, conversations: list[Conversation], least: int) -> None:
        self._least = max(least, 2)
        self._runs: dict[str, list[_Run]] = defaultdict(list)
        for number, conversation in enumerate(conversations):
            for turn in conversation:
                for action in (each for each in turn.actions if each.kind == RUN):
                    # By the name that a skill's command would get, which has no history.
                    self._runs[naming.name(action.words)].append(_Run(number, turn, action))

    def changes(self, text: str) -> Iterator[Change]:
        steps = re.split(rf"(?m)^(?:## Pitfalls|{HEADING})", text)[0]
        for command in skill_file.commands(steps):
            for words in actions.simple_commands(command):
                if change := self._change(command, words):
                    yield change

    def _change(self, command: str, words: Words) -> Change | None:
        name = naming.name(words)
        runs = sorted(self._runs.get(name, []), key=lambda run: run.turn.at)
        fitting = [n for n, run in enumerate(runs) if _fits(words, run.action.words)]
        worked = [n for n in fitting if not runs[n].action.failed]
        if not worked:
            return None
        failures = [runs[n] for n in fitting if n > worked[-1]]
        if failures:
            return _failing(command, words, failures)
        return self._outdated(command, words, runs[worked[-1] + 1 :])

    def _outdated(self, command: str, words: Words, later: list[_Run]) -> Change | None:
        """Enough conversations in a row have run it in one other way."""
        by_conversation = {run.conversation: run.action for run in later if not run.action.failed}
        latest = list(by_conversation.values())[-self._least :]
        forms = {frozenset(_options(action.words)) for action in latest}
        if len(latest) < self._least or len(forms) > 1:
            return None
        name = latest[0].name
        is_telling = any(map(kinds.is_unusual, _options(words) ^ _options(latest[0].words)))
        if not is_telling and not kinds.is_particular(name):
            return None
        new = Templates(self._least, lambda _: False).command(name, [[a.words] for a in latest])
        if _fits(tuple(new.split()), words):  # only a value differs, and it goes on varying
            return None
        note = (
            f"The last {len(latest)} conversations ran this, in place of {quoting.code(command)}:"
        )
        return Change(command, new, f"{note} {quoting.code(new)}.", [a.entry for a in latest])


def _failing(command: str, words: Words, failures: list[_Run]) -> Change | None:
    last = failures[-1].action
    entries = list(dict.fromkeys(run.action.entry for run in reversed(failures)))
    error = f" with {quoting.quoted(last.error)}" if last.error else ""
    note = f"{quoting.code(command)} has started to fail{error}."
    for run in reversed(failures):
        for retry in retries.of(run.turn):
            if retry.failed == run.action and not retry.first:
                new = _with_parameters(retry.worked.words, retry.failed.words, words)
                return Change(command, new, f"{note} What worked: {quoting.code(new)}.", entries)
    keeps_failing = len({run.conversation for run in failures}) > 1
    if re.search(_GONE, last.error) or (keeps_failing and not kinds.verifies(last.name)):
        return Change(command, "", f"{note} Nothing is known to work in its place.", entries)
    return None


def _with_parameters(worked: Words, failed: Words, written: Words) -> str:
    """The values that the failed run had in the skill's parameters become those again."""
    parameters = dict(zip(failed, written, strict=True)) if len(failed) == len(written) else {}
    return " ".join(parameters.get(word, word) for word in worked)


def with_note(text: str, note: str, entries: list[str]) -> str:
    heading = "" if HEADING in text else f"\n{HEADING}\n\n"
    return f"{text.rstrip()}\n{heading}- {note} {wording.cited(entries)}\n"


def applied(text: str, change: Change) -> str:
    if change.new and not re.search("[\n`]", change.new):
        whole = rf"(?m)(?:(?<=[`\s])|^){re.escape(change.old)}(?=`| *$| *[;&|#])"
        text = re.sub(whole, lambda _: quoting.inert(change.new), text)
    return with_note(text, change.note, change.entries)
