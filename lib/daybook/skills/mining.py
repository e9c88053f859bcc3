"""`skills mine`: the configured model writes a candidate for each routine, or revises one."""

import re
import unicodedata
from typing import NamedTuple

from daybook import llm
from daybook.capture import off_record
from daybook.common import files, records
from daybook.common.text import counted, one_line
from daybook.errors import DaybookError, UsageError
from daybook.index import chunks
from daybook.skills import adding, candidates, checking, evidence, skill_file
from daybook.skills.candidates import Candidate
from daybook.skills.evidence import Evidence
from daybook.skills.meta import Meta, content_hash
from daybook.skills.skill_file import Skill
from daybook.skills.survey import Subject, Survey
from daybook.store import layout, tombstones
from daybook.store.store import Store

_MOST_CALLS = 10  # in one run, which leaves reflection half of the usual daily cap
_GROWTH = 1.5  # of a routine that was declined, before the model is asked again
_SHARED_BY_CHANCE = 2  # pitfalls, since some hold for any job
_PATIENCE = 10  # seconds, for another run
_REASON = 200  # characters
_DECLINES = r"(?i)\W*none\b\W*"
# As it loads a skill, a host runs !`command` and !{command}, and fills in $1 and $ARGUMENTS.
_EXPANDED = r"(?<=!)(?=[`{])|(?<=\$)(?=\d|ARGUMENTS)|(?<=```)(?=!)"
_FILE_MENTION = r"(?<=(?<!\S)@)(?=[./~]|\S+\.[a-z])"  # one host attaches the file
_FILE = r"(?ms)^---\n(?=name:|description:).*"
_PLAIN_DESCRIPTION = r"""(?m)^description: +(?![>|'"])"""
_JOINERS = "\u200c\u200d"  # some scripts need them


class Mined(NamedTuple):
    changed: list[Candidate]
    failed: list[str]


def mine(store: Store, notices: list[str]) -> Mined:
    """With no model it does nothing."""
    if not llm.configured(store.settings):
        return Mined([], [])
    if reason := off_record.why_off(store):
        raise DaybookError(f"nothing was mined: {reason}")
    with files.lock(store.user_state_dir / "mining.lock", _PATIENCE):
        return _Miner(Survey(store, notices)).run()


def _inert(text: str) -> str:
    """Without what a host would act on, and what the person who reviews it could not see."""
    seen = (each for each in text if unicodedata.category(each) != "Cf" or each in _JOINERS)
    return re.sub(f"{_EXPANDED}|{_FILE_MENTION}", " ", "".join(seen))


