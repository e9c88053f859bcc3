"""The user's own conversations, as mining reads them: one at a time, from the transcript copies."""

from collections.abc import Callable, Iterator
from itertools import dropwhile, takewhile
from typing import NamedTuple

from daybook import wordings
from daybook.index.catalog import Filter
from daybook.index.timeline import Timeline
from daybook.store import copies, finding, handovers, sources
from daybook.store.copies import MESSAGE, REFUSAL, Step, Turn


class Occasion(NamedTuple):
    """The turns in which a job was done once."""

    session: str
    ids: tuple[str, ...]
    corrections: tuple[str, ...] = ()  # those that reflection took for one
    kind: str = ""  # of job, as reflection named it

    def corrects(self, turn: Turn) -> bool:
        if turn.id in self.corrections or any(map(_is_objection, turn.steps)):
            return True
        return turn.id != self.ids[0] and wordings.objects(turn.prompt)


def _is_objection(step: Step) -> bool:
    return step.kind == REFUSAL or (step.kind == MESSAGE and wordings.objects(step.text))


class Conversations:
    """Without what was forgotten, rewound, replaced or said in a group."""

    def __init__(self, timeline: Timeline) -> None:
        self.store = timeline.store
        places = timeline.own_turns(Filter())
        self.order = {place.id: number for number, place in enumerate(places)}  # in time
        self.ids: dict[str, list[str]] = {}  # by conversation
        for place in places:
            self.ids.setdefault(place.conversation, []).append(place.id)
        self.jobs: dict[str, list[Occasion]] = {}  # by conversation
        for note in timeline.of_kind(finding.HANDOVER):
            if note.finding.finder == finding.MODEL and note.source.startswith(sources.PRIVATE):
                jobs = handovers.parse(note.anchor, "", note.finding.text).jobs
                self.jobs[note.anchor.session] = list(self._occasions(note.anchor.session, jobs))

    def _occasions(self, session: str, jobs: tuple[handovers.Job, ...]) -> Iterator[Occasion]:
        ids = self.ids.get(session, [])
        for name, first, last, corrections in jobs:
            if (
                first in ids
                and last in ids
                and (own := ids[ids.index(first) : ids.index(last) + 1])
            ):
                yield Occasion(session, tuple(own), corrections, name)

    @property
    def newest_turn(self) -> str:
        return next(reversed(self.order), "")

    def each(self, is_wanted: Callable[[bytes], bool] = bool) -> Iterator[tuple[str, list[Turn]]]:
        """The newest first, each with those of its turns whose line in the copy passes the test."""
        for session in reversed(self.ids):
            if turns := self.read(session, is_wanted):
                yield session, turns

    def read(self, session: str, is_wanted: Callable[[bytes], bool] = bool) -> list[Turn]:
        found = copies.holding(self.store, session, is_wanted)
        return [found[name] for name in self.ids[session] if name in found]

    def turns(self, occasion: Occasion) -> list[Turn]:
        return [turn for turn in self.read(occasion.session) if turn.id in occasion.ids]

    def job_after(self, occasion: Occasion) -> str:
        end = self.order[occasion.ids[-1]]
        later = (job for job in self.jobs.get(occasion.session, []) if self.order[job.ids[0]] > end)
        return next((job.kind for job in later), "")

    def from_turn(self, session: str, turn: str) -> Occasion:
        """To the end of its job. Where none is named, it goes on while the user objects."""
        for job in self.jobs.get(session, []):
            if turn in job.ids:
                later = job.ids[job.ids.index(turn) :]
                return job._replace(ids=later, corrections=tuple(set(job.corrections) - {turn}))
        turns = dropwhile(lambda each: each.id != turn, self.read(session))
        return with_objections(session, list(turns))


def with_objections(session: str, turns: list[Turn]) -> Occasion:
    """The first of these turns, and those directly after it that object to it."""
    objecting = takewhile(lambda turn: wordings.objects(turn.prompt), turns[1:])
    return Occasion(session, (turns[0].id, *(turn.id for turn in objecting)))
