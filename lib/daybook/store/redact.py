"""Removing secrets and private spans from text, in linear time.

Each pattern is compiled and run only when one of its cue strings occurs, which keeps the stop hook quick.
"""

import re

from daybook.common.text import plain

MARK, PRIVATE = "[REDACTED]", "[private]"
_KEY = r"[A-Za-z0-9_-]"
_ALNUM = r"[A-Za-z0-9]"

# Credentials that their own shape gives away: (lower-case cues, pattern).
_SHAPES = [
    (
        ("sk-",),
        rf"sk-(?=[\w-]{{0,80}}[0-9A-Z]){_KEY}{{20,}}",
    ),  # OpenAI, Anthropic, OpenRouter, DeepSeek
    (("k_live_", "k_test_", "whsec_"), rf"(?:[sr]k_(?:live|test)|whsec)_{_ALNUM}{{16,}}"),  # Stripe
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"(?:gh[pousr]|github_pat)_\w{20,}"),
    (("glpat-", "glrt-", "gldt-", "glptt-"), rf"gl(?:pat|rt|dt|ptt)-{_KEY}{{20,}}"),
    (("akia", "asia"), r"A[KS]IA[A-Z0-9]{16}\b"),
    (("aiza", "gocspx-", "ya29."), rf"(?:AIza|GOCSPX-|ya29\.){_KEY}{{24,}}"),
    (("xox", "xapp-"), rf"(?:xox[abeprs]|xapp)-{_KEY}{{10,}}"),
    (
        ("npm_", "hf_", "gsk_", "r8_", "xai-", "pplx-"),
        rf"(?:npm_|hf_|gsk_|r8_|xai-|pplx-){_ALNUM}{{30,}}",
    ),
    (
        ("pypi-", "hvs.", "dckr_pat_", "sntrys_"),
        rf"(?:pypi-Ag|hvs\.|dckr_pat_|sntrys_){_KEY}{{24,}}",
    ),
    (
        ("lin_api_", "ntn_", "sbp_", "_v1_", "dapi"),
        rf"(?:lin_api_|ntn_|sbp_|do[opr]_v1_|dapi(?=[0-9a-f]{{32}})){_ALNUM}{{32,}}",
    ),
    (("shpat_", "shpss_", "shpca_"), r"shp(?:at|ss|ca)_[0-9a-fA-F]{32}"),
    (("sq0",), rf"sq0(?:atp|csp)-{_KEY}{{22,}}"),
    (("atatt3",), r"ATATT3[\w=-]{30,}"),
    (("age-secret-key-",), r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    (("sg.",), rf"SG\.{_KEY}{{16,32}}\.{_KEY}{{16,}}"),
    (("key-",), r"key-[0-9a-f]{32}\b"),  # Mailgun
    ((":aa",), rf"(?:bot)?\d{{8,10}}:AA{_KEY}{{30,}}"),  # Telegram
    (("eyj",), rf"eyJ{_KEY}{{8,}}+\.{_KEY}{{8,}}+\.{_KEY}*"),  # JSON Web Tokens
]

# Credentials that their surroundings give away. Group 1 is kept, and the rest of the match goes.
_CONTEXTS = [
    (("://",), r"(://[^\s/:@]{0,200}+:)(?![$<{])[^\s/]{1,200}(?=@)"),
    (("://",), r"(https?://)(?=[A-Za-z]{0,40}\d)[A-Za-z0-9]{32,200}+(?=@)"),
    (
        ("hooks.slack.com", "/api/webhooks/"),
        r"(hooks\.slack\.com/services/|/api/webhooks/\d+/)[\w/-]{20,}",
    ),
    (
        ("authorization",),
        r"(?i)(authorization[\"']?\s{0,3}[:=]\s{0,3}[\"']?(?:bearer|basic|token) )[\w.~+/=-]{8,}",
    ),
    (("bearer ",), r"(?i)(bearer )(?=[\w.~+/-]{0,40}\d)[\w.~+/=-]{16,}"),
    (("sig=", "signature="), r"(?i)([?&](?:sig|x-amz-signature)=)[\w%+/=-]{20,}"),
    (("curl ",), r"(\s(?:-u|--user)[ =][\"']?[\w.@-]{1,100}:)(?![$<]|\d{1,5}\s)[^\s\"']+"),
    (("mysql", "sshpass"), r"((?:mysql(?:dump)? [^\n|;]{0,100}?(?<= )-p|sshpass -p ?))(?![$<])\S+"),
    (
        ("--pass", "--token", "--api-key", "--secret"),
        r"(--(?:password|token|api-key|secret) [\"']?)(?=\S{0,40}\d)[^\s$<\"'-][^\s\"']{5,}",
    ),
    (
        ("password ",),
        r"(?i)(\b(?:password is|login \S{1,100} password) [\"'`]?)(?=\S{0,40}\d)[^\s\"'`]{6,}",
    ),
    (("password '", "identified by '"), r"(?i)((?:password|identified by) ')[^'\s]{4,200}(?=')"),
    (('"auth"',), r"(\"auth\": ?\")[A-Za-z0-9+/=]{16,}"),  # Docker's config.json
]

