"""A query as ranking sees it: its terms, how much each says, and the time it names."""

import math
from collections.abc import Callable
from datetime import date
from itertools import pairwise

from daybook.index import terms
from daybook.recall import dates

_MOST_TERMS = 24
# Words of asking and instructing. They help to rank, but an entry that lacks them is no less about the subject.
_FILLER = frozenset(
    """ahead carry continue cool fine good great looks nice perfect proceed right sounds thank yeah yep
    actually add added ago already anything back better came change changed check come conversation
    conversations create decide decided decision discuss discussed done earlier end ended ever
    everything exactly explain find fix fixed get give go going got handle handled happen happened help
    implement know last let like look made make many mean much need needed new no not now ok okay one
    out please previous previously recall recap recent recently remember remind run said say see session
    sessions show something still summarise summarize summary sure take talk talked tell thanks thing
    things think time try up update use used using want wanted way went work worked working write yes 做
    干 工作 发生 讨论 聊 之前 上次 当时 后来 最后 现在 问题 解决 一下 帮我 原因""".split()
)


class Query:
    def __init__(self, text: str, today: date, total: int, frequency: Callable[[str], int]) -> None:
        """`total` is the number of documents, and `frequency` says how many of them hold a term."""
        self.period, self.text = dates.find(text, today)
        if (
            not self.period
            and (rest := dates.without_lately(text)) != text
            and _FILLER.issuperset(terms.words(rest, query=True))
        ):
            self.period, self.text = (
                dates.Period(date.min, today),
                rest,
            )  # the newest sessions, however old
        words = terms.words(self.text, query=True)
        self.sequence = terms.stem([words])[0]
        self.filler = {
            term for word, term in zip(words, self.sequence, strict=True) if word in _FILLER
        }
        self.total, self.frequency = total, frequency
        self.counts = {
            term: frequency(term) for term in list(dict.fromkeys(self.sequence))[: 8 * _MOST_TERMS]
        }
        self.known_share = 1.0
        if (
            len(self.counts) > _MOST_TERMS
        ):  # pasted text: keep its rarest words that the store knows
            known = sorted(
                (term for term, count in self.counts.items() if count), key=self.counts.__getitem__
            )
            self.known_share = len(known) / len(self.counts)
            self.counts = {term: self.counts[term] for term in known[:_MOST_TERMS]}
        self.weigh()

    def weigh(self) -> None:
        self.idf = {term: idf(count, self.total) for term, count in self.counts.items()}
        self.phrases = {
            f"{a} {b}": (self.idf[a] + self.idf[b]) / 2
            for a, b in pairwise(self.sequence)
            if self.counts.get(a) and self.counts.get(b)
        }
        # From 0 to 1 in a store of any size. The added documents keep a store of ten from calling a word common.
        rarest = idf(1, self.total + 30)
        self.rarity = {
            term: idf(max(count, 1), self.total + 30) / rarest
            for term, count in self.counts.items()
        }
        self.weights = {term: self.rarity[term] * self._share(term) for term in self.counts}

    def _share(self, term: str) -> float:
        if term in self.filler:
            return 0.15
        # A pair of characters that no entry holds most often straddles two words.
        return (0.6 if self.counts[term] else 0.25) if terms.is_cjk(term) else 1.0

    @property
    def only_time(self) -> bool:
        return bool(self.period) and all(term in self.filler for term in self.sequence)

    @property
    def has_subject(self) -> bool:
        """Many entries cover "ok, run the tests", and it asks about none of them."""
        return (
            sum(weight for term, weight in self.weights.items() if term not in self.filler) >= 0.8
        )

    def selective(self, postings: int) -> list[str]:
        """The rarest terms, as many as match about `postings` documents. Common ones cost much and select little."""
        chosen: list[str] = []
        for term in sorted(self.counts, key=self.counts.__getitem__):
            postings -= self.counts[term]
            if self.counts[term] and (postings >= 0 or len(chosen) < 2):
                chosen.append(term)
        return chosen

    def emphasis(self, word: str) -> float:
        """How much a word of the query should count in its vector: little, if most entries have it."""
        return (
            max((self.rarity.get(term, 0) for term in terms.extract(word, query=True)), default=0)
            + 0.05
        )


def idf(count: int, total: int) -> float:
    """Lucene's form, which stays positive for a term that most documents hold."""
    return math.log(1 + (max(total, count) - count + 0.5) / (count + 0.5))
