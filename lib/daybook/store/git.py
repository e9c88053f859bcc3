"""Facts about a repository, read from its files because git is slow to start."""

import hashlib
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from daybook.store import git_index
from daybook.store.git_index import Tracked

_SHORT_HASH = 7
_TIMEOUT = 5  # seconds
_REFTABLE_HEAD = "refs/heads/.invalid"  # only git itself can read that format

# The user's own settings, such as the safe.directory that a container passes in.
_SETTINGS_VARIABLES = r"GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)"


class Head(NamedTuple):
    branch: str = ""
    commit: str = ""


def text_of(path: Path) -> str:
    """One of git's own small files. A missing one is empty."""
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""


def is_foreign(path: Path) -> bool:
    """Whether another user owns it. Windows does not say."""
    return os.name != "nt" and path.exists() and path.stat().st_uid != os.geteuid()


def _is_passed_on(variable: str) -> bool:
    """Others of git's could aim a command at another repository."""
    return not variable.startswith("GIT_") or bool(re.fullmatch(_SETTINGS_VARIABLES, variable))


class Repository(NamedTuple):
    worktree: Path
    git_dir: Path
    common_dir: Path

    @property
    def main(self) -> Path:
        """The main worktree. A bare repository has none, so its worktrees meet in its folder."""
        if twin := self._twin_in_main_worktree():
            return twin
        if self.git_dir == self.common_dir:
            return self.worktree
        if self.common_dir.name in (".git", ".bare"):
            return self.common_dir.parent
        return _worktree_of(self.common_dir) or self.common_dir

    def _twin_in_main_worktree(self) -> Path | None:
        """Each worktree clones its submodules again, into `.git/worktrees/NAME/modules/`."""
        for folder in self.common_dir.parents:
            if folder.parent.name == "worktrees" and (folder / "commondir").exists():
                return _worktree_of(folder.parent.parent / self.common_dir.relative_to(folder))
        return None

    @property
    def hides_main(self) -> bool:
        """Whether git has no record of this main worktree, as after `--separate-git-dir`."""
        is_apart = self.git_dir == self.common_dir and self.git_dir.parent != self.worktree
        return is_apart and _worktree_of(self.common_dir) != self.worktree

    def head(self) -> Head:
        head = text_of(self.git_dir / "HEAD")
        if not head.startswith("ref: "):
            return Head("", head[:_SHORT_HASH])
        ref = head.removeprefix("ref: ")
        if ref == _REFTABLE_HEAD:
            branch = self.ask("branch", "--show-current") or ""
            commit = self.ask("rev-parse", "HEAD") or ""
        else:
            branch = ref.removeprefix("refs/heads/")
            commit = text_of(self.common_dir / ref) or self._packed(ref)
        return Head(branch, commit[:_SHORT_HASH])

    def _packed(self, ref: str) -> str:
        lines = text_of(self.common_dir / "packed-refs").splitlines()
        return next((line for line in lines if line.endswith(f" {ref}")), "")

    def tracks(self, name: str) -> bool:
        """Whether this file, or anything in this folder, is tracked or staged.

        If git cannot say, it is.
        """
        tracked = self._tracked_near(name)
        return tracked is None or tracked.lists(name) or tracked.covers(name)

    def lists(self, name: str) -> bool:
        """The same, but only if that is certain."""
        tracked = self._tracked_near(name)
        return tracked is not None and tracked.lists(name)

    def _tracked_near(self, name: str) -> Tracked | None:
        try:
            info = os.stat(f"{self.git_dir}/index")
        except FileNotFoundError:
            return Tracked([])
        return _tracked(self, name.partition("/")[0], (info.st_ino, info.st_size, info.st_ctime_ns))

    def has_lately_stored(self, data: bytes) -> bool:
        """Whether these bytes were staged, stashed or committed since git last packed."""
        objects = self.common_dir / "objects"
        return any((objects / name[:2] / name[2:]).exists() for name in blob_names(data))

    def refusals(self) -> list[str]:
        """Why git will not answer, if that is for the owner. Only the user may overrule it."""
        if not any(map(is_foreign, (self.worktree, self.git_dir))):
            return []
        import shlex  # most hooks do without these
        import shutil

        if not shutil.which("git") or self.ask("rev-parse", "--git-dir") is not None:
            return []
        problem = (
            f"git refuses {self.worktree}, which another user owns, so its history is not used"
        )
        allow = f"git config --global --add safe.directory {shlex.quote(str(self.worktree))}"
        return [f"{problem}. If you trust it, run `{allow}`"]

    def ask(self, *arguments: str, given: str = "") -> str | None:
        """What git prints, or None if it fails."""
        import subprocess  # slow to import, and most hooks never get here

        env = {key: value for key, value in os.environ.items() if _is_passed_on(key)}
        settings = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false"]
        command = ["git", "--no-optional-locks", *settings, "-C", str(self.worktree), *arguments]
        try:
            done = subprocess.run(
                command,
                env=env,
                input=os.fsencode(given),
                capture_output=True,
                check=True,
                timeout=_TIMEOUT,
            )
        except (OSError, subprocess.SubprocessError):
            return None
        return os.fsdecode(done.stdout).strip()


