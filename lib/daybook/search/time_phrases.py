"""The phrases that name a time, in English and Chinese, and the period that each means.

A phrase that leaves the year or the week open means the latest one gone by.
"""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from daybook.search import periods
from daybook.search.periods import DAY, MONTH, WEEK, YEAR, Period
from daybook.wordings import MONTHS

Parts = dict[str, str]  # a phrase's named groups that matched, in lower case

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_ZH_WEEKDAYS = "一二三四五六日"
_ZH_DIGITS = "零一二三四五六七八九十"

_UNITS = {"day": DAY, "week": WEEK, "month": MONTH, "year": YEAR}
_UNITS |= {"天": DAY, "周": WEEK, "星期": WEEK, "月": MONTH, "年": YEAR}
_STEPS_BACK = {"last": 1, "last week": 1, "上": 1, "去": 1, "上上": 2}  # "this" is none
_DAYS_BACK = {"yesterday": 1, "last night": 1, "day before yesterday": 2}  # "today" is none
_DAYS_BACK |= {"昨天": 1, "昨晚": 1, "前天": 2}

# Days of a month. The parts overlap, as people's sense of them does.
_ALL_MONTH = (1, 31)
_EARLY = (1, 12)
_MID = (10, 21)
_LATE = (19, 31)
_PARTS_OF_MONTH = {"early": _EARLY, "mid": _MID, "late": _LATE}
_PARTS_OF_MONTH |= {"初": _EARLY, "中": _MID, "底": _LATE, "末": _LATE}

_A_COUPLE = 2
_A_FEW = 3
# The days on either side that "two weeks ago" also covers, by unit.
_SLACK = {DAY: 0, WEEK: 4, MONTH: 17, YEAR: 208}
_SLACK_OF_A_FEW_DAYS = 2


class Phrase(NamedTuple):
    cues: tuple[str, ...]  # the pattern is compiled only for a query that has one of these
    pattern: str
    meaning: Callable[[Parts, date], Period]


def month_number(start: str) -> int:
    """The first month whose English name starts so, or 0."""
    for number, name in enumerate(MONTHS, 1):
        if name.startswith(start):
            return number
    return 0


def _number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    if word[0] in _ZH_DIGITS:
        return _chinese_number(word)
    if word in _COUNTS:
        return _COUNTS.index(word)
    if "few" in word or word == "几":
        return _A_FEW
    if "couple" in word or word == "两":
        return _A_COUPLE
    return 1  # "a" or "an"


def _chinese_number(word: str) -> int:
    if "十" not in word:
        return _ZH_DIGITS.index(word)
    tens, _, ones = word.partition("十")
    return _ZH_DIGITS.index(tens or "一") * 10 + _ZH_DIGITS.index(ones or "零")


def _calendar(parts: Parts, today: date) -> Period:
    """Such as "3 Feb", "2026-02" or "late March"."""
    month = month_number(parts["month"]) or _number(parts["month"])
    day = _number(parts.get("day", "1"))
    year = today.year
    if "year" in parts:
        year = int(parts["year"])
    elif (month, day) > (today.month, today.day):
        year -= 1
    start = date(year, month, day)
    if "day" in parts:
        return Period(start, start)
    first, last = _PARTS_OF_MONTH.get(parts.get("part", ""), _ALL_MONTH)
    month_end = periods.month(year, month).last
    return Period(start.replace(day=first), min(start + timedelta(last - 1), month_end))


def _year(parts: Parts, _today: date) -> Period:
    return periods.year(int(parts["year"]))


def _ago(parts: Parts, today: date) -> Period:
    """Such as "two weeks ago"."""
    unit = _UNITS[parts["unit"]]
    days = _number(parts["count"]) * unit
    slack = _SLACK[unit]
    if unit == DAY and "few" in parts["count"]:
        slack = _SLACK_OF_A_FEW_DAYS
    return periods.days_back(today, days + slack, days - slack)


def _recent(parts: Parts, today: date) -> Period:
    """Such as "the past two weeks"."""
    days = _number(parts.get("count", "1")) * _UNITS[parts["unit"]]
    return periods.days_back(today, days, 0)


def _relative(parts: Parts, today: date) -> Period:
    """Such as "last month"."""
    return periods.whole(today, _UNITS[parts["unit"]], _STEPS_BACK.get(parts["which"], 0))


def _weekday(parts: Parts, today: date) -> Period:
    """Such as "Tuesday" or "Tuesday last week"."""
    back = today.weekday() - _weekday_number(parts["weekday"])
    if "which" in parts:
        back += WEEK * _STEPS_BACK.get(parts["which"], 0)
    elif back <= 0:
        back += WEEK
    return periods.days_back(today, back, back)


