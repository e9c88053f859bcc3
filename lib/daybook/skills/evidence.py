"""All that is known of a routine, within a budget, for the model that will write its skill."""

from typing import NamedTuple

from daybook.capture.cleaning import Cleaner
from daybook.common.text import counted, shares
from daybook.hosts.turn import Conversation
from daybook.reflect.context import fitting
from daybook.skills import cases, known, skill_file
from daybook.skills.cases import Case
from daybook.skills.survey import Subject, Survey
from daybook.store.lessons import Lesson

ROOM = 22_000  # bytes. With the prompt, it is within what a host shows of a command's output
_MOST_ROUTINES = 40
_MOST_CASES = 40  # the newest
_LINE = 300  # characters
_TELLING_STEPS = 10  # the commonest, by whose words lessons and instructions are chosen
# The field, its heading, and its share of the room
_SECTIONS = (
    ("requests", "How it was asked for", 2),
    ("commands", "What recurs, with commands as they ran and worked", 5),
    ("failures", "Attempts that failed", 3),
    ("corrections", "Where the user corrected or stopped the agent", 4),
    ("lessons", "Lessons that may apply", 2),
    ("cases", "Whole cases", 6),
    ("instructions", "Already in the project's instructions", 1),
    ("skills", "Other skills and candidates", 2),
)


class Evidence(NamedTuple):
    name: str
    routine: str
    job: str  # as reflection named it
    state: str  # its candidate's; empty if it has none
    conversations: int
    out_of: int  # all that the project has
    why_revise: str
    skill: str  # the candidate's text
    # Each list has the most telling first.
    requests: list[str]
    commands: list[str]
    failures: list[str]
    corrections: list[str]
    lessons: list[str]
    cases: list[str]
    instructions: list[str]
    skills: list[str]
    entries: list[str]  # all that it is from

    @property
    def title(self) -> str:
        facts = [f"{self.conversations:,} of {counted(self.out_of, 'conversation')}"]
        if not self.job.isascii():  # then its name does not show it
            facts.append(self.job)
        if self.state:
            facts.append(f"saved, state: {self.state}")
        if self.why_revise:
            facts.append(f"it may need a revision: {self.why_revise}")
        return f"{self.name or 'These requests'} ({'; '.join(facts)})"

    def text(self, room: int = ROOM) -> str:
        parts = [f"# The routine: {self.title}"]
        for (_, heading, _), lines in zip(_SECTIONS, _within(self, room), strict=True):
            if lines:
                parts.append("\n".join([f"## {heading}", *(f"- {line}" for line in lines)]))
        return "\n\n".join(parts)

    @property
    def material(self) -> str:
        """The skill comes first, because what is too long loses its middle."""
        so_far = [f"# The skill so far\n\n{self.skill}"] if self.skill else []
        return "\n\n".join([*so_far, self.text()])


def _within(evidence: Evidence, room: int) -> list[list[str]]:
    """What one section leaves of its share goes to the others."""
    lists: list[list[str]] = [getattr(evidence, field) for field, _, _ in _SECTIONS]
    weights = [weight for _, _, weight in _SECTIONS]
    sizes = [sum(len(line.encode(errors="replace")) + 1 for line in lines) for lines in lists]
    parts = (size // n + 1 for size, n in zip(sizes, weights, strict=True) for _ in range(n))
    given = iter(shares(list(parts), room))
    rooms = [sum(next(given) for _ in range(n)) for n in weights]
    return list(map(fitting, lists, rooms))


def _cases(survey: Survey, subject: Subject) -> list[Case]:
    """The newest first."""
    conversations, later = survey.conversations, set(subject.later)
    newest = sorted(subject.routine.occasions, key=lambda each: -conversations.order[each.ids[-1]])
    found = (
        Case(each, conversations.turns(each), each in later, conversations.job_after(each))
        for each in newest[:_MOST_CASES]
    )
    return [case for case in found if case.turns]


def _lesson_line(lesson: Lesson) -> str:
    day = max((event.day for event in lesson.evidence), default="")
    return f"[{lesson.id}] {day} {cases.line(lesson.text, _LINE)}"


def of(survey: Survey, subject: Subject) -> Evidence:
    routine, candidate = subject.routine, subject.candidate
    own = _cases(survey, subject)
    requests, recurring = cases.requests(own), cases.recurring(own)
    names = (line.partition(",")[0] for line in recurring[:_TELLING_STEPS])
    about = " ".join([routine.name.replace("-", " "), *names])
    ids = [turn.id for case in own for turn in case.turns]
    lessons = {each.id: each for each in known.lessons(survey.lessons, routine.ids, about)}
    telling = sorted(own[1:], key=lambda case: (not case.is_later, -case.trouble))
    found = Evidence(
        name=subject.name,
        routine=routine.name,
        job="".join(each.kind for each in routine.occasions[:1]),
        state=candidate.state if candidate else "",
        conversations=routine.conversations,
        out_of=len(survey.conversations.ids),
        why_revise=subject.why_revise,
        skill=candidate.text if candidate else "",
        requests=requests,
        commands=recurring,
        failures=cases.failures(own),
        corrections=cases.corrections(own),
        lessons=list(map(_lesson_line, lessons.values())),
        cases=list(map(cases.story, [*own[:1], *telling])),
        instructions=[
            cases.line(line, _LINE) for line in known.written(survey.instructions, about)
        ],
        skills=[
            cases.line(line, _LINE)
            for line in known.skills(survey.store, survey.installed, subject.name)
        ],
        entries=[],
    )
    # A hand may have put a secret into a lesson, or into the project's instructions.
    redact = Cleaner(survey.store, Conversation()).redact
    for (field, _, _), lines in zip(_SECTIONS, _within(found, ROOM), strict=True):
        getattr(found, field)[:] = map(redact, lines)
    for name in skill_file.cited("\n".join(found.lessons)):
        if name in lessons:
            ids += [name, *(entry for event in lessons[name].evidence for entry in event.entries)]
    return found._replace(entries=list(dict.fromkeys(ids)), skill=redact(found.skill))


def gather(survey: Survey, topic: str) -> list[Evidence]:
    """With no topic, that of each of the commonest routines."""
    subjects = [survey.about(topic)] if topic else survey.subjects()[:_MOST_ROUTINES]
    return [of(survey, subject) for subject in subjects if subject]
