"""Finding sequences of commands that recur, as pure functions with no model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from daybook.capture import shell

_LONGEST = 10
_GAP = 2  # other commands that may lie between two steps
_COHESION = 0.25  # of the conversations that ran its rarest step, the share that must have run it all
# Words after which the next one still names the job, as in `npm run build` and `gh pr create`.
_GROUPS = frozenset("run exec compose pr issue release mod stash worktree rollout workspace image s3 db tool".split())
_INTERPRETERS = re.compile(r"(?:python[\d.]*|node|bash|sh|ruby|perl|php|deno)$")
_CONTROL = re.compile(r"(?:^|[;\n]\s*)(?:for|while|until|if|case|function) ")
_WORD = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\S)++""", re.DOTALL)


class Run(NamedTuple):
    """One simple command that succeeded."""

    words: tuple[str, ...]
    entry: str


class Workflow(NamedTuple):
    steps: tuple[str, ...]  # the name of each step, such as "git push"
    runs: dict[str, list[Run]]  # one occurrence in each conversation


Sequence = list[tuple[str, Run]]
Places = dict[str, list[tuple[int, ...]]]


def runs(turn: dict[str, Any]) -> Iterator[Run]:
    for step in turn["steps"]:
        text = step["text"].replace("\\\n", " ")
        # After `||` or inside a loop, success of the whole says nothing about a part. A cut command is not whole.
        if step["kind"] == "run" and not step.get("failed") and not _CONTROL.search(text) and " cut …]" not in text:
            for part in shell.split(text, ("&&", ";", "\n")):
                pipeline = shell.split(part, ("|",))
                while pipeline and shell.only_looks(pipeline[-1]):
                    pipeline.pop()
                words = [
                    word
                    for word in _WORD.findall(" | ".join(pipeline))
                    if not re.fullmatch(r"\d?>(?:&\d|/dev/null)", word)
                ]
                if words[:2] == ["git", "-C"]:
                    del words[1:3]
                if words and len(shell.split(part, ("||",))) == 1 and _names(tuple(words)):
                    yield Run(tuple(words), turn["id"])


def _names(words: tuple[str, ...]) -> list[str]:
    """What a command might be called, from its program alone to its program and subcommands."""
    while words and (re.fullmatch(r"\w+=[^$]*", words[0]) or words[0] in ("sudo", "time")):
        words = words[1:]
    if not words or not re.fullmatch(r"[\w./~-]+", words[0]) or words[0] in ("echo", "cat", "printf", "export"):
        return []
    plain = [word for word in words[1:] if not word.startswith("-")]
    if _INTERPRETERS.match(words[0]):
        return [f"{words[0]} {plain[0]}"] if plain and re.fullmatch(r"[\w./-]+", plain[0]) else []
    names = [words[0]]
    if "/" not in words[0]:  # a script's words are its arguments
        for word in words[1:4]:
            if not re.fullmatch(r"[a-z][a-z0-9:_-]*", word):
                break
            names.append(f"{names[-1]} {word}")
            if word not in _GROUPS:
                break
    return names


def _sequences(conversations: dict[str, list[Run]], least: int) -> dict[str, Sequence]:
    """Name each run. A word is part of the name if it recurs; if no word recurs in that place, it is an argument."""
    support = Counter(
        name for found in conversations.values() for name in {n for run in found for n in _names(run.words)}
    )
    has_subcommands = {name.rpartition(" ")[0] for name, count in support.items() if count >= least}
    result = {}
    for session, found in conversations.items():
        sequence: Sequence = []
        for run in found:
            names = _names(run.words)
            name = next((name for name in names if name not in has_subcommands), names[-1])
            if sequence and sequence[-1][0] == name:
                sequence.pop()  # run again: the last try is the one that counted
            sequence.append((name, run))
        result[session] = sequence
    return result


