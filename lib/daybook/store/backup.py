"""A plain copy of a store in the user's data folder, so that `rm -rf .git` loses nothing.

A store names its backup, so a new store in the same place never overwrites that of a lost one.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from daybook import git
from daybook.common import files, stamps
from daybook.store import layout, userdata
from daybook.store.folder import Folder
from daybook.store.project import Project

NOTE = "state/backup"  # the backup's name, and a number that each write draws anew
_ENDED = "ended-backups"  # beside the store: the names of those whose memory was forgotten
_KEPT = tuple(name for name in layout.EVERYTHING if name != layout.INDEX)
_NAME_BYTES = 6


def name_of(root: Path) -> str:
    name = git.text_of(root / NOTE).partition(" ")[0]
    return name if name.isalnum() else ""


def every(project: Project) -> list[Path]:
    """Also those that were made under the project's earlier names."""
    earlier = (found for folder in project.known_folders() for found in userdata.left_by(folder))
    folders = dict.fromkeys([project.user_dir, *earlier])
    return [found for folder in folders for found in sorted(folder.glob(f"{userdata.BACKUPS}/*"))]


def lost(project: Project, roots: Iterable[Path]) -> list[Path]:
    """Those that none of these stores keeps up to date."""
    kept = {_place(project, root) for root in roots}
    return [found for found in every(project) if found not in kept]


def end(project: Project, root: Path) -> None:
    """Its backups under other homes, as in a container, go when daybook next runs there."""
    if name := name_of(root):
        files.append_lines(project.state_dir / _ENDED, [name])


def remove_ended(project: Project) -> None:
    ended = git.text_of(project.state_dir / _ENDED).split()
    for found in every(project):
        if found.name in ended:
            _delete(found)


def _place(project: Project, root: Path) -> Path:
    return project.user_dir / userdata.BACKUPS / (name_of(root) or "none")


def has_memory(root: Path) -> bool:
    names = Folder(root).names(*layout.JOURNAL_FOLDERS, *layout.NOTES, layout.CANDIDATES)
    return any(name.endswith(".md") for name in names)


class Backup:
    """Whoever uses it holds the store's write lock."""

    def __init__(self, project: Project, folder: Folder, *, with_settings: bool = True) -> None:
        """The settings in a `dir` can come from git, and must not be restored as the user's own."""
        self._left_out = {NOTE, layout.LOCK, *([] if with_settings else [layout.SETTINGS])}
        self._project = project
        self._folder = folder
        self._was_level = False

    @property
    def path(self) -> Path:
        return _place(self._project, self._folder.root)

    def begin(self) -> None:
        """Before a change. A crash, or a write under another home, then shows in the note."""
        root = self._folder.root
        name = name_of(root)
        self._was_level = bool(name) and git.text_of(root / NOTE) == git.text_of(self.path / NOTE)
        note = f"{name or os.urandom(_NAME_BYTES).hex()} {os.urandom(_NAME_BYTES).hex()}\n"
        files.write(root / NOTE, note.encode(), sync=not name)

    def follow(self, unchanged: tuple[str, ...]) -> None:
        """Of the `unchanged` folders, which hold many files, only what we wrote is looked at."""
        tops = [name for name in _KEPT if not (self._was_level and name in unchanged)]
        copy = Folder(self.path)
        here = {*self._folder.names(*tops), *filter(self._folder.has, self._folder.changed)}
        there = {*copy.names(*tops), *self._folder.changed}
        for name in there - here:
            copy.remove(name)
        for name in [*sorted(here - self._left_out), NOTE]:
            if not name.endswith(".tmp"):
                _copy_if_changed(f"{self._folder.root}/{name}", f"{copy.root}/{name}")
        if there - here:
            copy.prune(layout.CANDIDATES, "wings")
        self._folder.changed.clear()

    def remove(self) -> None:
        if self.path.exists():
            _delete(self.path)


def _delete(folder: Path) -> None:
    import shutil  # slow to import, and most hooks do without it

    shutil.rmtree(folder)


def _copy_if_changed(source: str, copy: str) -> None:
    with suppress(FileNotFoundError):  # an editor has just replaced it, and the next look sees that
        is_note = source.endswith(NOTE)  # two writes can fall within one tick of the clock
        if is_note or stamps.of_content(copy) != stamps.of_content(source):
            files.copy(Path(source), Path(copy), sync=False)
