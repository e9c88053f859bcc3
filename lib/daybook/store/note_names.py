"""What a note's name or heading says: a day, and a subject."""

import re
from datetime import date

from daybook.store.journal import is_only_a_time
from daybook.wordings import MONTHS

_MONTH_NUMBERS = {name[:end]: n for n, name in enumerate(MONTHS, 1) for end in (3, 4, None)}
# These say only that it is a note, or when it was written.
_GENERAL_WORDS = frozenset(
    """memsearch memory memories wings agents project user readme index note notes doc docs journal
    daily log session sessions monday tuesday wednesday thursday friday saturday sunday""".split()
)
_NAMED_PARTS = 2  # the file, and the folder that holds it
_DATED_PARTS = 4  # as in 2026/03/10/notes.md
_LAST_MONTH = 12

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_GAP = r"[-_./, ]{1,3}"
_DASHES = dict.fromkeys(range(0x2010, 0x2016), "-")
_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # the full-width forms of ASCII
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH_NAME = r"(?P<month>[a-z]{3,9})"
_FORMS = (
    r"(?<!\d)(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
    rf"(?<!\d){_YEAR}(?:{_GAP}|[年년] ?)(?P<month>\d\d?)(?:{_GAP}|[月월] ?){_DAY}(?!\d)[日일]?",
    # Not with one dash, as in CVE-2026-0310.
    rf"(?<!\d){_YEAR}[_/]?(?P<month>\d\d)/?(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)",
    rf"(?<!\d){_YEAR}(?:{_GAP}(?:\d\d{_GAP})?)?{_MONTH_NAME}(?:{_GAP})?{_DAY}(?!\d)",
    rf"(?<!\d){_DAY}(?:{_GAP}(?:of{_GAP})?)?{_MONTH_NAME}(?:{_GAP})?{_YEAR}(?!\d)",
    rf"(?<![a-z]){_MONTH_NAME}(?:{_GAP})?{_DAY}{_GAP}{_YEAR}(?!\d)",
    rf"(?<!\d)(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}(?!\d)",
    rf"(?<!\d)(?P<one>\d\d?)[-_ ](?P<other>\d\d?)[-_ ]{_YEAR}(?!\d)",
)


def day(text: str) -> str:
    """The first day that a text names, as YYYY-MM-DD."""
    return _find_day(text)[0]


def day_of_file(name: str) -> str:
    """From the file's own name, or from folders for its year and month."""
    parts = name.split("/")
    if own := day(parts[-1]):
        return own
    return day("/".join(parts[-_DATED_PARTS:]))


def subject(text: str) -> str:
    """The text without a date. Empty if no word of it tells one note from another."""
    if is_only_a_time(text):
        return ""
    rest = _find_day(text)[1]
    words = re.findall(r"[^\W\d_]+", rest.lower())
    return "" if _GENERAL_WORDS.issuperset(words) else rest


def subject_of_file(name: str) -> str:
    parts = name.rpartition(".")[0].split("/")[-_NAMED_PARTS:]
    return " ".join(filter(None, map(subject, parts)))


def _find_day(text: str) -> tuple[str, str]:
    """The day, and the text without it."""
    if not re.search(r"\d{4}", text):
        return "", text
    if not text.isascii():
        text = text.translate(_DASHES | _WIDE)
    for form in _FORMS:
        for found in re.finditer(form, text, re.IGNORECASE):
            if named := _as_day(found.groupdict()):
                return named, f"{text[: found.start()]} {text[found.end() :]}"
    return "", text


def _as_day(parts: dict[str, str]) -> str:
    if "one" in parts:
        month, number = sorted((int(parts["one"]), int(parts["other"])))
        if month != number <= _LAST_MONTH:
            return ""  # 03-10-2026 is in March or in October, depending on who wrote it
    else:
        month, number = _month(parts["month"]), int(parts["day"])
    try:
        return str(date(int(parts["year"]), month, number))
    except ValueError:
        return ""


def _month(word: str) -> int:
    return int(word) if word.isdecimal() else _MONTH_NUMBERS.get(word.lower(), 0)
