"""Which conversations and branches each journal holds, so that most journals need not be opened.

It only saves time. The start hook keeps it outside the store, and other readers never write it.
"""

import os
from contextlib import suppress

from daybook.common import budget, records
from daybook.store import skim
from daybook.store.store import Store

_FILE = "contents.json"
_WORTH_WRITING = 1 << 18  # bytes that would else be searched at every start
_BETWEEN = "\n"


def _signature(info: os.stat_result) -> str:
    return f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"


def _name(path: str) -> str:
    return path.rpartition(os.sep)[2]


class Contents:
    def __init__(self, store: Store) -> None:
        self._path = store.aside / _FILE
        self._saved = records.read_table(self._path)
        self._marks: dict[str, str | None] = {}

    def marks(self, path: str) -> str | None:
        """None if the journal is not listed, or has changed since."""
        if path not in self._marks:
            self._marks[path] = self._look_up(path)
        return self._marks[path]

    def last_seen(self, path: str) -> str:
        """Like `marks`, without the time that it takes to see whether the journal has changed."""
        return records.string(self._saved.get(_name(path)))

    def _look_up(self, path: str) -> str | None:
        if listed := self.last_seen(path):
            signature, _, marks = listed.partition(_BETWEEN)
            with suppress(OSError):
                if signature == _signature(os.stat(path)):
                    return marks
        return None

    def update(self, paths: list[str], deadline: float) -> None:
        """List as many journals as there is time for. The next start goes on from there."""
        changed = {path for path, marks in self._marks.items() if marks is None}
        missing = [path for path in paths if path in changed or _name(path) not in self._saved]
        if sum(map(os.path.getsize, missing[1:])) < _WORTH_WRITING:  # the newest will grow
            return
        names = map(_name, paths)
        table = {name: self._saved[name] for name in names if name in self._saved}
        for path in missing:
            if budget.is_past(deadline):
                break
            with open(path, "rb") as file:
                signature = _signature(os.fstat(file.fileno()))
                table[_name(path)] = signature + _BETWEEN + skim.marks_in(file.read())
        records.write_table(self._path, table)