def _recurring(sequences: dict[str, Sequence], least: int) -> Iterator[tuple[tuple[str, ...], Places]]:
    """Every ordered pattern that enough conversations hold, grown one step at a time."""
    level: dict[tuple[str, ...], Places] = defaultdict(lambda: defaultdict(list))
    for session, sequence in sequences.items():
        for n, (name, _) in enumerate(sequence):
            level[name,][session].append((n,))
    for _ in range(_LONGEST):
        longer: dict[tuple[str, ...], Places] = defaultdict(lambda: defaultdict(list))
        for pattern, places in level.items():
            if len(places) >= least:
                yield pattern, places
                for session, starts in places.items():
                    for place in {place[-1]: place for place in starts}.values():
                        for n, (name, _) in enumerate(
                            sequences[session][place[-1] + 1 : place[-1] + 2 + _GAP], place[-1] + 1
                        ):
                            if name not in pattern:
                                longer[(*pattern, name)][session].append((*place, n))
        level = longer


def overlap(one: tuple[str, ...] | list[str], other: tuple[str, ...] | list[str]) -> float:
    return len(set(one) & set(other)) / max(min(len(one), len(other)), 1)


def find(conversations: dict[str, list[Run]], least: int) -> list[Workflow]:
    """Best first. Of several variants of one workflow, only the one that explains the most commands is kept."""
    sequences = _sequences(conversations, least)
    patterns = dict(_recurring(sequences, least))

    def holds_together(pattern: tuple[str, ...]) -> bool:
        usage = sorted(len(patterns[name,]) for name in pattern)
        if len(pattern) == 2:  # a pair is often chance, unless neither is much used without the other
            return len(patterns[pattern]) >= 0.8 * usage[1] and not all(name.startswith("git ") for name in pattern)
        return len(pattern) > 2 and len(patterns[pattern]) >= _COHESION * usage[0]

    chosen: list[Workflow] = []
    for pattern in sorted(
        filter(holds_together, patterns), key=lambda p: (-len(patterns[p]) * (len(p) - 1), -len(p), p)
    ):
        if all(overlap(pattern, other.steps) <= 0.5 for other in chosen):
            found = {
                session: [sequences[session][n][1] for n in places[-1]] for session, places in patterns[pattern].items()
            }
            chosen.append(Workflow(pattern, found))
    return chosen


def _label(before: str, values: list[str]) -> str:
    if before.startswith("--") and len(before) > 3:
        return before.strip("-=")
    shapes = {"version": r"v?\d+\.\d+\S*", "number": r"\d+", "text": r"[\"'].*", "path": r"\S*\.\w+|\.\S*|/\S+"}
    return next(
        (name for name, shape in shapes.items() if all(re.fullmatch(shape, v, re.DOTALL) for v in values)), "name"
    )


def template(workflow: Workflow) -> tuple[list[str], dict[str, list[str]]]:
    """The commands with each varying argument as <parameter>, and the values that each parameter took."""
    parameters: dict[str, list[str]] = {}

    def parameter(label: str, values: list[str]) -> str:
        # Values that went together, such as a version in a tag and in a push, are one parameter.
        name = next((name for name, known in parameters.items() if known == values), "")
        name = name or next(n for n in (label, *(f"{label}{i}" for i in range(2, 999))) if n not in parameters)
        parameters[name] = values
        return f"<{name}>"

    commands = []
    for seen in zip(*workflow.runs.values(), strict=True):
        # The most usual set of flags stands for the step.
        flags = [tuple(word.partition("=")[0] for word in run.words if word.startswith("-")) for run in seen]
        usual = Counter(flags).most_common(1)[0][0]
        alike = [run.words for run, used in zip(seen, flags, strict=True) if used == usual]
        size, count = Counter(map(len, alike)).most_common(1)[0]
        if count < 0.7 * len(alike):  # lists of different lengths, such as files to add
            fixed = next(n for n in range(size + 1) if len({words[n : n + 1] for words in alike}) > 1)
            rest = parameter("arguments", [" ".join(words[fixed:]) for words in alike])
            commands.append(" ".join([*alike[0][:fixed], rest]))
            continue
        words: list[str] = []
        for values in map(list, zip(*(found for found in alike if len(found) == size), strict=True)):
            flag = re.match(r"[\w-]+=", values[0])
            if len(set(values)) == 1:
                words.append(values[0])
            elif flag and all(value.startswith(flag[0]) for value in values):
                words.append(
                    flag[0] + parameter(flag[0].strip("-=").lower(), [value[flag.end() :] for value in values])
                )
            else:
                words.append(parameter(_label("".join(words[-1:]), values), values))
        commands.append(" ".join(words))
    return commands, parameters
