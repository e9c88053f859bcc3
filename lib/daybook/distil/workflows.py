"""Choosing the sequences of commands that are worth a skill, as pure functions with no model."""

from collections import Counter
from typing import NamedTuple

from daybook.distil import chains, runs
from daybook.distil.chains import Chain
from daybook.distil.runs import Run

# Steps that any developer knows, and that make no skill on their own.
_HOUSEKEEPING = {
    *("mkdir", "rm", "cp", "mv", "touch", "chmod"),
    *("git init", "git add", "git commit", "git checkout", "git reset"),
}
_PAIR = 2
# Of the conversations that hold each step of a pair, the share that must hold the pair.
_SHARE_OF_RARER = 0.8
_SHARE_OF_COMMONER = 0.25
_SUPPORT_POWER = 1.25
_NEW_STEPS_POWER = 2
_MOST_OVERLAP = 0.5  # beyond this, two chains are variants of one workflow
_TIMES_FOR_OWN_ROUTINE = 4  # a part that is run this many times as often as the whole


class Workflow(NamedTuple):
    steps: Chain  # the name of each step, such as "git push"
    runs: dict[str, list[Run]]  # one occurrence in each conversation


class _Step(NamedTuple):
    name: str
    run: Run


def _names_with_subcommands(conversations: dict[str, list[Run]], least: int) -> set[str]:
    """A word is part of a name if it recurs. If no word recurs in that place, it is an argument."""
    support: Counter[str] = Counter()
    for found in conversations.values():
        support.update({name for run in found for name in runs.names(run.words)})
    return {name.rpartition(" ")[0] for name, count in support.items() if count >= least}


def _named(found: list[Run], have_subcommands: set[str]) -> list[_Step]:
    steps: list[_Step] = []
    for run in found:
        names = runs.names(run.words)
        name = next((name for name in names if name not in have_subcommands), names[-1])
        if steps and steps[-1].name == name:
            steps.pop()  # it was run again, and the last try is the one that counted
        steps.append(_Step(name, run))
    return steps


def _is_routine(chain: Chain, support: dict[Chain, int]) -> bool:
    if all(name in _HOUSEKEEPING or name.startswith("git stash") for name in chain):
        return False
    if len(chain) != _PAIR:
        return len(chain) > _PAIR
    if all(name.startswith("git ") for name in chain):
        return False
    # A pair is often chance, unless one step is hardly ever used without the other.
    rarer, commoner = sorted(support[name,] for name in chain)
    return support[chain] >= max(_SHARE_OF_RARER * rarer, _SHARE_OF_COMMONER * commoner)


def _overlap(one: Chain, other: Chain) -> float:
    return len(set(one) & set(other)) / min(len(one), len(other))


def _choose(support: dict[Chain, int]) -> list[Chain]:
    """Whole routines before their fragments, and then whatever adds most to those chosen."""
    chosen: list[Chain] = []
    covered: set[str] = set()

    def worth(chain: Chain) -> float:
        new_steps = max(len(set(chain) - covered), 1)
        return float(support[chain] ** _SUPPORT_POWER * len(chain) * new_steps**_NEW_STEPS_POWER)

    def is_distinct(chain: Chain, best: Chain) -> bool:
        if len(chain) > _PAIR and support[chain] >= _TIMES_FOR_OWN_ROUTINE * support[best]:
            return True
        return _overlap(chain, best) <= _MOST_OVERLAP and not covered.issuperset(chain)

    left = sorted(chain for chain in support if _is_routine(chain, support))
    while left:
        best = max(left, key=worth)
        chosen.append(best)
        covered.update(best)
        left = [chain for chain in left if is_distinct(chain, best)]
    return chosen


def find(conversations: dict[str, list[Run]], least: int) -> list[Workflow]:
    """Best first. Of a workflow's variants, only the one that explains the most is kept."""
    have_subcommands = _names_with_subcommands(conversations, least)
    steps = {key: _named(found, have_subcommands) for key, found in conversations.items()}
    sequences = {key: [step.name for step in found] for key, found in steps.items()}
    recurring = chains.recurring(sequences, least)
    workflows = []
    for chain in _choose({chain: len(places) for chain, places in recurring.items()}):
        latest = {
            key: [steps[key][place].run for place in occurrences[-1]]
            for key, occurrences in recurring[chain].items()
        }
        workflows.append(Workflow(chain, latest))
    return sorted(workflows, key=lambda workflow: -len(workflow.runs) * len(workflow.steps))
