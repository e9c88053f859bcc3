"""A text with far more secrets' names than any that people write.

Weighing each name would take too long. One pass removes whatever could be a value, so such a
text loses some harmless words too.
"""

from collections.abc import Iterator

from daybook.redaction.spans import Span, compiled

_KEPT = r"(?m:^<!-- (?:session|id):[^\n]{0,400}+)|\[(?:REDACTED|private)\]"
_SIGN = r"""[\w-]{0,40}+["']?[ \t]{0,8}+[:=：]>?[ \t]{0,8}+(?:[Bb]earer |Basic )?+"""
_VALUE = r""""([^"\n]{1,400}+)"|'([^'\n]{1,400}+)'|([^\s"']{4,}+)"""
# Letters with digits or symbols. Words are taken whole, so that each is read once.
_PART = r"[A-Za-z0-9!@#$%^&*+]"
_UNUSUAL = rf"(?<!{_PART})(?=[A-Za-z]*+[0-9!@#$%^&*+])(?![0-9]++(?!{_PART}))({_PART}{{6,}}+)"


def find(text: str, cues: list[str]) -> Iterator[Span]:
    names = "|".join(sorted(cues))
    pattern = rf"{_KEPT}|(?i:{names}){_SIGN}(?:{_VALUE})|{_UNUSUAL}"
    for found in compiled(pattern).finditer(text):
        if found.lastindex:
            yield found.span(found.lastindex)
