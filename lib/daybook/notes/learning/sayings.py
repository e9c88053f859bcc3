"""A message as clauses, and how much each is meant to bind."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from daybook.common.text import one_line
from daybook.notes.learning import cues, stance
from daybook.notes.learning.messages import Message
from daybook.notes.learning.stance import Terms
from daybook.work import wording

# In characters
_LONGEST = 300
_RETORT = 200  # all of so short a correction is about what went wrong
_CONTEXT = 140

_HALF = 4  # words
_FRAGMENT = 2  # words, at which a sentence is read with the next


class Force(IntEnum):
    MENTION = 0  # a question, or a remark about one moment
    REQUEST = 1  # a task or a statement, which may repeat a rule
    RULE = 2  # it corrects the agent, or says how work is done
    STANDING = 3  # it says that it holds for good


class Saying(NamedTuple):
    text: str
    force: Force
    terms: Terms
    message: Message
    opens: bool = False  # it is the first clause of a conversation, and so most likely its task

    @property
    def is_order(self) -> bool:
        return bool(cues.ORDER.match(self.text))

    @property
    def stands_alone(self) -> bool:
        """Whether it can be understood outside its conversation."""
        return not cues.POINTING.search(self.text)


def of(message: Message) -> Iterator[Saying]:
    is_retort = len(message.text) <= _RETORT and bool(cues.CORRECTION.search(message.text))
    is_correction = is_retort or message.kind == "refusal"
    before = message.about
    opens = message.opens
    for sentence, following in pairwise([*_sentences(message), ""]):
        for clause, force in _graded(sentence, is_correction):
            if force and cues.AFTERTHOUGHT.match(following) and _can_bind(clause):
                force = Force.STANDING
            yield _saying(clause, force, message, before)._replace(opens=opens)
            before, opens = clause, False


def _can_bind(clause: str) -> bool:
    return bool(cues.ORDER.match(clause)) or clause.lower().startswith(("every ", "all "))


def _saying(clause: str, force: Force, message: Message, before: str) -> Saying:
    """`before` is the last clause, or else the agent's question or what was refused."""
    text = _tidy(clause)
    is_answer = message.kind == "answer" and before == message.about
    if force and is_answer and not wording.is_routine(message.text):
        force = max(force, Force.STANDING if cues.STANDING_ANSWER.match(clause) else Force.RULE)
    saying = Saying(f"{text}.", force, stance.terms_of(text), message)
    if not before or not _needs_context(saying, is_answer):
        return saying
    reply = message.text if before == message.about else clause
    text = f"{one_line(wording.flat(before), _CONTEXT).rstrip('.:')} — {one_line(reply, _LONGEST)}"
    return Saying(f"{_capitalised(text).rstrip('.')}.", force, stance.terms_of(text), message)


def _needs_context(saying: Saying, is_answer: bool) -> bool:
    """Neither "never do that" nor an answer of one word says anything alone."""
    if is_answer and saying.force >= Force.RULE:
        lacks_verb = bool(re.match(r"(?i)(?:always|never) (?:the|an?) ", saying.text))
        return len(saying.terms) <= 1 or lacks_verb or not saying.stands_alone
    is_pointing = not saying.stands_alone or bool(saying.message.about)
    is_empty = not stance.terms_of(saying.text.partition(", ")[0])
    return saying.force == Force.STANDING and is_empty and is_pointing


def _sentences(message: Message) -> Iterator[str]:
    fragment = ""
    for sentence in wording.sentences(message.text.replace(" (Recommended)", "")):
        if fragment and _is_standing(_bare(sentence)):  # "Looks good. Never edit gen/"
            yield fragment.strip()
            fragment = ""
        is_fragment = len(sentence.split()) <= _FRAGMENT and sentence.endswith(".")
        if is_fragment and not fragment and not cues.ORDER.match(sentence):
            fragment = f"{sentence} "
            continue
        yield fragment + sentence
        fragment = ""
    if fragment:
        yield fragment.strip()


