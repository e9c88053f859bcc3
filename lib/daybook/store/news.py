"""What daybook did to the store unasked. Each notice waits until a person can be told."""

from contextlib import suppress
from pathlib import Path

from daybook.common import records


class News:
    def __init__(self, path: Path) -> None:
        self._path = path

    def _waiting(self) -> list[str]:
        return list(records.strings(records.read_table(self._path).get("notices")))

    def add(self, notice: str) -> None:
        waiting = self._waiting()
        if notice not in waiting:
            with suppress(OSError):
                records.write_table(self._path, {"notices": [*waiting, notice]})

    def take(self) -> list[str]:
        waiting = self._waiting()
        if waiting:
            with suppress(OSError):
                self._path.unlink()
        return waiting
