"""The files of lessons and hand-over notes, one for each month, and how they follow their turns."""

from collections.abc import Container, Mapping

from daybook.store import bullets, handovers, journal, layout, lessons
from daybook.store.entry import LESSON, Anchor
from daybook.store.handovers import Handover
from daybook.store.journal import Section
from daybook.store.journals import Journals
from daybook.store.lessons import Lesson
from daybook.store.store import Store


def lesson_in(section: Section) -> Lesson:
    return lessons.parse(section.anchor, section.heading, section.entry.text)


def handover_in(section: Section) -> Handover:
    return handovers.parse(section.anchor, section.heading, section.entry.text)


def markdown_of(item: Lesson | Handover) -> str:
    if isinstance(item, Handover):
        return markdown(item.title, item.anchor, item.lines)
    anchor = item.anchor._replace(rewound="yes" if item.is_rewound else "")
    return markdown(item.heading, anchor, item.lines)


def markdown(heading: str, anchor: Anchor, lines: list[str]) -> str:
    return journal.with_anchor(f"### {heading}\n{bullets.listed(lines)}", anchor)


def is_gone(section: Section, forgotten: Container[str]) -> bool:
    """A note goes with any of its turns, since nobody knows which of its words came from which."""
    if section.anchor.read:
        return any(name in forgotten for name in section.anchor.read.split(","))
    return section.anchor.kind == LESSON and not lesson_in(section).without(forgotten)


def _folder_of(item: Lesson | Handover) -> str:
    if isinstance(item, Handover):
        return layout.HANDOVERS
    return layout.PREFERENCES if item.kind == lessons.PREFERENCE else layout.LESSONS


class Files:
    """The private ones. The caller holds the store's write lock."""

    def __init__(self, store: Store) -> None:
        self._opened: dict[str, Journals] = {}
        self._store = store

    def _in(self, folder: str) -> Journals:
        if folder not in self._opened:
            self._opened[folder] = Journals(self._store, folder, "")
        return self._opened[folder]

    def lesson(self, name: str) -> Lesson | None:
        found = self._in(layout.LESSONS).find(name) or self._in(layout.PREFERENCES).find(name)
        return lesson_in(found.section) if found else None

    def put(self, item: Lesson | Handover) -> None:
        """In its place, if it has one. A teammate's gets a private copy, which outranks theirs."""
        for folder in map(self._in, (_folder_of(item), *layout.LEARNED)):
            found = folder.find(item.anchor.id)
            if found and folder is self._in(_folder_of(item)):
                folder.replace(found, markdown_of(item))
                return
            if found:  # it has become of another kind
                folder.remove(found)
        self._in(_folder_of(item)).append(item.anchor.at[:7], markdown_of(item))

    def follow(self, rewound: Mapping[str, bool]) -> None:
        """Mark what rests on turns that the user has taken back, or has brought back."""
        for folder in map(self._in, layout.LEARNED):
            for section in folder.citing(rewound):
                if section.anchor.kind == LESSON:
                    self.put(_following(lesson_in(section), rewound))
                elif any(rewound.values()) and (found := folder.find(section.anchor.id)):
                    anchor = section.anchor._replace(rewound="yes")
                    folder.replace(found, journal.with_anchor(found.markdown, anchor))

    def write(self) -> None:
        for folder in self._opened.values():
            folder.write()


def _following(lesson: Lesson, rewound: Mapping[str, bool]) -> Lesson:
    events = []
    for event in lesson.events:
        states = [rewound[name] for name in event.entries if name in rewound]
        events.append(event._replace(is_rewound=any(states)) if states else event)
    return lesson._replace(events=tuple(events))
