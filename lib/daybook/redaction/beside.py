"""A literal beside a secret's name: after a sign, in a call, in markup, or in a sentence."""

from collections.abc import Iterator

from daybook.redaction import layouts, literals, names, sentences, tables, values, words
from daybook.redaction.literals import Literal
from daybook.redaction.names import Name
from daybook.redaction.spans import Span, compiled, line_after, line_before

_CLOSERS = r"""(?:\\?["'`]|&quot;)?[\])]?(?:\*\*)?"""
_TYPE = (
    r"(?:\??: ?&?(?:'static )?[A-Za-z][\w\[\]<>|.?]{1,30}(?: \| \w+)?(?= =)"
    r"|\[\d*\]| string(?= =))?"
)
# These only give a string another type.
_WRAPPER = (
    r"(?:new )?(?:Some|Ok|Optional\.of|String(?:::from)?|Secret(?:Str|String|Bytes)?(?:::\w+)?"
    r"|(?:aws|pulumi|ptr)\.\w+|\[\]byte|Buffer\.from|str|bytes|crypt|md5|MD5|SHA[12]?|PASSWORD)"
)
_SIGN = (
    rf"{_CLOSERS}{_TYPE}[ \t]{{0,60}}+"
    r"(?P<sign>:-|[:?]?=>?(?!=)|:(?!:)(?:\*\*)?|[：＝]|<-)[ \t]{0,60}+"
    r"(?:(?:Bearer|Basic|Token|bearer|token|!!str) (?=\S))?"
    rf"(?:{_WRAPPER}\((?=b?[\"']))?"
)
# An argument, a comparison, a fallback or a form's input. Other strings stand in these places too.
_BEFORE_STRING = (
    rf"{_CLOSERS}[ \t]*+(?:\(|,(?! with:)|[=!]==?|\|\||\?\?|\?:|or |, with:"
    r"|\)*\.(?:fill|type|send_?[kK]eys)\()?"
    r"""\s{0,40}+(?=\\?["'`“„«「])"""
)
_ELEMENT = (
    r"""["']?(?: [^<>\n]{0,100})?>\s{0,40}+"""
    r"(?:<!\[CDATA\[)?([^<\n]{1,4000}?)(?:\]\]>)?\s{0,40}+</"
)
_SETTER = (
    r"""(?i)(?:put|set\w*|define|option|env(?:iron)?(?:\.get)?|property|add\w*)\(\s*["'][\w.]*\Z"""
)
_SCHEME = r"(?i)(?:bearer|basic|token|apikey|api-key|bot|ssws|key) +"
_SHORTEST_WORD = 5
_LONGEST_PREFIX = 12  # of an XML namespace


def find(text: str, found: list[Name]) -> Iterator[Span]:
    columns = tables.Tables(text)
    done = 0
    for name in found:
        if name.start < done:
            continue
        in_prose = _is_followed_by_word(text, name)
        span = _after_keyword(text, name)
        if not span and not in_prose:
            span = _next_to(text, name)
        if span:
            done = span[1]
            yield span
            continue
        yield from sentences.find(text, name)
        if not in_prose:
            yield from layouts.near(text, name)
            yield from layouts.listed(text, name)
            yield from columns.column(name)
            yield from tables.inserted(text, name)


def _is_followed_by_word(text: str, name: Name) -> bool:
    """Most names stand so, and then the patterns for syntax need not even be compiled."""
    after = text[name.end : name.end + len(" string =")]
    is_element = "<" in text[max(name.start - _LONGEST_PREFIX, 0) : name.start]
    if is_element or after.startswith((" or ", " string =", " value", " Value", " VALUE")):
        return False
    return after[:1] == " " and after[1:3].isalpha() and not text[name.start : name.end].isupper()


def _next_to(text: str, name: Name) -> Span | None:
    if sign := compiled(_SIGN).match(text, name.end):
        if sign[0] == "=" and (whole := _quoted_setting(text, name)):
            return whole
        return _assigned(text, name, sign.end(), sign["sign"])
    if lead := compiled(_BEFORE_STRING).match(text, name.end):
        literal = literals.read(text, lead.end())
        if (
            lead[0]
            and literal
            and literal.quoted
            and values.is_secret(literal.value, name.kind, _string_surety(text, name, lead[0]))
        ):
            return literal.start, literal.end
    if ">" in text[name.end : name.end + 100] and "<" in text[max(name.start - 60, 0) : name.start]:
        element = compiled(_ELEMENT).match(text, name.end)
        if element and values.is_secret(element[1], name.kind, values.CERTAIN):
            return element.span(1)
    return None


