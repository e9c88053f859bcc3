"""The entries in force and their findings, by time, branch, conversation and kind.

The index says which entries they are and where they stand. Their text is read from the markdown.
"""

import json
import time
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from daybook.common import files
from daybook.index import telling
from daybook.index.catalog import Filter, condition
from daybook.index.database import LISTED, listed
from daybook.index.gone import checkout_of
from daybook.index.refresh import Index
from daybook.store import journal, sources
from daybook.store.entry import CLOCK_SKEW, HANDOVER, PASSED, Anchor, Entry
from daybook.store.finding import Finding
from daybook.store.lessons import Lesson

_BATCH = 200  # entries that one query gives, of a listing that may be broken off
_FIRST = 30  # of a long listing, a hook reads so many entries at the start
_LAST = 570  # and at the end


class Location(NamedTuple):
    """Where an entry stands, which is all that it takes to choose one."""

    doc: int
    id: str
    source: str
    first_line: int
    last_line: int
    moment: str
    seconds: float
    conversation: str
    branch: str
    scripted: bool

    @property
    def day(self) -> str:
        return self.moment[:10]


_PLACE = """docs.id, entry, file, first_line, last_line, moment, seconds, conversation, branch,
            scripted"""


class Established(NamedTuple):
    """A finding, and what is known of its entry without reading it."""

    finding: Finding
    id: str
    source: str
    day: str
    wing: str
    anchor: Anchor
    edited: list[str]


