"""Putting entries in the store, each exactly once.

The order is transcript copy, journal, ledger. A crash between any two is made good by the next attempt.
"""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import count, groupby

from daybook.capture import record as records
from daybook.capture.record import Record
from daybook.common import files, limits, paths
from daybook.errors import UsageError
from daybook.hosts.turn import Conversation, Turn
from daybook.store import copies, journal, sources, tombstones
from daybook.store.journals import check_wing
from daybook.store.redact import redact
from daybook.store.store import Store


def _digest(entry: str) -> str:
    """Of an entry's own lines, to tell later whether a person has edited it. A summary is ours, so it is left out."""
    lines = [line for line in entry.split("\n") if not line.startswith("- Summary: ")]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:8]


def _ledger(entry_id: str) -> str:
    return f"state/captured/{entry_id[0]}"


def _captured(store: Store, entry_id: str, cache: dict[str, bytes]) -> tuple[str, int, str] | None:
    """The day, size and digest with which this turn was last written."""
    name = _ledger(entry_id)
    if name not in cache:
        cache[name] = (
            store.folder.path(name).read_bytes() if store.folder.path(name).exists() else b""
        )
    start = cache[name].rfind(f"{entry_id} ".encode())
    fields = cache[name][start : start + 80].split(b"\n")[0].decode(errors="replace").split()
    return (
        (fields[1], int(fields[2]), fields[3])
        if start >= 0 and len(fields) == 4 and fields[2].isdecimal()
        else None
    )


class _Day:
    """One day's journal files, edited in memory and then written once."""

    def __init__(self, store: Store, day: str) -> None:
        self.store, self.day = store, day
        self.old: dict[str, files.Text] = {}
        self.unreadable = set()
        for path in store.folder.path("memory").glob(f"{day}*.md"):
            name = f"memory/{path.name}"
            try:
                if path.is_symlink():
                    raise files.UnreadableError
                self.old[name] = files.read(path)
            except files.UnreadableError:
                self.unreadable.add(name)
        self.texts = {name: old.text for name, old in self.old.items()}
        self.suffix = store.suffix

    def find(self, entry_id: str) -> tuple[str, journal.Entry, str] | None:
        for name, text in self.texts.items():
            if f"id:{entry_id}" in text:
                for entry in journal.parse(text):
                    if entry.anchor.get("id") == entry_id:
                        return (
                            name,
                            entry,
                            "\n".join(text.split("\n")[entry.start_line - 1 : entry.end_line]),
                        )
        return None

    def has_turn(self, session: str, turn: str) -> bool:
        return any(f"<!-- session:{session} turn:{turn} " in text for text in self.texts.values())

    def add(self, entry: str, at: datetime, session: str) -> None:
        # A file that is full, or that we could garble, is left alone and the day goes on in the next.
        for n in count(1):
            name = f"memory/{self.day}{f'.{n}' * (n > 1)}{self.suffix}"
            if name not in self.unreadable and len(self.texts.get(name, "")) < limits.JOURNAL_BYTES:
                self.texts[name] = journal.append(self.texts.get(name, ""), entry, at, session)
                return

    def write(self) -> None:
        for name, text in self.texts.items():
            old = self.old.get(name, files.Text(""))
            if text != old.text:
                self.store.folder.write(name, old.encode(text))


def _author(store: Store) -> str:
    return store.author if store.settings.share or store.settings.author else ""


