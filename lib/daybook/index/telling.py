"""A lesson as a finding, whose weight says when it is told."""

import json

from daybook import wordings
from daybook.store import lessons
from daybook.store.entry import Anchor
from daybook.store.finding import Finding
from daybook.store.lessons import Lesson

ENDED = 0
HELD = 1  # until a person keeps it
CUED = 2
STANDING = 3  # and one more for each conversation in which it came up


def detail_of(lesson: Lesson) -> str:
    from daybook.shell import effects  # the quick hooks only read the result

    # Where the lesson itself is harmless, its quote must not bring such a command in.
    may_quote = not (lesson.ground and effects.named_in(lesson.ground.quote))
    return json.dumps([lesson.anchor.pairs(), lesson.heading, "\n".join(lesson.lines), may_quote])


def lesson_of(found: Finding) -> Lesson:
    pairs, heading, text, _ = json.loads(found.detail)
    return lessons.parse(Anchor.of(pairs), heading, text)


def may_quote(found: Finding) -> bool:
    return bool(json.loads(found.detail)[-1])


def why_held(lesson: Lesson) -> str:
    """Nothing, if it may be told unreviewed. It is judged as it stands, since hands edit it."""
    from daybook.shell import effects  # as above

    if lesson.gives_permission or wordings.waives_asking(lesson.text):
        return "it gives permission"
    if command := effects.named_in(lesson.text):
        return f"it names a command that acts elsewhere or deletes ({command})"
    return ""


def weight_of(lesson: Lesson) -> int:
    if lesson.end or lesson.is_rewound:
        return ENDED
    if why_held(lesson):
        return HELD
    return STANDING + lesson.times if lesson.stands else CUED
