"""Whether two lines say the same, as far as their words can tell."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from daybook import wordings
from daybook.index import terms
from daybook.store.finding import Finding

_SAME_SUBJECT = 0.65  # the share of two lines' words that both hold
_MOST_OF_IT = 0.6  # of the shorter line
_FEWEST_SHARED = 2
_STEM_START = 3  # letters that a word shares with its stem
_REMEMBERED = 4096  # lines
_DECISIVE = r"\d+|[<>]|\b(?:before|after)\b"
_TOKEN = r"\w+|[<>=≤≥+*/%~^]|!=|-(?=\d)"


class Wording(NamedTuple):
    stems: tuple[str, ...]  # of its telling words, in order
    forbids: bool

    @property
    def subject(self) -> set[str]:
        return set(self.stems)

    def is_about(self, other: "Wording") -> bool:
        shared = len(self.subject & other.subject)
        return bool(shared) and shared >= _SAME_SUBJECT * len(self.subject | other.subject)

    def is_part_of(self, other: "Wording") -> bool:
        return self.subject <= other.subject and self.forbids == other.forbids

    def agrees(self, other: "Wording") -> bool:
        return self.is_about(other) and self.forbids == other.forbids

    def resembles(self, other: "Wording") -> bool:
        """Looser than `agrees`: one may be much longer."""
        shared = len(self.subject & other.subject)
        shorter = min(len(self.subject), len(other.subject))
        is_close = shared >= max(_MOST_OF_IT * shorter, _FEWEST_SHARED)
        return self.agrees(other) or (is_close and self.forbids == other.forbids)


def of(line: str) -> Wording:
    subject = wordings.subject_of(line)
    telling = terms.telling_words(subject)
    (stems,) = terms.stem([[word for word in terms.words(subject, query=True) if word in telling]])
    return Wording(tuple(stems), wordings.forbids(line))


@lru_cache(maxsize=_REMEMBERED)
def _sides(line: str) -> tuple[set[str], ...]:
    """With the small words that can turn a rule round."""
    found = []
    for side in wordings.sides(line):
        (stems,) = terms.stem([sorted(terms.telling_words(side))])
        found.append({*stems, *re.findall(_DECISIVE, side.lower())})
    return tuple(found)


def is_said_in(line: str, others: Iterable[str]) -> bool:
    """Whether one of them is for all that the line is for, and against all that it is against."""
    pro, con = _sides(line)
    start = max(pro | con, key=len, default="")[:_STEM_START]
    likely = (other for other in others if start in other.lower() or not other.isascii())
    return bool(start) and any(
        pro <= for_ and con <= against for for_, against in map(_sides, likely)
    )


def turns_against(later: str, rule: str) -> bool:
    """Such as "tabs instead of semicolons", after "use semicolons"."""
    against, wanted = _sides(later)[1], _sides(rule)[0]
    # "No semicolons in this file" only makes an exception.
    is_wider = wanted <= against and wordings.prefers(later)
    return bool(against and wanted) and (against <= wanted or is_wider)


def still_standing(rules: Sequence[Finding]) -> Iterator[int]:
    """The places of the standing ones that no later one turns against. The newest comes first."""
    for place, rule in enumerate(rules):
        is_standing = rule.weight >= wordings.STANDING
        if is_standing and not any(turns_against(new.text, rule.text) for new in rules[:place]):
            yield place


def are_the_same(one: str, other: str) -> bool:
    """Word for word, but for case and punctuation."""
    first, second = (re.findall(_TOKEN, text.casefold()) for text in (one, other))
    return first == second
