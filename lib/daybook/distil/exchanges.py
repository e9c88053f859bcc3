"""The transcript copies, reduced to what the user asked in each turn and what the agent did."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from daybook.distil import actions, speech
from daybook.distil.actions import Action
from daybook.distil.speech import Sentence
from daybook.store import copies
from daybook.store.copies import Copy
from daybook.store.store import Store


class Exchange(NamedTuple):
    id: str
    at: str
    session: str
    said: tuple[Sentence, ...]  # the prompt, then what the user added on the way
    actions: tuple[Action, ...]
    started: str  # the skill or slash command with which the prompt began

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
    for file in copies.names(store):
        turns = [turn for turn in copies.read(store, file) if _counts(turn) and turn.id not in seen]
        seen.update(turn.id for turn in turns)
        if turns:
            conversations.append(_conversation(turns, ours))
    conversations.sort(key=lambda conversation: conversation[0].at)
    return _without_arguments_in_names(conversations)


def _counts(turn: Copy) -> bool:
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


def _unstemmed(turn: Copy, ours: Collection[str]) -> list[Sentence]:
    said = [Sentence(text, (), turn.id) for text in speech.typed(_request(turn.prompt, ours))]
    for step in turn.steps:
        if step.kind in (copies.MESSAGE, copies.REFUSAL):
            said += [Sentence(text, (), turn.id, True) for text in speech.typed(step.text)]
    return said


def _conversation(turns: list[Copy], ours: Collection[str]) -> Conversation:
    by_turn = [_unstemmed(turn, ours) for turn in turns]
    stems = iter(speech.terms_of([sentence.text for said in by_turn for sentence in said]))
    conversation = []
    for turn, unstemmed in zip(turns, by_turn, strict=True):
        said = tuple(sentence._replace(terms=next(stems)) for sentence in unstemmed)
        done = tuple(action for step in turn.steps for action in actions.of_step(step, turn.id))
        conversation.append(
            Exchange(turn.id, turn.at, turn.session, said, done, _started(turn.prompt))
        )
    return conversation


def _without_arguments_in_names(conversations: list[Conversation]) -> list[Conversation]:
    """In `createdb shop` the second word is no subcommand, which shows in its never recurring."""
    support: Counter[str] = Counter()
    for conversation in conversations:
        support.update({action.name for turn in conversation for action in turn.actions})
    programs = {name: name.split()[0] for name in support if _may_end_in_argument(name)}
    variety = Counter(programs.values())
    have_subcommands = {program for name, program in programs.items() if support[name] > 1}
    renamed = {
        name: program
        for name, program in programs.items()
        if variety[program] > 1 and program not in have_subcommands
    }
    return [[_renamed(turn, renamed) for turn in conversation] for conversation in conversations]


def _may_end_in_argument(name: str) -> bool:
    program, _, word = name.partition(" ")
    return program not in ("git", "gh", actions.EDITING) and word.replace("-", "_").isidentifier()


def _renamed(turn: Exchange, renamed: dict[str, str]) -> Exchange:
    if not any(action.name in renamed for action in turn.actions):
        return turn
    done = (action._replace(name=renamed.get(action.name, action.name)) for action in turn.actions)
    return turn._replace(actions=tuple(done))
