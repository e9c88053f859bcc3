"""Words made to meet a password policy, such as `Maple!Leaf8`. They need no name beside them.

Nothing else joins capitals, small letters, digits and a symbol in one word, except a few
notations, which are listed here.
"""

from collections.abc import Iterator

from daybook.redaction.spans import Span, byte_table, compiled

_LETTERS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
_SYMBOLS = b"!@#$%^&*"
_OUTLINE = byte_table(_LETTERS + _SYMBOLS, b"x" * len(_LETTERS) + b"!" * len(_SYMBOLS))
_SHORTEST = 8
_LONGEST = 32
_MOST_WORDS = 2000  # with a symbol. A text with more is data, or minified code

_LEADS = " \t\n\"'`:=/>(“「"
_END = r"""[.,;)\]]{0,2}+(?:[\s"'`”」<]|\\[rn]|\Z)"""
_AT_HOST = r"@[a-z][a-z0-9-]*+\Z"
_NOTATION = (
    r"[!@#$%^&*]"  # a variable, a mention or a pointer
    r"|\w+(?:#\d+|@v?\d\d?|\$[\w$]*\d|\$[A-Z]\w+|\*+|\*+\d+\w*|\^\d*|&)\Z"  # Issue#42, React@18
    r"|\w+![A-Z$]{1,4}\d*\Z"  # a spreadsheet's cell
    r"|\w+[#@][0-9a-f]{6,}\Z|\w+#L\d+\Z|\w+#[a-z]\w+\Z"  # an object, a line or a method
    r"|.*(?:%[0-9A-F]{2}|%\d*[sdvxf]\Z|&&|\*\*)"  # an escape or an operator
    r"|\w*\d[*&][A-Za-z]+\d+\Z|[a-z]\w*\*\w+\Z|[A-Z]&"  # a product, or a pair such as R&D
)


def find(text: str) -> Iterator[Span]:
    outline = text.encode("ascii", "replace").translate(_OUTLINE) + b" "
    if len(text) > _MOST_WORDS and outline.count(b"x!") > _MOST_WORDS:
        return
    end = 0
    while (at := outline.find(b"x!", end)) >= 0:
        start = outline.rfind(b" ", 0, at) + 1
        end = outline.find(b" ", at)
        if _SHORTEST <= end - start <= _LONGEST and _has_every_class(text[start:end]):
            yield from _password(text, start, end)


def _has_every_class(word: str) -> bool:
    return not word.islower() and not word.isupper() and any(map(str.isdigit, word))


def _password(text: str, start: int, end: int) -> Iterator[Span]:
    lead = text[start - 1 : start]
    if lead not in _LEADS:
        return
    host = compiled(_AT_HOST).search(text, start, end)
    if host and lead in (":", "/"):  # user:password@host
        end = host.start()
    elif host or not compiled(_END).match(text, end):
        return
    word = text[start:end]
    if word.isalnum() or compiled(_NOTATION).match(word):
        return
    from daybook.redaction import values  # late: few words get this far

    if compiled(r"[A-Za-z][a-z]{2}").search(word) and not values.is_stand_in(word):
        yield start, end
