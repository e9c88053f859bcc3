"""`daybook lessons`: each lesson with its evidence, and whether it is told."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from daybook import hosts
from daybook.common import files
from daybook.common.text import counted
from daybook.index import overlap, telling
from daybook.index.timeline import Timeline
from daybook.inject.lessons import Lessons
from daybook.reflect import running
from daybook.store import journal, layout, learned, lessons, register, sources, tombstones
from daybook.store.entry import LESSON
from daybook.store.lessons import Lesson
from daybook.store.store import Store

ALWAYS = "always"
ON_CUE = "on cue"
HELD = "held"
NEVER = "never"
# Why not always
UNTRUSTED = "it came with the repository. See `daybook trust`"
TURNED_OFF = "daybook is turned off here"
NO_WAKE_UP = "recall.wake_up is off"
NO_ROOM = "the wake-up has no room for it"

_TITLES = {
    HELD: "Held back until you keep them",
    ALWAYS: "Told in every conversation",
    ON_CUE: "Told when their subject comes up",
    NEVER: "Not told",
}
_HINT = "`daybook lessons keep ID` moves one into the notes, `drop ID` ends it, `undo ID` undoes."
_NONE = "Nothing has been learned yet. `daybook reflect` reads the conversations so far."


class Listed(NamedTuple):
    lesson: Lesson
    told: str
    why: str
    source: str
    elsewhere: str = ""  # another project in which this preference has come up

    def to_json(self) -> dict[str, Any]:
        lesson, ground = self.lesson, self.lesson.ground
        return {
            "id": lesson.id,
            "kind": lesson.kind,
            "text": lesson.text,
            "scope": lesson.scope,
            "when": list(lesson.when),
            "quote": ground.quote if ground else "",
            "conversations": lesson.times,
            "author": lesson.anchor.author,
            "replaces": lesson.anchor.replaces,
            "events": [each._asdict() | {"entries": list(each.entries)} for each in lesson.events],
            **{name: getattr(self, name) for name in self._fields[1:]},
        }


def every(timeline: Timeline) -> Iterator[tuple[Lesson, str]]:
    """Each with its source, also those that have ended and those that are not trusted."""
    names = list(filter(sources.is_learned, timeline.index.sources))
    lesson_files = [name for name in names if layout.LESSONS in name or layout.PREFERENCES in name]
    for entry in timeline.read(timeline.ever(lesson_files)):
        if entry.anchor.kind == LESSON:
            lesson = lessons.parse(entry.anchor, entry.heading, entry.text)
            yield lesson.without(timeline.index.forgotten) or lesson, entry.source


class Lister:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._known = Lessons(
            timeline.index.catalog, hosts.instructions(timeline.store.project.worktree)
        )
        self._standing = {each.lesson.id for each in self._known.standing()[1]}
        self._successors = timeline.index.catalog.successors()

    def listed(self, with_ended: bool) -> list[Listed]:
        store, found = self._timeline.store, list(every(self._timeline))
        in_force = self._timeline.in_force({lesson.id for lesson, _ in found})
        result = []
        for lesson, source in found:
            ending = self._ending(lesson)
            if not ending or with_ended:
                told, why = (NEVER, ending) if ending else self._told(lesson, lesson.id in in_force)
                result.append(Listed(lesson, told, why, sources.shown(store, source)))
        return sorted(result, key=lambda each: each.lesson.anchor.at, reverse=True)

    def _ending(self, lesson: Lesson) -> str:
        if successor := self._successors.get(lesson.id):
            return f"replaced by {successor}"
        if lesson.end and lesson.end.label == lessons.BLOCKED:
            return "it is like one that you dropped. `undo` lets it in"
        if lesson.end:
            return lesson.end.label.lower()
        return "its turns were rewound" if lesson.is_rewound else ""

    def _told(self, lesson: Lesson, is_trusted: bool) -> tuple[str, str]:
        if not is_trusted:
            return NEVER, UNTRUSTED
        if reason := telling.why_held(lesson):
            return HELD, reason
        settings = self._timeline.store.settings
        if not settings.enabled:
            return NEVER, TURNED_OFF
        if not settings.recall.lessons:
            return NEVER, "recall.lessons is off"
        if lesson.id in self._standing:
            return (ALWAYS, "") if settings.recall.wake_up else (ON_CUE, NO_WAKE_UP)
        if self._known.is_written_down(lesson):
            return NEVER, "the notes or the project's instructions say it already"
        return ON_CUE, NO_ROOM if lesson.stands else ""


def _preferences_of(other: Store) -> Iterator[Lesson]:
    forgotten = tombstones.read(other)
    for name in other.folder.names(layout.PREFERENCES):
        with suppress(OSError, files.UnreadableError):
            for section in journal.read(other.folder.path(name)):
                lesson = learned.lesson_in(section)
                is_ended = lesson.end and lesson.end.label != lessons.KEPT
                if lesson.times and not is_ended and lesson.id not in forgotten:
                    yield lesson


def elsewhere(store: Store, own: list[Lesson]) -> dict[str, str]:
    """By id, another project in which a preference has come up."""
    wordings = {each.id: overlap.of(each.text) for each in own if each.kind == lessons.PREFERENCE}
    found = {}
    for other in register.others(store, []) if wordings else ():
        by_stem: dict[str, list[overlap.Wording]] = {}
        for theirs in (overlap.of(lesson.text) for lesson in _preferences_of(other)):
            for stem in theirs.subject:
                by_stem.setdefault(stem, []).append(theirs)
        for name, wording in wordings.items():
            if any(
                wording.resembles(each) for stem in wording.stems for each in by_stem.get(stem, ())
            ):
                found[name] = other.project.folder.name
    return found


def offer_globals(store: Store) -> None:
    """Once for each preference, at a session's start."""
    found = running.using(
        store, lambda timeline: [each for each, _ in every(timeline) if not each.end]
    )
    for name in elsewhere(store, found):
        command = f"daybook lessons keep {name} --global"
        store.notices.once(f"a preference has come up in two projects. `{command}` makes it global")


def of(store: Store, *, with_ended: bool) -> list[Listed]:
    """The newest first."""
    found = running.using(store, lambda timeline: Lister(timeline).listed(with_ended))
    if hosts.agent():  # it reads only its own project
        return found
    others = elsewhere(store, [each.lesson for each in found if each.told != NEVER])
    return [each._replace(elsewhere=others.get(each.lesson.id, "")) for each in found]


def _lines(shown: dict[str, Any]) -> Iterator[str]:
    yield f"[{shown['id']}] {shown['text']}"
    facts = [shown["kind"], shown["author"], counted(shown["conversations"], "conversation")]
    if shown["replaces"]:
        facts.append(f"replaces {shown['replaces']}")
    if shown["when"] and shown["told"] == ON_CUE:
        facts.append(f"when: {'; '.join(shown['when'])}")
    yield "  " + " · ".join(filter(None, [*facts, shown["why"]]))
    for fields in shown["events"]:
        yield "  " + lessons.Event(**fields)._replace(conversation="").line
    if shown["elsewhere"]:
        command = f"daybook lessons keep {shown['id']} --global"
        yield f"  You said so in {shown['elsewhere']} too. `{command}` makes it global."


def describe(found: list[dict[str, Any]]) -> str:
    parts = []
    for told, title in _TITLES.items():
        if group := [each for each in found if each["told"] == told]:
            lines = (line for each in group for line in _lines(each))
            parts.append("\n".join([f"{title} ({len(group)}):", *lines]))
    return "\n\n".join([*parts, _HINT]) if parts else _NONE
