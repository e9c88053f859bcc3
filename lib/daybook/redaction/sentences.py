"""A value in the same sentence as a secret's name, in any language."""

from collections.abc import Iterator

from daybook.redaction import literals, names, values
from daybook.redaction.names import Name
from daybook.redaction.spans import Span, compiled

_REACH = 100  # characters from the name
_MOST_WORDS = 9
# Any word that has a digit, a symbol or an inner capital. Most sentences have none.
_UNUSUAL = r"[0-9!@#$%^]|[a-z][A-Z]"
_WORD = r"""(?<![^\s"'`(\[=:：|│,>“„«「\u2e80-\uffef])[^\s"'`(\[|│,*>“„«「\u2e80-\uffef][^\s"'`|│”»」\u2e80-\uffef]{3,}+"""
# What says "and its value is", just before the value.
_LINK = (
    r"(?i)(?:\b(?:is|was|to|be|now|it's|its|use|try|ist|lautet|auf|es|est|é|è|är|er|jest|je|adalah|là|это|на|теперь)"
    r"|[:=：→—–是为為はがを는은]|[-=]>| -|\t)[\s\"'`*“„«「]*\Z"
)
_ADJACENT = r"""["'`*\]]*+[ \t|│.·,]*+["'`*(]*+"""
# What says that a value is something else: "commit 9ac41fe", "request_id=...".
_OTHER_THING = (
    r"(?i)(?:(?:commit|sha\d*|hash|digest|checksum|fingerprint|id|uuid|request|trace|revision|version|build|branch"
    r"|user(?:name)?|login|pod|ticket|session|turn|job|run|etag|nonce|name|host|prefix|with prefix)(?: is)?|\bin|\bat)[\s\"'`:=(]*\Z"
)


def find(text: str, name: Name) -> Iterator[Span]:
    yield from _after(text, name)
    if name.kind in (names.PASSWORD, names.TOKEN) and text[name.start - 1 : name.start] == " ":
        yield from _before(text, name)


def _reach(text: str, name: Name) -> str:
    """The rest of the name's sentence. After a colon it goes on to the next line that has text."""
    line, _, rest = text[name.end : name.end + _REACH].partition("\n")
    if line.rstrip("* ").endswith((":", "：", " is", "=", "(", "\\")):
        follows = compiled(r"\s*+(?:```\w*\n)?\s*+[^\s:=]++[= \t]*+(?:\n|\Z)").match(rest)
        if follows:
            return f"{line}\n{follows[0]}"
    return line


def _after(text: str, name: Name) -> Iterator[Span]:
    reach = _reach(text, name)
    if not compiled(_UNUSUAL).search(reach):
        return
    for count, word in enumerate(compiled(_WORD).finditer(reach)):
        between = reach[: word.start()]
        if count > _MOST_WORDS or ". " in between.replace(".. ", ""):
            return
        if not compiled(_UNUSUAL).search(word[0]):
            continue
        literal = _literal(text, name.end + word.start())
        if literal and _belongs(literal.value, name, between):
            yield literals.span(text, literal)
            return


def _literal(text: str, at: int) -> literals.Literal | None:
    if text[at - 1] in "\"'`“„«「":
        quoted = literals.read(text, at - 1)
        if quoted and quoted.quoted and " " not in quoted.value:
            return quoted
    literal = literals.read(text, at)
    if not literal or values.is_code(literal.value) or compiled(r"[\w.-]+=[^=]").match(literal.value):
        return None
    return literal


def _belongs(value: str, name: Name, between: str) -> bool:
    if compiled(_OTHER_THING).search(between[-30:]):
        return False
    adjacent = bool(compiled(_ADJACENT).fullmatch(between))
    linked = bool(compiled(_LINK).search(between[-30:])) and not _is_other_field(between)
    if adjacent or linked:
        if name.kind == names.PASSWORD or name.kind == names.PIN:
            return _is_stated_password(value, name.kind, linked)
        if values.is_identifier(value) and (len(value) < 16 or name.kind == names.VAGUE and not linked):
            return False
        return values.is_secret(value, name.kind, values.NEARBY)
    if name.kind == names.VAGUE or values.is_identifier(value) or _is_other_field(between):
        return False
    return any(map(str.isdigit, value)) and values.is_secret(value, name.kind, values.NEARBY)


def _is_stated_password(value: str, kind: str, linked: bool) -> bool:
    if value.isdigit() and not linked and kind != names.PIN:
        return False
    if compiled(r"[A-Za-z]+[!?*]*|\w+(?:\.\w+)*\.\d+|[a-z]+_[a-z_]+\d*|\d{4}-\d\d-\d\d.*").fullmatch(value):
        return values.is_secret(value, kind, values.NEARBY)
    return values.is_secret(value, kind, values.LIKELY)


def _is_other_field(between: str) -> bool:
    """In `token: nil, owner: X` or `token=1 trace=X`, the value has a name of its own."""
    return bool(compiled(r"""(?:[,;{(]\s*+["']?[\w.-]++["']?\s*+[:=]|\s[\w.-]++=)[\s"']*+\Z""").search(between))


def _before(text: str, name: Name) -> Iterator[Span]:
    """As in "use X as the password"."""
    start = max(name.start - _REACH, 0)
    lead = text[start : name.start]
    if not compiled(r" (?:as|is|als|como|comme) (?:\S+ ){0,3}\Z").search(lead[-40:]):
        return
    said = compiled(r"""(?<![^\s"'`])([^\s"'`]{6,}+)["'`]? (?:as|is|als|como|comme) (?:[\w-]++ ){0,3}\Z""").search(lead)
    if not said or values.is_code(said[1]) or values.is_identifier(said[1]):
        return
    is_password = name.kind == names.PASSWORD and _is_stated_password(said[1], name.kind, linked=False)
    if is_password or values.is_secret(said[1], name.kind, values.NEARBY):
        yield start + said.start(1), start + said.end(1)
