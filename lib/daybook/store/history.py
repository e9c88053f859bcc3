"""A git repository of our own inside the store, sealed off from the project's and from the user's git settings."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from daybook.common import files
from daybook.common.text import one_line
from daybook.errors import DaybookError, UsageError

_SETTINGS = {
    "user.name": "daybook",
    "user.email": "daybook@localhost",
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.autocrlf": "false",
    "core.excludesFile": os.devnull,
    "commit.gpgSign": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}


class Revision(NamedTuple):
    commit: str
    date: str
    message: str


class History:
    """Callers that change it hold the store's write lock."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.git_dir = folder, folder / ".git"

    @property
    def exists(self) -> bool:
        return (self.git_dir / "HEAD").is_file() and not self.git_dir.is_symlink()

    def _git(self, *arguments: str, git_dir: Path | None = None) -> str:
        if not shutil.which("git"):
            raise DaybookError(
                "git is not on PATH. Install it: the history of notes and skills is kept in git"
            )
        import git

        # Variables such as GIT_INDEX_FILE, inherited from a git hook, would aim a command at another repository.
        folder = git_dir or self.git_dir
        env = {
            "GIT_DIR": str(folder),
            "GIT_COMMON_DIR": str(folder),
            "GIT_WORK_TREE": str(self.folder),
        }
        env |= {
            "GIT_INDEX_FILE": str(folder / "index"),
            "GIT_OBJECT_DIRECTORY": str(folder / "objects"),
        }
        env |= {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "0",
        }
        env |= {
            "GIT_CONFIG_PARAMETERS": "",
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": "",
            "GIT_NAMESPACE": "",
        }
        options = [word for key, value in _SETTINGS.items() for word in ("-c", f"{key}={value}")]
        runner = git.Git(self.folder)
        try:
            return str(
                runner.execute(
                    ["git", *options, *arguments],
                    env=env,
                    umask=0o077,
                    strip_newline_in_stdout=False,
                )
            )
        except git.GitCommandError as error:
            raise DaybookError(
                f"git failed in {self.folder}: {one_line(error.stderr, 300)}"
            ) from None

    def commit(self, message: str) -> bool:
        """Record the folder as it is. False if nothing had changed."""
        files.make_dirs(self.folder)
        if not self.exists:
            if self.git_dir.exists() or self.git_dir.is_symlink():
                raise DaybookError(
                    f"{self.git_dir} is not a repository that daybook made. Remove it"
                )
            # Made aside and then renamed, so that a crash cannot leave half a repository.
            draft = Path(tempfile.mkdtemp(".tmp", ".", self.folder.parent))
            self._git("init", "--quiet", "--template=", "--initial-branch=main", git_dir=draft)
            self._git("config", "--unset", "core.worktree", git_dir=draft)
            draft.rename(self.git_dir)
        for stale in [*self.git_dir.glob("*.lock"), *self.git_dir.glob("refs/heads/*.lock")]:
            stale.unlink(missing_ok=True)  # we hold the store's lock, so whoever left it is gone
        self._git("add", "--all", "--force", "--", ".", ":(exclude)*.tmp")
        if not self._git("diff", "--cached", "--name-only"):
            return False
        self._git("commit", "--quiet", "--message", message)
        return True

    def log(self, path: str = ".") -> list[Revision]:
        """Newest first."""
        if not self.exists:
            return []
        text = self._git("log", "--all", "--format=%h%x09%as%x09%s", "--", path)
        return [Revision(*line.split("\t", 2)) for line in text.splitlines()]

    def ever_held(self, text: str) -> bool:
        return bool(self._git("log", "--all", "--format=%h", f"-S{text}"))

    def text(self, revision: str, path: str) -> str:
        """A file as it was, or nothing if it was not there."""
        if (
            not any(item.commit.startswith(revision[:7]) for item in self.log())
            or not revision.isalnum()
        ):
            raise UsageError(f"there is no revision {revision!r}. Use one from the log")
        return (
            self._git("show", f"{revision}:{path}")
            if self._git("ls-tree", revision, "--", path)
            else ""
        )


def diff(old: str, new: str, name: str) -> str:
    import difflib

    return "\n".join(
        difflib.unified_diff(
            old.splitlines(), new.splitlines(), f"a/{name}", f"b/{name}", lineterm=""
        )
    )
