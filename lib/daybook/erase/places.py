"""Every file that can hold a user's words, for the commands that take words out of all of them."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from daybook import git
from daybook.common import files, paths
from daybook.common.stamps import stamp
from daybook.index import chunks
from daybook.migrate import originals
from daybook.migrate.originals import Original
from daybook.store import global_facts, layout, sources
from daybook.store.entry import SUMMARY
from daybook.store.folder import Folder
from daybook.store.project import locate
from daybook.store.store import Store

_BACKUP = "~backup/"
_FOLDERS = (*layout.JOURNAL_FOLDERS, layout.TRANSCRIPTS, layout.PROPOSALS, *layout.HISTORIES)
# What an editor leaves beside NAME.md: NAME.md~, NAME.md.bak, #NAME.md#, .NAME.md.swp or NAME.bak.
_EDITORS_FILE = r"(?i)[.#]?(.+\.md)(?:[~#].*|[._-].+)|(.+)\.bak"
_FEW_IDS = 16  # each is one more search of every file
# A summary can rest on an entry at second hand, and UTF-16 without a BOM hides an id.
_ALWAYS_READ = (f"kind:{SUMMARY}".encode(), b"\0")
_REMEMBERED = 1 << 16  # files

Content = files.Text | Original


class Place(NamedTuple):
    name: str  # a source's name, or the like for another file
    path: Path
    shown: str
    inner: str = ""  # its name within a store's layout, if it has one
    is_ours: bool = False  # else it is the user's own file, which daybook only reads

    @property
    def is_shared(self) -> bool:
        return self.name.startswith(sources.SHARED)

    @property
    def is_private(self) -> bool:
        return self.is_ours and not self.is_shared

    @property
    def is_original(self) -> bool:
        return self.inner.startswith(f"{layout.ORIGINALS}/")

    @property
    def is_editors(self) -> bool:
        return bool(_edited_name(self.path.name)) and self.top not in layout.HISTORIES

    @property
    def is_copy(self) -> bool:
        """Of text that stands, or stood, in a file that is searched."""
        is_kept = self.is_original or self.inner == layout.FACT_COPIES
        return is_kept or self.is_editors or self.name.startswith(_BACKUP)

    @property
    def top(self) -> str:
        """The store's file or folder to which it belongs, or did before a migration."""
        name = layout.top(self.inner.removeprefix(f"{layout.ORIGINALS}/"))
        name = _edited_name(name) or name
        return sources.note_of(name) or name

    @property
    def has_entries(self) -> bool:
        if not self.inner or self.inner == layout.FACT_COPIES:
            return True
        is_markdown = self.path.suffix.lower() == ".md" or self.is_editors
        return is_markdown and self.top in (*layout.JOURNAL_FOLDERS, *layout.NOTES)


def _edited_name(name: str) -> str:
    """The file to which an editor's backup belongs. Empty for any other file."""
    found = (
        None
        if name.lower().endswith((".md", ".json", ".tmp"))
        else re.fullmatch(_EDITORS_FILE, name)
    )
    return (found[1] or f"{found[2]}.md") if found else ""


def every(store: Store, ids: Collection[str] = ()) -> list[Place]:
    """The store's files, the shared ones, the other sources, and lost stores' backups.

    With `ids`, it may leave out journals and copies that neither hold those entries nor cite them.
    """
    folders = [(store.folder, sources.PRIVATE)]
    folders += [(each, sources.SHARED) for each in (*store.shared, *_in_other_worktrees(store))]
    folders += [(Folder(root), f"{_BACKUP}{root.name}/") for root in store.other_roots()]
    marks = _marks_of(ids)
    found: list[Place] = []
    seen: set[str] = set()
    for folder, prefix in folders:
        for name in _names_in(folder):
            path = f"{folder.root}/{name}"
            seen.add(path.replace(os.sep, "/"))
            if not (marks and _is_one_of_many(name)) or _has_any(path, stamp(path), marks):
                found += _as_place(store, folder, prefix, name)
    for source in sources.discover(store).values():
        if source.path.replace(os.sep, "/") not in seen:
            found += _with_backups(store, source)
    return found


def _marks_of(ids: Collection[str]) -> tuple[bytes, ...]:
    """What a file must spell out to matter. There are none for a hash, which no file does."""
    if not 0 < len(ids) <= _FEW_IDS or not all(map(chunks.is_id, ids)):
        return ()
    return (*sorted(name.encode() for name in ids), *_ALWAYS_READ)


