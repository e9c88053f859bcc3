"""`share`: copying conclusions, and if asked whole turns, into the work tree for a team.

Each run writes new files with names of their own, so no merge can conflict. The one file that is
ever changed is this writer's copy of the notes, and only where it is as they last left it.
"""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from daybook import git
from daybook.common import files, paths
from daybook.common.text import counted
from daybook.erase import masking, redacting, secrets
from daybook.index import chunks
from daybook.store import journal, layout, learned, lessons, published, renamed, sources, tombstones
from daybook.store.entry import FACT, HANDOVER, LESSON, SUMMARY
from daybook.store.folder import Folder
from daybook.store.journal import Section
from daybook.store.proposed import PROJECT
from daybook.store.published import Published
from daybook.store.store import Store

_NAME_LENGTH = 32  # characters of the author's name in a file's
_TAG_BYTES = 3
_READABLE = 0o644
_CONCLUSIONS = {FACT: "facts", LESSON: "lessons", HANDOVER: "handovers"}  # as they are counted


class Plan(NamedTuple):
    """Exactly what will be written."""

    folder: Folder
    files: dict[str, str]  # by name
    counts: dict[str, int]  # of each kind of entry, of notes and of tombstones
    record: Published  # as it will then be

    def summary(self) -> str:
        nouns = {
            "facts": ("fact", ""),
            "lessons": ("lesson", ""),
            "handovers": ("hand-over note", ""),
            "entries": ("journal entry", "journal entries"),
            "notes": ("note", ""),
            "tombstones": ("tombstone", ""),
        }
        return ", ".join(
            counted(self.counts[key], *nouns[key]) for key in nouns if self.counts[key]
        )

    def to_json(self) -> dict[str, object]:
        return {"files": self.paths, **self.counts}

    @property
    def paths(self) -> list[str]:
        return [f"{layout.SHARED}/{name}" for name in self.files]


def plan(store: Store, *, journals: bool) -> Plan:
    """Writes nothing."""
    return _Planner(store, store.shared_target(), journals).plan()


class _Planner:
    def __init__(self, store: Store, target: Folder, with_journals: bool) -> None:
        self._store = store
        self._target = target
        self._with_journals = with_journals
        self._record = published.read(store.folder)
        self._forgotten = tombstones.read(store)
        # A value may be called a secret only in a file that stays private.
        survey = secrets.survey(store, only_markdown=True)
        self._redactor = survey.redactor
        self._new_names = redacting.coming_names(store, survey)
        self._withdrawn: dict[str, str] = {}
        self._files: dict[str, str] = {}
        self._counts = dict.fromkeys(
            ("facts", "lessons", "handovers", "entries", "notes", "tombstones"), 0
        )
        self._name = re.sub(r"[^\w-]+", "-", store.author.name.lower())[:_NAME_LENGTH]

    def plan(self) -> Plan:
        self._add_entries()
        self._add_note()
        self._add_tombstones()
        record = self._record._replace(
            files=tuple(dict.fromkeys([*self._record.files, *self._files]))
        )
        return Plan(self._target, self._files, self._counts, record)

    def _new_name(self, stem: str) -> str:
        return f"{stem}.{self._name}-{os.urandom(_TAG_BYTES).hex()}.md"

    def _redacted(self, markdown: str) -> str:
        text = masking.markdown(markdown, self._redactor.redact).text
        return renamed.applied(self._new_names, text)

    def _fingerprint(self, section: Section) -> str:
        return chunks.names(section, self._store.settings.index.chunk_size).fingerprint

    def _add_entries(self) -> None:
        there = {self._fingerprint(each): each for each in self._already_there()}
        sent, by_stem = set(self._record.versions), defaultdict(list)
        ids, versions = [], []
        own = list(self._own_entries())
        self._withdrawn = _withdrawn([section for _, _, section in own], there)
        for name, markdown, section in own:
            if section.anchor.id in self._withdrawn:
                continue
            if section.anchor.kind == SUMMARY:
                markdown = journal.standing(markdown, self._withdrawn)
            version = chunks.digest(markdown)
            if version in sent and self._fingerprint(section) in there:
                continue  # also if a teammate has since corrected it there
            (clean,) = journal.parse(text := self._redacted(markdown))
            old = there.get(self._fingerprint(clean))
            if not _is_news(clean, old):
                continue
            by_stem[_stem(name)].append(self._signed(text, clean, old))
            self._counts[_CONCLUSIONS.get(clean.anchor.kind, "entries")] += 1
            ids.append(self._fingerprint(clean))
            versions.append(version)
        for stem, entries in by_stem.items():
            self._files[self._new_name(stem)] = "\n\n".join(entries) + "\n"
        self._record = self._record._replace(
            ids=tuple(dict.fromkeys([*self._record.ids, *ids])),
            versions=(*self._record.versions, *(each for each in versions if each not in sent)),
        )

    def _already_there(self) -> list[Section]:
        """The highest revision last."""
        found = []
        for name in filter(layout.is_journal, self._target.names(*layout.JOURNAL_FOLDERS)):
            with suppress(files.UnreadableError):
                found += journal.read(self._target.path(name))
        return sorted(found, key=lambda section: section.anchor.rank)

    def _own_entries(self) -> Iterator[tuple[str, str, Section]]:
        """Each with the name of its file and its markdown."""
        folder, found = self._store.folder, []
        for name in filter(layout.is_journal, folder.names(*layout.JOURNAL_FOLDERS)):
            if sources.is_personal(sources.PRIVATE + name):
                continue
            text = journal.text_of(folder.path(name))
            if self._with_journals or any(f"kind:{kind}" in text for kind in _CONCLUSIONS):
                wanted = filter(self._is_wanted, journal.parse(text))
                found += [(name, journal.markdown_of(text, each), each) for each in wanted]
        found.sort(key=lambda each: each[2].anchor.rank)
        yield from {self._fingerprint(each[2]): each for each in found}.values()

    def _is_wanted(self, section: Section) -> bool:
        anchor = section.anchor
        if anchor.kind == LESSON and learned.lesson_in(section).kind == lessons.PREFERENCE:
            return False  # a hand has made it one, where it stood
        if anchor.personal:
            return False
        if anchor.chat or anchor.author not in ("", self._store.author.name):  # others' words
            return False
        if anchor.kind not in _CONCLUSIONS and not self._with_journals:
            return False
        return not chunks.is_forgotten(
            section, self._store.settings.index.chunk_size, self._forgotten
        )

    def _signed(self, markdown: str, section: Section, old: Section | None) -> str:
        """With its author, and without what only means something on this machine."""
        if not section.anchor.pairs():
            return markdown if section.heading else f"### 00:00\n{markdown}"
        revision = str(old.anchor.rank + 1) if old else ""
        author = self._store.author.name if section.anchor.id else ""
        replaces, skipped = section.anchor.replaces, dict(self._withdrawn)
        while replaces in skipped:
            replaces = skipped.pop(replaces)
        anchor = section.anchor._replace(
            transcript="", formerly="", author=author, revision=revision, replaces=replaces
        )
        return journal.with_anchor(markdown, anchor)

    def _add_note(self) -> None:
        record = self._record
        text = self._redacted(
            journal.standing(
                self._store.folder.read(PROJECT).text, {*self._forgotten, *self._withdrawn}
            )
        )
        last = self._last_note()
        if text.strip() == (self._target.read(last).text.strip() if last else ""):
            return
        name = record.note
        if (
            not last
            or last != name
            or self._note_state(self._target.read(last).text) != record.note_state
        ):
            writer = record.writer or f"{self._name}-{os.urandom(_TAG_BYTES).hex()}"
            number = max(record.note_number, sources.writers_note(last)[1]) + 1
            name = f"PROJECT.{writer}.{number}-{os.urandom(2).hex()}.md"
            record = record._replace(writer=writer, note=name, note_number=number)
        self._record = record._replace(note_state=self._note_state(text))
        self._files[name] = text
        self._counts["notes"] = 1

    def _last_note(self) -> str:
        """This writer's, as readers of this branch would choose it."""
        names = (path.name for path in self._target.root.glob("PROJECT.*.md"))
        own = [name for name in names if sources.writers_note(name)[0] == self._record.writer != ""]
        return max(own, key=sources.writers_note, default="")

    def _note_state(self, text: str) -> str:
        return chunks.digest(f"{self._store.author.identity} {text}")

    def _add_tombstones(self) -> None:
        """Only of what teammates may have: the hash of a private text is nobody's business."""
        names = self._target.names(tombstones.FILE, tombstones.SHARED_FOLDER)
        there = tombstones.ids_in("\n".join(git.text_of(self._target.path(name)) for name in names))
        due = set(self._record.ids) - there
        lines = [line for name, line in tombstones.own_lines(self._store).items() if name in due]
        if lines:
            name = self._new_name(f"{tombstones.SHARED_FOLDER}/{date.today()}")
            self._files[name] = "\n".join(["# Forgotten", "", *lines, ""])
            self._counts["tombstones"] = len(lines)