def save(store: Store, conversation: Conversation, turns: Iterable[Turn]) -> list[Record]:
    """Journal new turns, and complete those that have grown since. Returns the new ones."""
    built = {
        item["id"]: item for turn in turns if (item := records.build(store, conversation, turn))
    }
    if not built:
        return []
    anchor = {
        "transcript": paths.portable(conversation.path),
        "author": _author(store),
        "wing": store.settings.wing,
    }
    new, grown = [], []
    with store.writing():
        forgotten = tombstones.read(store)
        days: dict[str, _Day] = {}
        cache: dict[str, bytes] = {}
        ledger = defaultdict(list)
        for entry_id, record in built.items():
            known = _captured(store, entry_id, cache)
            if forgotten & {entry_id, tombstones.of_turn(record["turn"])} or (
                known and record["size"] <= known[1]
            ):
                continue
            date = known[0] if known else record["at"][:10]
            day = days[date] = days.get(date) or _Day(store, date)
            found = day.find(entry_id)
            if not found and (known or day.has_turn(conversation.session, record["turn"])):
                continue  # deleted by hand, or journalled by MemSearch
            if found:
                name, old, text = found
                record |= {
                    key: old.anchor.get(key, "")
                    for key in ("session", "at", "branch", "commit")
                    if key in old.anchor
                }
                entry = records.to_entry(
                    record, anchor | {k: v for k, v in old.anchor.items() if k not in record}
                )
                if known and _digest(text) == known[2]:
                    day.texts[name] = journal.replace(day.texts[name], old, entry)
                grown.append(record)
            else:
                entry = records.to_entry(record, anchor)
                day.add(entry, datetime.fromisoformat(record["at"]), conversation.session)
                new.append(record)
            ledger[_ledger(entry_id)].append(f"{entry_id} {date} {record['size']} {_digest(entry)}")

        lines = defaultdict(list)
        for record in grown:
            copies.replace(store, copies.name(record["session"]), record["id"], _line(record))
        for record in new:
            lines[copies.name(record["session"])].append(_line(record))
        for name, added in lines.items():
            store.folder.append(name, added)
        for day in days.values():
            day.write()
        for name, added in ledger.items():
            store.folder.append(name, added)
    return new


def restore(store: Store) -> int:
    """Journal again each turn that has a transcript copy and no entry, as after `git reset --hard`."""
    with store.writing():
        journals = [source.file for source in sources.discover(store).values()]
        present = {
            name
            for path in journals
            for name in re.findall(rb"id:([0-9a-f]{12})", path.read_bytes())
        }
        turns = (turn for name in copies.names(store) for turn in copies.read(store, name))
        lost = sorted(
            (turn for turn in turns if turn["id"].encode() not in present),
            key=lambda turn: turn["at"],
        )
        for date, group in groupby(lost, lambda turn: turn["at"][:10]):
            day = _Day(store, date)
            for turn in group:
                entry = records.to_entry(
                    turn | {"commands": records.commands(turn["steps"])}, {"author": _author(store)}
                )
                day.add(entry, datetime.fromisoformat(turn["at"]), turn["session"])
            day.write()
    return len(lost)


def _line(record: Record) -> str:
    return json.dumps(
        {key: value for key, value in record.items() if key not in ("commands", "size")},
        ensure_ascii=False,
    )


def add_summary(store: Store, record: Record, summary: str) -> None:
    """A model's summary goes below the turn's own words."""
    with store.writing():
        day = _Day(store, record["at"][:10])
        if (found := day.find(record["id"])) and "\n- Summary: " not in found[2]:
            name, entry, text = found
            day.texts[name] = journal.replace(
                day.texts[name], entry, f"{text}\n{journal.item('Summary', summary)}"
            )
            day.write()


def remember(
    store: Store, text: str, *, wing: str = "", kind: str = "fact", replaces: str = ""
) -> str:
    """Save text word for word, less its secrets, in today's journal or in a wing's own file. Returns its id."""
    if len(text) > limits.FACT:
        raise UsageError(
            f"the text is over {limits.FACT:,} characters. Put it in a file under memory/ instead"
        )
    text = redact(text).strip()
    if not text:
        raise UsageError("there is nothing to remember. Give the fact as text")
    at, entry_id = datetime.now().astimezone(), os.urandom(6).hex()
    wing = wing and check_wing(wing)
    branch, commit = store.project.repository.head() if store.project.repository else ("", "")
    anchor = {"id": entry_id, "kind": kind, "branch": branch, "commit": commit}
    anchor |= {"author": _author(store), "wing": wing, "replaces": replaces}
    entry = journal.render(at, anchor, [journal.item("", text)])
    with store.writing():
        if wing:
            name = f"wings/{wing}/memory{store.suffix}"
            old = files.read(store.folder.path(name))
            store.folder.write(name, old.encode(journal.append(old.text, entry, at, "")))
        else:
            day = _Day(store, f"{at:%Y-%m-%d}")
            day.add(entry, at, "")
            day.write()
    return entry_id
