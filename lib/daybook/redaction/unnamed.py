"""Long random values that no secret's name stands beside. For these, weak context is enough."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from daybook.redaction import names
from daybook.redaction.spans import LONGEST_LINE, Span, compiled, line_after, line_before

_VALUE = r"[+_-]*+([A-Za-z0-9_+/-]{20,400}+={0,2}+)(?![\w+/=@(-]|[.:]\w)"
_IN_VALUE = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+/-"
_PART_OF_MORE = (".", "%", "@", "#", "$", "~", "\\")
_MOST_RUNS = 2000  # a text with more is data, such as a lock file
_HEX_KEY = 32  # digits. Commits and checksums, which are far more common, have 40 or 64.
_FEWEST_DIGITS = 11  # different ones: a number or a placeholder has fewer
_SHORTEST_ALONE = 32
_SWITCHING_SHARE = 0.35  # of neighbours that differ in class: 0.6 in random text
_LINES_ABOVE = 3
_LABEL_WORDS = 3
_NEAR = 60  # characters on each side, in a sentence

# Words that say that a value is something else, or that a command only looks something up.
_OTHER_THINGS = frozenset(
    """
    id ids uid uuid guid ulid oid cid kid jti sid sub identifier hash hashes digest checksum sum sha
    md integrity fingerprint thumbprint etag nonce signature sig commit revision rev ref version
    build public pub pubkey publishable site peer address addr wallet mint tx transaction request
    req trace span correlation idempotency cache cursor page next continuation after user customer
    order account doc document file folder path dir sheet spreadsheet video track playlist channel
    name slug tag job run task container pod image bucket object record event message state
    challenge serial host rsa ed data base decode encode encoded decoded buffer bytes string text
    error exception url uri regex get show inspect describe logs cat rm delete view balance status
    retrieve download checkout grep rg find search echo cd ls open resume gdown
    mv cp switch tree blob dashboard equal equals assert contains lookup parse write log logf errorf
    fatalf printf println sprintf
    """.split()
)
_SECRET_WORDS = (
    r"(?i)passw|passphrase|secret|credential|(?<![a-z])(?:creds|tokens?|keys?|api|auth|log ?in"
    r"|unauthori[sz]ed)(?![a-z])"
)
_HARMLESS_NAMES = (
    r"(?i)(?:public|site|cache|idempotency|primary|page|host|authorized|websocket)"
    r"[ _-]?(?:key|token)"
)
_OPEN_CALL = (
    r"""(new )?(?<![\w.:])([\w.:]++)\((?:[^()]{0,160}?,)?\s*+(?:(\w++) ?[=:] ?)?b?\\?["']\Z"""
)
_SIGNS_IN = r"(?i)client|api|sdk|auth|log_?in|sign_?in|connect|cred|[.:](?:new|init\w*)\Z"
_SETS_UP = r"[A-Z]\w*+(?:\.|::)(?:create|start|configure|setup)\Z"
_COMMAND = (
    r"\s*+(?:[$%>] )?(?:\.{0,2}/)?[a-z][\w./-]*+(?: [\w./:=@-]++(?= )){0,8}+ (?:[A-Z_]++=)?[\"']?"
)
_ID_PREFIX = r"[a-z]{2,8}+(?:[-/]|_[^_]++\Z)"  # as in cus_, chatcmpl- or feature/
_SETTING = r"\s*+(?:export )?[A-Z][A-Z0-9_]++=[\"']?"
_ITEM = r"""[\s*>|-]*+(?:\d++[.)] )?(?:[\w .()/-]{1,40}+(?::|=|\|)? *+)?["'`]?"""
_IN_PROSE = r"""[A-Za-z][,:]? ["'`(]?\Z"""
_USER = r"""(?<![^\s"'`(=])[A-Za-z][\w-]*+(?:\.[\w-]++)?(?:@[\w.-]++)?\Z"""
_PASSWORD = r""":([^\s"'`:/()\[\]{}<>,;=]{8,64}?)[.,;)]?(?![^\s"'`])"""
_WORD = r"[^\W\d_]++(?:['’]s)?"
_PRESENTS = rf"""(?:\A{_WORD}|[^\W\d_],? {_WORD}(?::| [-–—]>?)?) ["'`]?\Z"""
_CLAUSE_ENDS = r"""["'`]?(?:[.,;!]?\s*+\Z|[.,;!] | [-–—(])"""
_KEY_BODY = r"[A-Za-z0-9]{20}|[\w-]{32}"


def find(text: str, runs: list[Span]) -> Iterator[Span]:
    """The secrets among the values in which these runs stand."""
    if len(runs) > _MOST_RUNS:
        return
    done = 0
    for at, _ in runs:
        lead = line_before(text, at)
        outside = lead.rstrip(_IN_VALUE)
        if at < done or outside.endswith(_PART_OF_MORE):
            continue
        value = compiled(_VALUE).match(text, at - len(lead) + len(outside))
        if not value:
            continue
        done = value.end()
        if _is_secret(text, *value.span(1)):
            yield value.span(1)


def in_pairs(text: str, colons: Iterable[int]) -> Iterator[Span]:
    """The second halves of `user:password`, which no tag, port or line number looks like."""
    from daybook.redaction import values  # late: few texts have such a pair

    for colon in colons:
        if line_before(text, colon).startswith("<!-- "):  # a journal's anchor
            continue
        user = compiled(_USER).search(text[max(colon - _NEAR, 0) : colon])
        found = user and compiled(_PASSWORD).match(text, colon)
        if not user or not found or _names_other_thing(_words(user[0])):
            continue
        value = found[1]
        is_made = values.is_random(value) and not _is_mostly_words(value)
        if (is_made or values.is_strong(value)) and not values.is_stand_in(value):
            yield found.span(1)


def _is_secret(text: str, start: int, end: int) -> bool:
    value = text[start:end]
    if _is_hex(value) or (value.isalnum() and value.isupper()):
        return _is_one_case_key(text, start, value)
    if not _is_mixed(value) or not _has_context(text, start, end):
        return False
    from daybook.redaction import values  # late: few values get this far

    return values.is_secret(value, names.VAGUE, values.NEARBY)


def _is_hex(value: str) -> bool:
    return not value.strip("0123456789abcdef")


def _is_mixed(value: str) -> bool:
    """Whether it mixes both cases and digits as only chance does, as in a key."""
    if value.islower() or value.isupper() or value.isalpha():
        return False
    if value.startswith(("AAAA", "Qm", "0x", "sha", "pk_", "pk-", "iVBOR")):
        return False  # public keys, content addresses, checksums and pictures
    classes = [(letter.isupper(), letter.isdigit()) for letter in value if letter.isalnum()]
    switches = sum(first != second for first, second in pairwise(classes))
    return switches >= _SWITCHING_SHARE * len(classes) and not _is_mostly_words(value)


def _is_mostly_words(value: str) -> bool:
    words = compiled(r"[A-Z][a-z]{3,}|(?<![A-Za-z0-9])[a-z]{3,}(?![A-Za-z0-9])").findall(value)
    return sum(map(len, words)) > len(value) / 2


def _is_one_case_key(text: str, start: int, value: str) -> bool:
    """It could be a checksum, so it must be given to something that signs in."""
    if len(value) < _HEX_KEY or len(set(value)) < _FEWEST_DIGITS:
        return False
    if text.endswith(" login ", 0, start):
        return True
    callee = _callee(text, start)
    return _signs_in(callee) or _is_constructor(callee) or _follows_account(text, start, callee)


def _follows_account(text: str, start: int, callee: str) -> bool:
    """A service's own function takes an account's id in capitals, then its key."""
    lead = text[max(start - _NEAR, 0) : start]
    return callee.isalpha() and bool(
        compiled(r"""\(["'][A-Z][A-Z0-9]\w{4,}+["'], ?["']\Z""").search(lead)
    )


def _has_context(text: str, start: int, end: int) -> bool:
    callee = _callee(text, start)
    if _signs_in(callee):
        return True
    if _is_handed_over(text, start, end):
        return True
    if compiled(_ID_PREFIX).match(text, start, end):
        return False
    if callee:
        return _is_constructor(callee)
    if end - start >= _SHORTEST_ALONE and start == 0 and text[end : end + 2] in ("", "\n"):
        return True  # pasted as a whole message
    before = line_before(text, start)
    after = line_after(text, end)
    if _names_other_thing(_label(before)):
        return False
    ends_line = not after.strip(" \"'`,.|")
    command = before.rpartition(" | ")[2].rpartition(" && ")[2]
    if ends_line and compiled(f"{_COMMAND}|{_SETTING}").fullmatch(command):
        return not compiled(_HARMLESS_NAMES).search(command)
    in_prose = compiled(_IN_PROSE).search(before[-len("a: '") :])
    if in_prose and _speaks_of_secret(before[-_NEAR:] + after[:_NEAR]):
        return True
    if not ends_line or not compiled(_ITEM).fullmatch(before):
        return False
    return _is_announced(text, start - len(before))


def _is_handed_over(text: str, start: int, end: int) -> bool:
    """Whether a sentence presents it, and never says what it is. Keys have prefixes, as ids do."""
    before, after = line_before(text, start), line_after(text, end)
    if not compiled(_PRESENTS).search(before[-_NEAR:]):
        return False
    value = text[start:end]
    prefix = value.replace("-", "_").partition("_")[0]
    if _names_other_thing([*_words(before), prefix, *_words(after[:_NEAR])[:1]]):
        return False
    if len(value) >= _SHORTEST_ALONE and not compiled(_ID_PREFIX).match(value):
        return True
    return bool(compiled(_CLAUSE_ENDS).match(after) and compiled(_KEY_BODY).search(value))


def _label(before: str) -> list[str]:
    """The last words before a value, without those in the name of a file."""
    pieces = [piece for piece in before[-_NEAR:].split() if "." not in piece[1:-2] or "=" in piece]
    return _words(" ".join(pieces))[-_LABEL_WORDS:]


def _is_announced(text: str, line_start: int) -> bool:
    """Whether the nearest lines above speak of a secret, and of nothing else that it could be."""
    above = text[max(line_start - LONGEST_LINE, 0) : line_start].split("\n")
    lines = [line for line in above if line.strip("` ")][-_LINES_ABOVE:]
    for line in reversed(lines):
        if _names_other_thing(_words(line)[-1:]):
            return False
        if _speaks_of_secret(line):
            return True
    return False


def _speaks_of_secret(line: str) -> bool:
    return bool(compiled(_SECRET_WORDS).search(line)) and not compiled(_HARMLESS_NAMES).search(line)


def _callee(text: str, start: int) -> str:
    """What is called with the string that starts here, unless its name explains the string."""
    if not text.endswith(('"', "'"), 0, start):
        return ""
    lead = text[max(start - LONGEST_LINE // 2, 0) : start]
    call = "(" in lead and compiled(_OPEN_CALL).search(lead)
    if not call or _names_other_thing(_words(f"{_last_part(call[2])} {call[3] or ''}")):
        return ""
    return (call[1] or "") + call[2]


def _last_part(callee: str) -> str:
    """With the sign before it: in `client.orders.get`, only `.get` says what is done."""
    return callee[max(callee.rfind("."), callee.rfind("::"), 0) :]


def _signs_in(callee: str) -> bool:
    return bool(callee and compiled(_SIGNS_IN).search(_last_part(callee)))


def _is_constructor(callee: str) -> bool:
    if callee.startswith("new ") or _last_part(callee).lstrip(".:")[:1].isupper():
        return True
    return bool(callee and compiled(_SETS_UP).search(callee))


def _words(text: str) -> list[str]:
    return compiled(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])").findall(text[-_NEAR:])


def _names_other_thing(words: list[str]) -> bool:
    return not _OTHER_THINGS.isdisjoint(map(str.lower, words))
