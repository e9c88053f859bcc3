"""How a skill has fared: where it was used, and where one of its commands failed."""

from collections.abc import Iterator
from typing import NamedTuple

from daybook.hosts import verbs
from daybook.reflect import running
from daybook.skills import commands
from daybook.skills.conversations import Conversations, Occasion
from daybook.store.copies import RUN, Step, Turn
from daybook.store.store import Store


class Tally(NamedTuple):
    uses: int
    corrected: int


def _starts(turn: Turn, name: str) -> bool:
    """A plugin's skill has the plugin's name before its own."""
    started = (*turn.skills, *verbs.skills_started(turn.prompt))
    return name in (each.rpartition(":")[2] for each in started)


def of(conversations: Conversations, name: str) -> list[Occasion]:
    """A skill that is loaded again in the course of one job is used once."""
    word = max(name.split("-"), key=len).encode()
    found = []
    for session, turns in conversations.each(lambda line: word in line):
        covered: set[str] = set()
        for turn in turns:
            if _starts(turn, name) and turn.id not in covered:
                occasion = conversations.from_turn(session, turn.id)
                covered.update(occasion.ids)
                found.append(occasion)
    return found


def _tally(conversations: Conversations, name: str) -> Tally:
    used = of(conversations, name)
    corrected = (any(map(each.corrects, conversations.turns(each))) for each in used)
    return Tally(len(used), sum(corrected))


def tallies(store: Store, names: list[str]) -> dict[str, Tally]:
    if not names:
        return {}
    conversations = running.using(store, Conversations)
    return {name: _tally(conversations, name) for name in names}


def failures(conversations: Conversations, body: str) -> Iterator[Occasion]:
    """Git's commands fail by the state of the work, and a test that later passed did its job."""
    patterns = [each for each in commands.steps_in(body) if not each.name.startswith("git ")]
    for session, turns in conversations.each(lambda line: any(p.may_be_in(line) for p in patterns)):
        runs = [(turn.id, step) for turn in turns for step in turn.steps if step.kind == RUN]
        failed = {name for pattern in patterns for name in _failing(pattern, runs)}
        yield from (conversations.from_turn(session, name) for name in sorted(failed))


def _failing(pattern: commands.Pattern, runs: list[tuple[str, Step]]) -> list[str]:
    own = [(name, step) for name, step in runs if pattern.is_run_by(step.text)]
    telling = own[-1:] if pattern.is_check else own
    return [name for name, step in telling if commands.has_failed(step) and _blames(step, pattern)]


def _blames(step: Step, pattern: commands.Pattern) -> bool:
    """Of a chain it is the last part that failed, or one that the output names."""
    named = [each for each in commands.parsed(step.text) if commands.name_of(each)]
    program = pattern.name.partition(" ")[0].rpartition("/")[2]
    return not named or pattern.matches(named[-1]) or program in step.output
