"""A git repository of our own inside the store, apart from the project's and the user's git."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from daybook.common import files
from daybook.common.text import one_line
from daybook.errors import DaybookError, UsageError
from daybook.git import is_foreign

BY_HAND = "Edit by hand"  # the message for changes that daybook found and did not make
_SHORT_HASH = 7
_ERROR_LENGTH = 300
_DATA = rb"(?m)^(blob\nmark :\d+\n)?data (\d+)\n"  # in an export, before a file or a message
_PRIVATE_UMASK = 0o077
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

# All that `git init` writes to a repository's settings. None of them names a program.
_AS_MADE = (
    r"\[(core|extensions)\]|(repositoryformatversion|filemode|bare|logallrefupdates|symlinks"
    r"|ignorecase|precomposeunicode|objectformat|refstorage) = \w+|"
)


class Revision(NamedTuple):
    commit: str
    date: str
    message: str

    def is_named(self, name: str) -> bool:
        return self.commit.startswith(name[:_SHORT_HASH])


def _environment(worktree: Path, git_dir: Path) -> dict[str, str]:
    """Variables that a git hook passed down would else aim a command at another repository."""
    return {
        "GIT_DIR": str(git_dir),
        "GIT_COMMON_DIR": str(git_dir),
        "GIT_WORK_TREE": str(worktree),
        "GIT_INDEX_FILE": str(git_dir / "index"),
        "GIT_OBJECT_DIRECTORY": str(git_dir / "objects"),
        "GIT_ALTERNATE_OBJECT_DIRECTORIES": "",
        "GIT_NAMESPACE": "",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_COUNT": "0",
        "GIT_CONFIG_PARAMETERS": "",
    }


class History:
    """Callers that change it hold the store's write lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.git_dir = folder / ".git"

    @property
    def exists(self) -> bool:
        return (self.git_dir / "HEAD").is_file() and not self.git_dir.is_symlink()

    def _check_owner(self) -> None:
        """Git's own check of the owner (safe.directory) does not cover a repository named to it.

        So that it works in a container, another user's is used while it is as daybook made it.
        """
        settings = self.git_dir / "config"
        if not any(map(is_foreign, (self.folder, self.git_dir, settings))):
            return
        for line in map(str.strip, files.read(settings).text.splitlines()):
            if not re.fullmatch(_AS_MADE, line):
                problem = f"another user owns {self.git_dir}, and its settings are not daybook's"
                fix = f"Take what was added out of {settings}, or make the folder yours"
                raise DaybookError(f"{problem}, so git could run their programs. {fix}")

    def _git(
        self, *arguments: str, git_dir: Path | None = None, given: BinaryIO | None = None
    ) -> str:
        if not shutil.which("git"):
            fix = "Install it: the history of notes and skills is kept in git"
            raise DaybookError(f"git is not on PATH. {fix}")
        self._check_owner()
        if self.exists:  # it can be empty, and then a move or a backup leaves it out
            files.make_dirs(self.git_dir / "refs")
        import git  # a heavy package, which fails to import where there is no git

        command = ["git"]
        for key, value in _SETTINGS.items():
            command += ["-c", f"{key}={value}"]
        try:
            output = git.Git(self.folder).execute(
                [*command, *arguments],
                istream=given,
                env=_environment(self.folder, git_dir or self.git_dir),
                umask=_PRIVATE_UMASK,
                strip_newline_in_stdout=False,
            )
        except git.GitCommandError as error:
            cause = one_line(error.stderr, _ERROR_LENGTH)
            raise DaybookError(f"git failed in {self.folder}: {cause}") from None
        return str(output)

    def _create(self) -> None:
        if os.path.lexists(self.git_dir):
            raise DaybookError(f"{self.git_dir} is not a repository that daybook made. Remove it")
        files.make_dirs(self.folder)
        # Made aside and then renamed, so that a crash cannot leave half a repository.
        draft = Path(tempfile.mkdtemp(".tmp", ".", self.folder.parent))
        self._git("init", "--quiet", "--template=", "--initial-branch=main", git_dir=draft)
        self._git("config", "--unset", "core.worktree", git_dir=draft)
        draft.rename(self.git_dir)

    def commit(self, message: str) -> bool:
        """Record the folder as it is. False if nothing had changed."""
        if not self.exists:
            self._create()
        for stale in [*self.git_dir.glob("*.lock"), *self.git_dir.glob("refs/heads/*.lock")]:
            stale.unlink(missing_ok=True)  # we hold the store's lock, so whoever left it is gone
        self._git("add", "--all", "--force", "--", ".", ":(exclude)*.tmp")
        if not self._git("diff", "--cached", "--name-only"):
            return False
        self._git("commit", "--quiet", "--message", message)
        return True

    def erase(self, name: str) -> None:
        """Remove a committed folder as if it had never been. Other commits may get new hashes."""
        others = self._export("--", ".", f":(exclude,literal){name}")
        self._git("rm", "-r", "--force", "--quiet", "--", f":(literal){name}")
        self._replace_commits(others)

    def rewrite(self, change: Callable[[str], str]) -> None:
        """Give every version of every file another text, with the same effect on hashes."""
        if not self.log():
            return
        old = self._export()
        parts, done = [], 0
        while header := re.compile(_DATA).search(old, done):
            end = header.end() + int(header[2])
            data = old[header.end() : end]
            if header[1]:
                data = change(data.decode(errors="surrogateescape")).encode(
                    errors="surrogateescape"
                )
            parts += [old[done : header.start(2)], b"%d\n" % len(data), data]
            done = end
        new = b"".join([*parts, old[done:]])
        if new != old:
            self._replace_commits(new)

    def _export(self, *paths: str) -> bytes:
        return self._git("fast-export", "--all", *paths).encode(errors="surrogateescape")

    def _replace_commits(self, stream: bytes) -> None:
        with tempfile.TemporaryFile() as commits:
            commits.write(stream)
            commits.seek(0)
            self._git("fast-import", "--force", "--quiet", given=commits)
        # Git's index would keep the old files alive.
        self._git("read-tree", "HEAD" if self.log() else "--empty")
        self._git("reflog", "expire", "--expire=now", "--all")
        self._git("gc", "--prune=now", "--quiet")

    def log(self, path: str = ".") -> list[Revision]:
        """Newest first."""
        if not self.exists:
            return []
        text = self._git("log", "--all", "--format=%h%x09%as%x09%s", "--", path)
        return [Revision(*line.split("\t", 2)) for line in text.splitlines()]

    def ever_held(self, text: str) -> bool:
        return self.exists and bool(self._git("log", "--all", "--format=%h", f"-S{text}"))

    def text(self, revision: str, path: str) -> str:
        """A file as it was, or nothing if it was not there."""
        if not revision.isalnum() or not any(item.is_named(revision) for item in self.log()):
            raise UsageError(f"there is no revision {revision!r}. Use one from the log")
        if not self._git("ls-tree", revision, "--", path):
            return ""
        return self._git("show", f"{revision}:{path}")


def diff(old: str, new: str, name: str) -> str:
    import difflib  # slow to import, and needed only here

    sides = old.splitlines(), new.splitlines()
    return "\n".join(difflib.unified_diff(*sides, f"a/{name}", f"b/{name}", lineterm=""))
