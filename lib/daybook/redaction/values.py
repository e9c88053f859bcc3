"""Telling a secret's value from code, prose and placeholders."""

from functools import cache, lru_cache
from itertools import pairwise, takewhile

from daybook.redaction import names, words
from daybook.redaction.spans import compiled

# How surely the syntax says that a literal value of the name stands here.
CERTAIN = "certain"  # a quoted string after a sign, NAME=value, a password flag
LIKELY = "likely"  # a bare word after a sign, a cell, "the password is ..."
NEARBY = "nearby"  # merely in the same sentence

JUDGED = 200  # characters of a value that are looked at
_FIRST_WIDE = "\u2e80"
_SHORTEST = 3
_SHORTEST_CHOSEN = 6
_SHORTEST_RANDOM = 8
_SHORTEST_NEARBY = 12
_SHORTEST_VAGUE = 16
_LONGER_THAN_WORDS = 14
_READABLE_SHARE = 0.85  # of neighbouring small letters, in words
_ODD_SHARE = 0.4  # of neighbouring characters: about 0.15 in identifiers, 0.75 in random text

# The letters that commonly follow each letter in English words and in identifiers.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aeijlorsuy c:acehiklorstuy d:abdegilorsuy e:abcdefgilmnpqrstuvwxy"
    " f:aefgilortuy g:aeghilnorsu h:aeimortu i:abcdefgklmnoprstvxz j:aeosuw k:aeins l:adefilopstuy"
    " m:abdeilmopsuy n:acdefgiklnopstuvy o:abcdefgiklmnoprstuvwx p:aehiloprstuy q:lu"
    " r:acdefgiklmnorstuvy s:acehiklmopqstuwy t:acehiloprstuxy u:abcdefgilmnprst v:aeio w:aehinorst"
    " x:ceipt y:elmnopst z:aeio"
)
_REFERENCE = (
    r"\$\{.*|\$\(.*|\{\{.*|<%.*|#\{.*|%\(\w+\)s|%\w+%|%[-+#\d.]*[a-z]|\$\d|\$env:\w+"
    r"|\{[\w.\[\]'\"()]*\}|<[^<>]*>?|\[[A-Za-z _-]*\]|__\w+__|@\w+@|[$@&*:]{1,2}[A-Za-z_][\w.>-]*"
    r"|\W*|(?:ENC|AES\w*)[\[(].*"
)
_STAND_IN = (
    r"(?i)\*{3}|•{3}|x{4}|\.\.\.|…|0{8}|redacted|placeholder|example|change[_ -]?(?:me|this|it)"
    r"|replace[_ -]?(?:me|with)|(?<![a-z])(?:your|dummy|fake|mock|sample|todo|tbd|insert|here)"
    r"(?![a-z])|(?-i:your[A-Z]|YOUR)|abcdefghijk"
)
_LOCATION = (
    r"[a-z][a-z0-9+.-]*:(?://|aws:)|(?:~|\.{1,2}|\$\w+)/|/(?:home|Users|tmp|var|etc|run|opt|usr"
    r"|srv|mnt|root)/|[A-Za-z]:\\|/[\w.-]+\Z|[\w.+-]+@[a-z0-9-]+(?:\.[a-z]{2,})+\Z|[\w./-]+\."
    r"(?:pem|key|json|ya?ml|txt|env|crt|p12|pub|go|py|[jt]sx?|md|rs|sh|toml|html|conf|log)"
    r"(?::\d+)*\Z"
)
_TERM = (
    r"(?i)(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))(?:b(?:ase)?(?:32|58|64)|(?:sha|md|aes|rsa|utf"
    r"|u?int|float|ipv|tls|http|pkcs)-?\d{1,3}(?!\d)|(?:iso|rfc|cve|nist|fips)-?[\d-]+|[hrep]s(?:256|384"
    r"|512)|x509|(?:ed|x)25519|argon2\w*|pbkdf2|o?auth[02]|[2m]fa|k8s|i18n|1password|e2e|[vs]\d\b)"
    r"|(?-i:\b[A-Z]{2,8}-\d+\b)|\b\d+\+?-?(?:bits?|bytes?|chars?|characters?|digits?|days?|hours?"
    r"|min\w*|[smhd]|ms|th|nd|st|rd)\b"
)
# A date, a version, a rule of validation, a YAML tag, a colour or a regular expression.
_NOTATION = (
    r"(?:\d+:)?\d{4}-\d\d-\d\d(?:[T ]\d|\Z)|[v^~]?\d+\.\d+\.\d+(?:-[a-z.\d]+)?\Z|(?:required"
    r"|nullable|sometimes|omitempty)[|,]|!!?[A-Za-z][a-z]+\Z|!GetAtt"
    r"|#[0-9a-fA-F]{6}\Z|/\^|\^[(\[]"
)
_LABEL_WORDS = (
    r"(?i)pass(?:word|wd|phrase|wort|e\b)|contraseña|senha|wachtwoord|kennwort|hasło|парол|密码"
    r"|パスワード|비밀번호|token|api.?key|credential"
)
_SENTENCE_WORDS = (
    r"(?i)\b(?:enter|must|please|invalid|required|should|cannot|least|too|not|match|characters"
    r"|blank|empty|your|used)\b"
)


