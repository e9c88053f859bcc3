"""A project's routines, each with its candidate if it has one. Making a survey writes nothing."""

from functools import cached_property
from math import inf
from typing import NamedTuple

from daybook import hosts
from daybook.common import instructions
from daybook.index import telling, terms
from daybook.index.timeline import Timeline
from daybook.reflect import running
from daybook.skills import candidates, known, routines, uses
from daybook.skills.candidates import Candidate
from daybook.skills.conversations import Conversations, Occasion
from daybook.skills.meta import INSTALLED, REJECTED
from daybook.skills.routines import Routine
from daybook.store.lessons import Lesson
from daybook.store.store import Store

_LATER_CONVERSATIONS = 2  # in which all went well, before a model looks for a difference


class Subject(NamedTuple):
    """What one skill is, or would be, written from."""

    routine: Routine
    candidate: Candidate | None = None
    later: tuple[Occasion, ...] = ()  # than the candidate's text
    why_revise: str = ""

    @property
    def name(self) -> str:
        return self.candidate.name if self.candidate else self.routine.name


def _read(timeline: Timeline) -> tuple[Conversations, list[Lesson]]:
    lessons = timeline.index.catalog.lessons(telling.CUED)
    return Conversations(timeline), [telling.lesson_of(each.finding) for each in lessons]


class Survey:
    def __init__(self, store: Store, notices: list[str]) -> None:
        self.store = store
        self.notices = notices
        self.conversations, self.lessons = running.using(store, _read)
        self.candidates = candidates.every(store, notices)
        self._least = store.settings.skills.min_conversations

    @cached_property
    def instructions(self) -> list[str]:
        return instructions.lines_in(hosts.instructions(self.store.project.worktree))

    @cached_property
    def installed(self) -> dict[str, str]:
        return known.installed(self.store, self.notices)

    @cached_property
    def _jobs(self) -> list[Routine]:
        return routines.by_job(self.conversations)

    @cached_property
    def _runs(self) -> dict[str, list[Occasion]]:
        return routines.runs(self.conversations)

    @cached_property
    def _named(self) -> list[Routine]:
        return [each for each in self._jobs if each.conversations >= self._least]

    @cached_property
    def _routines(self) -> list[Routine]:
        """Commands make a routine only where the named jobs do not account for them."""
        covered = set().union(*(each.ids for each in self._named))
        counted = routines.by_commands(self._runs, self._least)
        others = (each for each in counted if 2 * len(each.ids & covered) < len(each.ids))
        return sorted([*self._named, *others], key=_rank)

    def subjects(self) -> list[Subject]:
        """The commonest routine first. Installed skills that have none come last."""
        own = {each.name: self._routines_of(each) for each in self.candidates}
        found = []
        for routine in self._routines:
            written = [each for each in self.candidates if routine.name in own[each.name]]
            found += [self._subject(routine, each) for each in written] or [Subject(routine)]
        for each in self.candidates:
            if not own[each.name] and each.meta.status == INSTALLED:
                found.append(self._subject(Routine(each.name, []), each))
        return found

    def about(self, topic: str) -> Subject | None:
        """By name, else the kind of job that has these words, else the requests that have them."""
        if subject := self._by_name_alone(topic):
            return subject
        for subject in self.subjects():
            if topic in (subject.name, subject.routine.name):
                return subject
        asked = set(terms.extract(topic.replace("-", " "), query=True))
        jobs = sorted(self._jobs, key=_rank)
        named = terms.held_in([each.occasions[0].kind for each in jobs], asked)
        routine = next((job for job, held in zip(jobs, named, strict=True) if held == asked), None)
        routine = routine or Routine("", self._asked_with(asked))
        return Subject(routine) if asked and routine.occasions else None

    def _by_name_alone(self, name: str) -> Subject | None:
        """Where every candidate is for a named job, no other conversation has to be read."""
        named = {each.name: each for each in self._named}
        if name not in named or any(each.meta.routine not in named for each in self.candidates):
            return None
        own = (each for each in self.candidates if name in (each.name, each.meta.routine))
        return next((self._subject(named[name], each) for each in own), Subject(named[name]))

    def _asked_with(self, stems: set[str]) -> list[Occasion]:
        found = []
        for session, turns in self.conversations.each():
            held = zip(turns, terms.held_in([turn.prompt for turn in turns], stems), strict=True)
            asking = [turn.id for turn, own in held if own == stems]
            found += [self.conversations.from_turn(session, name) for name in asking[:1]]
        return found

    def _routines_of(self, candidate: Candidate) -> list[str]:
        """A routine's name can change, as when reflection reads what was grouped by commands.

        A rejection holds for each that is like it. Any other candidate has the likest.
        """
        meta = candidate.meta
        is_from_a_routine = meta.routine or meta.steps
        sources = self.conversations.order.keys() & meta.sources if is_from_a_routine else set()
        with_key = self._running(next(iter(meta.keys or meta.steps), ""))
        ids = sources | with_key

        def likeness(routine: Routine) -> float:
            if routine.name in (meta.routine, candidate.name):
                return inf
            ran = sum(not with_key.isdisjoint(each.ids) for each in routine.occasions)
            if 2 * len(routine.ids & sources) > len(sources) or 2 * ran > len(routine.occasions):
                return len(routine.ids & ids) / len(routine.ids | ids)
            return 0

        alike = sorted(filter(likeness, self._routines), key=likeness, reverse=True)
        return [each.name for each in (alike if meta.status == REJECTED else alike[:1])]

    def _running(self, command: str) -> set[str]:
        """The turns that ran it. One that most jobs have shows none of them."""
        if not command or routines.is_everyday(command):
            return set()
        ran = (own for name, own in self._runs.items() if f"{name} ".startswith(f"{command} "))
        return {occasion.ids[0] for own in ran for occasion in own}

    def _subject(self, routine: Routine, candidate: Candidate) -> Subject:
        if not candidate.is_followed:
            return Subject(routine, candidate)
        order, read = self.conversations.order, self._turns_read_for(candidate)
        failures = uses.failures(self.conversations, candidate.text)
        failed = [each for each in failures if order[each.ids[0]] >= read]
        used = uses.of(self.conversations, candidate.name)
        ids = routine.ids
        more = (each for each in dict.fromkeys([*used, *failed]) if each.ids[0] not in ids)
        routine = routine._replace(occasions=[*routine.occasions, *more])
        later = tuple(each for each in routine.occasions if order[each.ids[-1]] >= read)
        why = "".join(f"one of its commands failed in [{each.ids[0]}]" for each in failed[:1])
        return Subject(routine, candidate, later, why or self._news_in(later, read))

    def _news_in(self, later: tuple[Occasion, ...], read: int) -> str:
        for occasion in later:
            turns = self.conversations.turns(occasion)
            if any(self.conversations.order[t.id] >= read and occasion.corrects(t) for t in turns):
                return "you have corrected the agent since"
        count = len({each.session for each in later})
        return f"{count} conversations have done it since" if count >= _LATER_CONVERSATIONS else ""

    def _turns_read_for(self, candidate: Candidate) -> int:
        """How many there were when its text was last written or looked over."""
        read = (candidate.meta.read_to, *candidate.meta.sources)
        return max(self.conversations.order.get(name, -1) for name in read) + 1


def _rank(routine: Routine) -> tuple[bool, bool, int, str]:
    is_everyday = bool(routine.commands) and routines.is_everyday(routine.commands[0])
    return is_everyday, bool(routine.commands), -routine.conversations, routine.name