class _Miner:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._store = survey.store
        self._path = survey.store.user_state_dir / layout.DECLINED
        self._declined = records.read_table(self._path)  # the conversations that each had then

    def run(self) -> Mined:
        mined = Mined([], [])
        due = sorted(filter(self._is_due, self._survey.subjects()), key=lambda s: not s.candidate)
        for subject in due[:_MOST_CALLS]:
            try:
                if candidate := self._write(subject):
                    mined.changed.append(candidate)
            except llm.UnavailableError as error:
                mined.failed.append(str(error))
                break
            except (llm.LlmError, UsageError) as error:
                mined.failed.append(f"skipped {subject.name}: {error}")
        if due[_MOST_CALLS:]:
            left = counted(len(due) - _MOST_CALLS, "more routine")
            self._survey.notices.append(f"{left} will be looked at in the next run")
        return mined

    def _is_due(self, subject: Subject) -> bool:
        if subject.candidate:
            return bool(subject.why_revise)
        then = self._declined.get(chunks.digest(subject.name))
        return not isinstance(then, int) or subject.routine.conversations >= _GROWTH * then

    def _decline(self, subject: Subject, reason: str) -> None:
        self._survey.notices.append(f"passed over {subject.name}: {one_line(reason, _REASON)}")
        if old := subject.candidate:
            meta = old.meta._replace(read_to=self._survey.conversations.newest_turn)
            self._save(subject, old._replace(meta=meta), "Look over")
            return
        self._declined[chunks.digest(subject.name)] = subject.routine.conversations
        records.write_table(self._path, self._declined)

    def _write(self, subject: Subject) -> Candidate | None:
        given, old = evidence.of(self._survey, subject), subject.candidate
        answer = llm.ask(self._store, "skill", given.material)
        if declines := re.match(_DECLINES, answer):
            self._decline(subject, answer[declines.end() :] or "the model gave no reason")
            return None
        skill = _skill_in(answer, subject)
        if not old and (twin := self._twin(skill)):
            self._decline(subject, f"it is the same as {twin}")
            return None
        candidate = self._checked(subject, skill, given)
        if old and candidate.text == old.text:
            self._decline(subject, "it holds as it is")
            return None
        return self._save(subject, candidate, "Revise" if old else "Mine")

    def _twin(self, skill: Skill) -> str:
        """A candidate with its name, or with most of its pitfalls."""
        cited = set(skill_file.cited(skill.body))
        for other in candidates.every(self._store, []):
            shared = cited.intersection(skill_file.cited(other.text))
            if other.name == skill.name or len(shared) > max(len(cited) / 2, _SHARED_BY_CHANCE):
                return other.name
        return ""

    def _checked(self, subject: Subject, skill: Skill, given: Evidence) -> Candidate:
        old, conversations = subject.candidate, self._survey.conversations
        citable = {*given.entries, *skill_file.cited(given.skill)}
        checked = checking.check(conversations, skill.body, citable, by_person=given.skill)
        self._survey.notices += [f"{skill.name}: {notice}" for notice in checked.notices]
        meta = adding.written_from(old.meta if old else Meta(), subject)
        meta = meta._replace(
            sources=(*given.entries, *meta.sources),
            reason=subject.why_revise or f"recurred in {counted(meta.occurrences, 'conversation')}",
        )
        name, text, meta = adding.composed(self._survey, skill, checked, meta)
        mined_hash = content_hash(text) if not old or old.is_as_mined else ""
        return Candidate(name, text, meta._replace(mined_hash=mined_hash))

    def _save(self, subject: Subject, candidate: Candidate, verb: str) -> Candidate:
        """A model takes its time, and the user may have decided or forgotten something since."""
        before = subject.candidate.meta.sources if subject.candidate else ()
        is_gone = tombstones.read(self._store).intersection(candidate.meta.sources) - set(before)
        if is_gone or candidates.find(self._store, candidate.name) != subject.candidate:
            raise llm.LlmError("it or its evidence has changed meanwhile")
        return candidates.save(self._store, candidate, verb)


def _file_in(answer: str) -> Skill:
    """Models put a remark or a fence around it, and a colon into a description with no quotes."""
    found = re.search(_FILE, answer)
    text = found[0] if found else ""
    if found and answer[: found.start()].rstrip().rpartition("\n")[2].startswith("```"):
        text = text.rpartition("\n```")[0]
    skill = skill_file.parse(re.sub(_PLAIN_DESCRIPTION, "description: >-\n  ", text, count=1))
    if not skill.description:
        raise llm.LlmError(f"the answer is not a skill: {one_line(answer, _REASON)!r}")
    return skill


def _skill_in(answer: str, subject: Subject) -> Skill:
    """Of its front matter, a model sets the description, a new skill's name, and user-only."""
    skill, old = _file_in(answer), subject.candidate
    before = skill_file.parse(old.text) if old else Skill()
    kept = set(before.body.split("\n"))  # a person's own lines may be meant to expand
    return before._replace(
        name=skill_file.slug(skill.name) if skill.name and not old else subject.name,
        description=_inert(skill.description).translate(str.maketrans("<>", "‹›")),
        body="\n".join(line if line in kept else _inert(line) for line in skill.body.split("\n")),
        is_user_only=before.is_user_only or skill.is_user_only,
    )
