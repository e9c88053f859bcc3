"""Finding a project's store, and the one way to reach a file inside it."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from daybook.errors import BusyError, DaybookError, UsageError
from daybook.store import files, git, mirror, paths
from daybook.store.config import Config

NAME = ".memsearch"
FORMAT = 1
_WORKSPACE = f"{NAME}/state/workspace"  # marks a project of its own inside a repository
_PRIVATE = "# Written by daybook. `daybook config set share true` lets git see the journals and notes.\n*\n"
_SHARED = (
    "# Written by daybook: journals and notes are shared, and the rest stays on this machine.\n"
    "/*\n!/.gitignore\n!/.gitattributes\n!/config.toml\n!/forgotten.md\n!/memory/\n!/wings/\n!/PROJECT.md\n*.tmp\n"
)
_NEVER_SHARED = ("index/", "state/", "transcripts/", "proposals/", "notes-history/", "skill-candidates/", "USER.md")
# For a store that another tool made: git goes on seeing what it saw, and none of what we add.
_ADOPTED = (
    "# Written by daybook: its own files stay out of git.\n/.gitignore\n*.tmp\n/" + "\n/".join(_NEVER_SHARED) + "\n"
)


def _is_tracked(path: Path) -> bool:
    around = next(filter(None, map(git.at, path.parents)), None)
    return bool(around and around.tracks(path.relative_to(around.worktree).as_posix()))


def _locate(start: Path) -> tuple[Path, git.Repository | None]:
    home = Path.home().resolve()
    nearest = None
    for folder in (start, *start.parents):
        if folder == home:  # a dotfiles repository there must not join every project below it
            break
        repository = git.at(folder)
        if (folder / _WORKSPACE).exists() and not _is_tracked(folder / _WORKSPACE):
            return folder, repository
        if repository:
            return repository.main, repository
        if nearest is None and (folder / NAME / "memory").is_dir():
            nearest = folder
    return nearest or start, None


def check_wing(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise UsageError(f"{name!r} is not a wing name. Use up to 64 letters, digits, '_', '-' or '.'")
    return name


class Store:
    """One project's memory. Making one writes nothing."""

    def __init__(self, start: Path | str | None = None, *, workspace: bool = False) -> None:
        """`workspace` makes `start` a project of its own even inside a repository, as an OpenClaw agent needs."""
        start = Path(start or Path.cwd()).expanduser().resolve()
        if not start.is_dir():
            raise UsageError(f"the project folder {start} does not exist")
        self.project, self.repository = (start, git.at(start)) if workspace else _locate(start)
        self.worktree = self.repository.worktree if self.repository else self.project
        self.workspace = workspace
        self.wait = 20.0  # seconds that another writer may keep us waiting
        self.config = Config(self.project)
        chosen = self.config["dir"] or os.environ.get("MEMSEARCH_DIR")
        self.in_project = not chosen and self.project != Path.home().resolve()
        if self.in_project:
            self.root = self.project / NAME
        else:  # ~/.memsearch is MemSearch's own folder, so work started in the home folder is kept elsewhere
            self.root = (self.project / Path(chosen or paths.data_dir() / "home").expanduser()).resolve()
        if self.root.is_symlink() and not self.trusted:
            self.config.problems.append(f"{self.root} is a link that came with the repository. See `daybook trust`")
        elif not (self.root / "config.toml").is_symlink():
            self.config.add_project(self.root / "config.toml")

    def path(self, name: str) -> Path:
        """A path inside the store. Links are refused: a cloned one could lead a read or a write anywhere."""
        path = self.root
        if path.is_symlink() and not self.trusted:
            raise DaybookError(f"{path} is a link that came with the repository. Remove it, or run `daybook trust`")
        for part in name.split("/"):
            path = path / part
            if part == ".." or "\\" in part or path.is_symlink():
                raise DaybookError(f"{path} is a link or leaves the store, so daybook will not use it. Remove it")
        return path

    def write(self, name: str, data: bytes) -> None:
        files.write(self.path(name), data)
        self.keep(name)

    def append(self, name: str, lines: list[str]) -> None:
        files.append_lines(self.path(name), lines)
        self.keep(name)

    def remove(self, name: str) -> None:
        self.path(name).unlink(missing_ok=True)
        self.keep(name)

    def keep(self, name: str) -> None:
        """Where .git is read-only, as in Codex's sandbox, the next hook makes up for it."""
        if self.mirror:
            with suppress(OSError):
                # Restored from the mirror, a stranger's file would pass for the user's own.
                if name.endswith((".md", ".toml")) and not self.trusted and self.came_with_clone(f"{NAME}/{name}"):
                    (self.mirror / name).unlink(missing_ok=True)
                else:
                    mirror.keep(self.root / name, self.mirror / name)

    @cached_property
    def mirror(self) -> Path | None:
        if self.repository and self.in_project and not self.root.is_symlink():
            return self.repository.common_dir / "daybook/mirror"
        return None

    def keep_all(self, *, quick: bool = False) -> None:
        """Bring what was changed by hand to the mirror. It can wait for a time when nobody is writing."""
        if self.mirror and (self.root / "state/format").exists() and self.trusted:
            with suppress(BusyError, OSError), files.lock(self.path("state/lock"), wait=0):
                mirror.sync(self.root, self.mirror, quick=quick)

    def came_with_clone(self, name: str) -> bool:
        """Whether git delivered this path of the project, and the user has not vouched for it."""
        marks = ("trusted", "own-store") if name.partition("/")[0] == NAME else ("trusted",)
        if not self.repository or any((self.repository.common_dir / "daybook" / mark).exists() for mark in marks):
            return False
        return (git.at(self.project) or self.repository).tracks(name)

    @cached_property
    def trusted(self) -> bool:
        return not (self.in_project and self.came_with_clone(NAME))

    def trust(self, mark: str = "trusted") -> None:
        if self.repository:  # kept in .git, which no clone can deliver
            files.write(self.repository.common_dir / "daybook" / mark, b"")
        self.trusted = True

    @property
    def identity(self) -> str:
        """Random, and particular to this copy of the store."""
        return re.sub(r"[^0-9a-f]", "", files.read(self.path("state/id")).text)[:16]

    @cached_property
    def aside(self) -> Path:
        """Short-lived state, in the user's own folder: no clone can plant it, and it outlives a broken store."""
        return paths.data_dir() / "projects" / hashlib.sha256(os.fsencode(self.root)).hexdigest()[:16]

    @property
    def author(self) -> str:
        return str(self.config["author"] or os.environ.get("USER") or os.environ.get("USERNAME") or Path.home().name)

    @property
    def suffix(self) -> str:
        """The end of a file name that we write to. In a shared store it names the writer, so git never merges one."""
        if not self.config["share"]:
            return ".md"
        name = re.sub(r"[^\w-]+", "-", self.author.lower())[:32]
        return f".{name}-{self.identity[:6]}.md"

    def restore(self) -> bool:
        """Bring back a store that `git clean` removed. True if it did."""
        if not self.mirror or (self.root / "state/format").exists() or not (self.mirror / "state/format").exists():
            return False
        with files.lock(self.mirror.with_name("lock")):
            for name in sorted(mirror.inodes(self.mirror), key=lambda name: name == "state/format"):
                if not self.path(name).exists():
                    mirror.keep(self.mirror / name, self.path(name))
        self.config.add_project(self.path("config.toml"))
        return True

    def check_format(self) -> None:
        found = files.read(self.path("state/format")).text.strip()
        if found.isdecimal() and float(found) > FORMAT:
            raise DaybookError(f"{self.root} has format {found}, which is newer than this daybook. Upgrade daybook")

    def create(self) -> None:
        """Make the store's folder, hidden from git before anything is put in it."""
        if not self.path(".gitignore").exists():
            adopted = self.path("memory").exists() and not self.path("state/format").exists()
            self.write(".gitignore", (_ADOPTED if adopted else _PRIVATE).encode())
        elif (
            self.repository
            and self.mirror
            and not self.path(".gitignore").read_bytes().startswith(b"# Written by daybook")
        ):
            exclude = self.repository.common_dir / "info/exclude"
            with suppress(OSError):
                known = files.read(exclude).text.split("\n")
                if lines := [line for name in _NEVER_SHARED if (line := f"/{NAME}/{name}") not in known]:
                    files.append_lines(exclude, lines)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the store's write lock, with the store made ready."""
        self.restore()
        self.check_format()
        self.create()
        with files.lock(self.path("state/lock"), self.wait):
            if not self.path("state/format").exists():
                files.make_dirs(self.path("memory"))
                self.write("state/format", f"{FORMAT}\n".encode())
            if not self.identity:
                self.write("state/id", os.urandom(8).hex().encode())
            if self.workspace and self.in_project and not self.path("state/workspace").exists():
                self.write("state/workspace", b"")
            if self.config["share"] != self.path("state/shared").exists() and self.trusted:
                self._apply_share()
            yield

    def _apply_share(self) -> None:
        if not self.config["share"]:
            self.write(".gitignore", _PRIVATE.encode())
            self.remove("state/shared")
            return
        self.trust("own-store")  # once committed, the user's own store would look like a stranger's
        for path in [*self.root.glob("memory/????-??-??.md"), *self.root.glob("wings/*/memory.md")]:
            old = path.relative_to(self.root).as_posix()
            new = old.removesuffix(".md") + self.suffix
            if not self.path(new).exists() and not (self.repository and self.repository.tracks(f"{NAME}/{old}")):
                self.path(old).rename(self.path(new))
                self.keep(new)
                self.keep(old)
        self.write(".gitignore", _SHARED.encode())
        self.write(".gitattributes", b"forgotten.md merge=union\n")
        self.write("state/shared", b"")
