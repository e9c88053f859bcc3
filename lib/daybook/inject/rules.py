"""A fact, a note or a ruling that the prompt runs into, however old it is.

A bug report has many words that the rule lacks. So what counts is how much of the rule the prompt
holds, and not how much of the prompt the entry does.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from daybook.index import terms
from daybook.index.catalog import Row
from daybook.index.documents import Document
from daybook.inject import findings
from daybook.inject.pool import Pool
from daybook.inject.situation import Pick
from daybook.search.excerpt import terms_held
from daybook.store import bullets
from daybook.store.entry import FACT
from daybook.work import wording

OF_FACT = "a fact or a note on its subject"
OF_RULING = "runs into a ruling"

_READ = 6  # turns, and as many other entries
_TELLING = 3  # an entry's rarest shared words decide whether it is read
_TYPED = 1000  # characters; a longer message is mostly pasted, and so not the user's own words
_VERDICT = 2  # the first sentences of a reply
_SENTENCES = 80

# Shared words are weighed by their rarity, and one that a single entry holds weighs 1.
_LEAST_WORDS = 2
_ENOUGH = 1.2
_SHARE_OF_RULE = 0.2
_PLENTY = 2.0  # at which half of that share will do
_SHARE_OF_PROMPT = 0.2  # of its words that the store knows: a long one shares some with anything
_AT_MOST = 3.0  # however long the prompt is
_FACT_COVERAGE = 0.4  # of the prompt, at which one word is enough for a fact

_OPENINGS = tuple(f" {word} " for word in "avoid keep leave no nope only stop use".split())
_CUES = tuple(
    f" {words.strip()} "
    for words in """never, always, must, do not, don't, should not, shouldn't, instead, rather than,
    on purpose, deliberately, from now on, go with, going with, stick to, stick with, prefer, rule,
    decided, decision, agreed, settled, chose, we use, we'll use, we will use, only use, use only,
    let's use, let's keep, let's not""".split(",")
)
_DOUBTS = (" don't know ", " don't think ", " don't see ", " don't understand ", " wonder")
_MARKS = str.maketrans(",.;:!()’", "       '")


class _Ruling(NamedTuple):
    speaker: str
    text: str


def picks(pool: Pool) -> Iterator[Pick]:
    for row in _worth_reading(pool, turns=False):
        document = pool.document(row)
        if _is_called_for(pool, row, document):
            yield Pick(document, OF_FACT, pool.query)
    for row in _worth_reading(pool, turns=True):
        document = pool.document(row)
        rulings = list(_rulings(document, is_about_prompt=pool.is_strong(row)))
        if ruling := _run_into(pool, rulings):
            yield Pick(document, OF_RULING, pool.query, f"{ruling.speaker}: {ruling.text}")


def _worth_reading(pool: Pool, *, turns: bool) -> list[Row]:
    def merit(row: Row) -> tuple[float, int]:
        return sum(pool.shared(row)[:_TELLING]), -len(row.terms)

    rows = [row for row in pool.rows if bool(row.turn) == turns]
    if turns:
        rows = [row for row in rows if sum(pool.shared(row)) >= _ENOUGH]
    return sorted(rows, key=merit, reverse=True)[:_READ]


def _is_called_for(pool: Pool, row: Row, document: Document) -> bool:
    if pool.is_strong(row):
        return True
    is_fact = document.anchor.kind == FACT
    if is_fact and pool.query.has_subject and pool.coverage(row) >= _FACT_COVERAGE:
        return True
    if sum(pool.shared(row)) < _ENOUGH:
        return False
    lines = [document.text()] if is_fact else document.text().split("\n")[:_SENTENCES]
    return bool(_run_into(pool, [_Ruling("", line) for line in lines]))


def _rulings(document: Document, is_about_prompt: bool) -> Iterator[_Ruling]:
    """The user's, and the verdict with which a reply opens.

    Deeper in a reply, "never" and "instead" mostly describe code. They count only in an entry
    that matches the whole prompt.
    """
    passages = bullets.passages(document.text())
    for before, passage in pairwise([bullets.Passage("", ""), *passages]):
        if passage.is_users and before.is_occasion and passage.text:
            occasion = f"{before.label.lower()}: {wording.flat(before.text)}"
            yield _Ruling(passage.label, f"{wording.flat(passage.text)} ({occasion})")
        elif passage.is_users and len(passage.text) <= _TYPED:
            yield from _deciding(passage, _SENTENCES)
        elif passage.is_reply:
            yield from _deciding(passage, _SENTENCES if is_about_prompt else _VERDICT)


def _deciding(passage: bullets.Passage, depth: int) -> Iterator[_Ruling]:
    """Each with the sentence before it and the one after, which give its subject or its reason."""
    sentences = findings.prose_sentences(passage.text)
    for n, sentence in enumerate(sentences[:depth]):
        if _decides(sentence):
            yield _Ruling(passage.label, " ".join(sentences[n : n + 2]))
            if n and passage.is_users:
                yield _Ruling(passage.label, " ".join(sentences[n - 1 : n + 1]))


def _decides(sentence: str) -> bool:
    said = f" {sentence.lower().translate(_MARKS)} "
    if "?" in said or any(doubt in said for doubt in _DOUBTS):
        return False
    return said.startswith(_OPENINGS) or any(cue in said for cue in _CUES)


def _run_into(pool: Pool, rulings: list[_Ruling]) -> _Ruling | None:
    known = sum(weight for term, weight in pool.subject.items() if pool.query.counts[term])
    enough = max(_ENOUGH, min(_SHARE_OF_PROMPT * known, _AT_MOST))
    best, most = None, 0.0
    held = terms_held([ruling.text for ruling in rulings], set(pool.subject))
    for ruling, shared in zip(rulings, held, strict=True):
        weight = sum(pool.subject[term] for term in shared)
        if len(shared) < _LEAST_WORDS or weight < enough or weight <= most:
            continue
        share = len(shared) / len(set(terms.words(ruling.text)))
        if share >= (_SHARE_OF_RULE / 2 if weight >= _PLENTY else _SHARE_OF_RULE):
            best, most = ruling, weight
    return best
