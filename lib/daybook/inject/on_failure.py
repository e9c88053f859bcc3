"""After a command has failed: what fixed the same error in an earlier conversation."""

import re
from collections.abc import Collection, Iterator

from daybook.capture import outcomes
from daybook.common.text import is_cut, one_line
from daybook.hooks import gate
from daybook.inject import fixes, told
from daybook.inject.fixes import Fix
from daybook.inject.sieve import Sieve, is_daily
from daybook.inject.told import Listener, Told
from daybook.shell.error_lines import Sign, telling
from daybook.store import copies
from daybook.store.copies import EDIT, RUN, SAY
from daybook.work import wording
from daybook.work.shelf import Shelf
from daybook.work.turns import Turn

_JOURNALS = 6  # the newest that have the error
_ERROR = 200  # characters
_COMMAND = 200
_SAID = 360
_FILES = 3  # with more edits than this, the error went away in the course of other work
_COMMANDS = 3
_REMARKS = 2
_SHARED_WORDS = 2
_OF_AN_ERROR = r"(?i)error|fail|lint|warn|issue|problem|fix|cause|need|missing|wrong|pass|works"
# Words that give a cause or a cure, which "Let me fix the lint errors" does not.
_REMEDY = (
    r"(?i)\b(?:because|caused?|due to|instead|the (?:fix|issue|problem) (?:is|was)"
    r"|needs?(?! to fix)|fixed(?=:)"
    r"|requires?|(?:by|after) \w+ing|us(?:e|ed|ing)|add(?:ed|ing)?|set(?:ting)?|pinn?(?:ed|ing)?"
    r"|(?:replac|remov|renam|upgrad|downgrad|mov|chang|rais)(?:e|ed|ing)"
    r"|(?:switch|install)(?:ed|ing)?)\b"
)


def tell(shelf: Shelf, sieve: Sieve, wanted: Collection[Sign], listener: Listener) -> Told:
    for turn, fix in _fixes(shelf, sieve, wanted, listener):
        if how := _how(fix):
            lines = [f"- {turn.day} [{turn.id}] {one_line(fix.error, _ERROR)}", *how]
            opening = "An earlier conversation met this error and got past it."
            return told.compose(opening, lines, [turn.id], "transcript", listener.chat)
    return Told()


def _fixes(
    shelf: Shelf, sieve: Sieve, wanted: Collection[Sign], listener: Listener
) -> Iterator[tuple[Turn, Fix]]:
    """The newest first."""
    keys = set(map(gate.error_key, wanted))
    words = {max(telling(sign), key=len) for sign in wanted}
    for source in list(filter(is_daily, sieve.holding(keys, words)))[:_JOURNALS]:
        for turn in reversed(shelf.in_journals([source.path])):
            if not turn.anchor.is_turn or listener.knows(turn.anchor):
                continue
            first = _copy(shelf, turn)
            met = {gate.error_key(sign) for step in first.steps for sign in fixes.errors(step)}
            if met & keys and (fix := fixes.find([first, *_following(shelf, turn)], wanted)):
                yield turn, fix


def _copy(shelf: Shelf, turn: Turn) -> copies.Turn:
    found = copies.find(shelf.store, turn.anchor.session, turn.id)
    if not found:
        return fixes.as_copy(turn.entry)
    return found._replace(reply=turn.entry.reply)  # which a person may have corrected


def _following(shelf: Shelf, turn: Turn) -> list[copies.Turn]:
    conversation = shelf.whole([turn])
    ids = [each.id for each in conversation]
    later = conversation[ids.index(turn.id) + 1 :] if turn.id in ids else []
    return [_copy(shelf, each) for each in later[: fixes.TURNS - 1]]


def _how(fix: Fix) -> list[str]:
    """Nothing, unless it tells what to do. That some files were edited does not."""
    done = [step for step in fix.between if fixes.changes_something(step)]
    edited = list(dict.fromkeys(step.text for step in done if step.kind == EDIT))
    commands = (step.text for step in done if step.kind == RUN)
    ran = [command for command in dict.fromkeys(commands) if not outcomes.is_check(command)]
    said = _said(fix, has_edits=bool(edited))
    is_unchanged = not ran and fix.passed == fix.failed.text
    is_unclear = bool(edited) and not any(_shared_words(command, fix) for command in ran)
    if len(edited) > _FILES or (not said and (is_unclear or is_unchanged)):
        return []
    lines = said
    if ran:
        lines.append(f"It ran {', '.join(map(_code, ran[-_COMMANDS:]))}")
    if edited:
        lines.append(f"It edited {one_line(', '.join(edited), _SAID)}")
    if fix.passed == fix.failed.text:
        lines.append(f"Then {_code(fix.passed)} passed.")
    elif fix.passed:
        lines.append(f"Then {_code(fix.passed)} passed, where {_code(fix.failed.text)} had failed.")
    return [f"  {line}" for line in lines]


def _code(command: str) -> str:
    return f"`{one_line(command, _COMMAND)}`"


def _said(fix: Fix, has_edits: bool) -> list[str]:
    steps = fixes.explanation(fix)
    by_user = [step.text for step in steps if step.kind != SAY and wording.substance(step.text)]
    by_agent = [step.text for step in steps if step.kind == SAY]
    if has_edits:  # then the agent was at work on its code, and most of what is said is about that
        by_user = [text for text in by_user if _is_about(text, fix)]
        by_agent = [text for text in by_agent if _explains(text, fix)]
    told_by_reply = _from_reply(fix)
    words = {"user": by_user[-1:], "agent": [*by_agent[:_REMARKS], *told_by_reply]}
    return [
        f'The {speaker} said: "{one_line(" ".join(map(wording.prose, texts)), _SAID)}"'
        for speaker, texts in words.items()
        if texts
    ]


def _from_reply(fix: Fix) -> list[str]:
    """A short reply that gives a remedy, or the part of a long one that is about the error."""
    if any(step.text == fix.reply for step in fix.between):
        return []
    if len(fix.reply) <= _SAID:
        is_related = _shared_words(fix.reply, fix) or re.search(_OF_AN_ERROR, fix.reply)
        is_remedy = is_related and re.search(_REMEDY, fix.reply)
        return [fix.reply] if is_remedy or _is_about(fix.reply, fix) else []
    parts = "".join(fix.reply.split("```")[::2]).split("\n")
    return [part for part in parts if _is_about(part, fix) and re.search(_REMEDY, part)][:1]


def _explains(remark: str, fix: Fix) -> bool:
    """The first remark after a lone error is about it if it speaks of any error."""
    if not re.search(_REMEDY, remark):
        return False
    is_first = fixes.explanation(fix)[0].text == remark and bool(re.search(_OF_AN_ERROR, remark))
    is_alone = len(fixes.errors(fix.failed)) == 1 and not is_cut(fix.failed.output)
    return _is_about(remark, fix) or (is_first and is_alone)


def _is_about(text: str, fix: Fix) -> bool:
    """Whether it has some of the error's own words."""
    return _shared_words(text, fix) >= min(_SHARED_WORDS, len(set(telling(fix.sign))))


def _shared_words(text: str, fix: Fix) -> int:
    return len(set(telling(fix.sign)).intersection(re.findall(r"[\w-]+", text.lower())))
