"""Which markdown files make up a project's memory."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from daybook.common import paths
from daybook.store.project import NAME
from daybook.store.store import Store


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


def shown(store: Store, name: str) -> str:
    """A source's path for people: relative to the project, unless the store lies elsewhere."""
    if store.in_project or not name.startswith(f"{NAME}/"):
        return name
    return paths.portable(str(store.root / name.removeprefix(f"{NAME}/")), store.project.folder)


def _visible(folder: str) -> list[os.DirEntry[str]]:
    try:
        return [child for child in os.scandir(folder) if not child.name.startswith(".")]
    except OSError:
        return []


def _glob(path: str, parts: tuple[str, ...], seen: set[tuple[str, int]]) -> Iterator[str]:
    """Like glob, but a wildcard never enters a linked folder: two links to `.` would keep glob busy for ever."""
    if (path, len(parts)) in seen:
        return
    seen.add((path, len(parts)))
    if not parts:
        yield from [path] * os.path.isfile(path)
    elif not set("*?[") & set(parts[0]):
        yield from _glob(os.path.join(path, parts[0]), parts[1:], seen)
    else:
        if deep := parts[0] == "**":
            yield from _glob(path, parts[1:] or ("*",), seen if parts[1:] else set())
        for child in _visible(path):
            if fnmatch(child.name, parts[0]) and (
                child.is_dir(follow_symlinks=False) or (len(parts) == 1 and not deep)
            ):
                yield from _glob(child.path, parts if deep else parts[1:], seen)


def matching(store: Store, pattern: str) -> Iterator[str]:
    return _glob(str(store.project.folder), Path(os.path.expanduser(pattern)).parts[:40], set())


def _walk(folder: str, name: str) -> Iterator[tuple[str, str]]:
    for child in _visible(folder):
        if child.is_dir(follow_symlinks=False):
            yield from _walk(child.path, f"{name}/{child.name}")
        elif child.name.lower().endswith(".md") and child.is_file(follow_symlinks=False):
            yield f"{name}/{child.name}", child.path


def _candidates(store: Store) -> Iterator[tuple[str, str]]:
    root = store.folder.path("")
    for name in ("memory", "wings"):
        if not (root / name).is_symlink():
            yield from _walk(str(root / name), f"{NAME}/{name}")
    for name in ("PROJECT.md", "USER.md"):
        if not (root / name).is_symlink():
            yield f"{NAME}/{name}", str(root / name)
    if not (store.project.folder / "memory").is_symlink() and store.project.folder != root:
        yield from _walk(str(store.project.folder / "memory"), "memory")

    # Only the user's own settings may reach outside the project.
    free = store.settings.sources if store.config.origins["sources"] != "project" else []
    for pattern in ("MEMORY.md", "agents/*/memory.md", *store.settings.sources):
        full = os.path.expanduser(pattern)
        if pattern not in free and (os.path.isabs(full) or ".." in Path(full).parts):
            problem = f"sources: ignored {pattern!r}, because a project's file cannot name files outside the project"
            if problem not in store.config.problems:
                store.config.problems.append(problem)
            continue
        for found in matching(store, pattern):
            path = Path(found).resolve()
            inside = (
                path.is_relative_to(store.project.folder)
                and ".git" not in path.relative_to(store.project.folder).parts
            )
            if path.suffix.lower() in (".md", ".markdown", ".mdx", ".txt") and (
                inside or pattern in free
            ):
                yield paths.portable(str(path), store.project.folder), str(path)


def discover(store: Store) -> dict[str, Source]:
    found = {}
    for name, path in _candidates(store):
        try:
            info = os.stat(path)
        except OSError:
            continue
        if not name.isascii():  # one spelling in every locale, and never an undecodable one
            name = os.fsencode(name).decode(errors="replace")
        # The change time also catches an edit that kept the size and put the modification time back.
        found[name] = Source(name, path, f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}")
    return found
