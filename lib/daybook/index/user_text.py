"""The user's own words in a document, apart from the agent's."""

from collections.abc import Iterable

from daybook.index.chunks import Chunk, spans
from daybook.store import bullets
from daybook.store.entry import Anchor, Entry
from daybook.store.journal import Section

_OPENING = 40  # characters by which a piece is found in the chunk that holds it


def of_section(section: Section) -> str:
    """As bullets, without the questions and proposals that they answer."""
    if not section.anchor.is_turn:
        return ""
    entry = section.entry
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
    return "\n".join(f"- {each.label}: {each.text}" for each in passages if each.is_users)


def in_place_of(whole: list[Chunk], said: str, size: int) -> list[Chunk]:
    """Chunks of only those words, under the hashes that `expand` knows."""
    found = []
    for start, end in spans(said, size):
        text = said[start:end].strip("\n")
        holder = next((chunk for chunk in whole if text[:_OPENING] in chunk.text), whole[0])
        found.append(holder._replace(text=text))
    return found