@cache
def _common_pairs() -> frozenset[str]:
    return frozenset(row[0] + follower for row in _FOLLOWERS.split() for follower in row[2:])


def _is_odd(first: str, second: str, one_case: bool) -> bool:
    if first.isdigit() or second.isdigit():
        return True
    if second.isupper() and not one_case:
        return True
    return (first + second).lower() not in _common_pairs()


@lru_cache(maxsize=4096)
def _is_random_run(run: str) -> bool:
    if run.isdigit():
        return False
    if compiled(r"(?:0x)?[0-9a-f]+|[0-9A-F]+").fullmatch(run):
        return True
    if run.startswith(("X509", "X25519", "Ed25519")):
        return False  # the name of a class
    # Words, with an acronym or a number among them: getHTTPToken2, Summer2024.
    in_words = sum(map(len, compiled(r"[A-Z]?[a-z]{3,}").findall(run)))
    lower_pairs = compiled(r"(?=([a-z]{2}))").findall(run)
    readable = sum(pair in _common_pairs() for pair in lower_pairs) >= _READABLE_SHARE * len(
        lower_pairs
    )
    if readable and in_words >= len(run) / 2:
        return False
    if readable and compiled(r"[A-Z]?[a-z]{3,}[A-Z]{2,5}[a-z]{3,}").fullmatch(run):
        return False
    if compiled(r"[A-Z]+\d*|\d+[A-Za-z]\d*").fullmatch(run) and len(run) < _SHORTEST_NEARBY:
        return False
    one_case = run.isupper()
    odd = sum(_is_odd(first, second, one_case) for first, second in pairwise(run))
    return odd >= _ODD_SHARE * (len(run) - 1)


@lru_cache(maxsize=1024)
def is_random(value: str) -> bool:
    """Whether a machine seems to have made the value, or a good part of it."""
    value = value[:JUDGED]
    if any(map(_is_random_run, compiled(r"[A-Za-z0-9]{8,}").findall(value))):
        return True
    # Short groups: 7KQ2-M9XD-4TPW, or a password with many symbols.
    groups = compiled(r"[A-Za-z0-9]+").findall(_without_terms(value))
    mixed = list(filter(compiled(r"\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]").search, groups))
    joined = "".join(mixed)
    return len(mixed) > 1 and len(joined) >= _SHORTEST_RANDOM and _is_random_run(joined)


def is_strong(value: str) -> bool:
    """Whether it would meet a password policy, which few other words do: `Summer2024!`."""
    if (
        len(value) < _SHORTEST_RANDOM
        or not is_chosen(value)
        or compiled(r"[/=:_]|\.[a-z]").search(value)
    ):
        return False
    return bool(
        compiled(r"[A-Za-z]{4}.*(?:\d[!@#$%&*]|[!@#$%&*]\w*\d)|\A[A-Z][a-z]{3}\w*\d\d\Z").search(
            value
        )
    )


def is_chosen(value: str) -> bool:
    """Whether it looks like a person's password: letters, with digits or symbols."""
    if len(value) < _SHORTEST_CHOSEN or not any(map(str.isalpha, value)):
        return False
    if before_wide(value) != value:
        return False
    return bool(compiled(r"\d|[^\W_][!@#$%^&*]|[!#%^]\w").search(_without_terms(value)))


def before_wide(value: str) -> str:
    """Up to the first Chinese, Japanese or Korean character: no space need come before one."""
    if value.isascii():
        return value
    return "".join(takewhile(lambda character: character < _FIRST_WIDE, value))


