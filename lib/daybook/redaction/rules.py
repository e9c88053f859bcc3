"""The fixed places where a secret stands: addresses, headers, files, calls and commands."""

import re
from collections.abc import Iterator

from daybook.redaction.spans import compiled, places


class Rule:
    """A plain class, because every hook builds these and a NamedTuple is slow to define."""

    def __init__(
        self,
        cues: tuple[str, ...],
        pattern: str,
        needs: str,
        also: tuple[str, ...] = (),
        starts_at_cue: bool = False,
    ) -> None:
        self.cues = cues  # in lower case
        self.pattern = pattern  # the last group that matches is the secret
        # Of the value: "nothing", "any" but a placeholder, "chosen", "strong" or "random".
        self.needs = needs
        self.also = also  # the text must hold all of these, which spares compiling
        self.starts_at_cue = starts_at_cue  # a search that ignores case is slow, so spare it

    def matches(self, text: str, lower: str) -> Iterator[re.Match[str]]:
        pattern = compiled(self.pattern)
        if not self.starts_at_cue:
            return pattern.finditer(text)
        starts = (at for cue in self.cues for at in places(lower, cue))
        return filter(None, (pattern.match(text, at) for at in starts))


_ARGUMENT = r"""(?:"([^"\n]{1,200}+)"|'([^'\n]{1,200}+)'|([^\s"'`]{1,200}+))"""
_WORD = r"[ ]++[^\s|;&]{1,200}+"
_FLAGS = r"(?: +-[\w-]++){0,6}+"
_STRING = r"""["'][^"'\n]{0,200}+["']"""
_LAST_STRING = r"""\s*+["']([^"'\n]{1,200}+)["']"""
# A password may hold @ and /. It ends before what can only be a host, or else at the last @.
_IN_ADDRESS = r"(?:(?!://)\S)"
_SURE_HOST = r"(?:localhost|[a-z0-9_-]++(?:\.[a-z0-9-]++|:\d++)++)(?![^\s/?]{0,200}@)(?![A-Z])"

MANY_COLONS = "host:port:database:user:"  # a cue that stands for that shape