def _weekday_number(name: str) -> int:
    if name in _WEEKDAYS:
        return _WEEKDAYS.index(name)
    return _ZH_WEEKDAYS.index(name.replace("天", "日"))  # Sunday has both names


def _named(parts: Parts, today: date) -> Period:
    """Such as "yesterday" or "the weekend"."""
    name = parts["name"]
    if name.endswith(("weekend", "周末")):
        since_sunday = today.weekday() + 1
        return periods.days_back(today, since_sunday + 1, since_sunday)
    back = _DAYS_BACK.get(name, 0)
    return periods.days_back(today, back, back)


MONTH_CUES = tuple(name[:3] for name in MONTHS)
_YEAR_CUES = ("19", "20")
_WEEKDAY_CUES = tuple(_WEEKDAYS)

_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MAYBE_YEAR = rf"(?:,? ?{_YEAR}\b)?"
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})\b"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|(?:a )?couple(?: of)?|(?:a )?few|{'|'.join(_COUNTS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_NUMERIC_DATE = rf"\b{_YEAR}[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?(?![\w-])"
# "may" and "march" are also verbs, so a month alone needs a word before it or a year after it.
_MONTH_SIGN = r"(?:(?P<part>early|mid|late)[ -]|(?:in|during|of|last|this|since) |(?=\w+,? \d{4}))"
_NAMED = (
    r"\b(?P<name>(?:day before )?yesterday|today|last night"
    r"|this (?:morning|afternoon)|(?:last|the|this) weekend)\b"
)

_ZH_NUMBER = rf"[\d{_ZH_DIGITS}]{{1,3}}"
_ZH_LENGTH = rf"(?P<count>{_ZH_NUMBER}|两|几) ?个?(?P<unit>天|周|星期|月)"
_ZH_DATE = (
    rf"(?:(?P<year>\d{{4}}) ?年 ?)?(?P<month>{_ZH_NUMBER}) ?月 ?"
    rf"(?:(?P<day>{_ZH_NUMBER}) ?[日号]|(?P<part>[初中底末])|份)?"
)
_ZH_WEEKDAY = rf"(?P<which>上上|上|这|本)?个?(?:周|星期)(?P<weekday>[{_ZH_WEEKDAYS}天])"
_ZH_RELATIVE = r"(?P<which>上上|上|这|本|去|今)个?(?P<unit>周|星期|月|年)"

# The first that matches wins.
PHRASES = (
    Phrase(_YEAR_CUES, _NUMERIC_DATE, _calendar),
    Phrase(MONTH_CUES, rf"\b{_DAY} (?:of )?{_MONTH}{_MAYBE_YEAR}", _calendar),
    Phrase(MONTH_CUES, rf"\b{_MONTH} {_DAY}{_MAYBE_YEAR}", _calendar),
    Phrase(MONTH_CUES, rf"\b{_MONTH_SIGN}{_MONTH}{_MAYBE_YEAR}", _calendar),
    Phrase(("ago",), rf"\b{_COUNT} {_UNIT} ago\b", _ago),
    Phrase(("last", "past"), rf"\b(?:(?:last|past) {_COUNT}|past) {_UNIT}\b", _recent),
    Phrase(_WEEKDAY_CUES, rf"\b(?P<which>last week) (?:on )?{_WEEKDAY}", _weekday),
    Phrase(
        _WEEKDAY_CUES, rf"\b(?:last |this )?{_WEEKDAY}(?:(?: of)? (?P<which>last week))?", _weekday
    ),
    Phrase(("yesterday", "today", "night", "morning", "afternoon", "weekend"), _NAMED, _named),
    Phrase(("last", "this"), r"\b(?P<which>last|this) (?P<unit>week|month|year)\b", _relative),
    Phrase(_YEAR_CUES, rf"\b(?:in|during) {_YEAR}\b", _year),
    Phrase(("月",), _ZH_DATE, _calendar),
    Phrase(("前",), f"{_ZH_LENGTH}前", _ago),
    Phrase(("最近", "过去"), f"(?:最近|过去) ?{_ZH_LENGTH}", _recent),
    Phrase(("天", "昨", "周末"), r"(?P<name>[今昨前]天|昨晚|上?周末)", _named),
    Phrase(("周", "星期"), _ZH_WEEKDAY, _weekday),
    Phrase(("周", "星期", "月", "年"), _ZH_RELATIVE, _relative),
)
