"""Which of the files that turns edited were once part of the project, and no longer are."""

import os
from datetime import date, timedelta
from pathlib import Path

from daybook.common.paths import is_in_project
from daybook.git import commits
from daybook.index.document import Document
from daybook.store.project import Project

_MOST_ASKED = 100  # paths on git's command line
_CLOCKS_DIFFER = timedelta(days=2)
_SCRATCH_FOLDERS = frozenset({"tmp", "temp", ".tmp", "scratch"})
_SCRATCH_NAMES = ("tmp", "temp_", "temp.", "scratch")
_SCRATCH_SUFFIXES = (".tmp", ".bak", ".orig", ".log")


def files(project: Project, documents: list[Document]) -> set[str]:
    edited = dict.fromkeys(path for document in documents for path in document.edited)
    inside = [path for path in edited if is_in_project(path)]
    missing = [path for path in inside if not os.path.lexists(project.worktree / path)]
    if not missing:
        return set()
    if project.repository:
        since = min(document.day for document in documents if document.edited)
        return _known_to_git(project, missing[:_MOST_ASKED], since)
    return {path for path in missing if _seems_lasting(project.worktree, Path(path))}


def _known_to_git(project: Project, missing: list[str], since: str) -> set[str]:
    """Whatever was committed, or deleted in a commit, was so after the edit.

    A file that only another branch has had is not gone: it has yet to arrive.
    """
    repository = project.repository
    if not repository or not repository.head().commit:
        return set()
    prefix = f"{project.subfolder}/" if project.subfolder else ""
    first = max(date.fromisoformat(since), date(1971, 1, 1)) - _CLOCKS_DIFFER
    known = commits.ever_had(repository, [prefix + path for path in missing], first)
    return {path for path in missing if prefix + path in known}


def _seems_lasting(worktree: Path, path: Path) -> bool:
    """Outside git only the name and the place can tell."""
    is_scratch = path.name.startswith(_SCRATCH_NAMES) or path.suffix in _SCRATCH_SUFFIXES
    if is_scratch or not _SCRATCH_FOLDERS.isdisjoint(path.parts):
        return False
    return any(not each.name.startswith(".") for each in (worktree / path.parent).glob("*"))