_SUFFIX = r"(?:_(?:base|prod(?:uction)?|dev|test|staging|live|old|new|value|\d{1,2}))?"
# What can stand between a name and its sign: a closing quote, bracket or bold mark, or a type.
_BETWEEN = r"(?:\\?[\"'])?(?:\]|\*\*)?(?:: ?(?:str|string|&str|bytes)(?= ?=))?"
_ASSIGNMENT = (
    r"(?i)(?P<name>pass(?:word|wd|phrase)|(?<![a-z])(?:(?<=_)pass|(?-i:PASS)(?==))|(?<=[_;])pwd|secret|token|credentials?"
    r"|(?:api|access|secret|private|account|auth|signing|encryption|master|license)[_ -]?key|(?-i:_KEY))"
    rf"{_SUFFIX}{_BETWEEN}(?P<sign>[ \t]{{0,8}}(?::=|=>|=(?!=)|:(?:\*\*)?)[ \t]{{0,8}})"
    r"(?:\\?(?P<quote>[\"'`])(?P<quoted>(?:(?!\\?(?P=quote))[^\n]){1,4000}+)\\?(?P=quote)|(?P<bare>[^\s\"'`]{1,4000}+))"
)
# Variables, placeholders, paths and the names of types.
_NOT_SECRET = (
    r"(?i)[<{%\[(~]|\$[{(]|[$&*]{1,2}[\w.]*+(?:[\s/:\[(),;]|$)|\*{3}|(?-i:/[a-z]+/|/Users/)|\.\.|…|x{5}|your[_ -]"
    r"|(?:true|false|null|nil|none|undefined|str|string|int|bytes|bool|boolean|number|required|optional|include)\W*$"
)


def _assigned(match: re.Match[str]) -> str:
    """Tell a literal secret from code such as `token = getToken()` or `password: string`."""
    group = "quoted" if match["quote"] else "bare"
    value = match[group] if match["quote"] else re.split(r"[,;]$|;\w+=|&\w+=", match[group])[0]
    password = match["name"].lower().startswith(("pass", "pwd"))
    shouted = (
        match["name"].isupper() and match["sign"] == "="
    )  # NAME=value, as in a shell or a .env file
    random = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
    dotted = re.match(r"[A-Za-z_]\w*+(\.[A-Za-z_]+)+\W*$", value) and not (
        shouted and value[0].isupper()
    )
    if len(value) < 4 or re.match(_NOT_SECRET, value) or re.fullmatch(r"[A-Z]+(_[A-Z]+)+", value):
        secret = False
    elif match["name"] == "_KEY":  # most such names are of a cache or a table
        secret = random and bool(re.fullmatch(r"(?:base64:)?[A-Za-z0-9+/=_-]{24,}", value))
    elif match["quote"]:
        secret = password or (" " not in value and (shouted or random or len(value) >= 16))
    elif dotted or re.match(r"[A-Za-z_][\w.]*+[(\[{]", value):
        secret = False
    else:
        word = match["name"].lower() not in value.lower()
        ends_line = match.string[match.end() : match.end() + 1] in ("", "\n")
        plain_password = password and word and (match["sign"] == "=" or ends_line)
        secret = (
            shouted
            or plain_password
            or (random and (password or len(value) >= 8))
            or (word and len(value) >= 32)
        )
    start = match.start(group) - match.start()
    return match[0][:start] + MARK + match[0][start + len(value) :] if secret else match[0]


def _split_private(text: str) -> tuple[str, list[str]]:
    """The text without its private spans, and what they held. Spans may nest, and an unclosed one runs to the end."""
    kept, hidden, depth = [], [], 0
    for n, piece in enumerate(re.split(r"(?i)(</?private>)", text)):
        if n % 2 and piece[1] != "/":
            kept += [] if depth else [PRIVATE]
            depth += 1
        elif n % 2 and depth:
            depth -= 1
        elif depth:
            hidden.append(piece.strip())
        else:
            kept.append(piece)
    return "".join(kept), hidden


def private_parts(prompt: str) -> list[str]:
    """What to remove wherever the agent repeats it: each private span, and its words that are not plain ones."""
    spans = _split_private(prompt)[1] if "<private>" in prompt.lower() else []
    words = [word.strip(".,;:\"'`()") for span in spans for word in span.split()]
    odd = [word for word in words if len(word) >= 6 and not (word.isalpha() and word[1:].islower())]
    return [part for part in dict.fromkeys(spans + odd) if len(part) >= 4][:100]


def redact(text: str) -> str:
    text = plain(text)
    lower = text.lower()
    if "<private>" in lower:
        text = _split_private(text)[0]
    if "private key" in lower:
        block = r"(?s)-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z0-9 ]{0,40}-----|\Z)"
        text = re.sub(block, MARK, text)
    for cues, pattern in _SHAPES:
        if any(cue in lower for cue in cues):
            text = re.sub(rf"(?:(?<![A-Za-z0-9-])|(?<=\\n)){pattern}", MARK, text)
    for cues, pattern in _CONTEXTS:
        if any(cue in lower for cue in cues):
            text = re.sub(pattern, rf"\1{MARK}", text)
    cued = any(cue in lower for cue in ("pass", "pwd", "secret", "token", "key", "credential"))
    if cued and re.search(
        r"(?:pass|pwd|secret|token|key|credential)\w{0,20}[\]*\\\"' \t]{0,10}[:=]", lower
    ):
        text = re.sub(_ASSIGNMENT, _assigned, text)
    return text
