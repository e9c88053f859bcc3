"""Times named in a query, in English or Chinese. An open date means the latest one gone by."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from daybook.errors import UsageError

_MONTHS = (
    "january february march april may june july august september october november december".split()
)
_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,? ?(?P<year>(?:19|20)\d\d)\b)?"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|(?:a )?couple(?: of)?|(?:a )?few|{'|'.join(_COUNTS)})"
_UNIT = r"(?P<unit>day|week|month|year)"
_LENGTHS = {
    "day": 1,
    "week": 7,
    "month": 30,
    "year": 365,
    "天": 1,
    "周": 7,
    "星期": 7,
    "月": 30,
    "年": 365,
}
_DIGITS = "零一二三四五六七八九十"

Parts = dict[str, str]


class Period(NamedTuple):
    first: date
    last: date


def _number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    if word[0] in _DIGITS:
        tens, ten, units = word.partition("十")
        return (
            _DIGITS.index(tens or "一") * 10 + _DIGITS.index(units or "零")
            if ten
            else _DIGITS.index(word)
        )
    if word in _COUNTS:
        return _COUNTS.index(word)
    return 3 if "few" in word or word == "几" else 2 if "couple" in word or word == "两" else 1


def _days_back(today: date, most: int, least: int) -> Period:
    return Period(today - timedelta(most), today - timedelta(max(least, 0)))


def _month(year: int, month: int) -> Period:
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return Period(date(year, month, 1), date(year + month // 12, month % 12 + 1, 1) - timedelta(1))


def _calendar(parts: Parts, today: date) -> Period:
    name = parts["month"]
    month = next((n + 1 for n, full in enumerate(_MONTHS) if full.startswith(name)), 0) or _number(
        name
    )
    day = _number(parts.get("day", "1"))
    year = int(parts.get("year", today.year - ((month, day) > (today.month, today.day))))
    start = date(year, month, day)
    if "day" in parts:
        return Period(start, start)
    first, last = {"early": (1, 12), "mid": (10, 21), "late": (19, 31)}.get(
        {"初": "early", "中": "mid", "底": "late", "末": "late"}.get(
            part := parts.get("part", ""), part
        ),
        (1, 31),
    )
    return Period(
        start.replace(day=first), min(start + timedelta(last - 1), _month(year, month).last)
    )


def _whole(today: date, unit: str, back: int) -> Period:
    """The calendar day, week, month or year that lies `back` of them before today's."""
    length = _LENGTHS[unit]
    if length == 30:
        return _month(today.year, today.month - back)
    if length == 365:
        return Period(date(today.year - back, 1, 1), date(today.year - back, 12, 31))
    start = today - timedelta(back * length + today.weekday() * (length == 7))
    return Period(start, start + timedelta(length - 1))


def _ago(parts: Parts, today: date) -> Period:
    count, length = _number(parts["count"]), _LENGTHS[parts["unit"]]
    slack = 2 if "few" in parts["count"] and length == 1 else length * 4 // 7
    return _days_back(today, count * length + slack, count * length - slack)


def _recent(parts: Parts, today: date) -> Period:
    return _days_back(today, _number(parts.get("count", "1")) * _LENGTHS[parts["unit"]], 0)


def _relative(parts: Parts, today: date) -> Period:
    return _whole(
        today, parts["unit"], {"last": 1, "上": 1, "去": 1, "上上": 2}.get(parts["which"], 0)
    )


def _weekday(parts: Parts, today: date) -> Period:
    name = parts["weekday"]
    number = (
        _DAYS.index(name) if name in _DAYS else "一二三四五六日".index(name.replace("天", "日"))
    )
    if "which" in parts:
        back = (
            today.weekday() - number + 7 * (parts["which"].count("上") + ("last" in parts["which"]))
        )
    else:
        back = (today.weekday() - number) % 7 or 7
    return _days_back(today, back, back)


def _named(parts: Parts, today: date) -> Period:
    name = parts["name"]
    if "weekend" in name or "周末" in name:
        return _days_back(today, today.weekday() + 2, today.weekday() + 1)
    back = 2 if "before" in name or "前" in name else 1 if re.search("yester|last|昨", name) else 0
    return _days_back(today, back, back)


