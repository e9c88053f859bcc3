"""Finding the time that a query names, and taking it out of the query."""

import re
from collections.abc import Callable
from datetime import date

from daybook.errors import UsageError
from daybook.index.terms import telling_words
from daybook.search.periods import Period
from daybook.search.time_phrases import MONTH_CUES, PHRASES, Parts, Phrase, month_number

__all__ = ["Period", "find", "parse", "without_lately"]

_LATELY = (
    "most recently",
    "recently",
    "lately",
    "last time",
    "last session",
    "last conversation",
    "previous session",
    "previous conversation",
    "latest session",
    "latest conversation",
    "latest work",
    "most recent",
    "recent",
    "where were we",
    "leave off",
    "left off",
    "最近",
    "上次",
)
_SINCE = "since "


def find(
    query: str, today: date, is_stored: Callable[[str], bool] = lambda words: False
) -> tuple[Period | None, str]:
    """The period that a query names, and the query without it.

    `is_stored` says whether an entry has these words in a row.
    """
    words = re.findall(r"\w+", query.lower())
    for phrase in PHRASES:
        if not _is_cued(phrase, query, words):
            continue
        found = re.search(phrase.pattern, query, re.IGNORECASE | re.ASCII)
        if not found:
            continue
        parts = {name: text.lower() for name, text in found.groupdict().items() if text}
        try:
            period = phrase.meaning(parts, today)
        except (ValueError, OverflowError):  # such as 31 February
            continue
        before = query[: found.start()]
        after = query[found.end() :]
        if _is_part_of_a_name(before, found[0], after, parts, is_stored):
            continue
        if before.lower().endswith(_SINCE) or found[0].lower().startswith(_SINCE):
            period = Period(period.first, today)
            before = re.sub(f"(?i){_SINCE}$", "", before)
        return period, f"{before} {after}".strip()
    return None, query


def _is_part_of_a_name(
    before: str, phrase: str, after: str, parts: Parts, is_stored: Callable[[str], bool]
) -> bool:
    """As in "Black Friday" and "Python 3 may break": the store has it with the word beside it."""
    is_bare = phrase.lower().startswith(tuple(parts.values())) and not parts.keys() & {
        "year",
        "which",
    }
    if not is_bare or not phrase.isascii() or not parts.keys() & {"weekday", "month"}:
        return False
    earlier, later = re.findall(r"\w+ $", before), re.findall(r"^ \w+", after)
    if earlier and not telling_words(earlier[0]):  # such as "on Friday"
        return False
    runs = [*(word + phrase for word in earlier), *(phrase + w for w in later if telling_words(w))]
    return any(map(is_stored, runs))


def _is_cued(phrase: Phrase, query: str, words: list[str]) -> bool:
    """A quick test that rules out most patterns, because compiling them all would slow a search."""
    if not phrase.cues[0].isascii():  # Chinese does not space its words
        return any(cue in query for cue in phrase.cues)
    cued = [word for word in words if word.startswith(phrase.cues)]
    if phrase.cues is MONTH_CUES:  # "decimal" and "market" only start like months
        return any(month_number(word) for word in cued)
    return bool(cued)


def without_lately(query: str) -> str:
    """The query without words that ask for the latest and name no period."""
    spaced = " ".join(query.lower().split())
    for words in _LATELY:
        if words in spaced:
            query = re.sub(words.replace(" ", r"\s+"), " ", query, flags=re.IGNORECASE)
    return query


def parse(text: str, today: date) -> Period:
    """The value of --since or --until."""
    day = text
    if text[:1].isdecimal():
        day = text.partition("T")[0]  # an ISO timestamp counts as its day
    for attempt in (day, f"in {text}"):  # a month or a year alone needs the preposition
        period, rest = find(attempt, today)
        if period and rest in ("", "in"):
            return period
    fix = "Write it like 2026-03-20, 'yesterday', 'last week' or '3 Feb'"
    raise UsageError(f"{text!r} is not a date. {fix}")