class Timeline:
    """With `chat` it gives only that chat's turns. Else it gives no chat's, unless `with_chats`.

    `unasked` is for what a hook injects: only what the user trusts, and without the middle of a
    very long branch or conversation.
    """

    def __init__(
        self, index: Index, chat: str = "", *, unasked: bool = False, with_chats: bool = False
    ) -> None:
        self.index = index
        self.store = index.store
        self.chat = chat
        self.quoted: set[str] = set()  # the sources that have been read
        self.checkout = checkout_of(index.store)
        self._db = index.catalog.db
        self._is_unasked = unasked
        self._heard = "? = ''" if with_chats and not chat else "chat = ?"
        self._lines: dict[str, list[str]] = {}
        self._entries: dict[Location, Entry | None] = {}
        if unasked:
            index.withhold_untrusted()

    def _turns(self, test: str, *values: object, order: str = "seconds, docs.id") -> list[Location]:
        sql = f"""SELECT {_PLACE} FROM in_force AS docs
                  WHERE conversation != '' AND {self._heard} AND {test} ORDER BY {order}"""
        rows = map(Location._make, self._db.run(sql, self.chat, *values))
        return list({place.id: place for place in rows}.values())

    def latest(self, where: Filter) -> Iterator[Location]:
        """Turns, newest first. A wrong clock's come last, so that they hide no real work."""
        test, values = condition(where)
        now = time.time() + CLOCK_SKEW
        order = f"seconds DESC, docs.id DESC LIMIT {_BATCH}"
        for earliest, end in ((-float("inf"), (now, 0)), (now, (float("inf"), 0))):
            span = f"seconds >= ? AND (seconds, docs.id) < (?, ?) AND {test}"
            while places := self._turns(span, earliest, *end, *values, order=order):
                yield from places
                end = min((place.seconds, place.doc) for place in places)

    def between(self, start: float, end: float) -> list[Location]:
        """The turns in a span of seconds, oldest first."""
        return self._turns("seconds BETWEEN ? AND ?", start, end)

    def on_branch(self, branch: str) -> list[Entry]:
        return self._in_order(self._turns("branch = ?", branch))

    def conversations(self, keys: Iterable[str]) -> list[Entry]:
        """All their turns, oldest first."""
        return self._in_order(self._turns(f"conversation IN {LISTED}", listed(set(keys))))

    def opening(self, key: str, count: int) -> list[Entry]:
        """A conversation's first turns."""
        return self.read(self._turns("conversation = ?", key, order=f"seconds, id LIMIT {count}"))

    def count_on(self, branch: str) -> int:
        """How many conversations a branch has."""
        sql = (
            "SELECT count(DISTINCT conversation) FROM docs WHERE conversation != '' AND branch = ?"
        )
        return int(self._db.one(sql, branch))

    def with_findings(self, kinds: Collection[str]) -> set[str]:
        """The conversations that have any of these, or a note that leaves work open."""
        sql = f"""SELECT iif(conversation != '', conversation, thread) FROM findings AS f
                  JOIN docs ON docs.id = doc WHERE f.kind IN {LISTED} OR (f.kind = ? AND weight)"""
        return set(self._db.column(sql, listed(kinds), HANDOVER))

    def is_followed(self, turn: Entry, test: str = "1", *values: object) -> bool:
        """Whether another conversation has such a turn later, on the same branch."""
        later = f"branch = ? AND seconds > ? AND conversation != ? AND {test}"
        given = (turn.anchor.branch, turn.seconds, turn.conversation, *values)
        return bool(self._turns(later, *given, order="seconds LIMIT 1"))

    def was_checked_after(self, turn: Entry) -> bool:
        """A run that no person typed can settle a failure, but not take its place."""
        check = "json_extract(anchor, '$.check')"
        return self.is_followed(turn, f"{check} = iif(scripted, ?, {check})", PASSED)

    def was_edited_after(self, turn: Entry, paths: list[str]) -> bool:
        named = "instr(char(10) || edited || char(10), char(10) || value || char(10))"
        test = f"EXISTS (SELECT 1 FROM json_each(?) WHERE {named})"
        return bool(paths) and self.is_followed(turn, test, listed(paths))

    def own_turns(self, where: Filter) -> list[Location]:
        """Those of the private store, oldest first."""
        test, values = condition(where)
        return self._turns(f"turn AND instr(file, ?) = 1 AND {test}", sources.PRIVATE, *values)

    def ended_lessons(self, *labels: str) -> list[Lesson]:
        """The private ones that have ended in one of these ways."""
        found = map(telling.lesson_of, self.index.catalog.ended_lessons(sources.PRIVATE))
        return [lesson for lesson in found if lesson.end and lesson.end.label in labels]

    def handover(self, session: str) -> Entry | None:
        """The private one, also if it was written from a turn that has since been rewound."""
        sql = f"""SELECT {_PLACE} FROM docs WHERE thread = ? AND +kind = ? AND first
                  AND instr(file, ?) = 1"""
        places = self._db.run(sql, session, HANDOVER, sources.PRIVATE)
        return next(iter(self.read(map(Location._make, places))), None)

    def sessions(self, start: str) -> set[str]:
        """The conversations whose id begins like this."""
        test = "turn AND conversation BETWEEN ? AND ? || char(1114111)"
        return {place.conversation for place in self._turns(test, start, start)}

    def named(self, ids: Collection[str]) -> list[Entry]:
        """Those of these entries that are in force, turns or not."""
        sql = f"""SELECT {_PLACE} FROM in_force AS docs WHERE first AND {self._heard}
                  AND (name IN {LISTED} OR fingerprint IN {LISTED}) AND entry IN {LISTED}"""
        names = listed(ids)
        return self.read(map(Location._make, self._db.run(sql, self.chat, names, names, names)))

    def newest(self, where: Filter, most: int) -> list[Entry]:
        """Of any kind, oldest first."""
        test, values = condition(where)
        sql = f"""SELECT {_PLACE} FROM in_force AS docs WHERE first AND {self._heard} AND {test}
                  ORDER BY at DESC, docs.id DESC LIMIT ?"""
        return self.read(map(Location._make, self._db.run(sql, self.chat, *values, most)))[::-1]

    def ever(self, files: Collection[str] = (), ids: Collection[str] = ()) -> list[Location]:
        """The entries of these sources and with these ids, also the replaced and the rewound."""
        sql = f"""SELECT {_PLACE} FROM docs WHERE first AND NOT outdated
                  AND (file IN {LISTED} OR name IN {LISTED} OR fingerprint IN {LISTED})
                  ORDER BY file, first_line"""
        return list(map(Location._make, self._db.run(sql, listed(files), listed(ids), listed(ids))))

    def lasting(self) -> list[str]:
        """The ids of the facts, and of all else that replaces an entry."""
        sql = "SELECT entry FROM docs WHERE kind != '' AND kind = 'fact'"
        return self._db.column(f"{sql} UNION SELECT successor FROM replacements")

    def in_force(self, ids: Collection[str]) -> set[str]:
        sql = f"SELECT entry FROM in_force WHERE name IN {LISTED} OR fingerprint IN {LISTED}"
        return set(self._db.column(sql, listed(ids), listed(ids))).intersection(ids)

    def _in_order(self, places: list[Location]) -> list[Entry]:
        if self._is_unasked and len(places) > _FIRST + _LAST:
            places = places[:_FIRST] + places[-_LAST:]
        return sorted(self.read(places), key=lambda entry: entry.recency)

    def read(self, places: Iterable[Location]) -> list[Entry]:
        places = list(places)
        new = [place for place in places if place not in self._entries]
        findings = self.index.catalog.findings([place.doc for place in new]) if new else {}
        self._entries |= {place: self._entry(place, findings.get(place.doc, [])) for place in new}
        return list(filter(None, map(self._entries.get, places)))

    def _entry(self, place: Location, findings: list[Finding]) -> Entry | None:
        """None if another process has changed its file since the index read it."""
        if place.source not in self._lines:
            source = self.index.sources.get(place.source)
            self._lines[place.source] = files.read(source.file).text.split("\n") if source else []
            self.quoted.add(place.source)
        text = "\n".join(self._lines[place.source][place.first_line - 1 : place.last_line])
        sections = journal.parse(text)
        if not sections or (len(sections[0].anchor.id) == len(place.id) and place.id not in text):
            return None
        section = sections[0]
        entry = section.entry
        if section.anchor.is_turn and not place.conversation:  # any note can have a turn's anchor
            entry = Entry(section.anchor, text=section.text)
        return entry._replace(
            id=place.id,
            source=place.source,
            heading=section.heading,
            line=place.first_line,
            when=datetime.fromisoformat(place.moment),
            seconds=place.seconds,
            conversation=place.conversation,
            findings=tuple(findings),
        )

    def of_kind(self, kind: str, weight: int = 0) -> list[Established]:
        """Oldest first, and a note's in the order of its lines."""
        return self._established("kind = ? AND weight >= ?", kind, weight)

    def called_for(self, keys: Collection[str]) -> list[Established]:
        """By a file's name or an error, oldest first."""
        test = f"finding IN (SELECT finding FROM triggers WHERE key IN {LISTED})"
        return self._established(test, listed(keys))

    def _established(self, test: str, *values: object) -> list[Established]:
        sql = f"""SELECT entry, file, moment, wing, anchor, edited, {", ".join(Finding._fields)}
                  FROM findings_in_force WHERE {self._heard} AND {test}
                  ORDER BY seconds, file, first_line, finding"""
        found = []
        for row in self._db.run(sql, self.chat, *values):
            name, source, moment, wing, pairs, edited, *fields, triggers = row
            finding = Finding._make((*fields, tuple(triggers.splitlines())))
            anchor = Anchor.of(json.loads(pairs))
            found.append(
                Established(finding, name, source, moment[:10], wing, anchor, edited.splitlines())
            )
            self.quoted.add(source)
        return found
