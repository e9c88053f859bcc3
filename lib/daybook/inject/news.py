"""The one line in which a session's start tells the user what was learned since the last."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from daybook.common import paths, records
from daybook.common.text import counted, one_line
from daybook.index import telling
from daybook.index.timeline import Timeline
from daybook.store import layout, lessons
from daybook.store.notices import Notices
from daybook.store.store import Store

TURN_ON = "`daybook config set reflect.background true`"
_OFFER = (
    "learning from each conversation, so that you need not say a thing twice, is off. "
    f"It costs one small model call for each. {TURN_ON} turns it on."
)
_UNANSWERED = "setup had no answer"
_WORTH_READING = 3  # conversations
_QUOTED = 100  # characters
_MOST_IDS = 200


def path(store: Store) -> Path:
    """It has ids and no text, so a lesson that is forgotten meanwhile is not named."""
    return store.user_state_dir / layout.NEWLY_LEARNED


def untold(store: Store) -> tuple[str, ...]:
    """The lessons that have changed since the last session's start."""
    return records.strings(records.read_table(path(store)).get("ids"))


def add(store: Store, ids: list[str]) -> None:
    if ids:
        with suppress(OSError):
            every = list(dict.fromkeys([*untold(store), *ids]))
            records.write_table(path(store), {"ids": every[-_MOST_IDS:]})


def _of_the_user() -> Notices:
    return Notices(paths.data_dir() / "projects/news.json")


def note_unanswered() -> None:
    """Setup has had no answer, and perhaps no reader."""
    _of_the_user().is_first_time(_UNANSWERED)


def _owes_offer(store: Store) -> bool:
    """Once over all projects, if nobody has decided. Without setup, when it would be of use."""
    if store.config.origins["reflect.background"] != "default" or _of_the_user().was_told(_OFFER):
        return False
    conversations = islice(store.folder.path(layout.TRANSCRIPTS).glob("*"), _WORTH_READING)
    return _of_the_user().was_told(_UNANSWERED) or len(list(conversations)) == _WORTH_READING


def is_due(store: Store) -> bool:
    return path(store).exists() or _owes_offer(store)


def _line(timeline: Timeline) -> str:
    entries = timeline.read(timeline.ever(ids=untold(timeline.store)))
    every = [lessons.parse(each.anchor, each.heading, each.text) for each in entries]
    live = [lesson for lesson in every if not lesson.end and not lesson.is_rewound]
    retired = [lesson for lesson in every if lesson.end and lesson.end.label == lessons.RETIRED]
    parts = []
    if live:
        first = max(live, key=lambda lesson: (lesson.stands, lesson.anchor.at))
        more = f" and {len(live) - 1} more" if live[1:] else ""
        parts.append(f'learned "{one_line(first.text, _QUOTED)}"{more}')
    if held := sum(1 for lesson in live if telling.why_held(lesson)):
        parts.append(f"holding back {held} until you decide")
    if retired:
        parts.append(f"retired {counted(len(retired), 'lesson')}")
    return f"since your last session: {'; '.join(parts)}. See `daybook lessons`." if parts else ""


def take(timeline: Timeline) -> str:
    store = timeline.store
    line = _line(timeline)
    with suppress(OSError):
        path(store).unlink()
    if not line and _owes_offer(store) and _of_the_user().is_first_time(_OFFER):
        line = _OFFER
    return f"daybook: {line}" if line else ""
