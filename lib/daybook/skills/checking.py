"""The one check of a skill's text, whoever wrote it: what it says must rest on the record."""

import re
from collections.abc import Container
from typing import NamedTuple

from daybook.common.text import one_line, plain
from daybook.redaction import redact
from daybook.skills import commands
from daybook.skills.commands import Pattern
from daybook.skills.conversations import Conversations
from daybook.skills.outline import Outline
from daybook.skills.skill_file import cited
from daybook.store.copies import RUN, Turn

_WARNING = "## Unverified\n\nNo captured conversation shows these commands succeeding"
_UNCITED = " (Unverified: no entry shows this.)"
_CITATION = r" \[(?:[0-9a-f]{12}[, ]*)+\]"
_FIX = "All but its <parameters> must be as in a command that `daybook skills evidence` shows"
_ENTRIES_FOR_EACH = 3
_LINE = 200  # characters


class Checked(NamedTuple):
    body: str
    entries: tuple[str, ...]  # those that it cites, then those in which its commands ran
    notices: list[str]


class _Claim(NamedTuple):
    pattern: Pattern
    must_work: bool  # a pitfall may speak of one that failed
    is_whole: bool  # a sentence may name only its start

    def is_shown_by(self, turn: Turn) -> bool:
        runs = (step for step in turn.steps if step.kind == RUN)
        counted = filter(commands.has_worked, runs) if self.must_work else runs
        return any(self.pattern.is_run_by(s.text, or_begins=not self.is_whole) for s in counted)


def check(
    conversations: Conversations, body: str, citable: Container[str], *, by_person: str
) -> Checked:
    """A pitfall that cites nothing is left out, or marked if it stands in the text `by_person`."""
    body = re.sub(rf"{_WARNING}.*(?:\n|    .*)*", "", redact(plain(body)).replace(_UNCITED, ""))
    body = re.sub(_CITATION, lambda found: _citing(found[0], citable), body)
    notices: list[str] = []
    body = _with_cited_pitfalls(body, citable, _bare(plain(by_person)), notices)
    shown = _entries_that_show(conversations, _claims(body))
    unseen = list(dict.fromkeys(claim.pattern.text for claim, ids in shown.items() if not ids))
    if unseen:
        listed = "".join(f"\n    {one_line(command, _LINE)}" for command in unseen)
        body = f"{body.rstrip()}\n\n{_WARNING} as they are written:\n{listed}"
        said = one_line("; ".join(unseen), _LINE)
        notices.append(f"marked as unverified, because no transcript shows it: {said}. {_FIX}")
    real = (name for name in cited(body) if name in citable)
    ran = (name for ids in shown.values() for name in ids)
    return Checked(body, tuple(dict.fromkeys([*real, *ran])), notices)


def _citing(citation: str, citable: Container[str]) -> str:
    """Without the ids that are no entry's."""
    real = [name for name in cited(citation) if name in citable]
    if real == cited(citation):
        return citation
    return "".join(f" [{name}]" for name in real)


def _bare(text: str) -> str:
    return " ".join(re.sub(_CITATION, "", redact(text).replace(_UNCITED, "")).split())


def _with_cited_pitfalls(
    body: str, citable: Container[str], by_person: str, notices: list[str]
) -> str:
    lines = body.split("\n")
    for place in reversed(Outline(body).pitfalls):
        text = "\n".join(lines[place.start : place.stop])
        if any(name in citable for name in cited(text)):
            continue
        if _bare(text) in by_person:
            notices.append(
                f"marked as unverified, because it cites no entry: {one_line(text, _LINE)}"
            )
            lines[place.start] += _UNCITED
        else:
            notices.append(f"left out, because it cites no entry: {one_line(text, _LINE)}")
            del lines[place.start : place.start + len(text.rstrip().split("\n"))]
    return re.sub(r"(?im)^#+ pitfalls\s*(?=^##? |\Z)", "", "\n".join(lines))


def _claims(body: str) -> list[_Claim]:
    outline = Outline(body)
    shell = [code for code in outline.code if code.is_shell]
    claims = {}
    for code in shell:
        must_work = not outline.is_in_a_pitfall(code)
        is_whole = must_work and not code.is_mentioned
        for pattern in commands.patterns_in(code.script):
            claims[pattern.text, must_work, is_whole] = _Claim(pattern, must_work, is_whole)
    return list(claims.values())


def _entries_that_show(
    conversations: Conversations, claims: list[_Claim]
) -> dict[_Claim, list[str]]:
    found: dict[_Claim, list[str]] = {claim: [] for claim in claims}
    wanted = list(claims)
    for _, turns in conversations.each(lambda line: any(c.pattern.may_be_in(line) for c in wanted)):
        for claim in wanted:
            found[claim] += [turn.id for turn in turns if claim.is_shown_by(turn)][-1:]
        wanted[:] = [claim for claim in wanted if len(found[claim]) < _ENTRIES_FOR_EACH]
        if not wanted:
            break
    return found
