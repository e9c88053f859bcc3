"""Reflection from end to end: offering a conversation, asking a model, and saving its answer."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from daybook import hosts, llm
from daybook.capture import off_record
from daybook.common import files
from daybook.errors import BusyError, DaybookError
from daybook.index import refresh
from daybook.index.sessions import UnknownSessionError
from daybook.index.timeline import Timeline
from daybook.llm import usage
from daybook.reflect import answer, due, material, saving
from daybook.reflect.material import Material
from daybook.reflect.saving import Saved
from daybook.store.store import Store

T = TypeVar("T")
Progress = Callable[[int, int], object]  # conversations just done, of how many in all
_PATIENCE = 10  # seconds, for the index and for another run


class Wanted(NamedTuple):
    session: str = ""
    since: str = ""
    newest: int | None = None  # only so many
    is_unasked: bool = False  # the background run's


class Report(NamedTuple):
    saved: list[Saved]
    failed: list[str]
    left: int  # conversations that are still due

    def to_json(self) -> dict[str, object]:
        return self._asdict() | {"saved": [each.to_json() for each in self.saved]}


def using(store: Store, job: Callable[[Timeline], T]) -> T:
    """On the user's own memory and on what they trust, and on no shared chat."""

    def run(index: refresh.Index) -> T:
        index.withhold_untrusted()
        return job(Timeline(index))

    return refresh.using(store, [], run, wait=_PATIENCE)


def on_the_record(store: Store, job: Callable[[Timeline], T]) -> T:
    if reason := off_record.why_off(store):
        raise DaybookError(f"nothing was learned: {reason}")
    return using(store, job)


def _due(timeline: Timeline, wanted: Wanted) -> list[due.Due]:
    if not wanted.session:
        return list(due.every(timeline, wanted.since))
    found = due.of(timeline, wanted.session)
    return [found] if found.unread else []


def count(store: Store) -> int:
    return using(store, lambda timeline: len(_due(timeline, Wanted())))


def offer(store: Store, wanted: Wanted) -> tuple[Material | None, int]:
    """The material of the oldest conversation that is due, and how many are."""

    def job(timeline: Timeline) -> tuple[Material | None, int]:
        found = _due(timeline, wanted)
        if not found:
            return None, 0
        given, progress = material.of(timeline, found[0]), found[0].progress
        if progress.offered != given.turns:
            with suppress(OSError, BusyError), store.writing(quick=True):  # a sandbox may forbid it
                due.save(store, given.about.session, due.Progress(progress.read, given.turns))
        return given, len(found)

    return on_the_record(store, job)


def save(store: Store, text: str, asked: Material | None = None) -> Saved:
    """Where we have asked, the answer is about that material, whichever it names."""
    given = answer.parse(text)
    if asked:
        given = given._replace(session=asked.about.session, mark=asked.mark)
    return on_the_record(store, lambda timeline: saving.save(timeline, given))


def _queue(store: Store, wanted: Wanted) -> list[str]:
    """Where not all can be read, the newest are, and those in time order."""
    found = on_the_record(store, lambda timeline: _due(timeline, wanted))
    sessions = [each.session for each in found if wanted.session or not each.is_given_up]
    most = wanted.newest
    if wanted.is_unasked:
        sessions = [each for each in sessions if due.is_at_rest(store, each)]
        most = max(store.settings.llm.daily_cap - usage.today().calls, 0)
    return sessions if most is None else sessions[max(len(sessions) - most, 0) :]


def run(store: Store, wanted: Wanted, progress: Progress | None = None) -> Report:
    """Have the configured model read each conversation, or else the model of its own host."""
    with files.lock(store.user_state_dir / "reflect.lock", _PATIENCE):
        asking, sessions = _Asking(store, wanted), _queue(store, wanted)
        for session in sessions:
            asking.about(session)
            if progress:
                progress(1, len(sessions))
        return Report(asking.saved, list(dict.fromkeys(asking.failed)), count(store))


class _Asking:
    def __init__(self, store: Store, wanted: Wanted) -> None:
        self._store = store
        self._is_unasked = wanted.is_unasked
        self._unavailable: set[str] = set()  # providers
        self.saved: list[Saved] = []
        self.failed: list[str] = []

    def about(self, session: str) -> None:
        """A long conversation takes several calls."""
        while True:
            try:
                given, _ = offer(self._store, Wanted(session))
            except UnknownSessionError:  # it has been forgotten meanwhile
                return
            if not given or not self._ask(given):
                return

    def _ask(self, given: Material) -> bool:
        settings = self._store.settings
        provider = llm.provider_for(settings, given.about)
        if provider not in (*hosts.NAMES, settings.llm.provider) or provider in self._unavailable:
            return False
        if self._is_unasked and usage.is_paused(provider):
            return False
        try:
            text = llm.complete(self._store, given.instructions, given.text, given.about)
            self.saved.append(save(self._store, text, given))
        except llm.UnavailableError as error:
            self._unavailable.add(provider)
            if not (self._is_unasked and error.passes):
                self.failed.append(str(error))
            return False
        except (llm.LlmError, answer.MalformedError, UnknownSessionError) as error:
            self._count_try(given.about.session)
            self.failed.append(f"session {given.about.session}: {error}")
            return False
        return True

    def _count_try(self, session: str) -> None:
        with self._store.writing(quick=True):
            progress = due.progress_of(self._store, session)
            due.save(self._store, session, progress._replace(tries=progress.tries + 1))
