"""A project's real conversations as a timeline: when each prompt was sent, and each turn ended."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime
from math import inf
from pathlib import Path
from typing import NamedTuple

from daybook import hosts
from daybook.capture import importer
from daybook.hosts.turn import Conversation, RawTurn, entry_id
from daybook.store import journal, layout
from daybook.store.entry import Anchor, Entry
from daybook.store.store import Store
from evaluation import datasets

_TIMELINE = "timeline.json"
_ROW_TIME = re.compile(rb'"timestamp": ?"(\d{4}-[^"]+)"')
_AGENTS_ROW = re.compile(rb'"role": ?"assistant"')


class Moment(NamedTuple):
    """One turn of one transcript. A fork repeats the turns that it began with."""

    id: str  # of its entry
    turn: str
    session: str
    branch: str
    prompt: str
    sent: float
    ended: float


class History(NamedTuple):
    conversations: dict[str, list[Moment]]
    entries: dict[str, Entry]  # by id
    accounts: list[tuple[Anchor, str]]  # the hosts' own texts, as markdown
    copies: Path

    def endings(self) -> list[tuple[float, Entry]]:
        """Each entry, in the order in which they came to exist."""
        ended: dict[str, float] = {}
        for moments in self.conversations.values():
            for moment in moments:
                ended[moment.id] = max(moment.ended, ended.get(moment.id, 0))
        names = sorted(ended.keys() & self.entries.keys(), key=lambda name: (ended[name], name))
        return [(ended[name], self.entries[name]) for name in names]


def load(transcripts: Path, project: Path) -> History:
    """Import the transcripts into `project`, unless an earlier run has."""
    timeline = project / _TIMELINE
    if not timeline.exists():
        project.mkdir(parents=True, exist_ok=True)
        store = Store(project, workspace=True)
        if not store.root.exists():
            importer.run(store, [transcripts])
        found = [each for path in sorted(transcripts.rglob("*.jsonl")) for each in _in_file(path)]
        timeline.write_text(json.dumps(found))
    conversations: dict[str, list[Moment]] = {}
    for fields in json.loads(timeline.read_text()):
        moment = Moment(*fields)
        conversations.setdefault(moment.session, []).append(moment)
    entries = {section.anchor.id: section.entry for section in datasets.sections(project)}
    root = Store(project).root
    texts = [path.read_text() for path in sorted(root.glob(f"{layout.ACCOUNTS}/*.md"))]
    accounts = [
        (s.anchor, journal.markdown_of(text, s)) for text in texts for s in journal.parse(text)
    ]
    return History(conversations, entries, accounts, root / layout.TRANSCRIPTS)


def _in_file(path: Path) -> Iterator[Moment]:
    for conversation in hosts.conversations(path) or []:
        yield from _moments(conversation)


def _moments(conversation: Conversation) -> Iterator[Moment]:
    """A turn ends with the agent's last row before the next prompt."""
    spoken = _when_the_agent_spoke(Path(conversation.path))
    turns = list(hosts.get(conversation.host).turns(conversation))
    starts = [turn.at.timestamp() for turn in turns]
    for turn, sent, following in zip(turns, starts, [*starts[1:], inf], strict=False):
        ended = max([sent, *spoken[: bisect_left(spoken, following)][-1:]])
        name = entry_id(conversation.host, turn.key)
        prompt = _as_sent(turn)
        yield Moment(name, turn.turn, conversation.session, turn.branch, prompt, sent, ended)


def _as_sent(turn: RawTurn) -> str:
    """Capture files a plan apart from the prompt that brought it, but the hook sees that prompt."""
    if turn.plan and not turn.prompt:
        return f"Implement the following plan:\n\n{turn.plan}"
    return turn.prompt


def _when_the_agent_spoke(path: Path) -> list[float]:
    rows = filter(_AGENTS_ROW.search, path.read_bytes().splitlines())
    stamps = filter(None, map(_ROW_TIME.search, rows))
    return sorted(datetime.fromisoformat(stamp[1].decode()).timestamp() for stamp in stamps)
