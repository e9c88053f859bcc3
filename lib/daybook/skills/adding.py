"""`skills add`: a candidate that a person or the agent in hand wrote."""

from daybook.errors import UsageError
from daybook.reflect import running
from daybook.skills import candidates, checking, effects, evidence, routines, skill_file
from daybook.skills.candidates import Candidate
from daybook.skills.checking import Checked
from daybook.skills.meta import CANDIDATE, REJECTED, Meta
from daybook.skills.skill_file import Skill
from daybook.skills.survey import Subject, Survey
from daybook.store.store import Store


def add(store: Store, skill: Skill, notices: list[str], routine: str = "") -> Candidate:
    """`routine` names the evidence that it was written from."""
    skill_file.compose(skill)  # a bad one is refused before the record is read
    survey, old = Survey(store, notices), candidates.find(store, skill.name)
    cited = skill_file.cited(skill.body)
    citable = running.using(store, lambda timeline: timeline.in_force(cited))
    checked = checking.check(survey.conversations, skill.body, citable, by_person=skill.body)
    notices += checked.notices
    meta = old.meta if old else Meta()
    if old and skill_file.is_user_only(old.text) and not _needs_the_mark(old):  # somebody chose it
        skill = skill._replace(is_user_only=True)
    if not meta.keys:
        meta = meta._replace(keys=routines.particular_commands(checked.body))
    # `forget` finds a candidate by its sources, and the new text may keep words of the old.
    sources = meta.sources
    if routine:
        subject = survey.about(routine)
        if not subject:
            raise UsageError(
                f"there is no routine {routine!r}. `daybook skills evidence` lists them"
            )
        meta = written_from(meta, subject)
        sources += tuple(evidence.of(survey, subject).entries)
    status = CANDIDATE if meta.status == REJECTED else meta.status
    meta = meta._replace(status=status, sources=sources, reason="added on request")
    return candidates.save(
        store, composed(survey, skill, checked, meta), "Revise" if old else "Add"
    )


def composed(survey: Survey, skill: Skill, checked: Checked, meta: Meta) -> Candidate:
    """With its checked text, which is up to date with the survey."""
    meta = meta._replace(
        description=skill_file.clean_description(skill.description),
        sources=tuple(dict.fromkeys([*checked.entries, *meta.sources])),
        read_to=survey.conversations.newest_turn,
    )
    return Candidate(skill.name, skill_file.compose(skill._replace(body=checked.body)), meta)


def _needs_the_mark(candidate: Candidate) -> bool:
    """Its front matter is not read, since a hand may have broken that."""
    return bool(effects.of(candidate.text.partition("\n---")[2], candidate.meta.description))


def written_from(meta: Meta, subject: Subject) -> Meta:
    routine = subject.routine
    keys = routine.commands or meta.keys
    return meta._replace(routine=routine.name, keys=keys, occurrences=routine.conversations)
