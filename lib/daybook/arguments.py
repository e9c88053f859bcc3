"""Checking what a caller gives the public API."""

from contextlib import suppress
from datetime import date, datetime
from os import PathLike
from typing import TYPE_CHECKING, SupportsIndex

from daybook.errors import UsageError

if TYPE_CHECKING:
    from daybook.index.catalog import Filter

When = datetime | date | str | None
LARGEST_COUNT = 5000  # of hits, and of turns around one


def as_day(when: When) -> date:
    if not when:
        return date.today()
    if isinstance(when, str):
        with suppress(ValueError):
            return datetime.fromisoformat(when).date()
    elif isinstance(when, datetime):
        return when.date()
    elif isinstance(when, date):
        return when
    raise UsageError(f"{when!r} is not a time. Write it like 2026-03-20 or 2026-03-20T14:30")


def between(since: When, until: When, today: date) -> "Filter":
    from daybook.index.catalog import Filter

    def days(when: When) -> tuple[str, str]:
        if isinstance(when, str):
            from daybook.search import dates  # most calls name no day

            period = dates.parse(when, today)
            return str(period.first), str(period.last)
        day = str(as_day(when)) if when else ""
        return day, day

    first, _ = days(since)
    _, last = days(until)
    if last and first > last:
        raise UsageError(f"--since ({first}) is after --until ({last}). Swap them")
    return Filter(first, last)


def as_text(what: str, value: object) -> str:
    """None stands for no text."""
    if value is None:
        return ""
    if not isinstance(value, str | PathLike):
        raise UsageError(f"{what} must be text, not {value!r}")
    return str(value)


def as_count(what: str, value: object, least: int) -> int:
    if isinstance(value, float) and value.is_integer():
        number = int(value)
    elif isinstance(value, SupportsIndex):
        number = value.__index__()
    else:
        raise UsageError(f"{what} must be a whole number, not {value!r}")
    if number < least:
        raise UsageError(f"{what} must be at least {least}, not {value}")
    return min(number, LARGEST_COUNT)
