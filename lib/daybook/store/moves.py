"""Keeping track of a store that has moved, or whose surroundings have."""

import os
from contextlib import suppress
from pathlib import Path

from daybook.common import files
from daybook.store import git, layout
from daybook.store.news import News
from daybook.store.project import NAME, Project, other_store
from daybook.store.trust import Trust

_LINK_NOTE = "linked-store"


def target_of_lost_link(project: Project) -> Path | None:
    """Where the user moved the store, if `git clean` or a stash has taken their link to it."""
    if os.path.lexists(project.folder / NAME) or not (vault := project.vault):
        return None
    target = git.text_of(vault / _LINK_NOTE)
    return Path(target) if target and Path(target, layout.FORMAT_FILE).exists() else None


def follow(project: Project, root: Path, trust: Trust, news: News) -> None:
    vault, repository = project.vault, project.repository
    if not vault or not repository:
        return
    with suppress(OSError):
        if repository.hides_main:
            files.write(git.main_note(repository.common_dir), os.fsencode(repository.worktree))
        if root != project.folder / NAME:
            return
        if not root.is_symlink():
            (vault / _LINK_NOTE).unlink(missing_ok=True)
        elif trust.granted and (root / layout.FORMAT_FILE).exists():
            _note_link(vault, root.resolve())
    if other := other_store(project):
        fix = "To keep its entries, copy the files in its memory/ over under names of their own"
        news.once(f"this project's store is {root}, and {other} is not searched from here. {fix}")


def _note_link(vault: Path, target: Path) -> None:
    """The mirror goes, because it would keep what is forgotten from now on."""
    if git.text_of(vault / _LINK_NOTE) != str(target):
        import shutil  # slow to import, and needed once

        shutil.rmtree(vault / "mirror", ignore_errors=True)
        files.write(vault / _LINK_NOTE, os.fsencode(target))
