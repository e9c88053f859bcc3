"""What git sees of the store: nothing, or with `share` the journals and notes."""

from contextlib import suppress

from daybook.common import files
from daybook.store.author import Author
from daybook.store.folder import Folder
from daybook.store.project import NAME, Project
from daybook.store.trust import Trust

_SHARED_MARK = "state/shared"
_SIGNATURE = "# Kept by daybook"
_FORMAT_1_SIGNATURE = "# Written by daybook"
_SHARED_NAMES = (
    ".gitignore",
    ".gitattributes",
    "config.toml",
    "forgotten.md",
    "memory/",
    "wings/",
    "PROJECT.md",
)
_PRIVATE_NAMES = (
    "index/",
    "state/",
    "transcripts/",
    "proposals/",
    "notes-history/",
    "skill-candidates/",
    "USER.md",
)
_HIDE_ALL = [
    f"{_SIGNATURE}. `daybook config set share true` lets git see the journals and notes.",
    "*",
]
_SHOW_SHARED = [
    f"{_SIGNATURE}: journals and notes are shared, and the rest stays on this machine.",
    "/*",
    *(f"!/{name}" for name in _SHARED_NAMES),
    "*.tmp",
]
# For a store that another tool made: git goes on seeing what it saw, and none of what we add.
_HIDE_OURS = [
    f"{_SIGNATURE}: its own files stay out of git.",
    "/.gitignore",
    "*.tmp",
    *(f"/{name}" for name in _PRIVATE_NAMES),
]


class Sharing:
    def __init__(self, project: Project, folder: Folder, trust: Trust, author: Author) -> None:
        self._project = project
        self._folder = folder
        self._trust = trust
        self._author = author

    def hide(self) -> None:
        """Keep what is private from git, before anything is put in the store."""
        if not self._folder.has(".gitignore"):
            is_adopted = self._folder.has("memory") and not self._folder.has("state/format")
            self._write_ignores(_HIDE_OURS if is_adopted else _HIDE_ALL)
        elif not self._is_signed(_SIGNATURE):
            self._exclude_private_files()

    def is_of_format_1(self) -> bool:
        return self._is_signed(_FORMAT_1_SIGNATURE)

    def _is_signed(self, signature: str) -> bool:
        path = self._folder.root / ".gitignore"
        return path.is_file() and path.read_bytes().startswith(signature.encode())

    def _write_ignores(self, lines: list[str]) -> None:
        self._folder.write(".gitignore", "".join(f"{line}\n" for line in lines).encode())

    def _exclude_private_files(self) -> None:
        repository = self._project.repository
        if not repository or self._folder.root != self._project.folder / NAME:
            return
        exclude = repository.common_dir / "info/exclude"
        with suppress(OSError):
            known = files.read(exclude).text.split("\n")
            wanted = [f"/{NAME}/{name}" for name in _PRIVATE_NAMES]
            if missing := [line for line in wanted if line not in known]:
                files.append_lines(exclude, missing)

    def follow(self, share: bool) -> None:
        """Bring the files in line with the setting. A stranger's file cannot turn it on."""
        if share == self._folder.has(_SHARED_MARK) or not self._trust.granted:
            return
        if share:
            self._start()
        else:
            self._write_ignores(_HIDE_ALL)
            self._folder.remove(_SHARED_MARK)

    def _start(self) -> None:
        self._trust.claim_store()
        root, repository = self._folder.root, self._project.repository
        for path in [*root.glob("memory/????-??-??.md"), *root.glob("wings/*/memory.md")]:
            old = path.relative_to(root).as_posix()
            new = old.removesuffix(".md") + self._author.suffix
            is_tracked = repository and repository.tracks(f"{NAME}/{old}")
            if not is_tracked and not self._folder.has(new):
                self._folder.rename(old, new)
        self._write_ignores(_SHOW_SHARED)
        self._folder.write(".gitattributes", b"forgotten.md merge=union\n")
        self._folder.write(_SHARED_MARK, b"")
