"""Which conversations and branches each journal holds, so that most journals need not be opened.

It only saves time. The start hook keeps it outside the store, and other readers never write it.
"""

import os
from typing import NamedTuple

from daybook.common import budget, files, limits
from daybook.store import skim
from daybook.store.store import Store

_FILE = "contents.tsv"  # a line for each journal: its name, its signature and its marks
_COLUMNS = 3
_WORTH_WRITING = 1 << 18  # bytes that would else be searched at every start
_UNLISTED = ("", "")


class Journal(NamedTuple):
    day: str
    name: str
    path: str


def _signature(path: str) -> str:
    """The change time also catches an edit that kept the size and the modification time."""
    try:
        info = os.stat(path)
    except OSError:
        return "gone"
    return f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"


class Contents:
    def __init__(self, store: Store) -> None:
        self._path = store.user_state_dir / _FILE
        try:
            lines = (
                self._path.read_bytes().decode(errors="replace").split("\n")[:-1]
            )  # not a torn last one
        except OSError:
            lines = []
        rows = (line.split("\t") for line in lines)
        self._saved = {row[0]: (row[1], row[2]) for row in rows if len(row) == _COLUMNS}
        self._is_fresh: dict[str, bool] = {}

    def marks(self, journal: Journal) -> str | None:
        """None if the journal is not listed, or has changed since."""
        signature, marks = self._saved.get(journal.name, _UNLISTED)
        if signature and journal.name not in self._is_fresh:
            self._is_fresh[journal.name] = signature == _signature(journal.path)
        return marks if self._is_fresh.get(journal.name) else None

    def last_seen(self, journal: Journal) -> str:
        """Like `marks`, without the time that it takes to see whether the journal has changed."""
        return self._saved.get(journal.name, _UNLISTED)[1]

    def update(self, journals: list[Journal], deadline: float) -> None:
        """List as many as there is time for, newest first. The next start goes on from there."""
        table = {
            each.name: self._saved[each.name]
            for each in journals
            if each.name in self._saved and self._is_fresh.get(each.name, True)
        }
        missing = [each for each in journals[1:] if each.name not in table]  # the newest will grow
        if sum(os.path.getsize(each.path) for each in missing) < _WORTH_WRITING:
            return
        for each in missing:
            if budget.is_past(deadline):
                break
            signature = _signature(each.path)
            table[each.name] = (signature, skim.marks_in(read(each.path)))
        text = "".join(f"{name}\t{row[0]}\t{row[1]}\n" for name, row in table.items())
        files.write(self._path, text.encode(errors="replace"), sync=False)


def read(path: str) -> bytes:
    """A journal that cannot be read is empty here. `status` and every search name it."""
    try:
        with open(path, "rb", buffering=0) as file:
            is_too_large = os.fstat(file.fileno()).st_size > limits.NOTE_BYTES
            return b"" if is_too_large else file.readall()
    except OSError:
        return b""
