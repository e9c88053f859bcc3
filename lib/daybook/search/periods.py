"""Spans of days, and the calendar arithmetic that gives them."""

from datetime import date, timedelta
from typing import NamedTuple

# Each unit stands for its usual length in days.
DAY = 1
WEEK = 7
MONTH = 30
YEAR = 365


class Period(NamedTuple):
    first: date
    last: date


def days_back(today: date, most: int, least: int) -> Period:
    """From `most` days ago to `least` days ago, and never past today."""
    return Period(today - timedelta(most), today - timedelta(max(least, 0)))


def month(year: int, number: int) -> Period:
    """A number below 1 counts back into the years before."""
    return Period(_first_of(year, number), _first_of(year, number + 1) - timedelta(1))


def _first_of(year: int, month: int) -> date:
    years, index = divmod(month - 1, 12)
    return date(year + years, index + 1, 1)


def year(number: int) -> Period:
    return Period(date(number, 1, 1), date(number, 12, 31))


def whole(today: date, unit: int, back: int) -> Period:
    """The calendar week, month or year that lies `back` of them before today's."""
    if unit == YEAR:
        return year(today.year - back)
    if unit == MONTH:
        return month(today.year, today.month - back)
    monday = today - timedelta(today.weekday() + back * WEEK)
    return Period(monday, monday + timedelta(WEEK - 1))
