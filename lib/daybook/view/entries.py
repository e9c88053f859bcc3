"""An entry as the page shows it."""

import re
from collections import defaultdict
from typing import NamedTuple

from daybook.store import sources
from daybook.store.entry import FACT, Command, Commit, Entry
from daybook.store.store import Store
from daybook.view import markup
from daybook.view.markup import Markup
from daybook.view.reading import Item, Reading
from daybook.work import wording
from daybook.work.layout import Line

_TURN = "turn"
_NOTE = "note"
_ONLY_A_TIME = r"(?:Session )?[\d:. -]*"
_RECOGNISED_BY = 40  # characters of a decision, by which its message is found


class Said(NamedTuple):
    """Words of the user's."""

    kind: str  # "prompt", or the kind of a remark
    text: Markup
    about: Markup
    decides: bool


class Shown(NamedTuple):
    """web/memory.js has the value of each field that is left out for being empty."""

    id: str
    kind: str
    at: str
    source: str
    line: int
    heading: str
    host: str
    branch: str
    author: str
    wing: str
    chat: str
    check: str
    is_global: bool
    is_rewound: bool
    replaces: str
    fact: str  # word for word, for a correction to start from
    said: list[Said]
    plan: Markup
    reply: Markup
    text: Markup
    summary: str
    unanswered: tuple[str, ...]
    open_items: tuple[str, ...]
    edits: tuple[str, ...]
    more_edits: int
    commits: tuple[Commit, ...]
    commands: tuple[Command, ...]
    progress: str


def _kind(item: Item) -> str:
    if item.is_talk:
        return _TURN
    return item.turn.anchor.kind or (FACT if item.is_global else _NOTE)


def _said(entry: Entry, decisions: list[str]) -> list[Said]:
    openings = [text.strip('"… ')[:_RECOGNISED_BY] for text in decisions]
    messages = [("prompt", entry.prompt, "")] if entry.prompt else []
    found = []
    for kind, text, about in (*messages, *entry.remarks):
        is_quoted = any(words in wording.flat(text) for words in openings)
        decides = is_quoted or kind in ("answer", "refusal")
        found.append(Said(kind, markup.of(text, is_typed=True), markup.of(about), decides))
    return found


def _shown(name: str, item: Item, source: str, decisions: list[str]) -> Shown:
    anchor, entry, kind = item.turn.anchor, item.turn.entry, _kind(item)
    if anchor.is_turn and not item.is_talk:  # it must not pass for the user's words
        entry = Entry(anchor, text=item.turn.text)
    return Shown(
        id=name,
        kind=kind,
        at=item.turn.time,
        source=source,
        line=item.line,
        heading="" if re.fullmatch(_ONLY_A_TIME, item.heading) else item.heading,
        host=anchor.host,
        branch=anchor.branch,
        author=anchor.author,
        wing=item.source.wing or anchor.wing,
        chat=anchor.chat,
        check=anchor.check,
        is_global=item.is_global,
        is_rewound=bool(anchor.rewound),
        replaces=anchor.replaces,
        fact=entry.text if kind == FACT else "",
        said=_said(entry, decisions),
        plan=markup.of(entry.plan),
        reply=markup.of(entry.reply),
        text=markup.of(entry.text, is_typed=kind == FACT),
        summary=entry.summary,
        unanswered=entry.unanswered,
        open_items=entry.open_items,
        edits=entry.edits,
        more_edits=entry.more_edits,
        commits=entry.commits,
        commands=entry.commands,
        progress=entry.progress,
    )


def every(store: Store, reading: Reading, decisions: list[Line]) -> list[dict[str, object]]:
    """Without their empty fields, which would double the size of the page."""
    names = {item.source.name for item in reading.items.values()}
    paths = {name: sources.shown(store, name) for name in names}
    decided = defaultdict(list)
    for line in decisions:
        decided[line.id].append(line.text)
    found = []
    for name, item in reading.items.items():
        shown = _shown(name, item, paths[item.source.name], decided[name])
        found.append({key: value for key, value in shown._asdict().items() if value})
    return found
