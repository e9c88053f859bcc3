"""A routine's turns, retold for a reader: what was asked, what was done, and the reply."""

from daybook.common import sentences
from daybook.common.text import counted, cut
from daybook.skills import kinds, quoting
from daybook.skills.actions import Action
from daybook.skills.drafts import Draft
from daybook.skills.exchanges import Conversation, Exchange
from daybook.skills.routines import Occurrence
from daybook.store import copies
from daybook.store.copies import Turn
from daybook.store.store import Store

_CASES = 3
_RELATED = 6  # turns
_TURN_COST = 0.5  # of a step, in choosing the cases
_FEW_STEPS = 3  # with fewer, the outline is no guide to what mattered
_LINES = 30  # of one case
# In characters
_COMMAND = 200
_REPLY = 300
_ARGUMENTS = 190


def _copy(store: Store, turn: Exchange) -> Turn:
    return copies.find(store, turn.session, turn.id) or Turn()


def _heading(turn: Exchange, copy: Turn) -> str:
    added = [step.text for step in copy.steps if step.kind in copies.USERS_KINDS and step.text]
    said = ", then ".join(map(quoting.quoted, [copy.prompt, *added]))
    return f"- {turn.at[:10]} [{turn.id}] {said}"


def _reply(copy: Turn) -> list[str]:
    text = quoting.prose(sentences.prose(copy.reply), _REPLY)
    return [f"  - The agent: {text}"] if text else []


def _action(action: Action, copy: Turn) -> str:
    text = action.name
    if action.kind == copies.RUN:
        text = quoting.code(" ".join(action.words), _COMMAND)
    if action.kind == copies.TOOL:
        calls = [step.text for step in copy.steps if step.text.startswith(action.name)]
        given = calls[-1].removeprefix(action.name) if calls else ""
        if given:
            text += f" with {quoting.prose(cut(given, _ARGUMENTS))}"
    if action.failed:
        return f"  - FAILED {text} {quoting.prose(action.error)}".rstrip()
    return f"  - {text}"


def _telling(turn: Exchange, steps: set[str]) -> list[Action]:
    """The last success of each step or particular command, and the failures that are no test's."""
    if len(steps) < _FEW_STEPS:
        return list(dict.fromkeys(turn.actions))
    last = {action.name: n for n, action in enumerate(turn.actions) if not action.failed}
    found = []
    for n, action in enumerate(turn.actions):
        name = action.name
        is_plain = kinds.verifies(name) or kinds.is_housekeeping(name) or kinds.only_looks(name)
        is_stumble = action.failed and not kinds.verifies(name)
        if is_stumble or (last.get(name) == n and (name in steps or not is_plain)):
            found.append(action)
    return found


def _case(store: Store, occurrence: Occurrence, steps: set[str]) -> str:
    lines = []
    for turn in occurrence.turns:
        if done := _telling(turn, steps):
            copy = _copy(store, turn)
            lines += [_heading(turn, copy), *(_action(each, copy) for each in done), *_reply(copy)]
    if len(lines) > _LINES:
        lines[_LINES:] = [f"  - … and {counted(len(lines) - _LINES, 'more line')}"]
    return "\n".join(lines)


def fullest(store: Store, draft: Draft) -> list[str]:
    """The cases with the most of its steps in the fewest turns, and of these the newest."""
    steps = {step.name for step in draft.outline.steps}

    def fullness(occurrence: Occurrence) -> float:
        taken = steps.intersection(action.name for action in occurrence.actions)
        return len(taken) - _TURN_COST * len(occurrence.turns)

    best = sorted(draft.routine.occurrences, key=fullness)[-_CASES:]
    return [_case(store, each, steps) for each in reversed(best)]


def related(conversations: list[Conversation], draft: Draft) -> list[Exchange]:
    """Turns that took the main step and are no part of the routine, as a later correction is."""
    inside = {turn.id for turn in draft.routine.turns}
    turns = (turn for each in conversations for turn in each if turn.id not in inside)
    return [turn for turn in turns if draft.routine.keys[0] in turn.done]


def briefly(store: Store, turns: list[Exchange]) -> list[str]:
    """The newest, without what was done."""
    told = []
    for turn in reversed(turns[-_RELATED:]):
        copy = _copy(store, turn)
        told.append("\n".join([_heading(turn, copy), *_reply(copy)]))
    return told