def _quoted_setting(text: str, name: Name) -> Span | None:
    """In `"DB_PASSWORD=two words"`, the quotes hold the name too, and end the value."""
    quote = text[name.start - 1 : name.start]
    if quote not in ('"', "'") or name.kind != names.PASSWORD:
        return None
    phrase = compiled(rf"=([^\s=\"'$]++(?: [^\s=\"'$/.-]++){{1,11}}+){quote}").match(text, name.end)
    if phrase and values.is_secret(phrase[1], name.kind, values.CERTAIN):
        return phrase.span(1)
    return None


def _string_surety(text: str, name: Name, lead: str) -> str:
    word = text[name.start : name.end].lower()
    if lead == "(" and (
        word.startswith(("set", "with")) or text[name.start - 1 : name.start] == "."
    ):
        return values.CERTAIN
    if (lead.strip(" ") in ("", "||", "??", "or") or "." in lead) and name.kind == names.PASSWORD:
        if text.startswith("`", name.end + len(lead)):
            return values.LIKELY  # in prose, code is quoted so
        return values.CERTAIN
    if "," in lead and word.startswith("--") and _is_argument_list(text, name, lead):
        return values.CERTAIN
    if "," in lead and compiled(_SETTER).search(text[max(name.start - 60, 0) : name.start]):
        return values.CERTAIN
    return values.LIKELY


def _is_argument_list(text: str, name: Name, lead: str) -> bool:
    """`["--password", "word"]`, as against a flag's declaration or a list of flags."""
    before = line_before(text, name.start)
    is_flag = text.startswith("-", name.end + len(lead) + 1)
    return before.rfind("[") > before.rfind("(") and not is_flag


def _after_keyword(text: str, name: Name) -> Span | None:
    """A flag, or a keyword of a configuration file, has its value after white space."""
    word = text[name.start : name.end]
    is_flag = word.startswith("-")
    if not text.startswith((" ", "\t"), name.end) or not (is_flag or _is_directive(text, name)):
        return None
    gap = compiled(r"[ \t]{1,60}+(?=[^\s=:?<-])").match(text, name.end)
    if not gap:
        return None
    literal = literals.read(text, gap.end())
    if not literal or values.is_code(literal.value):
        return None
    surety = values.LIKELY
    rest = line_after(text, literal.end)
    ends_here = not rest.strip(" ;\\") or (
        is_flag and not compiled(r" [a-z]+ [a-z]+\b|  ").match(rest)
    )
    if literal.quoted or (ends_here and _could_be_password(literal.value)):
        surety = values.CERTAIN
    if values.is_secret(literal.value, name.kind, surety):
        return literals.span(text, literal)
    return None


def _is_directive(text: str, name: Name) -> bool:
    if name.kind != names.PASSWORD:
        return False
    lead = line_before(text, name.start).strip()
    if text[name.start : name.end] == "password":  # alone, it also starts headings and sentences
        nearby = text[max(name.start - 100, 0) : name.end + 100]
        return not lead and bool(
            compiled(r"(?m)^\s*+(?:login|user|username|machine)\s").search(nearby)
        )
    return (
        lead in ("", "ENV", "setenv", "SetEnv")
        or compiled(r"(?:\A| )(?:set|SET)(?:x| -\w+)?\Z").search(lead) is not None
    )


def _could_be_password(word: str) -> bool:
    """Whether a plain word is neither prose nor a variable or a type."""
    if len(word) < _SHORTEST_WORD or not compiled(r"[a-z][\w-]*").fullmatch(word):
        return False
    return not words.is_ordinary(word) and not words.is_variable(word)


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
    if values.is_code(literal.value) or compiled(r"""\w+["']?[,}]+["'{]|[a-z]+\}""").match(
        literal.value
    ):
        return None
    if name.kind == names.VAGUE and compiled(r"[\w.-]+=[^=]").match(literal.value):
        return None  # a cookie, or another field with a name of its own
    surety = _bare_surety(text, name, literal)
    if surety == values.LIKELY and words.is_variable(literal.value):
        return None
    if _is_passphrase(text, name, literal):
        return literal.start, literal.start + len(line_after(text, literal.start))
    if not values.is_secret(literal.value, name.kind, surety):
        return None
    return _with_further_words(text, name, literals.span(text, literal))


