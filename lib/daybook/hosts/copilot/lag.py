"""Copilot CLI writes its log a tenth of a second late, and gives the stop hook no reply."""

import os
import re
import time
from datetime import datetime
from pathlib import Path

from daybook.hosts import rows

_PATIENCE = 2.0  # seconds; after that the next hook completes the entry
_POLL = 0.01
_TAIL_BYTES = 1024  # a row ends with its time and its parent's id


def wait_until_written(log: Path, moment: datetime) -> None:
    """The start of a hook is a row too, so the log soon reaches the time in its payload."""
    deadline = time.monotonic() + _PATIENCE
    while not _has_reached(log, moment) and time.monotonic() < deadline:
        time.sleep(_POLL)


def _has_reached(log: Path, moment: datetime) -> bool:
    try:
        with log.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
            tail = file.read().decode(errors="replace")
    except OSError:
        return False
    times = map(rows.moment, re.findall(r'"timestamp":"([^"]+)"', tail))
    return any(at >= moment for at in times if at)
