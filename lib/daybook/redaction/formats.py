"""Finding secrets in fixed places: by the table of rules, in cookies and in lists of codes."""

from collections.abc import Iterator

from daybook.redaction.rules import MANY_COLONS, RULES, Rule
from daybook.redaction.spans import LONGEST_LINE, Span, byte_table, compiled, places

_DIGITS_AS_ZEROS = byte_table(b"0123456789:*", b"0000000000:*")
_CODE_LISTS = {"recovery code", "backup code", "scratch code", "one-time code"}
_RULES_BY_CUE: dict[str, list[Rule]] = {}
for _rule in RULES:
    for _cue in _rule.cues:
        _RULES_BY_CUE.setdefault(_cue, []).append(_rule)
CUES = {"cookie", *_CODE_LISTS, *_RULES_BY_CUE}
_SESSION_COOKIE = r"(?i)sess|sid|auth|token|jwt|login|remember|csrf|xsrf|identity|secret|key"
_TRACKING_COOKIE = r"(?i)_g|_fb|_hj|ajs_|mp_|__utm|.*consent"


def find(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    if "cookie" in cues or " -b " in text:
        yield from _cookies(text, lower)
    if _has_port_field(text):
        cues = {*cues, MANY_COLONS}
    if not cues:
        return
    if not cues.isdisjoint(_CODE_LISTS):
        yield from _codes(text)
    for rule in {rule for cue in cues for rule in _RULES_BY_CUE.get(cue, ())}:
        if not all(map(text.__contains__, rule.also)):
            continue
        for found in rule.matches(text, lower):
            group = found.lastindex or 0
            quoted = text[found.start(group) - 1] in "\"'"
            if _is_enough(found[group], rule.needs, quoted):
                yield found.span(group)


def _has_port_field(text: str) -> bool:
    if text.count(":") < MANY_COLONS.count(":"):
        return False
    outline = text.encode("ascii", "replace").translate(_DIGITS_AS_ZEROS)
    return any(field in outline for field in (b":0000: ", b":00000: ", b":*: ", b":*:*"))


def _is_enough(value: str, needs: str, quoted: bool) -> bool:
    from daybook.redaction import names, values  # late: most cues lead to no match

    if needs == "nothing":
        return True
    if needs == "random":
        return values.is_random(value) and not values.is_stand_in(value[: values.JUDGED])
    if needs == "strong":
        is_unusual = values.is_strong(value) or compiled(r"[!#$%^&*]").search(value)
        return bool(is_unusual) and values.is_secret(value, names.PASSWORD, values.LIKELY)
    if needs == "any" or (needs == "chosen or quoted" and quoted):
        is_named = value.lower() in ("pass", "pwd", "secret")  # as in user:pass@host
        return not is_named and values.is_secret(value, names.PASSWORD, values.CERTAIN)
    return not value.isdigit() and values.is_secret(value, names.PASSWORD, values.LIKELY)


def _codes(text: str) -> Iterator[Span]:
    """The one-time codes that are listed under a heading."""
    heading = r"(?i)(?:recovery|backup|scratch|one-time) codes?[^\n:]{0,60}+:?"
    item = compiled(
        r"[\s,*`-]{1,20}+(?:\d\d?[.)] ++)?"
        r"(\d{4} \d{4}\b|(?=[A-Za-z-]{0,20}\d)(?!\d{4}-\d\d-)[A-Za-z0-9-]{8,40}+|[a-f]{5}-[a-f]{5})"
    )
    for found in compiled(heading).finditer(text):
        at = found.end()
        while code := item.match(text, at):
            yield code.span(1)
            at = code.end()


def _cookies(text: str, lower: str) -> Iterator[Span]:
    done = 0
    for at in sorted([*places(lower, "cookie"), *places(text, " -b ")]):
        lead = compiled(r"""(?i)(?:cookies?["'\]]{0,2} ?[:=, (]| -b ) *+["']?""").match(text, at)
        if at < done or not lead:
            continue
        done = lead.end()
        while cookie := compiled(r"""([\w.$-]{1,100}+)=([^\s;"'`]*+)(?:; ?)?""").match(text, done):
            done = cookie.end()
            if _is_session(cookie[1], cookie[2][:LONGEST_LINE]):
                yield cookie.span(2)


def _is_session(name: str, value: str) -> bool:
    if compiled(_SESSION_COOKIE).search(name):
        return _is_enough(value, "chosen", quoted=False)
    is_long = len(value) >= 16
    return (
        is_long
        and not compiled(_TRACKING_COOKIE).match(name)
        and _is_enough(value, "random", quoted=False)
    )
