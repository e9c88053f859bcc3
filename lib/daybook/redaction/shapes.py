"""Credentials that their own shape gives away."""

from collections.abc import Iterator

from daybook.redaction.spans import Span, compiled

_KEY = r"[A-Za-z0-9_-]"
_ALNUM = r"[A-Za-z0-9]"

# Prefixes, each followed by a long random part.
_PREFIXES = (
    "sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt-"
    " glptt- glcbt- gloas- glsa_ glc_ AIza GOCSPX- ya29. 1//0 xoxa- xoxb- xoxc- xoxe- xoxp- xoxr-"
    " xoxs- xapp- npm_ hf_ gsk_ r8_ xai- pplx- pypi- hvs. hvb. dckr_pat_ sntrys_ sntryu_ lin_api_"
    " ntn_ secret_ sbp_ sb_secret_ dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_ sq0atp-"
    " sq0csp- ATATT3 ATBB AGE-SECRET-KEY- SG. tskey- PMAK- NRAK- dp.pt. dp.st. pscale_ figd_"
    " nvapi- pul- rubygems_ xkeysib- fo1_ fm2_ nfp_ tvly- lsv2_ pcsk_ ops_eyJ AKCp sqp_ squ_ sqa_"
    " phx_ CFPAT- bkua_ rnd_ pat-na1- pat-eu1- sk.eyJ cio dapi key- EAA"
).split()
_AMBIGUOUS = {
    "cio": rf"{_ALNUM}{{32}}\b",
    "dapi": r"[0-9a-f]{32}\b",
    "key-": r"[0-9a-f]{32}\b",
    "EAA": rf"{_ALNUM}{{60,}}+(?![+/=])",
    "secret_": rf"{_ALNUM}{{40,}}",
}
_BODY = rf"{_KEY}{{16,}}+(?:\.{_KEY}{{10,}}+)*+=*"
# (a cue within a long word, the pattern)
_OTHERS = [
    ("AKIA", r"AKIA[A-Z0-9]{16}\b"),
    ("ASIA", r"ASIA[A-Z0-9]{16}\b"),
    (":AA", rf"(?:bot)?\d{{8,10}}:AA{_KEY}{{30,}}"),
    ("eyJ", rf"eyJ{_KEY}{{8,2000}}+\.{_KEY}{{8,}}+\.{_KEY}*+(?:\.{_KEY}{{8,}}+)*+"),
    ("Q~", r"[\w~.-]{3}\dQ~[\w~.-]{30,40}"),
    (".atlasv1.", rf"{_ALNUM}{{14}}\.atlasv1\.{_KEY}{{40,}}"),
    ("_live_", rf"(?!pk_)[a-z]{{2,10}}_live_{_ALNUM}{{20,}}"),
    ("_pat_", rf"[a-z]{{2,10}}_pat_{_ALNUM}{{20,}}"),
    ("_sk_", rf"[a-z]{{2,10}}_sk_{_ALNUM}{{20,}}"),
    (
        "LS0tLS1CRUdJTi",
        r"LS0tLS1CRUdJTi(?:BSU0EgUFJJVkFU|BQUklWQVRF|BFQyBQUklWQVRF|BPUEVOU1NI)[\w+/=]++",
    ),
]
_SIGNED = rf"({_KEY}{{23,200}}+)\.{_KEY}{{6,7}}+\.({_KEY}{{27,200}}+)"
_BOUNDARY = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%[0-9A-F]{2}))"
_AWS_SECRET = r"(?<![\w+/])[A-Za-z0-9+/]{40}(?![\w+/=])"
_AWS_REACH = 200
_KEY_BLOCK = (
    r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}(?:PRIVATE KEY|Static key V1"
    r"|OpenVPN Static key V1)[A-Z ]{0,10}-{4,5}"
    # Headers, then base64, however the lines are quoted, numbered, indented or escaped.
    r"(?:[^\n]{0,8}\n[^\n:]{0,20}(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{0,80})*+"
    r"(?P<body>(?:(?:\\[nr]|[^A-Za-z]){0,60}?[A-Za-z0-9+/=]{16,}+)++)"
    r"(?:[^-]{0,100}+-{4,6} ?END [A-Za-z0-9 ]{0,40}-{4,5})?"
)

_LONGEST_LEAD = 16  # a prefix may stand before a dot, a colon or a slash


def find(text: str, runs: list[Span]) -> Iterator[Span]:
    """Cues are looked for around the text's long runs only, which are a small part of it."""
    words = " ".join([text[max(start - _LONGEST_LEAD, 0) : end] for start, end in runs])
    if "BEGIN " in text:
        yield from (block.span() for block in compiled(_KEY_BLOCK).finditer(text))
    for prefix in [prefix for prefix in _PREFIXES if prefix in words]:
        literal = prefix.replace(".", r"\.")
        # The prefix comes first, so that the search can skip to it.
        yield from _tokens(text, literal + _AMBIGUOUS.get(prefix, _BODY), len(prefix))
    yield from _dotted(text, runs)
    for cue, pattern in _OTHERS:
        if cue in words:
            yield from _tokens(text, _BOUNDARY + pattern, 0)


def _dotted(text: str, runs: list[Span]) -> Iterator[Span]:
    """An id, a time and a signature, joined by dots: a bot's token, or a signed session."""
    for start, end in runs:
        if text[end : end + 1] != "." or "." not in text[end + 7 : end + 9]:
            continue
        if token := compiled(_SIGNED).match(text, start):
            from daybook.redaction import values  # late: most runs lead to no match

            if values.is_random(token[1]) and values.is_random(token[2]):
                yield token.span()


def _tokens(text: str, pattern: str, prefix_length: int) -> Iterator[Span]:
    for token in compiled(pattern).finditer(text):
        from daybook.redaction import values  # late: most cues lead to no match

        body = token[0][prefix_length:][: values.JUDGED]
        if not compiled(_BOUNDARY).match(text, token.start()) or not values.is_token(body):
            continue
        yield token.span()
        if token[0].startswith(("AKIA", "ASIA")):
            nearby = compiled(_AWS_SECRET).finditer(text, token.end(), token.end() + _AWS_REACH)
            yield from (
                key.span() for key in nearby if values.is_random(key[0]) and not key[0].islower()
            )
