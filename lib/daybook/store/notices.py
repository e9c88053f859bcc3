"""What daybook did to the store unasked. Each notice waits until a person can be told."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from daybook.common import files, records

_DIGEST_LENGTH = 16
_WEEK = 7 * 86_400  # seconds


class Notices:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._reminded = path.with_name("reminded.stamp")

    def _waiting(self) -> list[str]:
        return list(records.strings(records.read_table(self.path).get("notices")))

    def add(self, notice: str) -> None:
        waiting = self._waiting()
        if notice not in waiting:
            with suppress(OSError):
                records.write_table(self.path, {"notices": [*waiting, notice]})

    def once(self, notice: str) -> None:
        """For what stays true: it is told the first time only."""
        if self.is_first_time(notice):
            self.add(notice)

    def _mark(self, subject: str) -> Path:
        digest = hashlib.sha256(subject.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]
        return self.path.with_name("told") / digest

    def was_told(self, subject: str) -> bool:
        return self._mark(subject).exists()

    def is_first_time(self, subject: str) -> bool:
        if self.was_told(subject):
            return False
        with suppress(OSError):
            files.write(self._mark(subject), b"", sync=False)
        return True

    @property
    def may_remind(self) -> bool:
        with suppress(OSError):
            return abs(time.time() - self._reminded.stat().st_mtime) >= _WEEK
        return True

    def weekly(self, reminder: str) -> str:
        """The reminder, or nothing within a week of the last one that was given."""
        if not reminder or not self.may_remind:
            return ""
        try:
            files.write(self._reminded, b"", sync=False)
        except OSError:
            return ""  # it would be given at every start
        return reminder

    def take(self) -> list[str]:
        waiting = self._waiting()
        if waiting:
            with suppress(OSError):
                self.path.unlink()
        return waiting