def _connection_field(text: str, name: Name, at: int) -> Span | None:
    """In `Server=db;Password=a b;` a value may hold spaces, or stand in braces."""
    if name.kind != names.PASSWORD:
        return None
    follows_field = compiled(r"=[^;]*; ?\Z").search(text[max(name.start - 80, 0) : name.start])
    if not follows_field and not compiled(r"[^;\n=]{1,100}+;[A-Z][A-Za-z ]{1,30}=").match(text, at):
        return None
    field = compiled(
        r"""\{((?:[^}\n]|\}\}){1,200}+)\}|(?!["' ])([^;\n"]{1,200}+)(?=;|"\W|"\Z)"""
    ).match(text, at)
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
    if text.startswith(":-", name.end):  # a shell's default
        return values.CERTAIN
    if tight and (word.isupper() or word.startswith("-")):
        return values.CERTAIN
    if text[name.start - 1 : name.start] in ("?", "&") and tight:
        return values.CERTAIN
    if not _is_own_line(text, name, literal.end):
        if _could_be_password(literal.value) and _is_setting_in_line(text, name, literal):
            return values.CERTAIN
        return values.LIKELY
    if compiled(r"[(\[{]|\A[A-Z][a-z]*[A-Z]").search(literal.value):
        return values.LIKELY
    is_compound = compiled(r"_|[a-z][A-Z]").search(literal.value)
    if is_compound and (words.is_variable(literal.value) or " =" in text[name.end : literal.start]):
        return values.LIKELY
    if not tight and (words.is_ordinary(literal.value) or literal.value.lower() in ("pwd", "pass")):
        return values.LIKELY
    return values.CERTAIN


def _is_passphrase(text: str, name: Name, literal: Literal) -> bool:
    """Three or more words to the end of the line, none of which a description would use."""
    phrase = compiled(r"[a-z]{2,20}+(?: [a-z]{2,20}+){2,7}+(?=\n|\Z)").match(text, literal.start)
    if not phrase or name.kind != names.PASSWORD or not _is_own_line(text, name, phrase.end()):
        return False
    return words.is_passphrase(phrase[0])


def _is_setting_in_line(text: str, name: Name, literal: Literal) -> bool:
    """`user=api password=word dbname=api`, or `wifi password: word` at the end of a line."""
    before = line_before(text, name.start)
    rest = line_after(text, literal.end)
    if before.count("(") > before.count(")") or compiled(r"(?:self|this)\.\Z").search(before):
        return False
    if text[name.end : literal.start] == "=":
        is_option = rest[:1] == "," and rest[1:2].isalpha()
        return is_option or rest[:1] in ("", " ", "&", ";", '"', "'")
    is_message = compiled(r"(?i)error|fail|cannot|could not|unable|invalid").search(before)
    return ":" in text[name.end : literal.start] and not rest.strip() and not is_message


def _is_own_line(text: str, name: Name, end: int) -> bool:
    before = line_before(text, name.start)
    if not compiled(
        r"(?:\S+:\d+:)?[ \t+>#-]*+(?!self\.|this\.)(?:export )?(?:[\w-]++\.)*+"
    ).fullmatch(before):
        return False
    return bool(compiled(r"\s*+(?:#.*)?").fullmatch(line_after(text, end)))


def _with_further_words(text: str, name: Name, span: Span) -> Span:
    """A password that has a line to itself may go on after a space."""
    start, end = span
    if name.kind != names.PASSWORD:
        return span
    more = compiled(r"(?: [^\s#=-][^\s=]{0,60}+){1,7}").match(text, end)
    if more and _is_own_line(text, name, more.end()):
        last = more[0].rpartition(" ")[2]
        if values.is_random(last) and not values.is_stand_in(last):
            return start, more.end()
    return span
