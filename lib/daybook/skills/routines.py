"""Grouping what was done into routines: by reflection's name for the job, else by commands."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from daybook import shell
from daybook.index import terms
from daybook.shell import effects, harmless
from daybook.skills import commands, skill_file
from daybook.skills.conversations import Conversations, Occasion, with_objections

_MOST_COMMANDS = 200  # the commonest, which are compared with one another
_TOGETHER = 0.4  # of the turns that run either of two commands, the share that run both


class Routine(NamedTuple):
    name: str
    occasions: list[Occasion]
    commands: tuple[str, ...] = ()  # the names of those by which it was found, if no model named it

    @property
    def conversations(self) -> int:
        return _conversations(self.occasions)

    @property
    def ids(self) -> set[str]:
        return {name for occasion in self.occasions for name in occasion.ids}


def _conversations(occasions: Iterable[Occasion]) -> int:
    return len({occasion.session for occasion in occasions})


def by_job(conversations: Conversations) -> list[Routine]:
    """Names that differ only in endings, order or small words are one. The first used stays."""
    jobs = [job for own in conversations.jobs.values() for job in own]
    kinds = list(dict.fromkeys(job.kind for job in jobs))
    stems = dict(zip(kinds, map(frozenset, terms.stem([*map(terms.words, kinds)])), strict=True))
    groups: dict[frozenset[str], list[Occasion]] = defaultdict(list)
    for job in jobs:
        groups[stems[job.kind]].append(job)
    return [Routine(skill_file.slug(own[0].kind), own) for own in groups.values()]


def runs(conversations: Conversations) -> dict[str, list[Occasion]]:
    """Where each command worked, by its name."""
    found: dict[str, list[Occasion]] = defaultdict(list)
    for session, turns in conversations.each():
        for n, turn in enumerate(turns):
            worked = filter(commands.has_worked, turn.steps)
            if names := {name for step in worked for name in commands.names_in(step.text)}:
                occasion = with_objections(session, turns[n:])
                for name in names:
                    found[name].append(occasion)
    return found


def _recurring(ran: dict[str, list[Occasion]], least: int) -> dict[str, set[Occasion]]:
    """A last word that seldom recurs, as in `createdb shop`, is a value and no part of the name."""
    found = {name: set(own) for name, own in ran.items()}
    for length in range(max((name.count(" ") for name in found), default=0), 0, -1):
        for name in [name for name in found if name.count(" ") == length]:
            if _conversations(found[name]) < least:
                found.setdefault(name.rpartition(" ")[0], set()).update(found.pop(name))
    counts = Counter({name: _conversations(own) for name, own in sorted(found.items())})
    common = (name for name, count in counts.most_common(_MOST_COMMANDS) if count >= least)
    kept = {name: found[name] for name in common if _is_a_step(name)}
    # What is left of rare subcommands is no step, where others of them recur.
    return {
        name: own
        for name, own in kept.items()
        if _conversations(ran.get(name, ())) >= least or not _begins_another(name, kept)
    }


def _begins_another(name: str, names: Iterable[str]) -> bool:
    return any(other.startswith(f"{name} ") for other in names)


def _is_a_step(name: str) -> bool:
    """Handling files and looking at the repository go with any job."""
    program = name.partition(" ")[0]
    if program == "git":
        return name != program and not shell.only_looks(name)
    return program not in harmless.UTILITIES | {"rm"} and not shell.is_interpreter(name)


def by_commands(ran: dict[str, list[Occasion]], least: int) -> list[Routine]:
    """Each is a command, with the rarer ones that mostly come in the same turns."""
    recurring = _recurring(ran, least)
    groups: dict[str, list[str]] = {}
    for name, own in recurring.items():
        leaders = (each for each in groups if _overlap(own, recurring[each]) >= _TOGETHER)
        groups.setdefault(next(leaders, name), []).append(name)
    found: dict[str, Routine] = {}
    for names in groups.values():
        names.sort(key=is_everyday)
        occasions = set().union(*(recurring[name] for name in names))
        name = skill_file.slug(names[0])
        name = f"{name}-{len(found)}" if name in found else name
        found[name] = Routine(name, sorted(occasions), tuple(names))
    return list(found.values())


def _overlap(one: set[Occasion], other: set[Occasion]) -> float:
    both = len(one & other)
    return both / (len(one) + len(other) - both)


def is_everyday(name: str) -> bool:
    """Any agent tests, lints, builds and uses git unaided."""
    is_usual = harmless.is_known(shell.Command(name)) and not effects.only_fetches(name)
    return is_usual or name.startswith("git ")


def particular_commands(body: str) -> tuple[str, ...]:
    """The names of those in a skill by which its routine can be known."""
    names = (pattern.name for pattern in commands.steps_in(body))
    return tuple(dict.fromkeys(name for name in names if name and not is_everyday(name)))
