"""What model calls have cost, over all projects, and which providers are to be left alone."""

import time
from collections.abc import Callable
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


def _change(name: str, change: Callable[[dict[str, object]], dict[str, object]]) -> None:
    with files.lock(paths.data_dir() / "llm.lock"):
        records.write_table(_file(), records.read_table(_file()) | {name: change(_part(name))})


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
    is_added = False

    def change(days: dict[str, object]) -> dict[str, object]:
        nonlocal is_added
        total = Spent(today().calls + more.calls, today().tokens + more.tokens)
        is_added = cap is None or total.calls <= cap
        return _recent(days) | {str(date.today()): total._asdict()} if is_added else days

    _change("days", change)
    return is_added


def is_paused(provider: str) -> bool:
    pause = records.build(_Pause, _part("pauses").get(provider))
    return 0 < pause.until - time.time() <= _LONGEST_PAUSE


def pause(provider: str) -> None:
    """Each failure in a row doubles the time."""
    last = records.build(_Pause, _part("pauses").get(provider))
    seconds = min(max(2 * last.seconds, _FIRST_PAUSE), _LONGEST_PAUSE)
    new = _Pause(int(time.time()) + seconds, seconds)
    _change("pauses", lambda pauses: pauses | {provider: new._asdict()})


def end_pause(provider: str) -> None:
    if provider in _part("pauses"):
        _change("pauses", lambda old: {name: old[name] for name in old.keys() - {provider}})
