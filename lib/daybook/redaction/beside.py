"""A literal beside a secret's name: after a sign, in a call, in markup, or in a sentence."""

from collections.abc import Iterator

from daybook.redaction import layouts, literals, names, sentences, values
from daybook.redaction.literals import Literal
from daybook.redaction.names import Name
from daybook.redaction.spans import Span, compiled, line_after, line_before

_CLOSERS = r"""(?:\\?["'`]|&quot;)?[\])]?(?:\*\*)?"""
_TYPE = r"(?:\??: ?&?(?:'static )?[A-Za-z][\w\[\]<>|.?]{1,30}(?: \| \w+)?(?= =)|\[\d*\]| string(?= =))?"
_SIGN = (
    rf"{_CLOSERS}{_TYPE}[ \t]{{0,60}}+(?P<sign>:-|[:?]?=>?(?!=)|:(?!:)(?:\*\*)?|[：＝]|<-)[ \t]{{0,60}}+"
    r"(?:(?:Bearer|Basic|Token|bearer|token) (?=\S))?"
)
# An argument, a comparison or a fallback. Other strings stand in these places too.
_BEFORE_STRING = (
    rf"""{_CLOSERS}[ \t]*+(?:\(|,|[=!]==?|\|\||\?\?|\?:|or )?\s{{0,40}}+(?=\\?["'`“„«「])"""
)
_ELEMENT = r"""(?:["']?(?: [^<>\n]{0,100})?)>\s{0,40}+(?:<!\[CDATA\[)?([^<\n]{1,4000}?)(?:\]\]>)?\s{0,40}+</"""
_SCHEME = r"(?i)(?:bearer|basic|token|apikey|api-key|bot|ssws|key) +"
_NAME_WORDS = r"(?i)pass|pw|secret|token|key|cred|hash"


def find(text: str, found: list[Name]) -> Iterator[Span]:
    tables = layouts.Tables(text)
    done = 0
    for name in found:
        if name.start < done:
            continue
        if span := _next_to(text, name):
            done = span[1]
            yield span
            continue
        yield from sentences.find(text, name)
        yield from layouts.near(text, name)
        yield from tables.column(name)


def _next_to(text: str, name: Name) -> Span | None:
    if sign := compiled(_SIGN).match(text, name.end):
        return _assigned(text, name, sign.end(), sign["sign"])
    if lead := compiled(_BEFORE_STRING).match(text, name.end):
        literal = literals.read(text, lead.end())
        if literal and literal.quoted and values.is_secret(literal.value, name.kind, _string_surety(text, name)):
            return literal.start, literal.end
    if ">" in text[name.end : name.end + 100] and "<" in text[max(name.start - 60, 0) : name.start]:
        element = compiled(_ELEMENT).match(text, name.end)
        if element and values.is_secret(element[1], name.kind, values.CERTAIN):
            return element.span(1)
    if text.startswith(" ", name.end) and _takes_a_word(text, name):
        literal = literals.read(text, name.end + 1)
        if literal and _is_argument(literal, name):
            return literals.span(text, literal)
    return None


def _string_surety(text: str, name: Name) -> str:
    word = text[name.start : name.end].lower()
    if text.startswith("(", name.end) and word.startswith(("set", "with")):
        return values.CERTAIN
    if text.startswith((" '", ' "'), name.end) and _takes_a_word(text, name):
        return values.CERTAIN
    return values.LIKELY


def _takes_a_word(text: str, name: Name) -> bool:
    """A flag, or a keyword of SQL or of a configuration file, has its value after a space."""
    word = text[name.start : name.end]
    return word.startswith("-") or word in ("PASSWORD", "requirepass", "masterauth")


def _is_argument(literal: Literal, name: Name) -> bool:
    if literal.value.startswith("-"):
        return False
    return values.is_secret(literal.value, name.kind, values.LIKELY)


def _assigned(text: str, name: Name, at: int, sign: str) -> Span | None:
    if sign == "=" and (field := _connection_field(text, name, at)):
        return field
    literal = literals.read(text, at)
    if not literal:
        return None
    if literal.quoted:
        start = literal.start
        if scheme := compiled(_SCHEME).match(literal.value):
            start += scheme.end()
        if values.is_secret(text[start : literal.end], name.kind, values.CERTAIN):
            return start, literal.end
        return None
    if values.is_code(literal.value):
        return None
    surety = _bare_surety(text, name, literal)
    if surety == values.LIKELY and _is_variable(literal.value):
        return None
    if not values.is_secret(literal.value, name.kind, surety):
        return None
    return _with_further_words(text, name, literals.span(text, literal))


def _is_variable(value: str) -> bool:
    is_name = compiled(r"[a-z_]+(?:[A-Z][a-z]+)*\d?").fullmatch(value)
    return bool(is_name and compiled(_NAME_WORDS).search(value))


def _connection_field(text: str, name: Name, at: int) -> Span | None:
    """In `Server=db;Password=a b;` a value may hold spaces, or stand in braces."""
    if name.kind != names.PASSWORD or not compiled(r"=[^;]*; ?\Z").search(text[max(name.start - 40, 0) : name.start]):
        return None
    field = compiled(r"""\{((?:[^}\n]|\}\}){1,200}+)\}|(?!["' ])([^;\n"]{1,200}+)(?=;|"\W|"\Z)""").match(text, at)
    if not field:
        return None
    group = field.lastindex or 0
    surety = values.CERTAIN
    if group == 1:  # braces also hold a template's variable
        surety = values.LIKELY
    if values.is_secret(field[group], name.kind, surety) or values.is_random(field[group]):
        return field.span(group)
    return None


def _bare_surety(text: str, name: Name, literal: Literal) -> str:
    """A plain word is a value in a shell or a configuration file, and a variable in code."""
    word = text[name.start : name.end]
    tight = text[name.end : literal.start] == "="
    if tight and (word.isupper() or word.startswith("-")):
        return values.CERTAIN
    if text[name.start - 1 : name.start] in ("?", "&") and tight:
        return values.CERTAIN
    if not _is_own_line(text, name, literal.end):
        return values.LIKELY
    is_variable = compiled(r"[A-Za-z]+_\w+|[A-Za-z][a-z]*(?:[A-Z][a-z]*)+|.*[(\[{].*").fullmatch(literal.value)
    if is_variable or (literal.value.isalpha() and compiled(_NAME_WORDS).match(literal.value) and not tight):
        return values.LIKELY
    return values.CERTAIN


def _is_own_line(text: str, name: Name, end: int) -> bool:
    before = line_before(text, name.start)
    if not compiled(r"[ \t+>#-]*+(?!self\.|this\.)(?:export )?(?:[\w-]++\.)*+").fullmatch(before):
        return False
    return bool(compiled(r"\s*+(?:#.*)?").fullmatch(line_after(text, end)))


def _with_further_words(text: str, name: Name, span: Span) -> Span:
    """A password that has a line to itself may go on after a space."""
    start, end = span
    if name.kind != names.PASSWORD:
        return span
    more = compiled(r"(?: [^\s#=-][^\s=]{0,60}+){1,3}").match(text, end)
    if more and _is_own_line(text, name, more.end()):
        last = more[0].rpartition(" ")[2]
        if values.is_random(last) and not values.is_stand_in(last):
            return start, more.end()
    return span
