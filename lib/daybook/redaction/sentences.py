"""A value in the same sentence as a secret's name, in any language."""

from collections.abc import Iterator

from daybook.redaction import literals, names, values, words
from daybook.redaction.names import Name
from daybook.redaction.spans import Span, compiled

_REACH = 100  # characters from the name
_NEAR = 40
_MOST_WORDS = 9
_LONGER_THAN_COMMITS = 16  # in their short form
# Any word that has a digit, a symbol or an inner capital. Most sentences have none.
_UNUSUAL = r"[0-9!@#$%^]|[a-z][A-Z]"
# A run of ASCII after a space, a quote, a bracket, a sign or a letter of another script.
_WORD = r"""(?<![!#-&)-+./0-9;<?-Z\\-_a-z{}~-])[!#-&)+./0-9:-=?-Z\\-_a-z{}~-][!#-&(-_a-{}~]{3,}+"""
# What says "and its value is", just before the value.
_LINK = (
    r"(?i)(?:\b(?:is|was|to|be|now|it's|its|use|try|ist|lautet|auf|es|est|é|è|är|er|jest|je|adalah"
    r"|là|это|на|теперь)|[:=：→—–是为為はがを는은]|[-=]>| -|\t)[\s\"'`*“„«「]*\Z"
)
_ADJACENT = r"""["'`*\]]*+[ \t|│.·,]*+["'`*(]*+"""
# What says that a value is something else: "commit 9ac41fe", "request_id=...".
_OTHER_THING = (
    r"(?i)(?<![a-z])(?:(?:commit|sha\d*|hash|digest|checksum|fingerprint|id|uuid|username|prefix"
    r"|version|name|pod)(?: is)?|request|trace|revision|build|branch|user|ticket|session|turn|job"
    r"|run|etag|nonce|host|in|at|for|by|on)[\s\"'`:=(]*\Z"
)
# "The password for the staging user is", "I changed the password to".
_STATES = (
    r"(?i)(?: (?:for|of|on|to|für|de|du|do|da|di|voor)(?: [\w@.'-]++){1,4}?)?"
    r"(?: (?:is|was|to|is now|is still|is just"
    r"|ist|lautet|es|est|é|è|är|er)|:):? [\"'“„«]?"
)

_LABELLED_AFTER = (
    r"""["']([\w+/=-]{20,}+)["'][\]),;]*+ ++(?:(?://|#)(?: \w++){0,3} |for\w++: ")\Z"""
)
_STATED_BEFORE = (
    r"""(?<![^\s"'`])([^\s"'`]{6,}+)["'`]? (?:as|is|als|como|comme) (?:[\w-]++ ){0,3}\Z"""
)
_PLAIN_WORD = (
    r"(?:[a-z]{6,40}|[a-z]+(?:-[a-z]+){2,}|(?:[A-Z][a-z]{2,20}){2,4})"
    r"(?=[.,;]?(?:\n|\Z)|[.,;] | btw| if )"
)
_PLAIN_PHRASE = r"[a-z]{3,12}+(?: [a-z]{3,12}+){3,7}+(?=[.,;]?(?:\n|\Z)|[.,;] )"
_ALONE = r"([^\n]{0,80}+)\n\s{0,40}+(?:```\w*\n)?([^\s:]{6,4000}+)[ \t]*+(?:\n|\Z)"
_COMMIT_OR_FILE = r"[0-9a-f]{40}|[0-9a-f]{7,12}|[0-9a-f-]{36}|.*[._/].*"
_NO_CHOSEN_PASSWORD = r"[A-Za-z]+[!?*]*|\w+(?:\.\w+)*\.\d{1,2}|[a-z]+_[a-z_]+\d*"


def find(text: str, name: Name) -> Iterator[Span]:
    yield from _after(text, name)
    yield from _on_next_line(text, name)
    if name.kind == names.PASSWORD:
        yield from _in_plain_words(text, name)
    if name.kind in (names.PASSWORD, names.TOKEN):
        yield from _before(text, name)


def _in_plain_words(text: str, name: Name) -> Iterator[Span]:
    """A password with no digit or symbol must be quoted, or end the statement."""
    states = compiled(_STATES).match(text, name.end)
    if not states or states[0].startswith(":"):
        return
    if not states[0].endswith(" "):
        literal = literals.read(text, states.end() - 1)
        if (
            literal
            and literal.quoted
            and values.is_secret(literal.value, name.kind, values.CERTAIN)
        ):
            yield literal.start, literal.end
        return
    phrase = compiled(_PLAIN_PHRASE).match(text, states.end())
    if phrase and not states[0].endswith(" to ") and _is_stated_phrase(phrase[0]):
        yield phrase.span()
        return
    word = compiled(_PLAIN_WORD).match(text, states.end())
    if (
        not word
        or states[0].endswith(" to ")
        or words.is_ordinary(word[0])
        or words.is_variable(word[0])
    ):
        return
    yield word.span()


def _is_stated_phrase(phrase: str) -> bool:
    """After "is", a description starts with an ordinary word: "stored", "whatever"."""
    return not words.is_ordinary(phrase.partition(" ")[0]) and words.is_passphrase(phrase)


