"""What git knows about a file's lines."""

import codecs
import os
import re
import time
from typing import NamedTuple

from daybook import git
from daybook.git import commits
from daybook.why.target import Target

_NEAR = 30  # lines on each side of the one that was asked about
_NAMES_DEPTH = 2_000  # commits of one file
_BLAME = ("-c", "core.quotePath=false", "blame", "--no-textconv", "--incremental")
_THROUGH_MOVES = ("-w", "-M", "-C")


class Origin(NamedTuple):
    """A commit, or the changes that are not committed, and the lines that are still its own."""

    hash: str  # empty if they are not committed
    subject: str
    name: str  # of the file, at that time
    authored: float
    committed: float  # later than `authored` after an amendment or a rebase
    parent: str  # a commit that has the file as it was before; empty for a new file
    parent_name: str
    numbers: list[int]  # in today's file


class Before(NamedTuple):
    """The file just before a change."""

    lines: list[str]
    authored: float  # of the file's last commit
    subject: str


def blame(target: Target, *, through_moves: bool = False) -> list[Origin] | None:
    """Of the whole file, or of the lines near the one in question. None if git fails."""
    if not target.lines:
        return []
    first, last = 1, len(target.lines)
    if target.number:
        first, last = max(target.number - _NEAR, first), min(target.number + _NEAR, last)
    repository = target.repository
    if not repository or not repository.head().commit or not repository.tracks(target.name):
        return [uncommitted(target)]
    options = _THROUGH_MOVES if through_moves else ()
    printed = repository.ask(*_BLAME, *options, f"-L{first},{last}", "--", target.name)
    return None if printed is None else _parse(printed, target)


def uncommitted(target: Target) -> Origin:
    numbers = list(range(1, len(target.lines) + 1))
    return Origin("", "", target.name, target.path.stat().st_mtime, time.time(), "", "", numbers)


def _parse(printed: str, target: Target) -> list[Origin]:
    """Each group of lines starts with its commit and ends with its file's name."""
    about: dict[str, dict[str, str]] = {}
    origins: dict[tuple[str, str], Origin] = {}
    groups = r"(?ms)^([0-9a-f]{40,64}) \d+ (\d+) (\d+)\n(.*?)^filename ([^\n]*)"
    for commit, first, count, details, name in re.findall(groups, printed):
        fields = dict(line.partition(" ")[::2] for line in details.split("\n"))
        fields = about.setdefault(commit, fields) | {"previous": fields.get("previous", "")}
        if (commit, name) not in origins:
            origins[commit, name] = _origin(commit, name, fields, target)
        origins[commit, name].numbers.extend(range(int(first), int(first) + int(count)))
    return list(origins.values())


def _origin(commit: str, name: str, fields: dict[str, str], target: Target) -> Origin:
    parent, _, parent_name = fields["previous"].partition(" ")
    origin = uncommitted(target)
    if commit.strip("0"):
        origin = origin._replace(
            hash=commit,
            subject=fields.get("summary", ""),
            authored=float(fields.get("author-time") or 0),
            committed=float(fields.get("committer-time") or 0),
        )
    return origin._replace(
        name=_unquoted(name), parent=parent, parent_name=_unquoted(parent_name), numbers=[]
    )


def _unquoted(name: str) -> str:
    """Git spells an odd name as a C string."""
    if not name.startswith('"'):
        return name
    return os.fsdecode(codecs.decode(os.fsencode(name[1:-1]), "unicode_escape").encode("latin-1"))


def before(repository: git.Repository | None, origin: Origin) -> Before:
    if not repository or not origin.parent:
        return Before([], 0, "")
    text = repository.ask("cat-file", "blob", f"{origin.parent}:{origin.parent_name}") or ""
    only = f":(literal){origin.parent_name}"
    last = repository.ask("log", "-1", "--format=%at %s", origin.parent, "--", only) or ""
    authored, _, subject = last.partition(" ")
    return Before(text.split("\n"), float(authored or 0), subject)


def subjects(repository: git.Repository | None, origin: Origin) -> set[str]:
    """The commit's subject, and what may be those of the commits that were squashed into it."""
    if not repository or not origin.hash:
        return set()
    logged = commits.log(repository, 0, 1, origin.hash, "--")
    return commits.subjects_in(
        [origin.subject, *(line for each in logged for line in each.message)]
    )


def names(target: Target) -> set[str]:
    """Every name that the file has had. There are none if git has never known it."""
    if not target.repository:
        return set()
    log = ("log", f"-{_NAMES_DEPTH}", "--follow", "--name-only", "--format=", "-z")
    printed = target.repository.ask(*log, "--", f":(literal){target.name}") or ""
    return {name.lstrip("\n") for name in printed.split("\0")} - {""}
