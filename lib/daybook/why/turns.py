"""The conversations that may have had a part in a change, from the journals and their copies."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from daybook.capture import outcomes
from daybook.common.text import plain
from daybook.hosts.turn import RUN, RawStep
from daybook.index.catalog import Filter, Row
from daybook.index.refresh import Index
from daybook.store import bullets, copies
from daybook.store.copies import Turn
from daybook.store.entry import Commit
from daybook.store.line_hashes import Written

DAY = 24 * 3600
_MOST_ROWS = 2_000
_MOST_CONVERSATIONS = 200  # of each kind: by file, by time, and by the copies' text
_SCANNED_BYTES = 256 << 20
_LONGEST_TURN = DAY / 2  # assumed, where no next turn says when it had ended


class Contribution(NamedTuple):
    """What one turn did."""

    row: Row
    start: float
    end: float
    edited: tuple[str, ...]
    written: tuple[Written, ...]
    commits: tuple[Commit, ...]
    commands: tuple[str, ...]
    rewound: bool


class Conversations:
    """Only a turn that the index has counts, so a forgotten or deleted one never does."""

    def __init__(self, index: Index, chat: str) -> None:
        self._index = index
        self._filter = Filter(chat=chat)
        self._read: dict[str, list[Contribution]] = {}
        self._seen: dict[str, dict[str, str]] = defaultdict(dict)  # by session: each entry's day

    def that_touched(self, names: set[str], until: float | None = None) -> list[str]:
        """Those in which a file of such a name was written, in any folder."""
        last_day = day(until + DAY) if until else ""
        base_names = sorted({plain(PurePosixPath(name).name) for name in names})
        listed = (self._filter._replace(file=name, until=last_day) for name in base_names)
        found = [session for within in listed for session in self._sessions(within)]
        return [*found, *list(self._in_copies(base_names))[:_MOST_CONVERSATIONS]]

    def around(self, moment: float) -> list[str]:
        within = self._filter._replace(since=day(moment - DAY), until=day(moment + DAY))
        return self._sessions(within)

    def _sessions(self, within: Filter) -> list[str]:
        rows = [row for row in self._index.catalog.newest(within, _MOST_ROWS) if row.turn]
        for row in rows:
            self._seen[row.thread][row.entry] = row.at[:10]
        return list(dict.fromkeys(row.thread for row in rows))[:_MOST_CONVERSATIONS]

    def _in_copies(self, base_names: list[str]) -> Iterator[str]:
        """An entry names only its first files, and none that the shell wrote."""
        store = self._index.store
        ends = (json.dumps(name, ensure_ascii=False)[1:] + ', "lines"' for name in base_names)
        wanted = [end.encode() for end in ends]
        left = _SCANNED_BYTES
        paths = (store.root / name for name in copies.names(store))
        for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
            data = path.read_bytes()
            if any(end in data for end in wanted):
                turns = copies.read(store, f"transcripts/{path.name}")
                yield from (copy.session for copy in turns[:1])
            left -= len(data)
            if left < 0:
                return

    def turns(self, session: str) -> list[Contribution]:
        """In order."""
        if session not in self._read:
            self._read[session] = _with_ends(list(self._turns(session)))
        return self._read[session]

    def _turns(self, session: str) -> Iterator[Contribution]:
        catalog, store = self._index.catalog, self._index.store
        copied = {copy.id: copy for copy in copies.read(store, copies.name(session))}
        seen = self._seen[session]
        for date in {date for entry, date in seen.items() if entry not in copied}:
            self._sessions(self._filter._replace(since=date, until=date))  # its other turns
        for entry in dict.fromkeys([*copied, *reversed(seen)]):
            rows = catalog.rows_of_entry(entry, self._filter)
            if not rows:
                continue
            with suppress(ValueError):  # it has no time that can be read
                if entry in copied:
                    yield _of_copy(rows[0], copied[entry])
                else:
                    yield self._of_entry(rows)

    def _of_entry(self, rows: list[Row]) -> Contribution:
        """For a turn with no copy here, such as a teammate's."""
        documents = [self._index.catalog.document(row.id) for row in rows]
        first = documents[0]
        entry = bullets.parse(
            first.anchor, "\n".join(each.text() for each in documents).split("\n")
        )
        steps = [RawStep(RUN, command.text, failed=command.failed) for command in entry.commands]
        return Contribution(
            row=rows[0],
            start=datetime.fromisoformat(first.anchor.at or first.at).timestamp(),
            end=math.inf,
            edited=first.edited,
            written=(),
            commits=entry.commits or tuple(outcomes.commits(steps)),
            commands=tuple(step.text for step in steps),
            rewound=bool(first.anchor.rewound),
        )


def _of_copy(row: Row, copy: Turn) -> Contribution:
    runs = [RawStep(RUN, s.text, s.output, s.failed) for s in copy.steps if s.kind == RUN]
    return Contribution(
        row=row,
        start=datetime.fromisoformat(copy.at).timestamp(),
        end=math.inf,
        edited=copy.edited,
        written=copy.written,
        commits=copy.commits or tuple(outcomes.commits(runs)),  # format 1 has only the commands
        commands=tuple(step.text for step in runs),
        rewound=copy.rewound,
    )


def _with_ends(turns: list[Contribution]) -> list[Contribution]:
    turns.sort(key=lambda work: work.start)
    next_starts = [*(work.start for work in turns[1:]), math.inf]
    return [
        work._replace(end=min(next_start, work.start + _LONGEST_TURN))
        for work, next_start in zip(turns, next_starts, strict=False)
    ]


def day(moment: float) -> str:
    try:
        return str(datetime.fromtimestamp(max(moment, 0)).date())
    except (ValueError, OverflowError, OSError):  # a commit can claim any time
        return str(datetime.max.date())
