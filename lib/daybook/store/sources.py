"""Which markdown files make up a project's memory."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from daybook import hosts
from daybook.common import paths
from daybook.store import layout, personal
from daybook.store.project import NAME
from daybook.store.store import Store

OF_HOST = "~host:"  # before the path of a note that a host keeps for itself
_STORE_NOTES = ("PROJECT.md", "USER.md")
_PROJECT_PATTERNS = ("MEMORY.md", "agents/*/memory.md")
_TEXT_SUFFIXES = (".md", ".markdown", ".mdx", ".txt")
_PATTERN_DEPTH = 40  # folders

_Named = tuple[str, str]  # a source's name and its path


class Source(NamedTuple):
    name: str  # the same wherever the project or the store lies
    path: str
    signature: str  # changes when the file does

    @property
    def file(self) -> Path:
        return Path(self.path)

    @property
    def in_store(self) -> bool:
        return self.name.startswith(f"{NAME}/")

    @property
    def wing(self) -> str:
        found = re.match(r"(?:\.memsearch/wings|agents)/([^/]+)/memory[^/]*$", self.name)
        return found[1] if found else ""


def discover(store: Store) -> dict[str, Source]:
    found = own(store) | _existing([*_in_project(store), *_by_pattern(store)])
    if of_hosts := list(_of_hosts(store)):
        known = {source.path for source in found.values()}  # a pattern may name them too
        found |= _existing([(name, path) for name, path in of_hosts if path not in known])
    return found


def own(store: Store) -> dict[str, Source]:
    """Those that daybook writes: the store's, and the user's global facts."""
    return _existing([*_in_store(store), (personal.SOURCE, str(personal.file()))])


def _existing(named: list[_Named]) -> dict[str, Source]:
    found = {}
    for name, path in named:
        try:
            info = os.stat(path)
        except OSError:
            continue
        if not name.isascii():  # one spelling in every locale, and never an undecodable one
            name = os.fsencode(name).decode(errors="replace")
        # The change time also catches an edit that kept the size and the modification time.
        found[name] = Source(name, path, f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}")
    return found


def shown(store: Store, name: str) -> str:
    """A source's path for people: relative to the project, unless the file lies elsewhere."""
    if name == personal.SOURCE:
        return paths.portable(str(personal.file()))
    if not name.startswith(f"{NAME}/"):
        return name.removeprefix(OF_HOST)
    inside = name.removeprefix(f"{NAME}/")
    path = store.mirror.stand_in(inside) or store.root / inside
    return paths.portable(str(path), store.project.folder)


def matching(store: Store, pattern: str) -> Iterator[str]:
    """The files that a glob names, from the project's folder."""
    parts = Path(os.path.expanduser(pattern)).parts[:_PATTERN_DEPTH]
    if parts[-1:] == ("**",):
        parts = (*parts, "*")
    return _glob(str(store.project.folder), parts, set())


def _in_store(store: Store) -> Iterator[_Named]:
    root = store.folder.path("")
    for name in layout.JOURNAL_FOLDERS:
        if not (root / name).is_symlink():
            yield from _walk(str(root / name), f"{NAME}/{name}")
    for name in _STORE_NOTES:
        if not (root / name).is_symlink():
            yield f"{NAME}/{name}", str(root / name)
    for name in store.mirror.only_here():
        if layout.is_journal(name) or name in _STORE_NOTES:
            yield f"{NAME}/{name}", str(store.folder.path(name))


def _in_project(store: Store) -> Iterator[_Named]:
    folder = store.project.folder / "memory"
    if not folder.is_symlink() and store.project.folder != store.root:
        yield from _walk(str(folder), "memory")


def _of_hosts(store: Store) -> Iterator[_Named]:
    for folder in hosts.memory_folders(store.project.folder):
        yield from _walk(str(folder.resolve()), OF_HOST + paths.portable(str(folder)))


def _by_pattern(store: Store) -> Iterator[_Named]:
    """Only the user's own settings may reach outside the project."""
    project = store.project.folder
    are_users_own = store.config.origins["sources"] != "project"
    for pattern in (*_PROJECT_PATTERNS, *store.settings.sources):
        may_leave = are_users_own and pattern in store.settings.sources
        if not may_leave and _leaves_project(pattern):
            reason = "a project's file cannot name files outside the project"
            store.config.report(f"sources: ignored {pattern!r}, because {reason}")
            continue
        for found in matching(store, pattern):
            path = Path(found).resolve()
            if path.suffix.lower() in _TEXT_SUFFIXES and (may_leave or _is_inside(path, project)):
                yield paths.portable(str(path), project), str(path)


def _leaves_project(pattern: str) -> bool:
    full = os.path.expanduser(pattern)
    return os.path.isabs(full) or ".." in Path(full).parts


def _is_inside(path: Path, project: Path) -> bool:
    return path.is_relative_to(project) and ".git" not in path.relative_to(project).parts


def _visible(folder: str) -> list[os.DirEntry[str]]:
    try:
        return [child for child in os.scandir(folder) if not child.name.startswith(".")]
    except OSError:
        return []


def _walk(folder: str, name: str) -> Iterator[_Named]:
    for child in _visible(folder):
        if child.is_dir(follow_symlinks=False):
            yield from _walk(child.path, f"{name}/{child.name}")
        elif child.name.lower().endswith(".md") and child.is_file(follow_symlinks=False):
            yield f"{name}/{child.name}", child.path


def _glob(path: str, parts: tuple[str, ...], seen: set[tuple[str, int]]) -> Iterator[str]:
    """Unlike glob's, these wildcards enter no linked folder: two links to `.` would never end."""
    if (path, len(parts)) in seen:
        return
    seen.add((path, len(parts)))
    if not parts:
        if os.path.isfile(path):
            yield path
        return
    first, rest = parts[0], parts[1:]
    if first == "**":
        yield from _glob(path, rest, seen)
        for child in _visible(path):
            if child.is_dir(follow_symlinks=False):
                yield from _glob(child.path, parts, seen)
    elif set("*?[") & set(first):
        for child in _visible(path):
            if fnmatch(child.name, first) and (not rest or child.is_dir(follow_symlinks=False)):
                yield from _glob(child.path, rest, seen)
    else:
        yield from _glob(os.path.join(path, first), rest, seen)
