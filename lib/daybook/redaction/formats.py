"""Fixed places where a secret stands: addresses, headers, credential files, calls and commands."""

from collections.abc import Iterator

from daybook.redaction.spans import LONGEST_LINE, Span, byte_table, compiled, places


class _Rule:
    """A plain class, because every hook builds these and a NamedTuple is slow to define."""

    def __init__(
        self, cues: tuple[str, ...], pattern: str, needs: str, also: tuple[str, ...] = ()
    ) -> None:
        self.cues = cues  # in lower case
        self.pattern = pattern  # the last group that matches is the secret
        # Of the value: "nothing", "any" but a placeholder, "chosen", "strong" or "random".
        self.needs = needs
        self.also = also  # the text must hold all of these, which spares compiling


_ARGUMENT = r"""(?:"([^"\n]{1,200}+)"|'([^'\n]{1,200}+)'|([^\s"'`]{1,200}+))"""
_WORD = r"[ ]++[^\s|;&]{1,200}+"
_FLAGS = r"(?: +-[\w-]++){0,6}+"
_STRING = r"""["'][^"'\n]{0,200}+["']"""
_LAST_STRING = r"""\s*+["']([^"'\n]{1,200}+)["']"""

_MANY_COLONS = "host:port:database:user:"  # a cue that stands for that shape
_DIGITS_AS_ZEROS = byte_table(b"0123456789:*", b"0000000000:*")