def _is_one_of_many(name: str) -> bool:
    return layout.is_journal(name) or name.startswith(f"{layout.TRANSCRIPTS}/")


@lru_cache(maxsize=_REMEMBERED)
def _has_any(path: str, _stamp: str, marks: tuple[bytes, ...]) -> bool:
    """A `forget` asks several times, and reads again only what has changed."""
    try:
        with open(path, "rb", buffering=0) as file:
            data = file.readall()
        if not path.endswith(".jsonl"):
            data.decode()
    except (OSError, UnicodeError):
        return True  # so that it is named
    return any(map(data.__contains__, marks))


def _in_other_worktrees(store: Store) -> list[Folder]:
    """A folder that had the project's name once may be another project's by now."""
    project = store.project
    others = (
        each for each in project.known_folders() if each not in (project.folder, project.worktree)
    )
    roots = (
        each / layout.SHARED
        for each in others
        if each.is_dir() and locate(each).folder == project.folder
    )
    return [Folder(root) for root in roots if not root.is_symlink()]


def _names_in(folder: Folder) -> Iterator[str]:
    """Links are passed over, because a cloned one could lead a write anywhere."""
    at_top = sorted(path.name for path in folder.root.glob("*.*") if path.is_file())
    return folder.names(*at_top, *_FOLDERS, layout.ORIGINALS, layout.FACT_COPIES, skipped={".git"})


def _as_place(store: Store, folder: Folder, prefix: str, name: str) -> Iterator[Place]:
    path = folder.root / name
    place = Place(prefix + name, path, paths.portable(str(path), store.project.folder), name, True)
    if path.suffix != ".tmp" and place.top in (*layout.EVERYTHING, layout.FACT_COPIES):
        yield place


def _with_backups(store: Store, source: sources.Source) -> Iterator[Place]:
    is_ours = source.name == global_facts.SOURCE
    yield Place(source.name, source.file, sources.shown(store, source.name), is_ours=is_ours)
    for path in sorted(source.file.parent.glob(f"*{_literal(source.file.stem)}.*")):
        if _edited_name(path.name) == source.file.name and path.is_file() and not path.is_symlink():
            shown = paths.portable(str(path), store.project.folder)
            yield Place(shown, path, shown, is_ours=is_ours)


def _literal(text: str) -> str:
    return re.sub(r"[*?[]", r"[\g<0>]", text)


def read(place: Place) -> Content:
    if is_swap(place):
        return files.Text(place.path.read_bytes().decode(errors="replace").replace("\0", "\n"))
    if place.is_original:
        return originals.decode(place.path.read_bytes(), place.shown)
    if place.top == layout.TRANSCRIPTS:  # of any size, and a crash may have torn a character
        return files.Text(place.path.read_bytes().decode(errors="replace"))
    return files.read(place.path)


def is_swap(place: Place) -> bool:
    """An editor's binary file. It cannot be edited, so it can only go whole."""
    return place.is_editors and not files.is_text(place.path)


def unchecked(place: Place) -> str:
    return f"{place.shown} cannot be read as UTF-8 text, so it was not checked"


def write(place: Place, data: bytes) -> None:
    """The caller holds the store's write lock."""
    is_disposable = place.is_editors or place.top in (layout.TRANSCRIPTS, layout.PROPOSALS)
    if is_disposable and not data.strip():
        place.path.unlink(missing_ok=True)
    else:
        files.write(place.path, data)


def git_keeps(store: Store, changed: list[Place], shared: Iterable[str] = ()) -> bool:
    """Whether the project's git has a version of any of these files, on a branch or in a stash."""
    folder = store.project.worktree
    inside = (place.shown if place.is_private else place.name for place in changed)
    names = {name for name in inside if paths.is_in_project(name) and not name.startswith(".git/")}
    # A stash or a commit from before the store moved has its files under their old names.
    names |= {sources.SHARED + place.inner for place in changed if place.is_private and place.inner}
    names |= {sources.SHARED + name for name in shared}
    if not store.project.repository or not names:
        return False
    literal = [f":(literal){name}" for name in sorted(names)]
    everywhere = ("--all", "--reflog", "--full-history", "-1", "--format=%h")
    return any(
        git.ask(folder, *how, "--", *literal) for how in (("log", *everywhere), ("ls-files",))
    )