def _graded(sentence: str, is_correction: bool) -> Iterator[tuple[str, Force]]:
    if len(sentence) > _LONGEST or cues.QUOTATION.search(sentence):
        yield sentence, Force.MENTION
        return
    if sentence.endswith("?") and not cues.REQUEST.search(sentence):
        order, _, question = _bare(sentence).rpartition(", ")
        if not cues.ORDER.match(order) or re.match(r"(?i)do (?!not)", order):
            yield sentence, Force.MENTION
            return
        if not cues.ORDER.match(question):
            yield from _graded(order, is_correction)
            yield question, Force.MENTION
            return
    is_momentary = bool(cues.MOMENT.search(sentence))
    for whole in _clauses(sentence):
        clause = _bare(whole)
        if _is_standing(clause) and not cues.MOMENT.search(clause):
            yield clause, Force.STANDING
        elif is_momentary:
            yield clause, Force.MENTION
        elif cues.ORDER.match(clause) and _is_plain_chore(clause):
            yield clause, Force.REQUEST
        elif is_correction or _says_how(clause) or _says_how(whole):
            yield clause, Force.RULE
        else:
            yield clause, Force.REQUEST


def _is_plain_chore(clause: str) -> bool:
    """Such as "commit and push", however crossly it was said."""
    if stance.terms_of(clause) <= stance.chores():
        return not stance.of(clause).unwanted and not wording.is_rule(clause)
    return False


def _says_how(clause: str) -> bool:
    main = clause.partition(" so ")[0]  # what follows is the purpose
    return wording.is_rule(main) or bool(cues.MANNER.search(main))


def _bare(clause: str) -> str:
    return cues.LEAD_IN.sub("", clause.strip(), count=1)


def _is_standing(clause: str) -> bool:
    return bool(cues.FOR_GOOD.search(clause) or cues.STANDING.search(clause))


def _clauses(sentence: str) -> list[str]:
    clauses = []
    start = 0
    for boundary in cues.BOUNDARY.finditer(sentence):
        if _is_complete(_bare(sentence[start : boundary.start()]), sentence[boundary.end() :]):
            clauses.append(sentence[start : boundary.start()])
            start = boundary.end()
    return [*clauses, sentence[start:]]


def _is_complete(clause: str, rest: str) -> bool:
    """Not so a condition, or the first half of "don't do this, do that"."""
    if not cues.FOR_GOOD.sub("", f"{clause} do").removesuffix("do"):
        return False
    if _is_standing(clause):
        return bool(cues.NEXT_MATTER.match(rest))
    if cues.CONDITION.match(clause) and "," not in clause:
        return False
    if cues.NEXT_MATTER.match(rest):
        return True
    if _is_standing(_bare(rest)):
        return rest != _bare(rest) or not _is_first_half(clause)
    if cues.PROHIBITION.match(clause):
        return False
    return bool(cues.ORDER.match(clause)) or not re.match(r"\w+ (?:it|them)\b", rest)


def _is_first_half(clause: str) -> bool:
    """As in "use pnpm, never npm"."""
    if cues.MOMENT.search(clause):
        return False
    return _says_how(clause) if cues.ORDER.match(clause) else len(clause.split()) <= _HALF


def _tidy(clause: str) -> str:
    text = " ".join(_bare(cues.FOR_GOOD.sub("", clause)).split())
    text = re.sub(rf"^{cues.ALWAYS}\b", "always", cues.TAIL.sub("", text))
    text = re.sub(r"(?i)\b(don)t\b", r"\1't", re.sub(r"(?<! in) here\b", "", text))
    return _capitalised(text)


def _capitalised(text: str) -> str:
    """A name such as `npm` or `user.go` stays as it was typed."""
    first = text.partition(" ")[0]
    is_word = re.fullmatch(r"[a-z']+,?", first)
    if is_word and (cues.ORDER.match(text) or not stance.terms_of(first)):
        return text[0].upper() + text[1:]
    return text
