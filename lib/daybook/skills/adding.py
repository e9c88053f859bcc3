"""`skills add`: a candidate that someone wrote, checked against the commands that really ran."""

import re
from typing import NamedTuple

from daybook.common.text import one_line, plain
from daybook.redaction import redact
from daybook.skills import candidates, skill_file
from daybook.skills.candidates import Candidate
from daybook.skills.meta import CANDIDATE, REJECTED, Meta
from daybook.store import copies
from daybook.store.store import Store

_ENTRY_ID = r"(?<=[\[ ])[0-9a-f]{12}(?=[\],])"  # as a pitfall cites it
_FIX = "All but its <parameters> must be as in a command that `daybook skills evidence` shows"
_ENTRIES_FOR_EACH = 3
_COMMAND_LENGTH = 200


class _Evidence(NamedTuple):
    entries: tuple[str, ...]  # in which the commands ran
    unseen: list[str]  # the commands that no transcript shows


def _succeeded(turn: copies.Turn) -> list[str]:
    lines = (step.text for step in turn.steps if step.kind == copies.RUN and not step.failed)
    return [" ".join(line.replace("\\\n", " ").split()) for line in lines]


def _evidence(store: Store, body: str) -> _Evidence:
    turns = (turn for file in copies.names(store) for turn in copies.read(store, file))
    ran = [(turn.id, line) for turn in turns if not turn.rewound for line in _succeeded(turn)]
    entries, unseen = [], []
    for command in skill_file.commands(body):
        parts = skill_file.fixed_parts(command)
        found = [entry for entry, line in ran if all(part in line for part in parts)]
        entries += found[-_ENTRIES_FOR_EACH:]
        if not found:
            unseen.append(command)
    return _Evidence(tuple(dict.fromkeys(entries)), unseen)


def _with_warning(body: str, unseen: list[str]) -> str:
    listed = "\n".join(f"    {one_line(command, _COMMAND_LENGTH)}" for command in unseen)
    warning = "No captured conversation shows these commands succeeding:"
    return "\n\n".join([body.rstrip(), "## Unverified", warning, listed])


def add(
    store: Store,
    name: str,
    description: str,
    body: str,
    notices: list[str],
    user_only: bool = False,
) -> Candidate:
    user_only = user_only or skill_file.is_user_only(body)
    body = skill_file.body_of(body)
    text = skill_file.compose(skill_file.check_name(name), description, body, user_only)
    entries, unseen = _evidence(store, redact(plain(body)))
    if unseen:
        text = skill_file.compose(name, description, _with_warning(body, unseen), user_only)
        listed = one_line("; ".join(unseen), _COMMAND_LENGTH)
        notices.append(f"marked as unverified, because no transcript shows it: {listed}. {_FIX}")
    old = candidates.find(store, name)
    meta = old.meta if old else Meta()
    mined = meta.sources if meta.steps else ()  # the new text was written from these
    meta = meta._replace(
        description=skill_file.clean_description(description),
        sources=tuple(dict.fromkeys([*mined, *entries, *re.findall(_ENTRY_ID, body)])),
        reason="added on request",
    )
    if meta.status == REJECTED:
        meta = meta._replace(status=CANDIDATE)
    return candidates.save(store, Candidate(name, text, meta), "Revise" if old else "Add")
