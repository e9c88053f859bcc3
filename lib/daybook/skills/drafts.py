"""All that is known of a routine, and what a skill for it would save."""

from collections import Counter, defaultdict
from typing import NamedTuple

from daybook.skills import corrections, kinds, requests, retries, routines, speech, steps
from daybook.skills.corrections import Correction
from daybook.skills.exchanges import Conversation
from daybook.skills.known import Document
from daybook.skills.naming import Words
from daybook.skills.requests import Asking
from daybook.skills.retries import Retry
from daybook.skills.routines import Routine
from daybook.skills.steps import Outline

# What each thing saves. Failures and corrections count for each conversation that had them.
_PARTICULAR_STEP = 1
_UNUSUAL_OPTION = 1
_FAILURE = 1
_CORRECTION = 1
_LEAST_WORTH = 2
_MOST_PITFALLS = 4  # of each kind
_SMALL_CHANGE = 3  # the step's name, a word that went, and one that came
_STEM = 5  # letters by which an option is matched to the user's word


class Stumble(NamedTuple):
    """A mistake that the agent made, the last time that it made it."""

    retry: Retry
    entries: list[str]  # one from each conversation


class Option(NamedTuple):
    text: str
    step: str
    entries: list[str]


class Draft(NamedTuple):
    routine: Routine
    asking: Asking
    outline: Outline
    stumbles: list[Stumble]
    corrections: list[Correction]
    options: list[Option]
    taught_by: str = ""  # the file that says it already

    @property
    def worth(self) -> int:
        particular = [step for step in self.outline.steps if _is_particular(step)]
        return (
            _PARTICULAR_STEP * len(particular)
            + _UNUSUAL_OPTION * len(self.options)
            + _FAILURE * sum(len(each.entries) for each in self.stumbles)
            + _CORRECTION * sum(len(each.entries) for each in self.corrections)
        )

    @property
    def objection(self) -> str:
        """Why it makes no candidate. Empty if it does."""
        if self.taught_by:
            return f"{self.taught_by} covers it"
        if self.worth < _LEAST_WORTH or not self.outline.steps:
            return "an agent does this unaided"
        return ""

    @property
    def pitfalls(self) -> list[Correction | Stumble | Option]:
        return [*self.corrections, *self.stumbles, *self.options]

    @property
    def entries(self) -> tuple[str, ...]:
        """Each that it rests on or quotes."""
        found = [turn.id for turn in self.routine.turns]
        found += [entry for each in self.pitfalls for entry in each.entries]
        return tuple(dict.fromkeys(found))


def _is_particular(step: steps.Step) -> bool:
    return step.kind != steps.REPORTING and kinds.is_particular(step.name)


