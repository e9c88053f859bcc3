"""An entry as the page shows it."""

from collections import defaultdict
from itertools import chain
from typing import NamedTuple

from daybook.common import parallel, sentences
from daybook.index.timeline import Timeline
from daybook.store import global_facts, handovers, lessons, sources
from daybook.store.entry import FACT, HANDOVER, LEARNED, LESSON, Commit, Entry, Run
from daybook.store.journal import is_only_a_time
from daybook.store.sources import Source
from daybook.view import markup
from daybook.view.markup import Markup
from daybook.view.reading import Selection
from daybook.work.layout import Line

_TURN = "turn"
_NOTE = "note"
_RECOGNISED_BY = 40  # characters of a decision, by which its message is found
# In entries
_BATCH = 100
_WORTH_SHARING = 1000


class Said(NamedTuple):
    """Words of the user's."""

    kind: str  # "prompt", or the kind of a remark
    text: Markup
    about: Markup
    decides: bool


class PageEntry(NamedTuple):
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
    about: str  # the conversation that a model's or a host's note tells of
    stated: str  # a fact or a lesson word for word, for a correction to start from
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
    commands: tuple[Run, ...]
    progress: str
    replaced_by: str = ""
    changed_by: str = ""  # it says what holds now


def _kind(entry: Entry) -> str:
    if entry.conversation:
        return _TURN
    return entry.anchor.kind or (FACT if entry.source == global_facts.SOURCE else _NOTE)


def _said(entry: Entry, decisions: list[str]) -> list[Said]:
    openings = [text.strip('"… ')[:_RECOGNISED_BY] for text in decisions]
    messages = [("prompt", entry.prompt, "")] if entry.prompt else []
    found = []
    for kind, text, about in (*messages, *entry.remarks):
        is_quoted = any(words in sentences.flat(text) for words in openings)
        decides = is_quoted or kind in ("answer", "refusal")
        found.append(Said(kind, markup.of(text, is_typed=True), markup.of(about), decides))
    return found


def _without_fields(entry: Entry) -> Entry:
    """A lesson's sentence, or a hand-over's note. The page has its own form for the rest."""
    if entry.anchor.kind == LESSON:
        return entry._replace(text=lessons.parse(entry.anchor, entry.heading, entry.text).text)
    if entry.anchor.kind == HANDOVER:
        written = handovers.parse(entry.anchor, entry.heading, entry.text)
        return entry._replace(text=written.note, open_items=written.left)
    return entry


def _shown(entry: Entry, source: Source, path: str, decisions: list[str]) -> PageEntry:
    anchor, kind = entry.anchor, _kind(entry)
    return PageEntry(
        id=entry.id,
        kind=kind,
        at=entry.minute,
        source=path,
        line=entry.line,
        heading="" if is_only_a_time(entry.heading) else entry.heading,
        host=anchor.host,
        branch=anchor.branch,
        author=anchor.author,
        wing=source.wing or anchor.wing,
        chat=anchor.chat,
        check=anchor.check,
        is_global=entry.source == global_facts.SOURCE,
        is_rewound=bool(anchor.rewound),
        about=anchor.session if kind in LEARNED else "",
        stated=entry.text if kind in (FACT, LESSON) else "",
        said=_said(entry, decisions),
        plan=markup.of(entry.plan),
        reply=markup.of(entry.reply),
        text=markup.of(entry.text, is_typed=kind in (FACT, LESSON, HANDOVER)),
        summary=entry.summary,
        unanswered=entry.unanswered,
        open_items=entry.open_items,
        edits=entry.edits,
        more_edits=entry.more_edits,
        commits=entry.commits,
        commands=entry.commands,
        progress=entry.progress,
    )


def every(timeline: Timeline, reading: Selection, decisions: list[Line]) -> list[dict[str, object]]:
    """Without their empty fields, which would double the size of the page."""
    known = timeline.index.sources
    names = {entry.source for entry in reading.entries.values()}
    paths = {name: sources.shown(timeline.store, name) for name in names}
    successors = timeline.index.catalog.successors()
    decided = defaultdict(list)
    for line in decisions:
        decided[line.id].append(line.text)

    def filled(entry: Entry) -> dict[str, object]:
        source, path = known[entry.source], paths[entry.source]
        shown = _shown(_without_fields(entry), source, path, decided[entry.id])._replace(
            replaced_by=successors.get(entry.id, ""),
            changed_by=reading.changed_by.get(entry.id, ""),
        )
        return {key: value for key, value in shown._asdict().items() if value}

    # Parsing their markdown is half of the page's time.
    whole = list(reading.entries.values())
    batches = [whole[start : start + _BATCH] for start in range(0, len(whole), _BATCH)]
    is_long = len(whole) > _WORTH_SHARING
    done = parallel.mapped(lambda batch: list(map(filled, batch)), batches, is_long=is_long)
    return list(chain.from_iterable(done))
