"""`<private>` spans, told apart from talk about the tag."""

import re
from collections.abc import Iterator

from daybook.redaction.spans import PRIVATE, Span, compiled, line_after, line_before, replace
from daybook.redaction.words import FUNCTION_WORDS

_MOST_PARTS = 100
_SHORTEST_WORD = 6
_PHRASE_WORDS = 8
_NEAR = 40  # characters on each side that show how a tag is used

_INTRODUCES = (
    r"(?i)\b(?:the|an?|this|that|its|our|your|my|any|each|every|no|use[sd]?|using|do|does|did"
    r"|about|of|in|inside|with|without|by|and|or|for|if|when|why|whether|how|supports?|types?"
    r"|typed|wr[io]te|writing|add|adding|handles?|handling|strips?|parse[sd]?|parsing|mentions?"
    r"|explain|documents?|like|called|unclosed|open(?:ing)?|closing|nested|literal|bare|stray"
    r"|what is|what's)[ ]\Z"
)
_NAMES_THE_TAG = r"(?i)[ -](?:tags?|markup|syntax|标签|タグ|태그|тег\w*)(?![a-z])|标签|タグ"
_SENTENCE_GOES_ON = (
    r"(?i)[.,;?!)](?:\s|\Z)|[ ]*\Z|[ ](?:spans?|blocks?|markers?|elements?|sections?|features?"
    r"|wrappers?|handling|support|parsing|parser|keyword|mentions?|thing|works?|do|does|means?|is"
    r"|are|was|and|or|to|for|in|on|around|when|if|so|but|that|which|without|here|gets?|should|will"
    r"|can|hides?|drops?)\b"
)
_NOTHING_HIDDEN = ("...", "…", "and", "or", "/", ",")


def _is_quoted(text: str, tag: re.Match[str]) -> bool:
    before = text[max(tag.start() - 1, 0) : tag.start()]
    return before + text[tag.end() : tag.end() + 1] in ("``", '""', "''", "“”", "‘’", "«»")


def _is_introduced(text: str, tag: re.Match[str]) -> bool:
    return bool(compiled(_INTRODUCES).search(text[max(tag.start() - _NEAR, 0) : tag.start()]))


def _is_mention(text: str, tag: re.Match[str]) -> bool:
    """Whether the sentence is about this tag. In doubt it is not, and the text after it goes."""
    after = text[tag.end() : tag.end() + _NEAR]
    if compiled(_NAMES_THE_TAG).match(after):
        return True
    in_code = line_before(text, tag.start()).count("`") % 2 and "`" in line_after(text, tag.end())
    if in_code and not after[:1].isalnum():
        return True
    if after[:1] == "?":
        return True
    return _is_introduced(text, tag) and bool(compiled(_SENTENCE_GOES_ON).match(after))


def _is_pair_of_mentions(text: str, opening: re.Match[str], closing: re.Match[str]) -> bool:
    short = closing.start() - opening.end() < _NEAR
    if short and text[opening.end() : closing.start()].strip() in _NOTHING_HIDDEN:
        return True
    named = compiled(_NAMES_THE_TAG).match(text, opening.end())
    return bool(named) and _is_introduced(text, opening) and _is_introduced(text, closing)


def _spans(text: str) -> list[Span]:
    spans = []
    unclosed = []
    for tag in compiled(r"(?ai)</?private>").finditer(text):
        if _is_quoted(text, tag):
            continue
        if tag[0][1] != "/":
            unclosed.append(tag)
        elif unclosed:
            opening = unclosed.pop()
            if not _is_pair_of_mentions(text, opening, tag):
                spans.append((opening.start(), tag.end()))
    spans += [(tag.start(), len(text)) for tag in unclosed if not _is_mention(text, tag)]
    outermost: list[Span] = []
    for start, end in sorted(spans):
        if not outermost or start >= outermost[-1][1]:
            outermost.append((start, end))
    return outermost


def split(text: str) -> tuple[str, list[str]]:
    """The text without its private spans, and what they held. An unclosed one runs to the end."""
    spans = _spans(text)
    tags = compiled(r"(?ai)</?private>")
    hidden = [piece.strip() for start, end in spans for piece in tags.split(text[start:end])]
    return replace(text, [(span, PRIVATE) for span in spans]), [piece for piece in hidden if piece]


def parts(hidden: list[str]) -> list[str]:
    """What to remove wherever it is repeated: each span, and the words that give it away."""
    words = [word for span in hidden for word in _telling_words(span)]
    return list(dict.fromkeys(hidden + words))[:_MOST_PARTS]


def _telling_words(span: str) -> Iterator[str]:
    """Names, numbers and code. Of a mere phrase also the long words, such as a diagnosis."""
    words = [word.strip(".,;:!?\"'`()") for word in span.split()]
    is_phrase = len(words) <= _PHRASE_WORDS
    yield from (word for word in words if len(word) >= _SHORTEST_WORD and not _is_plain(word))
    for found in compiled(r"(^|[.!?:\n]\s*+)?\b([^\W\d_]{2,}+|\d{4,}+)\b").finditer(span):
        word, opens_sentence = found[2], found[1] is not None
        if word.lower() in FUNCTION_WORDS:
            continue
        if word.islower():
            if is_phrase and len(word) >= _SHORTEST_WORD:
                yield from (word, word.capitalize())
        elif is_phrase or word.isdigit() or (word[0].isupper() and not opens_sentence):
            yield word


def _is_plain(word: str) -> bool:
    return word.isalpha() and word[1:].islower()