def blob_names(data: bytes) -> tuple[str, str]:
    """What git calls a file with these bytes, under each of its two hashes."""
    blob = b"blob %d\0%b" % (len(data), data)
    return hashlib.sha1(blob).hexdigest(), hashlib.sha256(blob).hexdigest()


@lru_cache(maxsize=16)
def _tracked(repository: Repository, top: str, version: tuple[int, ...]) -> Tracked | None:
    """The paths under one name at the top of the worktree. `version` keeps the cache fresh."""
    index = (repository.git_dir / "index").read_bytes()
    is_split = any(repository.git_dir.glob("sharedindex.*"))
    if git_index.spells_out_paths(index) and not is_split:
        return Tracked(git_index.paths_starting(index, top))
    listed = repository.ask("ls-files", "-z", "--", f":(icase,literal){top}")
    return None if listed is None else Tracked(listed.split("\0"))


def main_note(common_dir: Path) -> Path:
    """Our own record of a main worktree that git has none of."""
    return common_dir / "daybook/main-worktree"


def _worktree_of(git_dir: Path) -> Path | None:
    """The main worktree of a git folder that lies apart from it, as a submodule's does."""
    settings = text_of(git_dir / "config.worktree") + "\n" + text_of(git_dir / "config")
    found = re.search(r'^\s*worktree = "?(.+?)"?$', settings, re.MULTILINE)
    stated = found[1] if found else text_of(main_note(git_dir))
    repository = at((git_dir / stated).resolve()) if stated else None
    return repository.worktree if repository and repository.git_dir == git_dir else None


def at(folder: Path) -> Repository | None:
    """The repository whose worktree is exactly this folder."""
    git_dir = folder / ".git"
    if git_dir.is_file():
        git_dir = (folder / text_of(git_dir).removeprefix("gitdir:").strip()).resolve()
    if not (git_dir / "HEAD").exists():
        return None
    if common := text_of(git_dir / "commondir"):
        return Repository(folder, git_dir, (git_dir / common).resolve())
    return Repository(folder, git_dir, git_dir)


def around(path: Path) -> Repository | None:
    """The nearest repository above a path."""
    return next(filter(None, map(at, path.parents)), None)


class Place(NamedTuple):
    """A folder as git sees it. Names are relative to the folder."""

    repository: Repository
    prefix: str  # from the top of the worktree, with a `/` after each part

    def tracks(self, name: str) -> bool:
        return self.repository.tracks(self.prefix + name)

    def names(self, *arguments: str) -> list[str] | None:
        """What a git command lists for the files in this folder, or None if it fails."""
        only_here = f":(literal){self.prefix or '.'}"
        listed = self.repository.ask(*arguments, "-z", "--", only_here)
        if listed is None:
            return None
        paths = (path.lstrip("\n") for path in listed.split("\0"))
        return [path.removeprefix(self.prefix) for path in paths if path]


def place(folder: Path) -> Place | None:
    """Where a folder lies in the nearest repository."""
    repository = at(folder) or around(folder)
    if not repository:
        return None
    parts = folder.relative_to(repository.worktree).parts
    return Place(repository, "".join(f"{part}/" for part in parts))
