"""`skills add`: a candidate that someone wrote, checked against the commands that really ran."""

import re
from typing import NamedTuple

from daybook.capture import shell
from daybook.common.text import one_line, plain
from daybook.distil import candidates, runs, skill_file
from daybook.distil.candidates import Candidate
from daybook.distil.meta import CANDIDATE, REJECTED, Meta
from daybook.redaction import redact
from daybook.store import copies
from daybook.store.store import Store

_SHELL_BLOCK = r"(?ms)^ *```(?:sh|bash|shell|zsh|console)? *\n(.*?)^ *```"
_COMMAND_IN_LIST = r"(?m)^ *(?:\d+\.|[-*]) [^`\n]*`((?:\./|[a-z][\w-]* )[^`\n]+)`"
_PARAMETER = r"<[\w-]+>"
_ENTRIES_FOR_EACH = 3
_COMMAND_LENGTH = 200


class _Evidence(NamedTuple):
    entries: tuple[str, ...]  # in which the commands ran
    unseen: list[str]  # the commands that no transcript shows


def _commands(body: str) -> list[str]:
    commands = []
    for text in re.findall(_SHELL_BLOCK, body) + re.findall(_COMMAND_IN_LIST, body):
        commands += shell.split(text.replace("\\\n", " "))
    return [command for command in dict.fromkeys(commands) if not shell.only_looks(command)]


def _fixed_parts(command: str) -> list[str]:
    line = " ".join(command.removeprefix("$ ").split())
    return [part.strip() for part in re.split(_PARAMETER, line)]


def _evidence(store: Store, body: str) -> _Evidence:
    turns = (turn for file in copies.names(store) for turn in copies.read(store, file))
    ran = [(turn.id, " ".join(line.split())) for turn in turns for line in runs.succeeded(turn)]
    entries, unseen = [], []
    for command in _commands(body):
        parts = _fixed_parts(command)
        found = [entry for entry, line in ran if all(part in line for part in parts)]
        entries += found[-_ENTRIES_FOR_EACH:]
        if not found:
            unseen.append(command)
    return _Evidence(tuple(dict.fromkeys(entries)), unseen)


def _with_warning(body: str, unseen: list[str]) -> str:
    listed = "\n".join(f"    {one_line(command, _COMMAND_LENGTH)}" for command in unseen)
    warning = "No captured conversation shows these commands succeeding:"
    return "\n\n".join([body.rstrip(), "## Unverified", warning, listed])


def add(store: Store, name: str, description: str, body: str, notices: list[str]) -> Candidate:
    body = skill_file.body_of(body)
    text = skill_file.compose(skill_file.check_name(name), description, body)
    entries, unseen = _evidence(store, redact(plain(body)))
    if unseen:
        text = skill_file.compose(name, description, _with_warning(body, unseen))
        listed = one_line("; ".join(unseen), _COMMAND_LENGTH)
        notices.append(f"marked as unverified, because no transcript shows it: {listed}")
    old = candidates.find(store, name)
    meta = old.meta if old else Meta()
    meta = meta._replace(
        description=skill_file.clean_description(description),
        sources=entries,
        reason="added on request",
    )
    if meta.status == REJECTED:
        meta = meta._replace(status=CANDIDATE)
    return candidates.save(store, Candidate(name, text, meta), "Revise" if old else "Add")
