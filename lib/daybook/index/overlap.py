"""Whether two lines say the same, as far as their words can tell."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from daybook import wordings
from daybook.index import terms

_SAME_SUBJECT = 0.65  # the share of two lines' words that both hold
_MOST_OF_IT = 0.6  # of the shorter line
_NEARLY_ALL = 0.75
_FEWEST_SHARED = 2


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

    def is_said_by(self, other: "Wording") -> bool:
        """In the same order and with no word in another's place, so never by its opposite."""
        steps = SequenceMatcher(None, self.stems, other.stems, autojunk=False).get_opcodes()
        same = sum(end - start for step, start, end, _, _ in steps if step == "equal")
        is_changed = any(step[0] == "replace" for step in steps) or self.forbids != other.forbids
        return bool(same) and same >= _NEARLY_ALL * len(self.stems) and not is_changed


def of(line: str) -> Wording:
    subject = wordings.subject_of(line)
    telling = terms.telling_words(subject)
    (stems,) = terms.stem([[word for word in terms.words(subject, query=True) if word in telling]])
    return Wording(tuple(stems), wordings.forbids(line))


def are_the_same(one: str, other: str) -> bool:
    """Word for word, but for case and punctuation."""
    return re.findall(r"\w+", one.casefold()) == re.findall(r"\w+", other.casefold())
