"""The transcript copies, reduced to what the user asked in each turn and what the agent did."""

import re
from collections.abc import Callable, Collection
from itertools import pairwise
from typing import NamedTuple

from daybook.capture import restoring
from daybook.skills import actions, kinds, naming, speech
from daybook.skills.actions import Action
from daybook.skills.speech import Sentence
from daybook.store import copies
from daybook.store.copies import Turn
from daybook.store.store import Store


class Exchange(NamedTuple):
    id: str
    at: str
    session: str
    said: tuple[Sentence, ...]  # the prompt, then what the user added on the way
    actions: tuple[Action, ...]
    started: str  # the skill or slash command with which the prompt began
    corrects: bool = False  # it objects to the turn before, and so asks for nothing new

    @property
    def request(self) -> list[Sentence]:
        return [sentence for sentence in self.said if not sentence.interrupts]

    @property
    def done(self) -> set[str]:
        return {action.name for action in self.actions if not action.failed}

    @property
    def changes_files(self) -> bool:
        return any(action.kind == copies.EDIT for action in self.actions)


Conversation = list[Exchange]


def load(store: Store, ours: Collection[str] = ()) -> list[Conversation]:
    """Oldest first. `ours` names the candidates, since starting one asks for its routine."""
    conversations = []
    seen: set[str] = set()  # a fork repeats turns
    deleted = set(restoring.deleted(store))
    for file in copies.names(store):
        copied = (turn for turn in copies.read(store, file) if turn.id not in deleted)
        turns = [turn for turn in copied if _counts(turn) and turn.id not in seen]
        seen.update(turn.id for turn in turns)
        if turns:
            conversations.append(_conversation(turns, ours))
    conversations.sort(key=lambda conversation: conversation[0].at)
    return _with_subcommands_in_names(_without_arguments_in_names(conversations))


def _counts(turn: Turn) -> bool:
    """A turn that was taken back shows nothing, and in a group anyone may have spoken."""
    return not turn.rewound and not turn.chat


def _started(prompt: str) -> str:
    found = re.match(r"\s*(?:/skill |[/$])([A-Za-z][\w:.-]*)(?!\S)", prompt)
    return found[1] if found else ""


def _request(prompt: str, ours: Collection[str]) -> str:
    """Nothing for another skill or a command, where the user has one already."""
    started = _started(prompt)
    if not started:
        return prompt
    if started not in ours:
        return ""
    return started.replace("-", " ") + prompt.partition(started)[2]


def _corrects(turn: Turn, before: Turn) -> bool:
    """After a turn that ran nothing, "no" only answers the agent."""
    return speech.objects(turn.prompt) and any(step.kind == copies.RUN for step in before.steps)


def _unstemmed(turn: Turn, corrects: bool, ours: Collection[str]) -> list[Sentence]:
    prompt = speech.typed(_request(turn.prompt, ours))
    said = [Sentence(text, (), turn.id, corrects) for text in prompt]
    for step in turn.steps:
        if step.kind in (copies.MESSAGE, copies.REFUSAL):
            said += [Sentence(text, (), turn.id, True) for text in speech.typed(step.text)]
    return said


def _conversation(turns: list[Turn], ours: Collection[str]) -> Conversation:
    correcting = {turn.id for before, turn in pairwise(turns) if _corrects(turn, before)}
    by_turn = [_unstemmed(turn, turn.id in correcting, ours) for turn in turns]
    stems = iter(speech.terms_of([sentence.text for said in by_turn for sentence in said]))
    conversation = []
    for turn, unstemmed in zip(turns, by_turn, strict=True):
        said = tuple(sentence._replace(terms=next(stems)) for sentence in unstemmed)
        done = tuple(action for step in turn.steps for action in actions.of_step(step, turn.id))
        started, corrects = _started(turn.prompt), turn.id in correcting
        conversation.append(Exchange(turn.id, turn.at, turn.session, said, done, started, corrects))
    return conversation


def _renamed(
    conversations: list[Conversation], new_name: Callable[[Action], str]
) -> list[Conversation]:
    def renamed(turn: Exchange) -> Exchange:
        names = list(map(new_name, turn.actions))
        if names == [action.name for action in turn.actions]:
            return turn
        pairs = zip(turn.actions, names, strict=True)
        return turn._replace(actions=tuple(action._replace(name=name) for action, name in pairs))

    return [list(map(renamed, conversation)) for conversation in conversations]


def _commands(conversation: Conversation) -> list[Action]:
    return [action for turn in conversation for action in turn.actions if action.kind == copies.RUN]


def _without_arguments_in_names(conversations: list[Conversation]) -> list[Conversation]:
    programs = naming.too_long([{run.name for run in _commands(each)} for each in conversations])
    return _renamed(conversations, lambda action: programs.get(action.name, action.name))


def _with_subcommands_in_names(conversations: list[Conversation]) -> list[Conversation]:
    longer = naming.too_short([set(map(_with_word, _commands(each))) for each in conversations])

    def new_name(action: Action) -> str:
        pair = _with_word(action)
        return " ".join(pair) if pair in longer else action.name

    return _renamed(conversations, new_name) if longer else conversations


def _with_word(action: Action) -> tuple[str, str]:
    may_split = action.kind == copies.RUN and kinds.is_particular(action.name)
    is_request = " /" in action.name
    word = naming.next_word(action.name, action.words) if may_split and not is_request else ""
    return action.name, word
