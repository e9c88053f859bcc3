"""Facts about the project's repository, read from its files because git is slow to start."""

import os
from pathlib import Path
from typing import NamedTuple

_SHORT_HASH = 7
_TIMEOUT = 5  # seconds
_REFTABLE_HEAD = "refs/heads/.invalid"  # only git itself can read that format
_PLAIN_INDEX_VERSIONS = (b"\0\0\0\2", b"\0\0\0\3")


class Head(NamedTuple):
    branch: str = ""
    commit: str = ""


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""


class Repository(NamedTuple):
    worktree: Path
    git_dir: Path
    common_dir: Path

    @property
    def main(self) -> Path:
        """The main worktree. A bare repository has none, so its worktrees meet in its folder."""
        if self.git_dir == self.common_dir:
            return self.worktree
        if self.common_dir.name in (".git", ".bare"):
            return self.common_dir.parent
        return self.common_dir

    def head(self) -> Head:
        head = _text(self.git_dir / "HEAD")
        if not head.startswith("ref: "):
            return Head("", head[:_SHORT_HASH])
        ref = head.removeprefix("ref: ")
        if ref == _REFTABLE_HEAD:
            branch = self.ask("branch", "--show-current") or ""
            commit = self.ask("rev-parse", "HEAD") or ""
        else:
            branch = ref.removeprefix("refs/heads/")
            commit = _text(self.common_dir / ref) or self._packed(ref)
        return Head(branch, commit[:_SHORT_HASH])

    def _packed(self, ref: str) -> str:
        lines = _text(self.common_dir / "packed-refs").splitlines()
        return next((line for line in lines if line.endswith(f" {ref}")), "")

    def tracks(self, name: str) -> bool:
        """Whether git tracks this file or anything in this folder. If git cannot say, it does."""
        try:
            index = (self.git_dir / "index").read_bytes()
        except FileNotFoundError:
            return False
        top = name.partition("/")[0]
        if self._spells_out_paths(index) and os.fsencode(top).lower() not in index.lower():
            return False
        if (self.worktree / top / ".git").exists():  # a submodule is listed as one path
            name = top
        return self.ask("ls-files", "--", f":(icase,literal){name}") != ""

    def _spells_out_paths(self, index: bytes) -> bool:
        is_split = any(self.git_dir.glob("sharedindex.*"))
        return index[4:8] in _PLAIN_INDEX_VERSIONS and not is_split

    def ask(self, *arguments: str) -> str | None:
        """What git prints, or None if it fails."""
        import subprocess  # slow to import, and most hooks never get here

        env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        command = ["git", "-c", "core.fsmonitor=false", "-C", str(self.worktree), *arguments]
        try:
            done = subprocess.run(
                command, env=env, capture_output=True, check=True, timeout=_TIMEOUT
            )
        except (OSError, subprocess.SubprocessError):
            return None
        return os.fsdecode(done.stdout).strip()


def at(folder: Path) -> Repository | None:
    """The repository whose worktree is exactly this folder."""
    git_dir = folder / ".git"
    if git_dir.is_file():
        git_dir = (folder / _text(git_dir).removeprefix("gitdir:").strip()).resolve()
    if not (git_dir / "HEAD").exists():
        return None
    if common := _text(git_dir / "commondir"):
        return Repository(folder, git_dir, (git_dir / common).resolve())
    return Repository(folder, git_dir, git_dir)


def around(path: Path) -> Repository | None:
    """The nearest repository above a path."""
    return next(filter(None, map(at, path.parents)), None)
