"""The sentences that the user typed, without what they pasted. The word lists are English."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from daybook.common import sentences
from daybook.index import terms

# In characters
_TYPED = 700  # of a longer message only the first line is taken for the user's own
_SENTENCE = 240
_MOST_SENTENCES = 5
_WORDS_KEPT = 1 << 16
_SMALL_WORDS = frozenset(
    """a about actually after again ah ahead all already also alright am an and any anything are as
    at awesome back be because been before bit both but by bye can cheers cool could d did didn do
    does doesn doing don done dont else everything excellent exit few fine first for from get give
    go going good got great had has have hello here hey hi hmm how i if in into is isn it its just
    keep know last latest let lets lgtm like ll look looks lot lovely m make makes many maybe me
    more morning much my need new next nice no nope not now of off oh ok okay on one ones only or
    other our out over perfect please pls quick re really right s see seem seems sense should so
    some sorry sounds still sure t take than thank thanks that the their them then there these they
    thing things think this those thx to today together too try ty up us ve very want was way we
    well were what when where which who why will with work worked working works would yeah yep yes
    yet you your yup""".split()
)
_NOT_WORDS = r"\S*://\S*|\S+/\S+/\S*"
_BETWEEN_CLAUSES = (
    r"\s*[,;(]\s*|: (?![A-Z])|\.\.+\s*|\s[-–—>]+\s|\s(?:and then|and|then|but|so|\+)\s"
)
_PREAMBLE = (
    r"(?i)^(?:\W+|\d\.|(?:ok|okay|cool|yes|yeah|yep|hmm+|so|and|but|now|also|then|just|next|hey|oh|ah"
    r"|please|pls|let'?s|(?:can|could|would|will) (?:you|we)|(?:i|we) (?:need|want) to"
    r"|i'?d like to|go ahead)\b)+"
)
_ENDING = (
    r"(?i)(?:[\s.?!,:;)\U0001F000-\U0001FAFF]"
    r"|\b(?:please|pls|thanks|for me|now|again|too|(?:with|for) this|on|of|at|to|for|from))$"
)
_OBJECTION = re.compile(
    r"(?i)\W*(?:(?:no|nope|wrong)[,.!]|not like that|that'?s (?:wrong|not how)"
    r"|you (?:forgot|missed|skipped)\b)"
)


class Sentence(NamedTuple):
    text: str
    terms: tuple[str, ...]  # the stems of its telling words, in order
    entry: str
    interrupts: bool = False  # it was said while the agent worked, or against what it did


def typed(message: str) -> list[str]:
    own = "\n".join(message.replace('"""', "```").split("```")[::2]).strip()
    if len(own) > _TYPED:
        own = own.partition("\n")[0]
    if _is_pasted(own.lstrip(".- ")) and own.isascii():
        return []
    lines = (line for line in own.split("\n") if not line.lstrip().startswith((">", "❯", "$ ")))
    found = (each.text for each in sentences.split("\n".join(lines).replace("’", "'")))
    return [sentence for sentence in found if len(sentence) <= _SENTENCE][:_MOST_SENTENCES]


def _is_pasted(message: str) -> bool:
    """Whether it opens with a diff, a command line or a log."""
    return not message[:1].isalpha() and not message.startswith(("`", '"', "1"))


def objects(message: str) -> bool:
    """Such as "no, run it in the container"."""
    return bool(_OBJECTION.match(message.replace("’", "'")))


@lru_cache(_WORDS_KEPT)
def _is_telling(word: str) -> bool:
    return word.isalpha() and len(word) > 1 and word not in _SMALL_WORDS


def telling_words(text: str) -> list[str]:
    if "/" in text:
        text = re.sub(_NOT_WORDS, _last_words, text)
    return [word for word in terms.words(text, query=True) if _is_telling(word)]


def _last_words(address: re.Match[str]) -> str:
    """Of a link or a path only the end says what it is, as in ".../issues/7"."""
    return next((part for part in address[0].split("/")[::-1] if part[:1].isalpha()), "")


def terms_of(texts: list[str]) -> list[tuple[str, ...]]:
    """Many at once, because each call that meets a new word has to start the stemmer."""
    return [tuple(stems) for stems in terms.stem([telling_words(text) for text in texts])]


def trimmed(text: str) -> str:
    """From "ok, can you open a PR please?" comes "open a PR"."""
    text = re.sub(_PREAMBLE, "", text)
    while (shorter := re.sub(_ENDING, "", text)) != text:
        text = shorter
    return text


def clauses(sentence: Sentence) -> Iterator[Sentence]:
    texts = list(filter(None, map(trimmed, re.split(_BETWEEN_CLAUSES, sentence.text))))
    for text, stems in zip(texts, terms_of(texts), strict=True):
        if stems:
            yield sentence._replace(text=text, terms=stems)
