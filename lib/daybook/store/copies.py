"""transcripts/: our own copy of each turn, one JSON Lines file a conversation."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from daybook.common import records, stamps
from daybook.errors import DaybookError
from daybook.hosts.turn import ANSWER, EDIT, MESSAGE, REFUSAL, RUN, SAY, TOOL
from daybook.store import tombstones
from daybook.store.entry import Anchor, Commit
from daybook.store.line_hashes import Written
from daybook.store.store import Store

__all__ = ["ANSWER", "EDIT", "MESSAGE", "REFUSAL", "RUN", "SAY", "TOOL"]  # the kinds of step

USERS_KINDS = (MESSAGE, ANSWER, REFUSAL)
_ONLY_IN_THE_FILE = ("written", "scripted", "fork", "skills")  # they mean nothing to a reader


class Step(NamedTuple):
    kind: str = TOOL
    text: str = ""
    output: str = ""
    failed: bool = False
    about: str = ""  # for the user's step: the question that it answers, or what it refuses


class Turn(NamedTuple):
    """One turn, redacted and capped. Its journal entry is made from this."""

    id: str = ""
    host: str = ""
    session: str = ""
    turn: str = ""
    at: str = ""
    branch: str = ""
    commit: str = ""
    prompt: str = ""
    reply: str = ""
    edited: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    plan: str = ""
    unanswered: tuple[str, ...] = ()
    open_items: tuple[str, ...] = ()
    commits: tuple[Commit, ...] = ()
    tasks: str = ""
    check: str = ""
    rewound: bool = False
    chat: str = ""
    size: int = 0  # grows as more of the turn becomes known
    written: tuple[Written, ...] = ()  # by its subagents too
    scripted: bool = False
    fork: str = ""
    skills: tuple[str, ...] = ()  # that the agent loaded
    # These two are for the update that it goes into, and are not stored.
    earlier: tuple[str, ...] = ()  # the first turns of its transcript
    not_users: tuple[str, ...] = ()

    def with_texts(self, change: Callable[[str], str]) -> "Turn":
        """The same turn, with `change` applied to all that was said, run or printed."""
        steps = tuple(
            step._replace(
                text=change(step.text), output=change(step.output), about=change(step.about)
            )
            for step in self.steps
        )
        return self._replace(
            prompt=change(self.prompt),
            reply=change(self.reply),
            plan=change(self.plan),
            steps=steps,
            edited=tuple(map(change, self.edited)),
            unanswered=tuple(map(change, self.unanswered)),
            open_items=tuple(map(change, self.open_items)),
            commits=tuple(item._replace(subject=change(item.subject)) for item in self.commits),
            written=tuple(item._replace(path=change(item.path)) for item in self.written),
        )

    def to_json(self) -> dict[str, object]:
        steps = [step._asdict() for step in self.steps]
        for step in steps:
            if not step["about"]:
                del step["about"]
        fields = self._asdict() | {"steps": steps, "commits": [c._asdict() for c in self.commits]}
        for name in (*_ONLY_IN_THE_FILE, "earlier", "not_users"):
            del fields[name]
        return {
            key: list(value) if type(value) is tuple else value for key, value in fields.items()
        }


def file_stem(session: str) -> str:
    """A session id as a file name. Ids come from payloads and anchors, and may hold anything."""
    if re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", session, re.ASCII):
        return session
    return hashlib.sha256(session.encode(errors="replace")).hexdigest()[:32]


def name(session: str) -> str:
    return f"transcripts/{file_stem(session)}.jsonl"


def names(store: Store) -> list[str]:
    found = store.folder.path("transcripts").glob("*.jsonl")
    return sorted(f"transcripts/{path.name}" for path in found if not path.is_symlink())


def _lines(store: Store, file: str) -> list[bytes]:
    path = store.folder.path(file)
    return path.read_bytes().splitlines() if path.is_file() else []


def _parse(line: bytes) -> Turn:
    fields = records.table(line)
    steps = tuple(records.build(Step, step) for step in records.items(fields.get("steps")))
    commits = tuple(records.build(Commit, item) for item in records.items(fields.get("commits")))
    written = tuple(records.build(Written, item) for item in records.items(fields.get("written")))
    return records.build(Turn, fields)._replace(steps=steps, commits=commits, written=written)


def _line(copy: Turn) -> str:
    stored = copy._asdict() | {"written": [item._asdict() for item in copy.written]}
    fields = copy.to_json() | {name: stored[name] for name in _ONLY_IN_THE_FILE if stored[name]}
    return json.dumps(fields, ensure_ascii=False)


def _line_start(entry_id: str) -> bytes:
    return f'{{"id": "{entry_id}"'.encode()


def read(store: Store, file: str) -> list[Turn]:
    """The turns in order, without forgotten ones and torn lines."""
    by_id = {copy.id: copy for copy in map(_parse, _lines(store, file)) if copy.id and copy.at}
    forgotten = tombstones.read(store)
    return [copy for copy in by_id.values() if copy.id not in forgotten]


def holding(store: Store, session: str, is_wanted: Callable[[bytes], bool]) -> dict[str, Turn]:
    """By id, the turns whose line passes a test, which is far quicker than parsing them all."""
    return {copy.id: copy for copy in map(_parse, filter(is_wanted, _lines(store, name(session))))}


def find(store: Store, session: str, entry_id: str) -> Turn | None:
    """One turn, without parsing the others."""
    start = _line_start(entry_id)
    found = (_parse(line) for line in _lines(store, name(session))[::-1] if line.startswith(start))
    return next((copy for copy in found if copy.id), None)


class Reader:
    """Reads the copies behind one journal, and parses as little of them as it can."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stamps: dict[str, str] = {}
        self._pairs: dict[str, dict[bytes, tuple[bytes, bytes]]] = {}

    def stamp(self, file: str) -> str:
        """From before the file was read."""
        return self._stamps.setdefault(file, stamp_of(self._store, file))

    def _pair(self, anchor: Anchor) -> tuple[bytes, bytes]:
        """The line before a turn's, and its own. Either may be empty."""
        if anchor.session not in self._pairs:
            file, lines = name(anchor.session), []
            self.stamp(file)
            with suppress(OSError, DaybookError):  # `transcript` names the cause
                lines = [line for line in _lines(self._store, file) if line.endswith(b"}")]
            pairs = pairwise([b"", *lines])
            self._pairs[anchor.session] = {pair[1].partition(b",")[0]: pair for pair in pairs}
        return self._pairs[anchor.session].get(_line_start(anchor.id), (b"", b""))

    def has(self, anchor: Anchor) -> bool:
        return bool(self._pair(anchor)[1])

    def version(self, anchor: Anchor) -> str:
        """Changes with those two lines, and not when the conversation merely goes on."""
        return hashlib.sha256(b"\n".join(self._pair(anchor))).hexdigest()[:16]

    def follows_a_failure(self, anchor: Anchor) -> bool:
        return any(b'"failed": true' in line for line in self._pair(anchor))

    def with_the_one_before(self, anchor: Anchor) -> tuple[Turn | None, Turn]:
        before, turn = map(_parse, self._pair(anchor))
        return before if before.id and before.chat == turn.chat else None, turn


def stamp_of(store: Store, file: str) -> str:
    return stamps.stamp(f"{store.root}/{file}")


def append(store: Store, file: str, turns: Iterable[Turn]) -> None:
    store.folder.append(file, [_line(copy) for copy in turns])


def replace(store: Store, file: str, turns: Iterable[Turn]) -> None:
    """Give turns their new text, each in its place. One that the file lacks goes at the end."""
    old = _lines(store, file)
    new = list(old)
    for copy in turns:
        start = _line_start(copy.id)
        place = next((n for n, line in enumerate(new) if line.startswith(start)), len(new))
        new = [line for line in new if not line.startswith(start)]
        new.insert(place, _line(copy).encode(errors="replace"))
    _rewrite(store, file, old, new)


def remove(store: Store, file: str, entry_id: str) -> None:
    old = _lines(store, file)
    _rewrite(store, file, old, [line for line in old if not line.startswith(_line_start(entry_id))])


def _rewrite(store: Store, file: str, old: list[bytes], new: list[bytes]) -> None:
    if not new:
        store.folder.remove(file)
    elif new != old:
        store.folder.write(file, b"\n".join(new) + b"\n")
