"""From the user's instructions to lines, beside what the notes say and what was turned down."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from daybook.notes import decided, material
from daybook.notes.decided import Fingerprints
from daybook.notes.learning import compare, evidence, repeats, sayings, stance
from daybook.notes.learning.messages import Message
from daybook.notes.learning.repeats import Heard, Instruction
from daybook.notes.learning.sayings import Force
from daybook.store.proposed import PROJECT, USER, Line

MOST = 30  # lines at a time
_CITED = 50  # the newest, so that a line stays within what the notes take
# How the agent deals with this person, which no teammate need agree with.
_PERSONAL = (
    r"(?i)\b(?:me|my|i (?:\w+ )?(?:prefer|like|want|need)|(?:your|short\w*) (?:answers|repl\w+)"
    r"|answers|(?:answer|reply|respond) in|apolog\w+|sorry|concise|brief|verbose|ask)\b"
)

_Test = Callable[[stance.Stance, stance.Stance], bool]


class Known(NamedTuple):
    notes: Sequence[Line] = ()  # each present line, as its removal
    rejected: Sequence[str] = ()
    waiting: Sequence[str] = ()  # lines that somebody else has proposed
    instructions: Sequence[str] = ()  # lines of the files that the agent reads anyway
    settled: Fingerprints = Fingerprints()


def lines(messages: list[Message], known: Known) -> list[Line]:
    stance.prepare([message.text for message in messages])
    heard = Heard([saying for message in messages for saying in sayings.of(message)])
    times = {message.entry_id: message.seconds for message in messages}
    return list(islice(_new_lines(heard, known, times), MOST))


def _new_lines(heard: Heard, known: Known, times: dict[str, float]) -> Iterator[Line]:
    offered: list[Line] = []
    for instruction, may_add in _candidates(heard, known):
        line = _line_for(instruction, known, times)
        if not line or not (may_add or line.remove):
            continue
        if line.remove and any(line.remove == other.remove for other in offered):
            continue
        if _is_among(instruction, [other.add for other in offered]):
            continue
        if not heard.is_overruled(instruction):
            offered.append(line)
            yield line


def _line_for(instruction: Instruction, known: Known, times: dict[str, float]) -> Line | None:
    text = _cited(instruction)
    if decided.fingerprint(text) in known.settled.rejected or _is_among(instruction, known.waiting):
        return None
    if _is_among(instruction, known.rejected, compare.resembles):
        return None
    outdated = [line for line in known.notes if _is_contradicted(line, instruction)]
    if any(_seconds(line, times) >= instruction.seconds for line in outdated):
        return None
    if _is_among(instruction, [line.remove for line in known.notes if line not in outdated]):
        return None
    if outdated:
        return outdated[0]._replace(add=text)
    if decided.fingerprint(text) in known.settled.accepted:  # and taken out again since
        return None
    if says_any(instruction.text, known.instructions, compare.is_part_of):
        return None
    return Line(_note_for(instruction), text)


def _candidates(heard: Heard, known: Known) -> Iterator[tuple[Instruction, bool]]:
    """With whether each is worth a line of its own. Said once, a rule can only correct one."""
    for instruction in heard.instructions():
        yield instruction, True
    for line in known.notes:
        near = heard.rules_with(stance.with_rivals(_stance(line.remove).terms))
        for saying in reversed(near):
            if repeats.overrules(saying, _stance(line.remove)):
                yield Instruction(saying.text, [saying]), False


def _stance(line: str) -> stance.Stance:
    return stance.of(material.wording_of(line))


def _is_contradicted(line: Line, instruction: Instruction) -> bool:
    """The sentence beside it may name what is given up: "We left Heroku. Deploy to Fly"."""
    old, new = _stance(line.remove), stance.of(instruction.text)
    if compare.contradicts(new, old):
        return True
    message = instruction.said[-1].message.text
    if len(message) > evidence.CURT or not old.terms & new.terms:
        return False
    return bool(old.choices) and old.choices <= stance.of(message).against - new.terms


def _seconds(line: Line, times: dict[str, float]) -> float:
    """When the user last said it. Of a line that was written by hand, that is not known."""
    return max((times.get(name, 0) for name in material.cited(line.remove)), default=0)


def says_any(line: str, others: Sequence[str], is_same: _Test = compare.agrees) -> bool:
    meant = _stance(line)
    return any(is_same(meant, _stance(other)) for other in others)


def _is_among(
    instruction: Instruction, others: Sequence[str], is_same: _Test = compare.agrees
) -> bool:
    """In any of its wordings, or by its citations in a line that a person has reworded."""
    wordings = {instruction.text, *(saying.text for saying in instruction.said[-_CITED:])}
    if any(says_any(text, others, is_same) for text in wordings):
        return True
    ids = set(instruction.entry_ids)
    citing = (other for other in others if len(ids.intersection(material.cited(other))) > 1)
    return any(_stance(other).terms & _stance(instruction.text).terms for other in citing)


def wordings(line: str, messages: list[Message]) -> list[str]:
    """What the user said to the same effect in these messages, each as a line of its own."""
    said = (saying for message in messages for saying in sayings.of(message) if saying.force)
    alike = (saying for saying in said if says_any(saying.text, [line], compare.resembles))
    return [_cited(Instruction(each.text, [each])) for each in alike if each.force >= Force.RULE]


def _note_for(instruction: Instruction) -> str:
    is_users_alone = all(not each.message.about for each in instruction.said)
    return USER if is_users_alone and re.search(_PERSONAL, instruction.text) else PROJECT


def _cited(instruction: Instruction) -> str:
    citations = " ".join(f"[{name}]" for name in instruction.entry_ids[-_CITED:])
    return f"- {material.uncited(instruction.text)} {citations}"