def _on_next_line(text: str, name: Name) -> Iterator[Span]:
    """A value alone on a line, under a label or under the command that printed it."""
    alone = compiled(_ALONE).match(text, name.end)
    if (
        not alone
        or compiled(r"[\w.-]+=[^=]").match(alone[2])
        or values.is_code(alone[2][: values.JUDGED])
    ):
        return
    value = alone[2].strip("`\"',;)")
    rest = alone[1].rstrip("* ")
    introduced = rest.endswith((":", "：", " is", "(", "\\"))
    is_given = rest.startswith("=") or text.endswith("=$", 0, name.start)
    if is_given and not introduced and rest != "=":
        return  # the name has its value, and this is what the command printed
    is_label = not rest and text[name.start : name.end].isalpha()
    if not is_label and not introduced and compiled(_COMMIT_OR_FILE).fullmatch(value):
        return
    surety = values.NEARBY
    if name.kind == names.PASSWORD and (introduced or not rest) and values.is_strong(value):
        surety = values.LIKELY
    if values.is_secret(value, name.kind, surety):
        start = text.index(value, alone.start(2))
        yield start, start + len(value)


def _after(text: str, name: Name) -> Iterator[Span]:
    reach = text[name.end : name.end + _REACH].partition("\n")[0]
    if not compiled(_UNUSUAL).search(reach):
        return
    for count, word in enumerate(compiled(_WORD).finditer(reach)):
        between = reach[: word.start()]
        if count > _MOST_WORDS or ". " in between.replace(".. ", ""):
            return
        if not compiled(_UNUSUAL).search(word[0]) or (not between and text[name.end - 1].isascii()):
            continue
        literal = _literal(text, name.end + word.start())
        if literal and _belongs(literal.value, name, between):
            yield literals.span(text, literal)
            return


def _literal(text: str, at: int) -> literals.Literal | None:
    if text[at - 1] in "\"'`“„«「":
        quoted = literals.read(text, at - 1)
        if quoted and quoted.quoted and not compiled(r"\S* |[\w.-]+=[^=]").match(quoted.value):
            if values.is_code(quoted.value):
                return None
            return quoted
    literal = literals.read(text, at)
    if (
        not literal
        or values.is_code(literal.value)
        or compiled(r"[\w.-]+=[^=]|[:{]|.*\"[:,]").match(literal.value)
    ):
        return None
    return literal


def _belongs(value: str, name: Name, between: str) -> bool:
    if compiled(_OTHER_THING).search(between[-_NEAR:]) and not (
        " for " in between and between.endswith(": ")
    ):
        return False
    adjacent = bool(compiled(_ADJACENT).fullmatch(between))
    linked = bool(compiled(_LINK).search(between[-_NEAR:])) and not _is_other_field(between)
    if adjacent or linked:
        if name.kind in (names.PASSWORD, names.PIN):
            return _is_stated_password(value, name.kind, linked)
        is_doubtful = len(value) < _LONGER_THAN_COMMITS or (name.kind == names.VAGUE and not linked)
        if is_doubtful and values.is_identifier(value):
            return False
        if linked and name.kind == names.TOKEN and values.is_strong(value):
            return values.is_secret(value, name.kind, values.LIKELY)
        return values.is_secret(value, name.kind, values.NEARBY)
    if name.kind == names.VAGUE or values.is_identifier(value) or _is_other_field(between):
        return False
    if name.kind == names.PASSWORD and values.is_strong(value):
        return values.is_secret(value, name.kind, values.LIKELY)
    return any(map(str.isdigit, value)) and values.is_secret(value, name.kind, values.NEARBY)


def _is_stated_password(value: str, kind: str, linked: bool) -> bool:
    if value.isdigit() and not linked and kind != names.PIN:
        return False
    if compiled(_NO_CHOSEN_PASSWORD).fullmatch(value):
        return values.is_secret(value, kind, values.NEARBY)
    return values.is_secret(value, kind, values.LIKELY)


def _is_other_field(between: str) -> bool:
    """In `token: nil, owner: X` or `token=1 trace=X`, the value has a name of its own."""
    return bool(
        compiled(r"""(?:[,;{(]\s*+["']?[\w.-]++["']?\s*+[:=]|\s[\w.-]++=)[\s"']*+\Z""").search(
            between
        )
    )


def _before(text: str, name: Name) -> Iterator[Span]:
    """As in "use X as the password", or `"X",  // the API key`."""
    start = max(name.start - 2 * _REACH, 0)
    lead = text[start : name.start]
    if any(cue in lead[-_NEAR:] for cue in ("// ", "# ", ", for")):
        found = compiled(_LABELLED_AFTER).search(lead)
        if found and values.is_secret(found[1], name.kind, values.NEARBY):
            yield start + found.start(1), start + found.end(1)
    if not any(cue in lead[-_NEAR:] for cue in (" as ", " is ", " als ", " como ", " comme ")):
        return
    said = compiled(_STATED_BEFORE).search(lead)
    if not said or values.is_code(said[1]) or values.is_identifier(said[1]):
        return
    is_password = name.kind == names.PASSWORD and _is_stated_password(
        said[1], name.kind, linked=False
    )
    if is_password or values.is_secret(said[1], name.kind, values.NEARBY):
        yield start + said.start(1), start + said.end(1)
