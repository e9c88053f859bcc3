"""What the prompt hook knows, and what it picks."""

from collections.abc import Container
from datetime import datetime
from typing import NamedTuple

from daybook.index.catalog import Filter
from daybook.index.documents import Document
from daybook.search.query import Query


class Situation(NamedTuple):
    prompt: str
    now: datetime  # on the local clock, as the journals are
    is_first: bool = True  # the conversation has no work of its own to go by yet
    branch: str = ""
    session: str = ""  # the conversation whose turns the model still has
    seen: Container[str] = ()  # the entries that it has, or was told of
    chat: str = ""
    named: Container[str] = ()  # those of them that the wake-up cited, and perhaps did not tell
    said: str = ""  # the marks of the wake-up's words

    def may_tell(self, entry: str) -> bool:
        return entry not in self.seen or entry in self.named

    @property
    def filter(self) -> Filter:
        return Filter(chat=self.chat, unasked=True)


class Pick(NamedTuple):
    document: Document
    reason: str  # a fixed phrase
    query: Query
    quote: str = ""  # the words that earned it its place, if only they matter
