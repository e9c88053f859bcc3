"""Every file that can hold a user's words, for the commands that take words out of all of them."""

import filecmp
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from daybook.common import files, paths
from daybook.notes import proposals
from daybook.store import git, layout, originals, sources, tombstones
from daybook.store.format_1 import ORIGINALS
from daybook.store.originals import Original
from daybook.store.project import NAME
from daybook.store.store import Store

TRANSCRIPTS = "transcripts"
PROPOSALS = "proposals"
_FOLDERS = (*layout.JOURNAL_FOLDERS, TRANSCRIPTS, PROPOSALS, ORIGINALS, *layout.HISTORIES)
_FILES = (*proposals.NOTES, tombstones.FILE, layout.SETTINGS)

Content = files.Text | Original


class Place(NamedTuple):
    name: str  # a source's name, or the same for another file of the store
    path: Path
    shown: str
    in_mirror: bool = False  # with a text that the store does not have under this name

    @property
    def in_store(self) -> bool:
        return self.name.startswith(f"{NAME}/")

    @property
    def name_in_store(self) -> str:
        return self.name.removeprefix(f"{NAME}/")

    @property
    def is_original(self) -> bool:
        return self.name.startswith(f"{NAME}/{ORIGINALS}/")

    @property
    def top(self) -> str:
        """The store's file or folder to which it belongs, or did before the migration."""
        if not self.in_store:
            return ""
        return self.name_in_store.removeprefix(f"{ORIGINALS}/").partition("/")[0]

    @property
    def has_entries(self) -> bool:
        if not self.in_store:
            return True
        is_markdown = self.path.suffix.lower() == ".md"
        return is_markdown and self.top in (*layout.JOURNAL_FOLDERS, *proposals.NOTES)


def every(store: Store) -> list[Place]:
    """The store's files, the sources that lie elsewhere, and what only the mirror has."""
    root = store.folder.path("")
    found = [_in_store(store, name) for name in _names(root)]
    known = {place.path for place in found}
    for source in sources.discover(store).values():
        if source.file not in known:
            shown = sources.shown(store, source.name)
            found.append(Place(source.name, source.file, shown, in_mirror=source.in_store))
            known.add(source.file)
    return found + [place for place in only_in_mirror(store) if place.path not in known]


def only_in_mirror(store: Store) -> Iterator[Place]:
    folder = store.mirror.folder
    if not folder:
        return
    for name in _names(folder):
        if not _are_same(folder / name, store.root / name):
            shown = paths.portable(str(folder / name), store.project.folder)
            yield Place(f"{NAME}/{name}", folder / name, shown, in_mirror=True)


def _in_store(store: Store, name: str) -> Place:
    return Place(f"{NAME}/{name}", store.root / name, sources.shown(store, f"{NAME}/{name}"))


def _are_same(one: Path, other: Path) -> bool:
    return other.is_file() and (one.samefile(other) or filecmp.cmp(one, other, shallow=False))


def _names(root: Path) -> Iterator[str]:
    """Links are passed over, because a cloned one could lead a write anywhere."""
    found = [root / name for name in _FILES]
    for name in _FOLDERS:
        if (root / name).resolve() == root.resolve() / name:
            found += _below(root / name)
    for path in found:
        if path.is_file() and not path.is_symlink() and path.suffix != ".tmp":
            yield path.relative_to(root).as_posix()


def _below(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if name != ".git")
        yield from (Path(folder, name) for name in sorted(names))


def read(place: Place) -> Content:
    if place.is_original:
        return originals.decode(place.path.read_bytes(), place.shown)
    if place.top == TRANSCRIPTS:  # of any size, and a crash may have torn a character
        return files.Text(place.path.read_bytes().decode(errors="replace"))
    return files.read(place.path)


def unchecked(place: Place) -> str:
    return f"{place.shown} cannot be read as UTF-8 text, so it was not checked"


def write(store: Store, place: Place, data: bytes) -> None:
    """The caller holds the store's write lock."""
    if place.top in (TRANSCRIPTS, PROPOSALS) and not data.strip():
        place.path.unlink(missing_ok=True)
    else:
        files.write(place.path, data)
    if place.in_store and not place.in_mirror and place.top not in layout.HISTORIES:
        store.mirror.keep(place.name_in_store)


def is_tracked(place: Place) -> bool:
    if place.in_mirror or place.top in layout.HISTORIES:
        return False
    path = place.path.resolve()
    folder = git.place(path.parent)
    return bool(folder and folder.tracks(path.name))


def git_keeps(store: Store, changed: list[Place]) -> bool:
    """Whether the project's git has a version of any of these files, on a branch or in a stash."""
    repository = store.project.repository
    names = {place.name for place in changed if not place.name.startswith(("/", "~"))}
    if not repository or not names:
        return False
    literal = [f":(literal){name}" for name in sorted(names)]
    everywhere = ("--all", "--reflog", "--full-history")
    if repository.ask("log", *everywhere, "-1", "--format=%h", "--", *literal):
        return True
    return any(is_tracked(place) for place in changed if place.has_entries)