def _withdrawn(own: list[Section], shared: Container[str]) -> dict[str, str]:
    """The facts that were replaced before they went out, each with what it had replaced."""
    replaced = {section.anchor.replaces for section in own} - {""}
    facts = (section.anchor for section in own if section.anchor.kind == FACT)
    return {
        each.id: each.replaces for each in facts if each.id in replaced and each.id not in shared
    }


def _is_news(section: Section, old: Section | None) -> bool:
    """What was taken back, or has ended, goes out only to end its earlier copy."""
    if not old:
        is_ended = section.anchor.kind == LESSON and learned.lesson_in(section).end
        return not section.anchor.rewound and not is_ended
    return (section.flat, section.anchor.rewound) != (old.flat, old.anchor.rewound)


def _stem(name: str) -> str:
    folder, _, file = name.rpartition("/")
    return f"{folder}/{file.partition('.')[0]}"


def describe(shown: Plan) -> str:
    parts = [
        f"--- {path}\n{text.strip()}"
        for path, text in zip(shown.paths, shown.files.values(), strict=True)
    ]
    return "\n\n".join([*parts, f"That is {shown.summary()}, with secrets redacted."])


def carry_out(store: Store, shown: Plan) -> None:
    """Its record comes first: a file that is out must be known to be the user's own."""
    if not shown.files:
        return
    with store.writing():
        others = (source for source in sources.own(store).values() if source.in_store)
        if all(store.trust.covers(source.file) for source in others):
            store.trust.claim_store()  # the user is the first to share here
        published.write(store.folder, shown.record)
        for name, text in shown.files.items():
            path = shown.folder.path(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            files.write(path, text.encode(errors="replace"), mode=_READABLE)


def next_step(store: Store, shown: Plan) -> str:
    """The command that hands the files to git. It works from any folder."""
    if not store.project.repository:
        return ""
    root = shown.folder.root
    names = "\0".join(shown.files)
    if git.ask(
        root, "check-ignore", "-z", "--stdin", given=names
    ):  # what else is there stays ignored
        return shlex.join(["git", "add", "-f", *(_from_here(root / name) for name in shown.files)])
    return shlex.join(["git", "add", _from_here(root)])


def _from_here(path: Path) -> str:
    return paths.portable(str(path), Path.cwd()) if path.is_relative_to(Path.cwd()) else str(path)