RULES = [
    # Addresses
    Rule(
        ("://",),
        r"://[^\s/:\"']{0,200}+:(?!\d{1,5}[/?\"',])"
        rf"(?:({_IN_ADDRESS}{{1,200}}?)@{_SURE_HOST}|({_IN_ADDRESS}{{1,200}})@[\w\[$<{{])",
        "any",
        also=("@",),
    ),
    Rule(("://",), r"://([\w-]{20,200}+)(?::[\w-]{0,20})?@", "random", also=("@",)),
    Rule(("@tcp(", "@unix("), r"\w:([^\s:]{1,200})@(?:tcp|unix)\(", "any"),
    Rule(("jdbc:oracle",), r"jdbc:oracle:\w+:\w+/\"?([^\s\"]{1,200})\"?@", "any"),
    # An address that is its own key: a hook's, or one with no resource after the API's version.
    Rule(
        ("hooks.", "hook.", "/hook"),
        r"://(?:(?:web)?hooks?\.[\w.-]{1,100}+(?:/[a-z]{1,20}+)*+|[\w.:-]{1,100}+(?:/api)?/hooks?)"
        r"/([\w/-]{20,400}+)",
        "random",
        also=("://",),
    ),
    Rule(
        ("/v1/", "/v2/", "/v3/", "rpc", "mainnet"),
        r"://(?:[\w.-]{1,100}+(?:/[a-z]{1,12}+)?/v\d|[\w.-]{0,60}(?:rpc|mainnet)[\w.-]{0,60}+)"
        r"/(?![0-9a-f]{8}-|[a-z]{2,8}_|0x)([\w-]{24,100}+)/?(?![\w/.])",
        "random",
        also=("://",),
    ),
    Rule(
        ("webhook",),
        r"(?:/api/webhooks/\d+|/IncomingWebhook|/webhooks?(?:/\w{1,20})?)/([\w/-]{20,})",
        "random",
    ),
    Rule(
        ("sig=", "signature=", "code="),
        r"(?i)[?&;](?:sig|[\w-]{0,10}signature|code)=([\w%+/=.~-]{16,})",
        "random",
    ),
    Rule(
        ("%3d",),
        r"(?i)(?:password|secret|token|api_?key)%3D((?:(?!%26)[\w%.~-]){6,400}+)",
        "chosen",
    ),
    Rule(
        ("recovery code", "backup code", "access code", "activation code"),
        r"(?i:(?:recovery|backup|access|activation) codes?)(?: is|:)\s++([\w-]{6,100}+)",
        "chosen",
    ),
    Rule(
        ("one-time code", "verification code", "door code", "alarm code", "2fa code", "otp code"),
        r"(?i:(?:one-time|verification|door|alarm|2fa|otp) code)(?: is:?|:) (\d{4,8}+)(?![\w-])",
        "nothing",
    ),
    # A wallet's private key has a transaction hash's shape, so only its place tells them apart.
    Rule(
        ("account", "wallet", "signer", "pk="),
        r"(?i:accounts?|wallet|signers?|pk)[\"']?[\s:=(\[\"']{1,40}+"
        r"(0x[0-9a-fA-F]{64}(?:[\"'],\s*+[\"']0x[0-9a-fA-F]{64})*+)\b",
        "random",
        also=("0x",),
    ),
    # Headers
    Rule(
        ("authorization",),
        r"(?i)authorization[\"'\], ]{0,4}[:=,][ \"']{0,4}[a-z-]{3,12} ([\w.~+/=:|-]{8,})",
        "chosen",
    ),
    Rule(("basic ",), r"Basic ([A-Za-z0-9+/]{16,}+={0,2})", "random"),
    # Credential files: .netrc, .pgpass, password hashes, PuTTY keys, network devices
    Rule(
        ("machine ", "default login"),
        rf"\b(?:machine|login)\s++\S{{1,200}}+\s++password[ \t]++{_ARGUMENT}",
        "any",
    ),
    Rule(
        (MANY_COLONS,),
        r"(?<![^\s\"'])[\w.*-]{1,200}+:(?:\d{4,5}|\*):[A-Za-z*][\w-]*+:"
        r"(?![0-9a-f]{4}:)[A-Za-z*][\w.@-]*+:([^\s\"']++)",
        "any",
    ),
    Rule(
        ("$2", "$1$", "$5$", "$6$", "$y$", "$apr1$", "$argon2"),
        r"\$(?:2[abxy]|[156y]|apr1|argon2\w+)\$([\w./$=,+]{20,})",
        "random",
    ),
    Rule(("kty",), r"""["'](?:[kdpq]|d[pq]|qi)\\?["']: ?\\?["']([\w-]{16,}+)""", "random"),
    Rule(("{sha}", "{ssha}"), r"\{S?SHA\}([\w+/=]{20,})", "random"),
    Rule(
        ("private-lines",),
        r"Private-Lines: \d+\n((?:[A-Za-z0-9+/=]++\n)*[A-Za-z0-9+/=]{4,}+(?![\w:-]))",
        "random",
    ),
    Rule(("community",), r"(?:snmp-server community|r[ow]community) (\S++)", "chosen"),
    Rule(
        ("enable secret", "enable password", "username "),
        r"(?:enable|username \S++(?: privilege \d+)?) (?:secret|password)(?: \d)? (\S++)",
        "chosen",
    ),
    Rule(
        ("isakmp key", "-server key", "option key", "pragma key", "key-string", " eap "),
        rf"(?:(?:isakmp|-server|option|PRAGMA) key|key-string|: EAP)(?: [\d=])? {_ARGUMENT}",
        "chosen",
    ),
    Rule(
        ("stats auth", "]:587", "]:465"),
        r"(?:stats auth|\]:587|\]:465) ++[\w.@-]++:(\S++)",
        "any",
    ),
    # The answer to a prompt, in a script or in a protocol's log
    Rule(
        ("expect",),
        r"expect(?>[^\n]{0,80}?(?i:assword|assphrase))[^\n]{0,40}?\s{0,40}+[\w.]{0,20}?"
        r"send(?:line)?(?: --)?[ (][\"']([^\"'\n\\]{1,200}+)",
        "any",
        also=("send", "ass"),
    ),
    Rule(("user ",), r"USER \S++\n(?:[^\n]{0,100}+\n)?[> ]*+PASS (\S++)", "any", ("PASS ",)),
    # Statements and calls
    Rule(("identified ",), rf"(?i)identified (?:with \w+ )?by {_ARGUMENT}", "chosen or quoted"),
    Rule(("password for",), rf"(?i)set password for \S++ = (?:password\()?{_LAST_STRING}", "any"),
    Rule(
        ("user(", "account(", "signin(", "signinwith", "sign_in", "signup", "sign_up", "register("),
        r"(?i:(?:create|add|new)_?(?:super)?(?:user|account)|sign_?(?:in|up)\w{0,30}+|register)"
        rf"\(\s*+(?:(?:{_STRING}|[\w.]++),\s*+){{1,3}}{_LAST_STRING}\s*+\)",
        "strong",
        also=("(", ","),
    ),
    Rule(
        ("log in", "login ", "sign in", "logged in"),
        r"(?i)(?:log(?:ged)? ?in|sign in) (?:as|with) \S{2,60}+ (?:with|and|using) "
        r"[`\"']?([^\s`\"']{8,100}?)[.,`\"']?(?!\S)",
        "strong",
        also=(" with ",),
    ),
    Rule(
        ("login", "log in", "creds", "credentials", "sign in", "/pass", "/ pass"),
        r"(?i)(?:log ?in|creds|credentials|sign in|/ ?pass(?:word)?:?)\b[^\n]{0,50}?[ `\"]"
        r"(?![\w-]+\.[a-z]+:)[\w.@-]{2,60}+(?: / |(?<![A-Za-z0-9]{20})[/:])"
        r"(?![(\d.]+[.:])([^\s/`\"(]{6,100}?)[.,`\"]?"
        r"(?=\s|\Z)",
        "chosen",
        starts_at_cue=True,
    ),
    Rule(
        ("jwt.", "hmac", "fernet(", "secretkeyspec(", "cookieparser(", "bcrypt."),
        r"(?:(?:jwt\.(?:sign|verify|encode|decode)|createHmac|hash_hmac)\((?:\{[^{}]{0,200}+\}"
        r"|[^,(){}\n]{1,80}+),|(?:hmac\.new|HMAC\d+|Fernet|SecretKeySpec|cookieParser|bcrypt\."
        r"(?:hash\w*|compare\w*|checkpw))\()"
        rf" ?b?{_LAST_STRING}",
        "any",
    ),
    Rule(
        ("mnemonic", "seed phrase", "recovery phrase"),
        r"(?i:mnemonic|seed phrase|recovery phrase)(?: is)?\W{1,6}("
        r"(?:[a-z]{3,8} ){11,23}[a-z]{3,8})(?![ \w])",
        "nothing",
    ),
    Rule(
        ("password_hash(", "hash_password(", "hashpassword(", "make_password(", "hash::make("),
        rf"(?:password_hash|hash_?[pP]assword|make_password|Hash::make)\({_LAST_STRING}",
        "any",
    ),
    Rule(("aes.",), rf"AES\.(?:en|de)crypt\([^,()\n]{{1,80}}+,{_LAST_STRING}", "any"),
    # Commands that take a secret by position or on their input
    Rule(
        ("htpasswd", "_passwd"),
        rf"(?:ht|_)passwd +-\w*b\w*{_FLAGS}(?:{_WORD}){{1,2}} +{_ARGUMENT}",
        "chosen",
    ),
    Rule(
        ("rabbitmqctl",),
        rf"rabbitmqctl (?:add_user|change_password|authenticate_user){_WORD} +{_ARGUMENT}",
        "any",
    ),
    Rule(
        ("wpa_passphrase", "net user"),
        rf"(?:wpa_passphrase|net user)(?: +{_STRING}|{_WORD}) +{_ARGUMENT}",
        "chosen",
    ),
    Rule(("freerdp",), rf"freerdp[^\n]{{0,200}}? /p:{_ARGUMENT}", "any"),
    Rule(
        ("http-basic.", "bundle config"),
        rf"(?:http-basic\.\S++{_WORD} |bundle config(?: set)?{_FLAGS}{_WORD} [\w.-]++:){_ARGUMENT}",
        "chosen",
    ),
    Rule(("snyk auth",), rf"snyk auth {_ARGUMENT}", "random"),
    Rule(("setuser",), r"(?i:ACL SETUSER) [^\n>]{1,200}+(?<= )>(\S++)", "any"),
    Rule(
        ("echo ", "printf "),  # into a file that has a secret's name
        rf"(?:echo|printf){_FLAGS} +(?![\"']?[\w.-]++[=:]){_ARGUMENT} *+> *+[\w~./-]{{0,100}}?"
        r"(?:pass(?:word|wd)?|token|secret|key)(?:\.txt)?(?![\w./-])",
        "chosen",
        also=(">",),
    ),
    Rule(("signtool",), rf"signtool [^\n]{{0,200}}? /p {_ARGUMENT}", "any"),
    Rule(("net use ",), rf"net use [^\n]{{0,200}}?/user:\S{{1,100}}+ +{_ARGUMENT}", "chosen"),
    Rule(("nmcli ",), rf"nmcli [^\n]{{0,200}}?(?:password|\.psk) +{_ARGUMENT}", "any"),
    Rule(
        ("mc alias", "mc config"),
        rf"mc (?:alias set|config host add)(?:{_WORD}){{3}} +{_ARGUMENT}",
        "any",
    ),
    Rule(("vault ",), rf"vault (?:login|operator unseal|unseal){_FLAGS} +{_ARGUMENT}", "random"),
    Rule(
        ("sqlplus", "expdp", "impdp", "rman "),
        rf"(?:sqlplus|expdp|impdp|rman target){_FLAGS} +\w+/([^\s@]++)",
        "any",
    ),
    Rule(
        ("securestring",),
        rf"(?i)ConvertTo-SecureString(?: -String| -AsPlainText| -Force)* +{_ARGUMENT}",
        "chosen",
    ),
    Rule(("pass:",), r"-(?:pass\w*) [\"']?pass:([^\s\"']++)", "any"),
    Rule(("auth ",), rf"(?m)(?:^|> |\"|-cli )AUTH (?:[a-z]+ )?{_ARGUMENT}", "chosen", ("AUTH ",)),
    Rule(("chpasswd",), r"(?:echo|<<<) +[\"']?[\w.-]++:([^\s\"']++)", "any"),
    Rule(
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
    Rule(
        ("-stdin", "sudo -s", "--with-token"),
        rf"(?:-stdin|sudo -S|--with-token)[^\n<]{{0,100}}+<<< ?{_ARGUMENT}",
        "any",
    ),
    # What a command prints when it is asked for a new secret
    Rule(
        ("openssl rand", "genkey", "genpsk", "pwgen", "token_hex", "token_urlsafe", "randombytes"),
        r"(?:openssl rand|wg gen(?:key|psk)|pwgen|token_hex|token_urlsafe|randomBytes)"
        r"[^\n|>]{0,80}+\n'?([\w+/=-]{12,}+)'?(?!\S)",
        "random",
    ),
    Rule(("--from-literal",), rf"--from-literal[= ][\"']?[\w.-]++={_ARGUMENT}", "random"),
]
