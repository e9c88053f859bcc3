"""Redaction of one text, and of a conversation in which a value once seen stays masked."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from daybook.common.text import plain
from daybook.redaction import finder
from daybook.redaction.known import Known
from daybook.redaction.spans import MARK, PRIVATE, Span, replace

# A mark can bring a name and a value closer, so a changed text is read again until it settles.
_MOST_PASSES = 6
_MOST_LEARNED = 500  # from one text. Further values are removed only where they are recognised.


class Redactor:
    """Redacts the texts of one conversation.

    `fingerprints` are those that an earlier process gave for the same conversation.
    """

    def __init__(self, fingerprints: Sequence[str] = ()) -> None:
        self._known = Known(fingerprints)

    @property
    def learned(self) -> list[str]:
        """The clear values learned in this process, in order. They must never be written."""
        return list(self._known.marks)

    def learn(self, text: str) -> None:
        """Remember the secrets and private spans of a text."""
        self._secrets(self._without_private(text))

    def learn_surroundings(self, environ: Mapping[str, str], folders: Iterable[Path]) -> None:
        """Remember what stands under a secret's name in the environment and in `.env` files."""
        from daybook.redaction import surroundings  # late: plain `redact` never needs it

        for value in surroundings.secrets(environ, folders):
            self._known.add(value, MARK, fingerprinted=False)

    def redact(self, text: str) -> str:
        """Remove what is recognised in the text, and every remembered value."""
        for _ in range(_MOST_PASSES):
            public = self._without_private(text)
            marked = [(span, MARK) for span in self._secrets(public)]
            marked += self._known.find(public)
            redacted = replace(public, marked) if marked else public
            if redacted == text:
                break
            text = redacted
        return text

    def mask(self, text: str) -> str:
        """Remove remembered values only."""
        return replace(text, self._known.find(text))

    def fingerprints(self) -> list[str]:
        """Salted one-way marks of the conversation's newest values, inherited ones included."""
        return self._known.fingerprints()

    def _without_private(self, text: str) -> str:
        if "<" not in text or "<private>" not in text.lower():
            return text
        from daybook.redaction import private  # late: few texts have the tag

        public, hidden = private.split(text)
        for part in private.parts(hidden):
            self._known.add(part, PRIVATE)
        for span in hidden:
            self._secrets(span)
        return public

    def _secrets(self, text: str) -> list[Span]:
        spans = finder.secrets(text)
        if not spans:
            return []
        from daybook.redaction import values  # late: few texts have a secret

        spans.sort()
        found = dict.fromkeys(text[start:end] for start, end in spans)
        for value in list(found)[:_MOST_LEARNED]:
            if values.is_distinctive(value):
                self._known.add(value, MARK)
        return spans


def redact(text: str) -> str:
    """The text without its secrets and private spans. A second run changes nothing."""
    return Redactor().redact(plain(text))
