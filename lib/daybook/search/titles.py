"""A conversation's title, as `daybook log` gives it, from the index and not the journals."""

from daybook.index.documents import Document
from daybook.index.refresh import Index
from daybook.search import sentences
from daybook.store import bullets
from daybook.store.journal import Section
from daybook.store.skim import Skimmed
from daybook.work import goals
from daybook.work.turns import Turn

_MOST_TURNS = 20  # that are read in search of a request


def of(index: Index, session: str, chat: str = "") -> str:
    """In a shared chat, only what was said there can be the title."""
    turns = []
    for number in index.catalog.conversation(session, chat)[:_MOST_TURNS]:
        turns.append(_turn(index, index.catalog.document(number)))
        if goals.find(turns[-1:]).is_stated:
            break
    return goals.title(turns) if turns else ""


def _turn(index: Index, document: Document) -> Turn:
    skimmed = Skimmed(document.anchor)
    skimmed.section = Section(document.heading, document.anchor, [""], 1, 1, 1, 0)
    turn = Turn(skimmed, document.day, index.store.settings.index.chunk_size, document.file)
    turn.entry = bullets.turn_in(document.anchor, sentences.whole_text(document))
    return turn
