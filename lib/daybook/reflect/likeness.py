"""Whether a new lesson is one that the user has dropped, in the same words or in others."""

from contextlib import suppress

from daybook.errors import DaybookError
from daybook.index import overlap
from daybook.store.lessons import Lesson
from daybook.store.settings import Settings

_SAME_MEANING = 0.6  # the cosine from which two sentences are taken to say the same


def to_dropped(new: Lesson, dropped: list[Lesson], settings: Settings) -> Lesson | None:
    wording = overlap.of(new.text)
    for old in dropped:
        if wording.resembles(overlap.of(old.text)) or _rest_on_the_same_words(new, old):
            return old
    return _by_meaning(new, dropped, settings)


def _rest_on_the_same_words(new: Lesson, old: Lesson) -> bool:
    (event,) = new.events
    pairs = (
        (event.quote, each.quote) for each in old.evidence if each.entries[:1] == event.entries[:1]
    )
    return any(one and other and (one in other or other in one) for one, other in pairs)


def _by_meaning(new: Lesson, dropped: list[Lesson], settings: Settings) -> Lesson | None:
    """Only with a model on this machine. The prompt lists dropped lessons too."""
    if not dropped or settings.embedding.provider != "local":
        return None
    with suppress(ImportError, DaybookError):
        from daybook.vectors import embedders  # it needs the packages

        vectors = embedders.load(settings).embed([each.text for each in (new, *dropped)])
        cosines = vectors[1:] @ vectors[0]
        if cosines.max() >= _SAME_MEANING:
            return dropped[int(cosines.argmax())]
    return None
