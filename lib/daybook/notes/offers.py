"""Lessons as lines for the durable notes."""

from daybook.index import overlap, refresh, telling
from daybook.notes import material
from daybook.store import lessons, proposed, sources
from daybook.store.lessons import Lesson
from daybook.store.proposed import PROJECT, USER, Line
from daybook.store.store import Store

_CITED = 10  # the newest


def line_of(lesson: Lesson) -> Line:
    """It cites the lesson's turns, so it goes when they have all been forgotten."""
    ids = dict.fromkeys(name for event in lesson.evidence[-_CITED:] for name in event.entries[:1])
    note = USER if lesson.kind == lessons.PREFERENCE else PROJECT
    return Line(
        note, " ".join([f"- {lesson.text}", *(f"[{name}]" for name in ids)]), is_learned=True
    )


def is_of(line: Line, lesson: Lesson) -> bool:
    return overlap.are_the_same(material.wording_of(line.add), lesson.text)


def is_in_notes(store: Store, lesson: Lesson) -> bool:
    texts = (text for note in proposed.NOTES for text in proposed.lines_of(store, note))
    return any(is_of(Line("", text), lesson) for text in texts)


def standing(store: Store, most: int) -> list[Lesson]:
    """The user's own, the most often said first. One that is held back is never offered."""

    def job(index: refresh.Index) -> list[Lesson]:
        found = index.catalog.lessons(telling.STANDING, most)
        own = (each.finding for each in found if each.file.startswith(sources.PRIVATE))
        return [lesson for lesson in map(telling.lesson_of, own) if not lesson.anchor.author]

    return refresh.using(store, [], job)


def quoted(store: Store) -> dict[str, list[overlap.Wording]]:
    """By turn, the user's words that a standing lesson has taken up, or one that has ended."""

    def job(index: refresh.Index) -> list[Lesson]:
        found = (each.finding for each in index.catalog.lessons())
        return [telling.lesson_of(each) for each in found if each.weight != telling.CUED]

    found: dict[str, list[overlap.Wording]] = {}
    for event in (event for lesson in refresh.using(store, [], job) for event in lesson.evidence):
        for name in event.entries[:1]:
            found.setdefault(name, []).append(overlap.of(event.quote))
    return found
