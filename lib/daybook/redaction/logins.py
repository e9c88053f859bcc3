"""A password given by position, after a user's name, to something that signs in."""

import re
from collections.abc import Iterator
from itertools import islice

from daybook.redaction.spans import Span, compiled

# In the name of a call or of a pair, these say that it takes a user's name and a password.
_SIGNS_IN = ("auth", "login", "credential", "userpassword", "pw_set", "wifi.begin", "softap")
# These take a server or a database first.
_CONNECTS = ("connect", "_bind", ".bind_s", "pdo(", "mysqli", "sequelize(", "ftp(", "ftp_tls(")
CUES = {*_SIGNS_IN, *_CONNECTS}

_OPENS = r"""(?!or)(?:\w{0,30}+(?:\.basic)?\(|["']? ?(?:=>?|:) ?[(\[])\s{0,40}+"""
_ARGUMENT = r"""(?:Some\()?(?:"([^"\n]{0,200}+)"|'([^'\n]{0,200}+)'|[$\w.]{1,60}+)"""
_LONGEST_LEAD = 12  # of a name, before its cue
_MOST_ARGUMENTS = 5
_MOST_CALLS = 1000  # for one cue. A text with more is generated code.
# Names that end so take just the two, and then even a plain word is the password.
_TAKES_PAIR = (
    r"(?i)(?:basic_?auth|digestauth|\.auth|\.login|credentials?"
    r"|authentication|\.basic|password|pw_set|begin|softap)\(\Z"
)
_TAKES_THREE = r"(?i)(?:pdo|mysqli\w*|getconnection|dbi->connect|sequelize|ftp\w*|plainauth)\(\Z"
_NO_PASSWORD = (
    r"(?i:utf|latin|oauth|ipv|tcp|udp|http|tls|sqlite)v?\d\w*\Z|[a-z]++_[a-z_]++\d?\Z"
    r"|.*[\s/]|[\w.-]*+:\d+\Z|[\w-]++(?:\.[\w-]++)+\Z"
)


def find(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    if '",' not in text and "'," not in text and ', "' not in text and ", '" not in text:
        return
    for cue in cues:
        calls = compiled(re.escape(cue.rstrip("(")) + _OPENS).finditer(lower)
        for call in islice(calls, _MOST_CALLS):
            strings = _strings(text, call.end())
            if any(strings[1:]):
                callee = lower[max(call.start() - _LONGEST_LEAD, 0) : call.end()].rstrip()
                yield from _password(text, callee, strings)


def _strings(text: str, at: int) -> list[Span | None]:
    """For each leading argument, where its text is if it is a string."""
    strings: list[Span | None] = []
    while len(strings) < _MOST_ARGUMENTS and (argument := compiled(_ARGUMENT).match(text, at)):
        strings.append(argument.span(argument.lastindex) if argument.lastindex else None)
        comma = compiled(r",\s{0,40}+").match(text, argument.end())
        if not comma:
            break
        at = comma.end()
    return strings


def _password(text: str, callee: str, strings: list[Span | None]) -> Iterator[Span]:
    from daybook.redaction import names, values  # late: few calls get this far

    sure_place = None
    if compiled(_TAKES_THREE).search(callee):
        sure_place = 2
    elif compiled(_TAKES_PAIR).search(callee) and len(strings) == 2:
        sure_place = 1
    for place, span in reversed(list(enumerate(strings))[1:]):
        if not span:
            continue
        value = text[span[0] : span[1]]
        if place == sure_place:
            is_password = values.is_secret(value, names.PASSWORD, values.CERTAIN)
        elif sure_place or value.isdigit() or compiled(_NO_PASSWORD).match(value):
            continue
        elif place == 1 and "connect" in callee and value.isalnum() and value.islower():
            continue  # after a server comes a database, or a client's name
        else:
            is_password = values.is_secret(value, names.PASSWORD, values.LIKELY)
        if is_password:
            yield span
            return
