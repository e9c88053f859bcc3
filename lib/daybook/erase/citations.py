"""Which lines of summaries and proposals came from an entry, at first hand or through a summary."""

from collections.abc import Iterable

from daybook.index import terms
from daybook.notes import material
from daybook.store import journal
from daybook.store.journal import Section


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in terms.extract(material.uncited(text))}


class Citations:
    def __init__(self, names: set[str], summaries: list[Section]) -> None:
        """`names` are the ids and hashes of the entries that go."""
        self._names = names
        self._lost_words: dict[str, set[str]] = {}  # by summary: those that only lost lines have
        before = None
        while before != self._lost_words:
            before = dict(self._lost_words)
            for summary in summaries:
                self._note_losses(summary)

    def _note_losses(self, summary: Section) -> None:
        texts = ["\n".join(point) for point in journal.points(summary.lines)]
        lost = [text for text in texts if self.came_from_it(text)]
        if lost:
            words = _words(lost) - _words(text for text in texts if text not in lost)
            name = summary.anchor.id
            self._lost_words[name] = self._lost_words.get(name, set()) | words

    def came_from_it(self, line: str) -> bool:
        """A line that cites a summary is judged by its words, since that has many sources."""
        cited = material.cited(line)
        if self._names.intersection(cited):
            return True
        lost = {word for name in cited for word in self._lost_words.get(name, ())}
        return bool(lost and lost & _words([line]))