class Drafter:
    """Holds what the whole history says, against which one routine stands out."""

    def __init__(
        self, conversations: list[Conversation], documents: list[Document], least: int
    ) -> None:
        self._conversations = conversations
        self._documents = documents
        self._least = least
        self._words: Counter[str] = Counter()
        self._steps: Counter[str] = Counter()
        self._retries: dict[str, list[tuple[int, Retry]]] = defaultdict(list)
        self._worked: dict[str, set[Words]] = defaultdict(set)
        for number, turns in enumerate(conversations):
            self._words.update({term for t in turns for each in t.said for term in each.terms})
            self._steps.update({action.name for turn in turns for action in turn.actions})
            for action in (action for turn in turns for action in turn.actions):
                if not action.failed:
                    self._worked[action.name].add(action.words)
            for retry in (retry for turn in turns for retry in retries.of(turn)):
                self._retries[retry.worked.name].append((number, retry))

    def every(self) -> list[Draft]:
        """Those that would save the most first."""
        found = map(self.draft, routines.find(self._conversations, self._least))
        return sorted(found, key=lambda each: (-each.worth, -len(each.routine.conversations)))

    def draft(self, routine: Routine) -> Draft:
        asking = requests.asking(routine)
        told = corrections.of(routine, set(asking.title.terms), self._words)[:_MOST_PITFALLS]
        named = {term[:_STEM] for each in told for term in each.terms if len(term) >= _STEM}

        def is_wanted(words: Words) -> bool:
            return any(word[2 : 2 + _STEM] in named for word in words if word.startswith("--"))

        outline = steps.outline(routine, self._rates(routine), self._least, is_wanted)
        stumbles = self._stumbles(routine, outline)
        draft = Draft(routine, asking, outline, stumbles, told, _options(routine, outline))
        return draft._replace(taught_by=self._teacher(draft))

    def _rates(self, routine: Routine) -> dict[str, float]:
        """For each of its steps, the share of the other conversations that take it."""
        pairs = {(each.conversation, a.name) for each in routine.occurrences for a in each.actions}
        others = max(len(self._conversations) - len(routine.conversations), 1)
        inside = Counter(name for _, name in pairs)
        return {name: (self._steps[name] - count) / others for name, count in inside.items()}

    def _stumbles(self, routine: Routine, outline: Outline) -> list[Stumble]:
        """With a key, wherever it was made. With another step, only in the routine itself."""
        inside = {turn.id for turn in routine.turns}
        same: dict[tuple[str, ...], dict[int, Retry]] = defaultdict(dict)
        for step in outline.steps:
            for conversation, retry in self._retries.get(step.name, []):
                if step.name in routine.keys or retry.failed.entry in inside:
                    same[retry.change][conversation] = retry
        found = [
            Stumble(list(each.values())[-1], [retry.failed.entry for retry in each.values()])
            for each in same.values()
        ]
        # What once worked is no advice if the latest try of it was refused.
        refused = {each.retry.failed.words for each in found if each.retry.only_values}
        current = (each for each in found if each.retry.worked.words not in refused)
        telling = filter(self._is_telling, current)
        return sorted(telling, key=lambda each: -len(each.entries))[:_MOST_PITFALLS]

    def _is_telling(self, stumble: Stumble) -> bool:
        """One that was made once may be chance, unless its form has never worked."""
        failed, worked, first = stumble.retry
        if first:
            return len(stumble.entries) > 1 and not kinds.is_housekeeping(worked.name)
        if len(stumble.entries) > 1:
            return True
        if not kinds.is_particular(worked.name) or len(stumble.retry.change) > _SMALL_CHANGE:
            return False
        if kinds.fetches(worked.name) and not stumble.retry.only_quotes:
            return False  # the agent may just have fetched something else
        form = retries.form(failed.words)
        return all(retries.form(words) != form for words in self._worked[failed.name])

    def _teacher(self, draft: Draft) -> str:
        covering = (each.shown for each in self._documents if _covers(each, draft))
        return next(covering, "")


def _options(routine: Routine, outline: Outline) -> list[Option]:
    found = []
    for step in outline.steps:
        for word in filter(kinds.is_unusual, step.command.split()):
            option = word.partition("=")[0]
            entries = {
                each.conversation: action.entry
                for each in routine.occurrences
                for action in each.actions
                if action.name == step.name and option in (w.split("=")[0] for w in action.words)
            }
            is_own = step.name in routine.keys or kinds.is_particular(step.name)
            if is_own and len(entries) > 1:
                found.append(Option(option, step.name, list(entries.values())))
    return found[:_MOST_PITFALLS]


def _covers(document: Document, draft: Draft) -> bool:
    """A skill that answers the same request covers it. Other text must have its pitfalls too."""
    keys = [step.name for step in draft.outline.steps if step.name in draft.routine.keys]
    has_keys = bool(keys) and all(map(document.has_step, keys))
    if document.skill:
        title = draft.asking.title.terms
        # One word is too little: a skill for release notes does not release.
        has_title = len(title) > 1 and document.trigger.issuperset(title)
        is_named_so = speech.terms_of([document.skill]) == [title]
        return is_named_so or has_title or (has_keys and not document.trigger.isdisjoint(title))
    lessons = {term for each in draft.corrections for term in each.terms}
    options = [each.text for each in draft.options]
    return has_keys and lessons <= document.terms and all(map(document.has_step, options))