_RULES = [
    # Addresses
    _Rule(
        ("://",),
        r"://[^\s/:\"']{0,200}+:(?!\d{1,5}[/?\"',])([^\s/]{1,200}|[^\s@]{1,100})@[\w\[$<{]",
        "any",
        also=("@",),
    ),
    _Rule(("://",), r"://([\w-]{20,200}+)(?::[\w-]{0,20})?@", "random", also=("@",)),
    _Rule(("@tcp(", "@unix("), r"\w:([^\s:]{1,200})@(?:tcp|unix)\(", "any"),
    _Rule(("jdbc:oracle",), r"jdbc:oracle:\w+:\w+/\"?([^\s\"]{1,200})\"?@", "any"),
    _Rule(("hooks.slack.com",), r"hooks\.slack\.com/\w+/([\w/-]{20,})", "random"),
    _Rule(
        ("webhook",),
        r"(?:/api/webhooks/\d+|/IncomingWebhook|/webhooks?(?:/\w{1,20})?)/([\w/-]{20,})",
        "random",
    ),
    _Rule(
        ("sig=", "signature=", "code="),
        r"(?i)[?&;](?:sig|[\w-]{0,10}signature|code)=([\w%+/=.~-]{16,})",
        "random",
    ),
    _Rule(
        ("%3d",),
        r"(?i)(?:password|secret|token|api_?key)%3D((?:(?!%26)[\w%.~-]){6,400}+)",
        "chosen",
    ),
    _Rule(
        ("recovery code", "backup code", "access code", "activation code"),
        r"(?i:(?:recovery|backup|access|activation) codes?)(?: is|:)\s++([\w-]{6,100}+)",
        "chosen",
    ),
    _Rule(
        ("infura.io", "alchemy.com"),
        r"(?:infura\.io|alchemy\.com)[/\w]{0,3}/v\d/([\w-]++)",
        "random",
    ),
    # Headers
    _Rule(
        ("authorization",),
        r"(?i)authorization[\"'\], ]{0,4}[:=,][ \"']{0,4}[a-z-]{3,12} ([\w.~+/=:|-]{8,})",
        "chosen",
    ),
    _Rule(("basic ",), r"Basic ([A-Za-z0-9+/]{16,}+={0,2})", "random"),
    # Credential files: .netrc, .pgpass, password hashes, PuTTY keys, network devices
    _Rule(
        ("machine ", "default login"),
        rf"\b(?:machine|login)\s++\S{{1,200}}+\s++password[ \t]++{_ARGUMENT}",
        "any",
    ),
    _Rule(
        (_MANY_COLONS,),
        r"(?<![^\s\"'])[\w.*-]{1,200}+:(?:\d{4,5}|\*):[A-Za-z*][\w-]*+:"
        r"(?![0-9a-f]{4}:)[A-Za-z*][\w.@-]*+:([^\s\"']++)",
        "any",
    ),
    _Rule(
        ("$2", "$1$", "$5$", "$6$", "$y$", "$apr1$", "$argon2"),
        r"\$(?:2[abxy]|[156y]|apr1|argon2\w+)\$([\w./$=,+]{20,})",
        "random",
    ),
    _Rule(("kty",), r"""["'](?:[kdpq]|d[pq]|qi)\\?["']: ?\\?["']([\w-]{16,}+)""", "random"),
    _Rule(("{sha}", "{ssha}"), r"\{S?SHA\}([\w+/=]{20,})", "random"),
    _Rule(
        ("private-lines",),
        r"Private-Lines: \d+\n((?:[A-Za-z0-9+/=]++\n)*[A-Za-z0-9+/=]{4,}+(?![\w:-]))",
        "random",
    ),
    _Rule(("community",), r"(?:snmp-server community|r[ow]community) (\S++)", "chosen"),
    _Rule(
        ("enable secret", "enable password", "username "),
        r"(?:enable|username \S++(?: privilege \d+)?) (?:secret|password)(?: \d)? (\S++)",
        "chosen",
    ),
    _Rule(("stats auth", "]:587"), r"(?:stats auth|\]:587) ++[\w.@-]++:(\S++)", "any"),
    # Statements and calls
    _Rule(("identified ",), rf"(?i)identified (?:with \w+ )?by {_ARGUMENT}", "chosen or quoted"),
    _Rule(
        ("auth", "login(", "credential(", "credentials(", "connect(", "connection(", "bind"),
        r"(?:[aA]uth\w{0,12}(?: ?= ?)?|[lL]ogin|Credentials?|[cC]onnect(?:ion)?|_bind(?:_s)?)"
        rf"\(\s*+(?:(?:{_STRING}|[\w.]++),\s*+){{1,2}}(?![\"'][a-z]++_[a-z_]++\d?[\"'])"
        + _LAST_STRING,
        "chosen",
        also=("(", ","),
    ),
    _Rule(
        ("user(", "account(", "signin", "sign_in", "signup", "sign_up", "register("),
        r"(?i:(?:create|add|new)_?(?:super)?(?:user|account)|sign_?(?:in|up)\w{0,30}+|register)"
        rf"\(\s*+(?:(?:{_STRING}|[\w.]++),\s*+){{1,3}}{_LAST_STRING}\s*+\)",
        "strong",
        also=("(", ","),
    ),
    _Rule(
        ("log in", "login ", "sign in", "logged in"),
        r"(?i)(?:log(?:ged)? ?in|sign in) (?:as|with) \S{2,60}+ (?:with|and|using) "
        r"[`\"']?([^\s`\"']{8,100}?)[.,`\"']?(?!\S)",
        "strong",
        also=(" with ",),
    ),
    _Rule(
        ("login", "log in", "creds", "credentials", "sign in", "/pass", "/ pass"),
        r"(?i)(?:log ?in|creds|credentials|sign in|/ ?pass(?:word)?:?)\b[^\n]{0,50}?[ `\"]"
        r"(?![\w-]+\.[a-z]+:)[\w.@-]{2,60}+(?: / |(?<![A-Za-z0-9]{20})[/:])"
        r"(?![(\d.]+[.:])([^\s/`\"(]{6,100}?)[.,`\"]?"
        r"(?=\s|\Z)",
        "chosen",
    ),
    _Rule(
        ("jwt.", "hmac", "fernet(", "secretkeyspec(", "cookieparser(", "bcrypt."),
        r"(?:(?:jwt\.(?:sign|verify|encode|decode)|createHmac|hash_hmac)\((?:\{[^{}]{0,200}+\}"
        r"|[^,(){}\n]{1,80}+),|(?:hmac\.new|HMAC\d+|Fernet|SecretKeySpec|cookieParser|bcrypt\."
        r"(?:hash\w*|compare\w*|checkpw))\()"
        rf" ?b?{_LAST_STRING}",
        "any",
    ),
    _Rule(
        ("mnemonic", "seed phrase", "recovery phrase"),
        r"(?i:mnemonic|seed phrase|recovery phrase)(?: is)?\W{1,6}("
        r"(?:[a-z]{3,8} ){11,23}[a-z]{3,8})(?![ \w])",
        "nothing",
    ),
    _Rule(
        ("auth(", "login(", "credential("),
        rf"(?:[aA]uth|\.login|Credential)\((?:{_STRING}|user\w*+), ?(?:Some\()?{_LAST_STRING}\)",
        "any",
    ),
    _Rule(
        ("new pdo(", "mysqli", "getconnection("),
        rf"(?:PDO|mysqli|mysqli_connect|getConnection)\("
        rf"(?:(?:{_STRING}|[$\w.]++), ?){{2}}{_LAST_STRING}",
        "any",
    ),
    # Commands that take a secret by position or on their input
    _Rule(("htpasswd",), rf"htpasswd +-\w*b\w*{_FLAGS}(?:{_WORD}){{1,2}} +{_ARGUMENT}", "chosen"),
    _Rule(
        ("rabbitmqctl",),
        rf"rabbitmqctl (?:add_user|change_password|authenticate_user){_WORD} +{_ARGUMENT}",
        "any",
    ),
    _Rule(
        ("wpa_passphrase", "net user"),
        rf"(?:wpa_passphrase|net user)(?: +{_STRING}|{_WORD}) +{_ARGUMENT}",
        "chosen",
    ),
    _Rule(("signtool",), rf"signtool [^\n]{{0,200}}? /p {_ARGUMENT}", "any"),
    _Rule(("net use ",), rf"net use [^\n]{{0,200}}?/user:\S{{1,100}}+ +{_ARGUMENT}", "chosen"),
    _Rule(("nmcli ",), rf"nmcli [^\n]{{0,200}}?(?:password|\.psk) +{_ARGUMENT}", "any"),
    _Rule(
        ("mc alias", "mc config"),
        rf"mc (?:alias set|config host add)(?:{_WORD}){{3}} +{_ARGUMENT}",
        "any",
    ),
    _Rule(("vault ",), rf"vault (?:login|operator unseal|unseal){_FLAGS} +{_ARGUMENT}", "random"),
    _Rule(
        ("sqlplus", "expdp", "impdp", "rman "),
        rf"(?:sqlplus|expdp|impdp|rman target){_FLAGS} +\w+/([^\s@]++)",
        "any",
    ),
    _Rule(
        ("securestring",),
        rf"(?i)ConvertTo-SecureString(?: -String| -AsPlainText| -Force)* +{_ARGUMENT}",
        "chosen",
    ),
    _Rule(("pass:",), r"-(?:pass\w*) [\"']?pass:([^\s\"']++)", "any"),
    _Rule(("auth ",), rf"(?m)(?:^|> |\"|-cli )AUTH (?:[a-z]+ )?{_ARGUMENT}", "chosen", ("AUTH ",)),
    _Rule(("chpasswd",), r"(?:echo|<<<) +[\"']?[\w.-]++:([^\s\"']++)", "any"),
    _Rule(
        (
            "-stdin",
            "sudo -s",
            "--with-token",
            "secret ",
            "secrets ",
            "passwd",
            "kinit",
            "cryptsetup",
            "passphrase-fd",
        ),
        rf"(?:echo|printf){_FLAGS}(?: [\"']%s[\"'])? +{_ARGUMENT} *\|[^\n|]{{0,120}}?"
        r"(?:-stdin|sudo -S|--with-token|secrets? |passwd|kinit|cryptsetup|passphrase-fd)",
        "chosen or quoted",
    ),
    _Rule(
        ("-stdin", "sudo -s", "--with-token"),
        rf"(?:-stdin|sudo -S|--with-token)[^\n<]{{0,100}}+<<< ?{_ARGUMENT}",
        "any",
    ),
    # What a command prints when it is asked for a new secret
    _Rule(
        ("openssl rand", "genkey", "genpsk", "pwgen", "token_hex", "token_urlsafe", "randombytes"),
        r"(?:openssl rand|wg gen(?:key|psk)|pwgen|token_hex|token_urlsafe|randomBytes)"
        r"[^\n|>]{0,80}+\n'?([\w+/=-]{12,}+)'?(?!\S)",
        "random",
    ),
    _Rule(("--from-literal",), rf"--from-literal[= ][\"']?[\w.-]++={_ARGUMENT}", "random"),
]
_CODE_LISTS = {"recovery code", "backup code", "scratch code", "one-time code"}
_RULES_BY_CUE: dict[str, list[_Rule]] = {}
for _rule in _RULES:
    for _cue in _rule.cues:
        _RULES_BY_CUE.setdefault(_cue, []).append(_rule)
CUES = {"cookie", *_CODE_LISTS, *_RULES_BY_CUE}
_SESSION_COOKIE = r"(?i)sess|sid|auth|token|jwt|login|remember|csrf|xsrf|identity|secret|key"
_TRACKING_COOKIE = r"(?i)_g|_fb|_hj|ajs_|mp_|__utm|.*consent"


def find(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    if "cookie" in cues or " -b " in text:
        yield from _cookies(text, lower)
    if _has_port_field(text):
        cues = {*cues, _MANY_COLONS}
    if not cues:
        return
    if not cues.isdisjoint(_CODE_LISTS):
        yield from _codes(text)
    for rule in {rule for cue in cues for rule in _RULES_BY_CUE.get(cue, ())}:
        if not all(map(text.__contains__, rule.also)):
            continue
        for found in compiled(rule.pattern).finditer(text):
            group = found.lastindex or 0
            quoted = text[found.start(group) - 1] in "\"'"
            if _is_enough(found[group], rule.needs, quoted):
                yield found.span(group)


def _has_port_field(text: str) -> bool:
    if text.count(":") < _MANY_COLONS.count(":"):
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
