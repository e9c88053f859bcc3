"""Text to keywords: the same for documents and queries, and for every index."""

import re
import sqlite3
from contextlib import closing

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by can
    could d did didn do does doesn doing don during each for from had has have having he her here hers
    him his how i if in into is isn it its just ll m me my of on or our ours re s she should so some
    such t than that the their theirs them then there these they this those to too us ve very was wasn
    we were what when where which while who whom whose why will with would you your yours""".split()
)
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f"  # and Thai: scripts that do not space their words
_CJK_STOP_WORDS = "为什么|怎么样|是不是|有没有|什么|怎么|如何|哪些|哪个|哪里|多少|我们|你们|这个|那个|[的了吗呢吧是]"
_stems: dict[str, str] = {}


def is_cjk(term: str) -> bool:
    code = ord(term[0])
    return 0x3040 <= code <= 0xD7AF or 0x0E00 <= code <= 0x0E7F


def _add(text: str, found: list[str]) -> None:
    for word in re.findall(r"\w{1,100}", text):
        if word.isalpha() and (word.islower() or word.istitle() or word.isupper()):
            found.append(word.lower())
            continue
        # handlePaymentEvent and handle_payment_event both give the whole name and its three parts.
        parts = [
            part
            for part in re.split(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})", word)
            if part
        ]
        found += [part.lower() for part in (["".join(parts), *parts] if len(parts) > 1 else parts)]


def words(text: str, *, query: bool = False) -> list[str]:
    """Keywords in order. Unspaced scripts give pairs of characters, and single ones too for a one-character query."""
    found: list[str] = []
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text)
    if text.isascii() or not any(map(is_cjk, set(text))):
        _add(text, found)
    else:
        for n, run in enumerate(
            re.split(f"([{_CJK}]+)", re.sub(_CJK_STOP_WORDS, " ", text) if query else text)
        ):
            if n % 2 == 0:
                _add(run, found)
            else:
                found += [run[i : i + 2] for i in range(len(run) - 1)]
                found += run if not query or len(run) == 1 else ""
    return [word for word in found if word not in STOP_WORDS]


def stem(texts: list[list[str]]) -> list[list[str]]:
    """Stem words and drop their accents, with the Porter stemmer inside SQLite's FTS5."""
    new = list({word for text in texts for word in text if word not in _stems and not is_cjk(word)})
    if new:
        with closing(sqlite3.connect(":memory:")) as scratch:
            scratch.execute(
                "CREATE VIRTUAL TABLE t USING fts5(w, content='', tokenize='porter unicode61 remove_diacritics 2')"
            )
            scratch.execute("CREATE VIRTUAL TABLE v USING fts5vocab(t, instance)")
            scratch.executemany("INSERT INTO t(rowid, w) VALUES (?, ?)", enumerate(new))
            found = dict(scratch.execute("SELECT doc, term FROM v"))
        _stems.update((word, found.get(n, word)) for n, word in enumerate(new))
    return [[_stems.get(word, word) for word in text] for text in texts]


def extract(text: str, *, query: bool = False) -> list[str]:
    return stem([words(text, query=query)])[0]
