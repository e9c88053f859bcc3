"""What model calls have cost, over all projects, and which providers are to be left alone."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from daybook.common import files, paths, records

DAYS_KEPT = 30
# In seconds
_FIRST_PAUSE = 600
_LONGEST_PAUSE = 6 * 3600


class Spent(NamedTuple):
    calls: int = 0
    tokens: int = 0


class _Pause(NamedTuple):
    until: int = 0
    seconds: int = 0


def _file() -> Path:
    return paths.data_dir() / "llm-usage.json"


def _part(name: str) -> dict[str, object]:
    return records.table(records.read_table(_file()).get(name))


@contextmanager
def _editing(name: str) -> Iterator[dict[str, object]]:
    with files.lock(paths.data_dir() / "llm.lock"):
        whole = records.read_table(_file())
        part = records.table(whole.get(name))
        yield part
        records.write_table(_file(), whole | {name: part})


def _recent(days: dict[str, object]) -> dict[str, object]:
    first = str(date.today() - timedelta(DAYS_KEPT - 1))
    return {day: spent for day, spent in days.items() if day >= first}


def today() -> Spent:
    return records.build(Spent, _part("days").get(str(date.today())))


def lately() -> Spent:
    days = [records.build(Spent, each) for each in _recent(_part("days")).values()]
    return Spent(sum(day.calls for day in days), sum(day.tokens for day in days))


def add(more: Spent, cap: int | None = None) -> bool:
    """False, and nothing is added, if today's calls would pass the cap."""
    with _editing("days") as days:
        day = str(date.today())
        so_far = records.build(Spent, days.get(day))
        total = Spent(so_far.calls + more.calls, so_far.tokens + more.tokens)
        if cap is not None and total.calls > cap:
            return False
        for old in days.keys() - _recent(days).keys():
            del days[old]
        days[day] = total._asdict()
    return True


def is_paused(provider: str) -> bool:
    pause = records.build(_Pause, _part("pauses").get(provider))
    return 0 < pause.until - time.time() <= _LONGEST_PAUSE


def pause(provider: str) -> None:
    """Each failure in a row doubles the time."""
    last = records.build(_Pause, _part("pauses").get(provider))
    seconds = min(max(2 * last.seconds, _FIRST_PAUSE), _LONGEST_PAUSE)
    new = _Pause(int(time.time()) + seconds, seconds)
    with _editing("pauses") as pauses:
        pauses[provider] = new._asdict()


def end_pause(provider: str) -> None:
    if provider in _part("pauses"):
        with _editing("pauses") as pauses:
            pauses.pop(provider, None)