_ZH = f"[\\d{_DIGITS}]{{1,3}}"
_MONTH_CUES = tuple(name[:3] for name in _MONTHS)
# (cues, pattern, meaning). The first match wins. A pattern is compiled only if a cue begins a word.
_RULES: list[tuple[tuple[str, ...], str, Callable[[Parts, date], Period]]] = [
    (
        ("19", "20"),
        r"\b(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?(?![\w-])",
        _calendar,
    ),
    (_MONTH_CUES, rf"\b{_DAY} (?:of )?{_MONTH}{_YEAR}", _calendar),
    (_MONTH_CUES, rf"\b{_MONTH} {_DAY}{_YEAR}", _calendar),
    # "may" and "march" are also verbs, so a month alone needs a preposition or a year.
    (
        _MONTH_CUES,
        r"\b(?:(?P<part>early|mid|late)[ -]|(?:in|during|of|last|this|since) |(?=\w+,? \d{4}))"
        + _MONTH
        + _YEAR,
        _calendar,
    ),
    (("ago",), rf"\b{_COUNT} {_UNIT}s? ago\b", _ago),
    (("last", "past"), rf"\b(?:(?:last|past) {_COUNT}|past) {_UNIT}s?\b", _recent),
    (tuple(_DAYS), rf"\b(?P<which>last week) (?:on )?(?P<weekday>{'|'.join(_DAYS)})\b", _weekday),
    (
        tuple(_DAYS),
        rf"\b(?:last |this )?(?P<weekday>{'|'.join(_DAYS)})\b(?:(?: of)? (?P<which>last week))?",
        _weekday,
    ),
    (
        ("yesterday", "today", "night", "morning", "afternoon", "weekend"),
        r"\b(?P<name>(?:day before )?yesterday|today|last night"
        r"|this (?:morning|afternoon)|(?:last|the|this) weekend)\b",
        _named,
    ),
    (("last", "this"), r"\b(?P<which>last|this) (?P<unit>week|month|year)\b", _relative),
    (
        ("19", "20"),
        r"\b(?:in|during) (?P<year>(?:19|20)\d\d)\b",
        lambda p, today: _whole(today, "year", today.year - int(p["year"])),
    ),
    (
        ("月",),
        rf"(?:(?P<year>\d{{4}}) ?年 ?)?(?P<month>{_ZH}) ?月 ?(?:(?P<day>{_ZH}) ?[日号]|(?P<part>[初中底末])|份)?",
        _calendar,
    ),
    (("前",), rf"(?P<count>{_ZH}|两|几) ?个?(?P<unit>天|周|星期|月)前", _ago),
    (
        ("最近", "过去"),
        rf"(?:最近|过去) ?(?P<count>{_ZH}|两|几) ?个?(?P<unit>天|周|星期|月)",
        _recent,
    ),
    (("天", "昨", "周末"), r"(?P<name>[今昨前]天|昨晚|上?周末)", _named),
    (
        ("周", "星期"),
        r"(?P<which>上上|上|这|本)?个?(?:周|星期)(?P<weekday>[一二三四五六日天])",
        _weekday,
    ),
    (
        ("周", "星期", "月", "年"),
        r"(?P<which>上上|上|这|本|去|今)个?(?P<unit>周|星期|月|年)",
        _relative,
    ),
]


def find(query: str, today: date) -> tuple[Period | None, str]:
    """The period that a query names, and the query without it."""
    words = re.findall(r"\w+", query.lower())
    for cues, pattern, meaning in _RULES:
        if cues[0].isascii():
            cued = any(
                word.startswith(cues) and (cues is not _MONTH_CUES or _is_month(word))
                for word in words
            )
        else:
            cued = any(cue in query for cue in cues)
        if cued and (found := re.search(pattern, query, re.IGNORECASE | re.ASCII)):
            try:
                period = meaning(
                    {key: value.lower() for key, value in found.groupdict().items() if value}, today
                )
            except (ValueError, OverflowError):  # such as 31 February
                continue
            before, after = query[: found.start()], query[found.end() :]
            if before.lower().endswith("since ") or found[0].lower().startswith("since "):
                period, before = Period(period.first, today), before.removesuffix("since ")
            return period, f"{before} {after}".strip()
    return None, query


def without_lately(query: str) -> str:
    """The query without words that ask for the latest and name no period."""
    for words in (
        "recently",
        "lately",
        "last time",
        "last session",
        "leave off",
        "left off",
        "最近",
        "上次",
    ):
        query = query.replace(words, " ")
    return query


def _is_month(word: str) -> bool:
    return any(name.startswith(word) for name in _MONTHS)


def parse(text: str, today: date) -> Period:
    """The value of --since or --until."""
    for attempt in (text.partition("T")[0] if text[:1].isdecimal() else text, f"in {text}"):
        period, rest = find(attempt, today)
        if period and rest in ("", "in"):
            return period
    raise UsageError(
        f"{text!r} is not a date. Write it like 2026-03-20, 'yesterday', 'last week' or '3 Feb'"
    )