def _without_terms(value: str) -> str:
    """Without the technical words that have digits in them, such as base64."""
    if not compiled(r"\d").search(value):
        return value
    return compiled(_TERM).sub("", value)


def is_code(value: str) -> bool:
    """Whether a bare value reads as a call, an index or a member."""
    head = compiled(r"[&*!(\[]*+([A-Za-z_$][\w$]*+)(?:[(\[{<]|(?:\??\.|::|->)[A-Za-z_])").match(
        value
    )
    if (
        not head
        or is_random(head[1])
        or compiled(r"(?:[A-Z][a-z]+\.)+[A-Z][a-z]+\d+!?").fullmatch(value)
    ):
        return False
    if compiled(r"[a-z]\.[A-Za-z0-9]{20,}").fullmatch(value) and is_random(value):
        return False  # a token with a one-letter prefix
    # Winter.2024!, or Blue(Fox9: no language would take these.
    if compiled(
        r"[^\"'`]*(?:[@#%^]|[)\]}][A-Za-z0-9])|[^\"'`)\]}]+[(\[{]\w*\d\Z|[A-Z][a-z]+\(\d+\)"
    ).match(value):
        return False
    return not (head[0][-1] in "([{<" and head[1][-1].isdigit() and head[1][0].isupper())


def is_stand_in(value: str) -> bool:
    """Whether it is a variable, a placeholder, or the place where the secret is kept."""
    if value.lower() in words.KEYWORDS or "[REDACTED]" in value or "[private]" in value:
        return True
    if len(set(value)) == 1 and value.isalpha():
        return True
    if compiled(_NOTATION).match(value):
        return True
    if compiled(_LOCATION).match(value) and not _is_random_after_slash(value):
        return True
    if not is_random(value):
        is_reference = compiled(_REFERENCE).fullmatch(value) and not _only_starts_like_one(value)
        return bool(
            is_reference
            or compiled(_STAND_IN).search(value)
            or _is_path(value)
            or _has_template(value)
        )
    if compiled(
        r"\$\(|\$\{|\{\{|(?:ENC|AES\w*)[\[(]|pk_(?:live|test)_|ssh-|sha\d+[:-]|SHA256:"
    ).match(value):
        return True
    return _is_path(value) or bool(
        compiled(r"EXAMPLE|ABCDEFGHIJK|[xX]{6}|[0F]{12}|\*{4}|\.\.\.\Z|…").search(value)
    )


def _has_template(value: str) -> bool:
    return "${" in value or "{{" in value or "](" in value


def _is_random_after_slash(value: str) -> bool:
    return bool(compiled(r"[~.]*/[^/.]+").fullmatch(value)) and is_random(value)


def _only_starts_like_one(value: str) -> bool:
    return bool(compiled(r"[$@&*][A-Za-z]*[a-z]\d\w*").fullmatch(value)) and is_chosen(value)


def _is_path(value: str) -> bool:
    folders = value.split("/")
    if len(folders) < 3 or compiled(r"[+=!#%^&]").search(value):
        return False
    return (
        sum(bool(compiled(r"\.?[A-Z]?[a-z_.-]{3,}").fullmatch(folder)) for folder in folders) >= 2
    )


def _is_label(value: str) -> bool:
    """Whether it is text for a person, or the name of a field or a variable."""
    if compiled(r"[A-Z]+(?:_[A-Z0-9]+)+|[a-z_]+(?:\.[a-z_A-Z]+)+").fullmatch(value):
        return True
    if value.istitle() and words.is_ordinary(value):
        return True
    if compiled(
        r"(?!new|old|current|confirm|your|the)[a-z]{2,}password|[a-z]+secret[a-z]*"
    ).fullmatch(value):
        return False
    if names.kind_of(value) and value.isalpha():
        return True
    if " " not in value:
        return not is_chosen(value) and bool(
            compiled(_LABEL_WORDS).search(value) or not value.isascii()
        )
    if compiled(_LABEL_WORDS).search(value) or compiled(_SENTENCE_WORDS).search(value):
        return True
    if compiled(r"[ ,;)+}{]").match(value):
        return True  # the quote closed a string, and this is the code before the next one
    if is_chosen(value):
        return False
    return not compiled(r"[a-z ]+").fullmatch(value) or all(map(words.is_ordinary, value.split()))


