"""Making a conversation's text fit to keep: redacted first, and only then cut."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from daybook.common import injection
from daybook.common.text import cut, ends, joined_at_cut, plain
from daybook.hosts import rows
from daybook.hosts.turn import Conversation
from daybook.store import redacted
from daybook.store.copies import Turn
from daybook.store.store import Store

if TYPE_CHECKING:
    from daybook.redaction import Redactor

# Of a huge text only both ends are redacted, each with this much to spare: more than any token.
_MARGIN = 3_000
_LEARNT_FROM = 8_000  # characters of a file; a file of credentials is shorter
_ASKS_FOR_A_VALUE = r"(?i)\b(?:what(?:'s| is)|enter|paste|provide|give|send|share|type)\b"


class Cleaner:
    """For one conversation, in which a secret that was recognised once stays masked."""

    def __init__(
        self, store: Store, conversation: Conversation, fingerprints: Sequence[str] = ()
    ) -> None:
        self._folders = {store.project.folder, store.project.worktree}
        if conversation.cwd:
            self._folders.add(Path(conversation.cwd))
        self._store = store
        self._inherited = fingerprints
        self._reported = 0

    @cached_property
    def _redactor(self) -> "Redactor":
        from daybook.redaction import Redactor  # a hook that finds nothing new does without it

        redactor = Redactor(list(dict.fromkeys([*redacted.read(self._store), *self._inherited])))
        redactor.learn_surroundings(os.environ, self._folders)
        self._reported = len(redactor.learned)
        return redactor

    def clean(self, text: str, limit: int) -> str:
        if not text:
            return ""
        window = limit + _MARGIN
        if len(text) <= 2 * window or _has_spans(text):
            return cut(self._trimmed(text), limit)
        head_length, tail_length = ends(limit)
        head = self._trimmed(text[:window])[:head_length]
        tail = self._trimmed(text[-window:])[-tail_length:]
        return joined_at_cut(head, len(text) - len(head) - len(tail), tail)

    def _trimmed(self, text: str) -> str:
        return self.redact(rows.without(plain(text), injection.TAG)).strip()

    def redact(self, text: str) -> str:
        return self._redactor.redact(text)

    def learn(self, text: str) -> None:
        """From a text that is not kept, such as a file that the agent read, and may quote."""
        if text:
            self._redactor.learn(plain(text[:_LEARNT_FROM]))

    def learn_answer(self, question: str, answer: str) -> None:
        """A lone word can be a secret because of the question that it answers."""
        if len(answer.split(maxsplit=1)) != 1 or answer.rstrip(".!").isalpha():
            return
        asked = question.rpartition("\n")[2].rpartition(". ")[2]
        if re.search(_ASKS_FOR_A_VALUE, asked):
            self.learn(f"{asked.rstrip('?:. ')}: {answer}")

    def mask(self, text: str) -> str:
        return self._redactor.mask(text) if text else ""

    def masked(self, copy: Turn) -> Turn:
        """A turn without the values that were recognised only after it had been cleaned."""
        return copy.with_texts(self.mask)

    def take_new_values(self) -> list[str]:
        """Those that were recognised since the last call. They must never be written."""
        if "_redactor" not in vars(self):
            return []
        learned = self._redactor.learned
        new, self._reported = learned[self._reported :], len(learned)
        return new

    def fingerprints(self) -> tuple[str, ...]:
        if "_redactor" not in vars(self):
            return tuple(self._inherited)
        return tuple(self._redactor.fingerprints())


def _has_spans(text: str) -> bool:
    """These can be of any length, so a text that has one is read whole."""
    return "<private>" in text.lower() or "PRIVATE KEY" in text or f"<{injection.TAG}>" in text
