"""The entries that share words with a prompt, found once and read by each ground in turn."""

from datetime import timedelta
from functools import cached_property, partial

from daybook.common import limits
from daybook.common.text import cut
from daybook.index.catalog import Row
from daybook.index.documents import Document
from daybook.index.refresh import Index
from daybook.inject.situation import Situation
from daybook.search import ranking
from daybook.search.query import Query
from daybook.search.ranking import Dense, Weights
from daybook.work import wording

_BY_WORDS = 60
_POSTINGS = 4000  # about how many documents the terms that select them may match
_NEWEST = 60  # in a large store, the best matches of all time may hold none of the latest
_LATELY = timedelta(days=3)
_LAST_LINE = 400  # characters


def _searched(prompt: str) -> str:
    """Of a link only the end names anything. After a long paste comes the person's request."""
    text = wording.request(prompt)
    if len(text) > limits.QUERY:
        last_line = text[-_LAST_LINE:].rpartition("\n")[2]
        text = f"{last_line}\n{cut(text, limits.QUERY)}"
    return " ".join(map(_without_address, text.split()))


def _without_address(word: str) -> str:
    return word.rstrip("/").rpartition("/")[2] if "://" in word else word


class Pool:
    def __init__(self, index: Index, situation: Situation) -> None:
        self.situation = situation
        self._index = index
        self._catalog = index.catalog
        self._documents: dict[int, Document] = {}
        self.latest = ""  # the newest turn of another conversation
        self.text = _searched(situation.prompt)
        total, length = self._catalog.totals()
        self._average = length / max(total, 1)
        frequency = partial(self._catalog.frequency, where=situation.filter)
        self.query = Query(self.text, situation.now.date(), total, frequency)
        found = {row: self._match(row) for row in self._candidates()}
        self.rows = [row for row, match in found.items() if match.counts]
        self.matches = {row.id: found[row] for row in self.rows}

    def _match(self, row: Row) -> ranking.Match:
        return ranking.match(self.query, row.terms, self._average, Weights())

    def _candidates(self) -> list[Row]:
        where, query = self.situation.filter, self.query
        postings = query.total * len(query.counts) if where.narrows else _POSTINGS
        ids = self._catalog.matching(query.selective(postings), where, _BY_WORDS)
        if not ids:
            return []
        lately = where._replace(since=str((self.situation.now - _LATELY).date()))
        newest = self._catalog.newest(lately, _NEWEST)
        turns = (row for row in newest if row.turn and row.thread != self.situation.session)
        self.latest = next((row.entry for row in turns), "")
        rows = [*self._catalog.rows_by_id(ids, where), *newest]
        return [
            row
            for row in dict.fromkeys(rows)
            if row.file not in self._index.stale and row.thread != self.situation.session
        ]

    @cached_property
    def relevance(self) -> dict[int, float]:
        """By BM25 with phrases, with 1 for the best."""
        best = max(match.words for match in self.matches.values())
        return {number: match.words / best for number, match in self.matches.items()}

    @cached_property
    def subject(self) -> dict[str, float]:
        """The weights of the prompt's terms that are neither filler nor the name of a chore."""
        return {
            term: weight
            for term, weight in self.query.weights.items()
            if term not in self.query.filler and (wording.keywords(term) or not term.isalpha())
        }

    def shared(self, row: Row) -> list[float]:
        """The weights of those that an entry holds, the heaviest first."""
        held = self.matches[row.id].counts
        return sorted((self.subject[term] for term in held if term in self.subject), reverse=True)

    def coverage(self, row: Row) -> float:
        return self.matches[row.id].coverage * self.query.known_share

    def is_strong(self, row: Row) -> bool:
        is_about = ranking.is_strong(self.query, row, self.matches[row.id], Dense({}, 0))
        return is_about and self.query.has_subject

    def on_branch(self, rows: list[Row], branch: str) -> set[int]:
        where = self.situation.filter._replace(branch=branch)
        return {row.id for row in self._catalog.rows_by_id([row.id for row in rows], where)}

    def document(self, row: Row) -> Document:
        if row.id not in self._documents:
            self._documents[row.id] = self._catalog.document(row.id)
        return self._documents[row.id]

    @cached_property
    def _successors(self) -> dict[str, str]:
        return self._catalog.successors()

    def in_force(self, document: Document) -> Document | None:
        """The entry itself, or what has replaced it."""
        chain = [document.entry]
        while (name := self._successors.get(chain[-1])) and name not in chain:  # hands make loops
            chain.append(name)
        if len(chain) == 1:
            return document
        rows = self._catalog.rows_of_entry(chain[-1], self.situation.filter)
        return self.document(rows[0]) if rows else None
