"""A person's decisions on a lesson: keeping it, dropping it, and undoing an automatic change."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from daybook.capture import remembering
from daybook.errors import DaybookError
from daybook.notes import offers, review
from daybook.reflect import listing, running
from daybook.search import expand
from daybook.store import learned, lessons, proposed
from daybook.store.lessons import Event, Lesson
from daybook.store.store import Store


def _every(store: Store) -> dict[str, Lesson]:
    return running.using(store, lambda timeline: {e.id: e for e, _ in listing.every(timeline)})


def _find(known: dict[str, Lesson], given: str) -> Lesson:
    name = expand.normal(given)
    if name not in known:
        raise DaybookError(f"there is no lesson {name}. `daybook lessons --all` lists them")
    return known[name]


@contextmanager
def _editing(store: Store) -> Iterator[learned.Files]:
    with store.writing(quick=True):
        files = learned.Files(store)
        yield files
        files.write()


def _ended(lesson: Lesson, label: str) -> Lesson:
    return lesson.with_event(Event(label, str(date.today())))


def _end(store: Store, lesson: Lesson, label: str) -> None:
    with _editing(store) as files:
        files.put(_ended(files.lesson(lesson.id) or lesson, label))
        proposed.drop(store, [line for line in proposed.every(store) if offers.is_of(line, lesson)])


def keep(store: Store, name: str, *, everywhere: bool) -> str:
    lesson = _find(_every(store), name)
    if lesson.end and lesson.end.label == lessons.KEPT and not everywhere:
        raise DaybookError(f"{lesson.id} has been kept already")
    where = "your global facts"
    if everywhere:
        remembering.remember(store, remembering.Fact(lesson.text, everywhere=True), "", [])
    else:
        line = offers.line_of(lesson)
        review.accept(store, [line])
        where = line.note
    _end(store, lesson, lessons.KEPT)
    return where


def drop(store: Store, name: str) -> None:
    lesson = _find(_every(store), name)
    label = lesson.end.label if lesson.end else ""
    if label == lessons.KEPT and offers.is_in_notes(store, lesson):
        raise DaybookError(f"{lesson.id} was kept. Take its line out of the notes first")
    if label != lessons.DROPPED:
        _end(store, lesson, lessons.DROPPED)


def _without(lesson: Lesson, event: Event) -> Lesson:
    return lesson._replace(events=tuple(each for each in lesson.events if each != event))


def _undoing(lesson: Lesson, known: dict[str, Lesson]) -> tuple[str, list[Lesson]]:
    """What the last change was, and the lessons as they are without it."""
    end = lesson.end
    if end and end.label in (lessons.DROPPED, lessons.KEPT):
        raise DaybookError(
            f"you have {end.label.lower()} {lesson.id}, which was no automatic change"
        )
    successors = [each for each in known.values() if each.anchor.replaces == lesson.id]
    for each in successors:
        if not end or (each.end and each.end.label in (lessons.REPLACED, lessons.KEPT)):
            raise DaybookError(f"{each.id} has taken its place. Undo the changes to that first")
    if end:
        return f"it is no longer {end.label.lower()}", [
            _without(lesson, end),
            *map(_taken_back, successors),
        ]
    if lesson.evidence[1:]:
        last = lesson.evidence[-1]
        return f"its evidence of {last.day} no longer counts", [_without(lesson, last)]
    old = known.get(lesson.anchor.replaces)
    if old and old.end and old.end.label == lessons.REPLACED:
        return f"{old.id} stands again in its place", [_taken_back(lesson), _without(old, old.end)]
    return "it is no longer a lesson", [_taken_back(lesson)]


def _taken_back(lesson: Lesson) -> Lesson:
    """Unlike a dropped one, it may be learned again from another turn."""
    lesson = lesson._replace(anchor=lesson.anchor._replace(replaces=""))
    return lesson if lesson.end else _ended(lesson, lessons.UNDONE)


def undo(store: Store, name: str) -> str:
    known = _every(store)
    lesson = _find(known, name)
    with _editing(store) as files:
        what, changed = _undoing(files.lesson(lesson.id) or lesson, known)
        for each in changed:
            files.put(each)
    return what
