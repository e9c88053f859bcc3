"""The project's commits."""

import re
from collections.abc import Collection, Iterable
from datetime import date
from typing import NamedTuple

from daybook.git import Repository

_FORMAT = "--format=%H%x1f%P%x1f%ct%x1f%cs%x1f%B%x1e"
_CUT_SUBJECT = 25  # characters; a shorter start could be any commit's


class Logged(NamedTuple):
    hash: str
    parents: list[str]
    seconds: int
    day: str
    message: list[str]

    @property
    def short(self) -> str:
        return self.hash[:7]

    @property
    def subject(self) -> str:
        return self.message[0]


def log(repository: Repository, since: float, most: int, *rest: str) -> list[Logged]:
    options = [_FORMAT, f"--max-age={max(int(since), 0)}", f"--max-count={most}"]
    printed = repository.ask("log", *options, *rest) or ""
    found = []
    for record in printed.split("\x1e"):
        fields = record.lstrip("\n").split("\x1f")
        if len(fields) == len(Logged._fields) and fields[2].isdecimal():
            name, parents, seconds, day, message = fields
            found.append(Logged(name, parents.split(), int(seconds), day, message.split("\n")))
    return found


def tips(repository: Repository) -> dict[str, str]:
    """Local branches and origin's, by their short names."""
    listing = "--format=%(refname:lstrip=2) %(objectname)"
    printed = repository.ask("for-each-ref", listing, "refs/heads", "refs/remotes/origin") or ""
    return dict(line.partition(" ")[::2] for line in printed.splitlines())


def subjects_in(message: Iterable[str]) -> set[str]:
    """A forge adds the request's number, or lists the subjects that it squashed."""
    lines = {line.strip().removeprefix("* ").removeprefix("- ") for line in message}
    return (lines | {re.sub(r" \(#\d+\)$", "", line) for line in lines}) - {""}


def is_among(subject: str, subjects: Collection[str]) -> bool:
    """A journal may have cut it."""
    start = subject.removesuffix("…")
    if start == subject or len(start) < _CUT_SUBJECT:
        return subject in subjects
    return any(known.startswith(start) for known in subjects)


def ever_had(repository: Repository, paths: list[str], since: date) -> set[str]:
    """Those of these paths that this branch has, or has had since that day."""
    only = ["-z", "--", *(f":(literal){path}" for path in paths)]
    history = ("HEAD", f"--since={since}", "--full-history", "--no-renames")
    questions = (
        ("log", *history, "--format=", "--name-only"),
        ("ls-tree", "--name-only", "HEAD"),
        ("ls-files",),
    )
    listed = "".join(repository.ask(*question, *only) or "" for question in questions)
    return {path.strip("\n") for path in listed.split("\0")}.intersection(paths)