@lru_cache(maxsize=1024)
def is_secret(value: str, kind: str, surety: str) -> bool:
    """Whether a value is a secret, given the kind of its name and how it stands to that name."""
    value = value[:JUDGED]
    if len(value) < _SHORTEST or is_stand_in(value):
        return False
    if surety == NEARBY and compiled(r"[\\|]|\[.*\]").search(value):
        return False  # a pattern, or escaped bytes
    if kind == names.PIN:
        return surety != NEARBY and bool(compiled(r"\d{4,8}").fullmatch(value))
    if is_random(value) and value.count(" ") < 2:
        if compiled(r"[A-Z]+(?:_[A-Z0-9]+){3}").search(value):
            return False  # a constant's name
        return len(value) >= _shortest_random(value, kind, surety) and not _is_mostly_words(
            value, kind, surety
        )
    if kind == names.VAGUE or surety == NEARBY or _is_label(value):
        return False
    if kind == names.PASSWORD:
        return surety == CERTAIN or is_chosen(value) or bool(compiled(r"\d{6,}").fullmatch(value))
    # Lower-case words with dashes name a stored secret or a test's fixture.
    is_slug = compiled(r"[a-z0-9]+(?:[-_./:][a-z0-9]+)+").fullmatch(value)
    if surety == CERTAIN and compiled(r"[a-z]+(?: [a-z]+)+").fullmatch(value):
        return not any(map(words.is_ordinary, value.split()))
    if is_slug or " " in value or compiled(rf"{_LABEL_WORDS}|=.|%[a-z]\b").search(value):
        return False
    if surety == CERTAIN:
        if compiled(r"[a-z]{7,}").fullmatch(value) and kind == names.TOKEN:
            return not words.is_ordinary(value) and not words.is_variable(value)
        return is_chosen(value) or bool(
            compiled(r"[a-z]{12,}|[A-Z]{12,}").fullmatch(value) and not words.is_variable(value)
        )
    return is_chosen(value) and not compiled(r"(?:[A-Z][a-z]+\w*?){3}").search(value)


def _shortest_random(value: str, kind: str, surety: str) -> int:
    if kind == names.VAGUE:
        if surety == CERTAIN and not is_identifier(value):
            return _SHORTEST_NEARBY
        return _SHORTEST_VAGUE
    if surety == NEARBY and kind != names.PASSWORD:
        return _SHORTEST_NEARBY
    return _SHORTEST_RANDOM


def _is_mostly_words(value: str, kind: str, surety: str) -> bool:
    """A cache key or a pod's name has a random part too: `orders:user:5f3a9c1e`."""
    if kind != names.VAGUE and surety != NEARBY:
        return False
    if kind == names.VAGUE and compiled(
        r"(?!base64)\w+:[0-9a-f-]+|(?:[A-Za-z]{3,}-){2,}[0-9a-f]+"
    ).fullmatch(value):
        return True
    runs = compiled(r"[A-Za-z0-9]+").findall(value)
    in_words = sum(
        len(run) for run in runs if run.isalpha() and not is_random(run) and run[1:].islower()
    )
    return in_words > len(value) / 3


def is_identifier(value: str) -> bool:
    """Whether it could as well be a commit, a checksum or a record's id."""
    uuid = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
    return bool(compiled(rf"(?:0x)?[0-9a-f.]+|{uuid}|(?:[a-z]+_)[0-9A-Za-z]+").fullmatch(value))


def is_distinctive(value: str) -> bool:
    """Whether a secret can be masked everywhere without taking ordinary words with it."""
    if len(value) < _SHORTEST_CHOSEN:
        return False
    if value.isdigit():
        return len(value) >= _SHORTEST_RANDOM and len(set(value)) > 2 and value not in "01234567890"
    if is_random(value) or is_chosen(value[:JUDGED]):
        return True
    if value.isalpha():
        return len(value) > _LONGER_THAN_WORDS
    return len(value) > _LONGER_THAN_WORDS and len(compiled(r"[ .-]").split(value)) > 2


def is_token(body: str) -> bool:
    """Whether a token follows a vendor's prefix, and not a placeholder or a branch's name."""
    if compiled(r"EXAMPLE|[xX]{8}|0{12}").search(body):
        return False
    if compiled(r"[A-Za-z0-9]{16}").search(body) and compiled(r"\d").search(body):
        return True
    return is_random(body) and not _is_mostly_words(body, names.VAGUE, NEARBY)
