"""What waits for a person: lines for the notes, and skill candidates, each as a difference."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daybook import hosts
from daybook.common import files, paths, records
from daybook.errors import DaybookError, UsageError, explain
from daybook.git import history
from daybook.skills import candidates, skill_file
from daybook.skills.candidates import Candidate
from daybook.skills.meta import is_hash_of
from daybook.store import journal, proposed, sources
from daybook.store.store import Store

_DIFF_HEADER = 2  # lines
_MOST_SOURCES = 20  # of a skill. Those that it cites come first


class Proposal(NamedTuple):
    id: str
    note: str
    source: str
    diff: list[str]
    evidence: list[str]  # the ids of entries


class Folder(NamedTuple):
    """Where a skill can be installed."""

    shown: str
    path: str


class Skill(NamedTuple):
    name: str
    description: str
    reason: str
    is_update: bool
    is_user_only: bool
    source: str
    diff: list[str]
    evidence: list[str]
    folders: list[Folder]


class Decided(NamedTuple):
    """A skill that was installed or rejected."""

    name: str
    description: str
    state: str
    at: str  # when its record last changed
    paths: tuple[str, ...]


class Waiting(NamedTuple):
    proposals: list[Proposal]
    skills: list[Skill]
    decided: list[Decided]

    @property
    def cited(self) -> set[str]:
        in_notes = {name for each in self.proposals for name in each.evidence}
        return in_notes | {name for each in self.skills for name in each.evidence}


def _shown(store: Store, name: str) -> str:
    return sources.shown(store, sources.PRIVATE + name)


def _place(store: Store, line: proposed.Line) -> str:
    """The file and the line in which the proposal is kept."""
    name = f"proposals/{line.note}.json"
    rows = store.folder.read(name).text.split("\n")
    spelled = json.dumps(line.add or line.remove, ensure_ascii=False)
    number = next((n for n, row in enumerate(rows, start=1) if spelled in row), 1)
    return f"{_shown(store, name)}:{number}"


def _proposal(store: Store, line: proposed.Line) -> Proposal:
    diff = [f"{sign}{text}" for sign, text in (("-", line.remove), ("+", line.add)) if text]
    evidence = list(dict.fromkeys(re.findall(journal.CITATION, line.add or line.remove)))
    return Proposal(line.id, line.note, _place(store, line), diff, evidence)


def _installed(store: Store, candidate: Candidate) -> Iterator[tuple[Path, str]]:
    """The copies that are still as they were installed."""
    for name in candidate.meta.installed_paths:
        with suppress(OSError, DaybookError, ValueError):
            path = store.project.folder / os.path.expanduser(name)
            text = files.read(path).text
            if text and is_hash_of(candidate.meta.installed_hash, text):
                yield path, text


def _hosts_folders(store: Store) -> list[Path]:
    """One for each host that is installed, unless it also reads an earlier one's."""
    present = [host for host in hosts.every() if host.is_present()] or hosts.every()
    names: list[str] = []
    for host in present:
        if set(names).isdisjoint(host.skills.folders):
            names += host.skills.folders[:1]
    return [store.project.folder / name for name in names]


def _skill(store: Store, candidate: Candidate) -> Skill:
    # A record that came with a clone could name any file of the user's.
    name = f"{candidates.FOLDER}/{candidate.name}/SKILL.md"
    is_private = store.folder.has(name)
    is_trusted = is_private or store.trust.covers(store.project.worktree / sources.SHARED / name)
    installed = dict(_installed(store, candidate)) if is_trusted else {}
    old = next(iter(installed.values()), "")
    folders = [path.parent.parent for path in installed] or _hosts_folders(store)
    text = candidate.text
    with suppress(ImportError, UsageError):  # on bare Python, or after a bad edit by hand
        text = skill_file.guarded(text)  # as it would be installed
    return Skill(
        name=candidate.name,
        description=candidate.meta.description,
        reason=candidate.meta.reason,
        is_update=candidate.state == candidates.UPDATE_PENDING,
        is_user_only=skill_file.is_user_only(text),
        source=(_shown(store, name) if is_private else sources.SHARED + name) + ":1",
        diff=history.diff(old, text, candidate.name).split("\n")[_DIFF_HEADER:],
        evidence=list(candidate.meta.sources[:_MOST_SOURCES]),
        folders=[
            Folder(paths.portable(path, store.project.folder), path)
            for path in dict.fromkeys(map(str, folders))
        ],
    )


def _decided(candidate: Candidate) -> Decided:
    meta = candidate.meta
    at = records.string(meta.stored.get("updated_at"))
    return Decided(candidate.name, meta.description, candidate.state, at, meta.installed_paths)


def of(store: Store, problems: list[str]) -> Waiting:
    found = Waiting([], [], [])
    try:
        found.proposals.extend(_proposal(store, line) for line in proposed.every(store))
        for candidate in candidates.every(store, problems):
            if candidate.waits_for_review:
                found.skills.append(_skill(store, candidate))
            else:
                found.decided.append(_decided(candidate))
    except (OSError, DaybookError) as error:
        problems.append(f"left out of the page: {explain(error)}")
    return found
