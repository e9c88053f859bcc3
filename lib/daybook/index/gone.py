"""Which of the files and symbols that a text names were in this checkout, and no longer are.

Git is asked about a name once. After that, a look at the file that had it is enough. The quick
prompt hook uses this, so git is imported only for a question.
"""

import json
import os
import re
import time
from contextlib import suppress
from typing import TYPE_CHECKING
from zlib import crc32

from daybook.common import limits
from daybook.store import layout

if TYPE_CHECKING:
    from daybook.store.store import Store

NOTED = "names-*.json"  # in the index's folder, one for each worktree
_NAME = r"(?<![\w~/.:@*-])(?:--?)?[\w.@][\w.@+/-]*\w(?![\w*/])"
# Else it is a word, unless it is in backticks.
_IS_CODE = r".*(?:\w[./_]\w\w|[a-z][A-Z]).*|--\w.+|[A-Z]\w{3,}file"
_SHORTEST = 4  # characters
_MOST = 6  # names of one text
_PATIENCE = 0.4  # seconds, for all questions to git
_REMEMBERED = 2000
_OURS = ":(exclude).memsearch"  # what a team shares names things too
# What is noted of a name that no file has. Else it is the path of one that has it.
_GONE = "/gone"
_FILE_GONE = "/gone file"
_NEVER = "/never "  # and the day of the question


def names_in(text: str) -> list[str]:
    quoted = set(re.findall(r"`(\w+)(?:\(\))?`", text))
    found = (name for name in re.findall(_NAME, text) if len(name) >= _SHORTEST)
    names = (name for name in found if name in quoted or re.fullmatch(_IS_CODE, name))
    return list(dict.fromkeys(name.removeprefix("./") for name in names if ".." not in name))[
        :_MOST
    ]


class Checkout:
    def __init__(self, folder: str, index_dir: str) -> None:
        self._folder = folder
        self._file = os.path.join(index_dir, NOTED.replace("*", _digest(folder)))
        self._known: dict[str, str] | None = None  # by digest, since a text may be forgotten
        self._patience = _PATIENCE
        self.watched: set[str] = set()  # the files on which its answers rest

    def remark(self, text: str) -> str:
        """What is to be said beside a text. Most often nothing."""
        gone = self.gone(text)
        return f"gone from this checkout: {', '.join(gone)}" if gone else ""

    def gone(self, text: str) -> list[str]:
        names = names_in(text)
        if not names:
            return []
        known = self._load()
        before = dict(known)
        for name in names:
            known[_digest(name)] = self._state(name, known.get(_digest(name), ""))
        if known != before:
            self._save(known)
        return [name for name in names if known[_digest(name)].startswith(_GONE)]

    def _state(self, name: str, noted: str) -> str:
        """One that has gone is looked for each time, since a checkout can bring it back."""
        for path in (name, noted):
            if path and not path.startswith("/") and self._has(path, name):
                return path
        never = _NEVER + time.strftime("%Y-%m-%d")
        if noted == never:
            return noted
        was_a_file = noted == _FILE_GONE or f"/{noted}".endswith(f"/{name}")
        listed = self._ask("ls-files", "-z", "-co", "--exclude-standard", "--", *_globs(name))
        if listed is None:  # with no git or no time, only a whole path can be told to have gone
            return _FILE_GONE if noted in (name, _FILE_GONE) else ""
        if holder := next((path for path in listed if self._has(path, name)), ""):
            return holder
        # Other files may well go on naming one that was deleted.
        if listed or was_a_file or self._was_changed("--", *_globs(name)):
            return _FILE_GONE
        if holders := self._grep("--untracked", "-e", name):
            return holders[0]
        if self._patience <= 0:  # nothing is known, and asking again would take as long
            return never
        was_seen = bool(noted) and not noted.startswith(_NEVER)
        return _GONE if was_seen or self._was_changed(f"-S{name}", "--", ".", _OURS) else never

    def _has(self, path: str, name: str) -> bool:
        whole = os.path.join(self._folder, path)
        if f"/{path}".endswith(f"/{name}"):
            self.watched.add(whole)
            return os.path.lexists(whole)
        if not os.path.isfile(whole):
            return False
        self.watched.add(whole)
        with suppress(OSError), open(whole, "rb") as file:
            word = rb"(?<!\w)" + re.escape(name.encode(errors="replace")) + rb"(?!\w)"
            return f"/{name}/" in f"/{path}" or bool(re.search(word, file.read(limits.NOTE_BYTES)))
        return False

    def _was_changed(self, *what: str) -> bool:
        return bool(self._ask("log", "-1", "-z", "--format=%h", "HEAD", *what))

    def _grep(self, *what: str) -> list[str]:
        return self._ask("grep", "-zlIFw", *what, "--", ".", _OURS) or []

    def _ask(self, *arguments: str) -> list[str] | None:
        from pathlib import Path  # a name that is where it was does without these

        from daybook import git

        if self._patience <= 0:
            return None
        repository = git.around(Path(self._folder, "any file"))
        if not repository:
            return None
        self.watched.update(map(str, repository.moving_files))
        start = time.monotonic()
        printed = git.ask(Path(self._folder), *arguments, timeout=self._patience)
        self._patience -= time.monotonic() - start
        return None if printed is None else list(filter(None, printed.split("\0")))

    def _load(self) -> dict[str, str]:
        if self._known is None:
            self._known = {}
            with suppress(OSError, ValueError, AttributeError), open(self._file, "rb") as file:
                self._known = {key: str(value) for key, value in json.load(file).items()}
        return self._known

    def _save(self, known: dict[str, str]) -> None:
        from pathlib import Path  # as above

        from daybook.common import records

        if not os.path.isdir(os.path.dirname(os.path.dirname(self._file))):
            return  # looking makes no store
        with suppress(OSError):
            records.write_table(Path(self._file), dict(list(known.items())[-_REMEMBERED:]))


def checkout_of(store: "Store") -> Checkout:
    return Checkout(str(store.project.worktree), str(store.root / layout.INDEX))


def _digest(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


def _globs(name: str) -> list[str]:
    return [f":(glob)**/{name}", f":(glob)**/{name}/**"]
