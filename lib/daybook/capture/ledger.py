"""state/captured/: how each turn was last written, so that hand edits and deletions are kept."""

import hashlib
from collections import defaultdict
from typing import NamedTuple

from daybook.store import bullets, journal, layout
from daybook.store.store import Store

VERSION = 3  # raise it when entries are made differently, and `import` will mend older ones
_LONGEST_LINE = 80  # bytes
_REWOUND = "rewound"


class Noted(NamedTuple):
    day: str
    size: int
    digest: str
    version: int = VERSION
    rewound: bool = False

    def covers(self, size: int) -> bool:
        """Whether a turn of this size has nothing to add to what was written."""
        return self.version >= VERSION and size <= self.size


def _hash(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(bullets.without_summary(lines)).encode()).hexdigest()[:8]


def digest(markdown: str) -> str:
    """Of an entry's heading and text. Its anchor and a model's summary are ours to change."""
    return _hash(journal.without_anchor(markdown).split("\n"))


def is_as_written(markdown: str, line: Noted) -> bool:
    with_anchor = _hash(markdown.split("\n"))  # as version 1 took it
    return line.digest in (digest(markdown), with_anchor)


class Ledger:
    """Whoever writes holds the store's lock."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._files: dict[str, bytes] = {}
        self._noted: dict[str, Noted] = {}

    def get(self, entry_id: str) -> Noted | None:
        if entry_id in self._noted:
            return self._noted[entry_id]
        name = _file(entry_id)
        if name not in self._files:
            path = self._store.folder.path(name)
            self._files[name] = path.read_bytes() if path.exists() else b""
        _, found, rest = self._files[name].rpartition(f"{entry_id} ".encode())
        return _parse(rest[:_LONGEST_LINE].partition(b"\n")[0]) if found else None

    def days(self) -> dict[str, str]:
        """Of every entry that was ever written."""
        folder = self._store.folder
        texts = (folder.path(name).read_bytes() for name in folder.names(layout.LEDGER))
        lines = (
            line.split() for text in texts for line in text.decode(errors="replace").split("\n")
        )
        return {fields[0]: fields[1] for fields in lines if fields[1:] and fields[0].isalnum()}

    def note(self, entry_id: str, line: Noted) -> None:
        self._noted[entry_id] = line

    def note_change(self, entry_id: str, before: str, after: str) -> None:
        """We have changed an entry's markdown, which does not make it one that a person edited."""
        line = self.get(entry_id)
        if line and is_as_written(before, line):
            self.note(entry_id, line._replace(digest=digest(after)))

    def write(self) -> None:
        by_file = defaultdict(list)
        for entry_id, line in self._noted.items():
            fields = [entry_id, line.day, str(line.size), line.digest, str(line.version)]
            if line.rewound:
                fields.append(_REWOUND)
            by_file[_file(entry_id)].append(" ".join(fields))
        for name, lines in by_file.items():
            self._store.folder.append(name, lines)


def _file(entry_id: str) -> str:
    return f"{layout.LEDGER}/{entry_id[0]}"


def _parse(text: bytes) -> Noted | None:
    match text.decode(errors="replace").split():
        case [day, size, written] if size.isdecimal():
            return Noted(day, int(size), written, version=1)
        case [day, size, written, version, *marks] if size.isdecimal() and version.isdecimal():
            return Noted(day, int(size), written, int(version), _REWOUND in marks)
    return None
