"""Ordinary words that stand where a password could, and are not one."""

from daybook.redaction.spans import compiled

KEYWORDS = frozenset(
    """
    true false null nil none undefined empty unset set yes off str string text int integer bytes
    bool boolean number any object required optional include omit same-origin hidden missing
    invalid wrong incorrect expired valid correct changed unchanged updated reset disabled enabled
    default auto prompt ask value input varchar char field bearer basic n/a unknown masked
    encrypted hashed provided write read inherit external present absent failed denied same see
    the and not new await lambda string!
    """.split()
)
# What people say about a password, or about the flag that takes one.
_ABOUT = frozenset(
    """
    weak strong short long blank stale fine right different similar shown given known forgotten
    written stolen broken chosen taken secure insecure unsafe random plain plaintext cleartext
    private public simple complex unique common enough better longer shorter stronger weaker there
    elsewhere somewhere anywhere everywhere inside unused absent current recent static dynamic
    constant correct lowercase uppercase alphanumeric numeric visible gone lost sent kept built
    leaked secret easy hard below above again instead before after first because without unless
    whatever something nothing anything flag flags option options argument arguments parameter
    parameters switch syntax support value values timeout error errors mismatch failure success
    successful change changes update policy length strength manager login check checks column
    header variable config settings storage recovery rotation expiry bcrypt scrypt argon base
    legacy standard normal custom manual always never either neither only with from will does
    should could would works when then that this also into please thanks bytea requires needs
    takes sets overrides reads accepts confirm repeat
    raw request minimum maximum maybe show hide forgot
    falsch korrekt sicher unsicher schwach geheim bekannt unbekannt gesetzt erforderlich faible
    secreta segura seguro errada errata fraca sbagliata scaduta diferente distinta
    """.split()
)
FUNCTION_WORDS = frozenset(
    """
    a an the of to in is it for or and at by on as be no not my we you that this with from when
    but than then was are has have its your our what which via per too only still never always
    them through nicht und der die das für mit sehr pas les des une pour dans trop
    que una para por con muy los del não uma com muito non che troppo
    """.split()
)
_WORDS_PER_ORDINARY = 3
_ADJECTIVE = (
    r"(?:ed|ing|ly|[ai]ble|ive|ous|less|ful|[ao]ry|ion|ment|[ae]nt|ical|nal|ness|ity"
    r"|ig|lich|isch|[ao]ire|[ao]ri[ao]|[ai]d[ao]|[ct]t[ao]|[ae]nte)\Z"  # and of other languages
    r"|\A(?:ab|an|un|vor)?ge[a-z]{3,}(?:en|t)\Z"
)
_OF_CODE = (
    r"(?i)pass|pw|secret|token|key|cred|hash|input|value|user|form|data|conf|env|arg|param|text"
    r"|plain|new|old|raw|string|field|entered|stored|default"
)


def is_ordinary(word: str) -> bool:
    """Whether a plain word more likely says something about a password than is one."""
    lower = word.lower()
    if lower in KEYWORDS or lower in _ABOUT or lower in FUNCTION_WORDS:
        return True
    return bool(compiled(_ADJECTIVE).search(lower))


def is_passphrase(phrase: str) -> bool:
    """Whether words were drawn by lot: a description would use some of the ordinary ones."""
    parts = phrase.split()
    if not FUNCTION_WORDS.isdisjoint(parts) or any(map(is_variable, parts)):
        return False
    return sum(map(is_ordinary, parts)) < len(parts) / _WORDS_PER_ORDINARY


def is_variable(word: str) -> bool:
    """Whether it reads as the name of a variable that holds a secret: `db_pass`, `userInput`."""
    is_name = compiled(r"[A-Za-z_][a-z_]*+(?:[A-Z][a-z]++)*+\d?").fullmatch(word)
    if not is_name:
        return False
    if word.isalpha() and word.islower():  # "sunflowerfield" only ends like one
        return bool(compiled(rf"{_OF_CODE}|.*(?:pass(?:word|wd)?|pwd?)\Z").match(word))
    return bool(compiled(_OF_CODE).search(word))
