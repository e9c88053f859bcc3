"""Facts about the project's repository, read from its files because starting git costs a hook too much."""

import os
from pathlib import Path
from typing import NamedTuple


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
        """The main worktree. A bare repository has none, so its linked worktrees meet in its own folder."""
        if self.git_dir == self.common_dir:
            return self.worktree
        return self.common_dir.parent if self.common_dir.name in (".git", ".bare") else self.common_dir

    def head(self) -> tuple[str, str]:
        """The branch and the short commit. Either may be empty."""
        head = _text(self.git_dir / "HEAD")
        if not head.startswith("ref: "):
            return "", head[:7]
        ref = head[5:]
        if ref == "refs/heads/.invalid":  # the reftable format, which only git can read
            return self._ask("branch", "--show-current") or "", (self._ask("rev-parse", "HEAD") or "")[:7]
        commit = _text(self.common_dir / ref)
        if not commit:
            packed = _text(self.common_dir / "packed-refs").splitlines()
            commit = next((line for line in packed if line.endswith(f" {ref}")), "")
        return ref.removeprefix("refs/heads/"), commit[:7]

    def tracks(self, name: str) -> bool:
        """Whether git tracks this file or anything in this folder. When git cannot say, assume it does."""
        try:
            index = (self.git_dir / "index").read_bytes()
        except FileNotFoundError:
            return False
        # Versions 2 and 3 spell every path out, unless the index is split.
        spelled_out = index[4:8] in (b"\0\0\0\2", b"\0\0\0\3") and not any(self.git_dir.glob("sharedindex.*"))
        if spelled_out and os.fsencode(name.split("/")[0]).lower() not in index.lower():
            return False
        top = name.split("/")[0]
        path = top if (self.worktree / top / ".git").exists() else name  # a submodule is listed as one path
        return self._ask("ls-files", "--", f":(icase,literal){path}") != ""

    def _ask(self, *arguments: str) -> str | None:
        import subprocess

        env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        command = ["git", "-c", "core.fsmonitor=false", "-C", str(self.worktree), *arguments]
        try:
            return os.fsdecode(
                subprocess.run(command, env=env, capture_output=True, check=True, timeout=5).stdout
            ).strip()
        except (OSError, subprocess.SubprocessError):
            return None


def at(folder: Path) -> Repository | None:
    """The repository whose worktree is exactly this folder."""
    git_dir = folder / ".git"
    if git_dir.is_file():
        git_dir = (folder / _text(git_dir).removeprefix("gitdir:").strip()).resolve()
    if not (git_dir / "HEAD").exists():
        return None
    common = _text(git_dir / "commondir")
    return Repository(folder, git_dir, (git_dir / common).resolve() if common else git_dir)
