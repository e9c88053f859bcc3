"""The user's own words in a document, apart from the agent's."""

from collections.abc import Iterable

from daybook.common.text import spans
from daybook.index.document import Chunk, Document
from daybook.store import bullets
from daybook.store.entry import Anchor, Entry
from daybook.store.journal import Section

_OPENING = 40  # characters by which a piece is found in the chunk that holds it


def of_entry(section: Section, entry: Entry) -> str:
    """As bullets, without the questions and proposals that they answer."""
    if not entry.user_words:
        return ""
    remarks = tuple(remark._replace(about="") for remark in entry.remarks if remark.text)
    own = Entry(entry.anchor, prompt=entry.prompt, remarks=remarks)
    return section._replace(lines=bullets.render(own).split("\n")).text


def of_chunks(anchor: Anchor, pieces: Iterable[Chunk]) -> str:
    """Where there is no section to read, as for a teammate's turn."""
    if not anchor.is_turn:
        return ""
    passages = bullets.passages("\n".join(chunk.text for chunk in pieces))
    return "\n".join(each.bullet for each in passages if each.is_users)


def alone(document: Document, size: int) -> Document:
    """With chunks of only those words, under the hashes that `expand` knows."""
    found, whole = [], document.chunks
    for start, end in spans(document.said, size):
        text = document.said[start:end].strip("\n")
        holder = next((chunk for chunk in whole if text[:_OPENING] in chunk.text), whole[0])
        found.append(holder._replace(text=text))
    return document._replace(chunks=found)
