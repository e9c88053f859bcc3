"""Finding sequences of commands that recur, as pure functions with no model."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from daybook.capture import shell

_LONGEST = 10
_GAP = 2  # other commands that may lie between two steps
_CONFIDENCE = 0.4  # how often the rarer of two steps must come with the other
_CHANCE = 0.001  # how seldom chance alone may put two steps together as often as they were
# Words after which the next one still names the job, as in `npm run build` and `gh pr create`.
_GROUPS = frozenset(
    "run exec compose pr issue release mod stash worktree rollout workspace image s3 db tool".split()
)
# Steps that any developer knows, and that make no skill on their own.
_HOUSEKEEPING = {
    *"mkdir rm cp mv touch chmod".split(),
    *(f"git {verb}" for verb in "init add commit checkout reset".split()),
}
_INTERPRETERS = re.compile(r"(?:python[\d.]*|node|bash|sh|ruby|perl|php|deno)$")
_CONTROL = re.compile(r"(?:^|[;&|\n] *)(?:for|while|until|if|case|function) ")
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
        if (
            step["kind"] == "run"
            and not step.get("failed")
            and not _CONTROL.search(text)
            and " cut …]" not in text
        ):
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
    if (
        not words
        or not re.fullmatch(r"[\w./~-]+", words[0])
        or words[0] in ("echo", "cat", "printf", "export")
    ):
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
    if names[-1] in ("curl", "gh api") and {"-f", "-F", "-d", "--data", "POST", "PATCH"} & set(
        words
    ):
        names[-1] += ":post"  # sending is another step than fetching
    return names


def _sequences(conversations: dict[str, list[Run]], least: int) -> dict[str, Sequence]:
    """Name each run. A word is part of the name if it recurs; if no word recurs in that place, it is an argument."""
    support = Counter(
        name
        for found in conversations.values()
        for name in {n for run in found for n in _names(run.words)}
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


def _next(sequence: Sequence, place: int) -> Iterator[tuple[int, str]]:
    return ((n, sequence[n][0]) for n in range(place + 1, min(place + 2 + _GAP, len(sequence))))


def _links(sequences: dict[str, Sequence]) -> set[tuple[str, str]]:
    """Pairs of steps that belong together. A command that follows everything, such as the tests, does not."""
    counts = Counter(name for sequence in sequences.values() for name, _ in sequence)
    pairs = Counter(
        (name, later)
        for sequence in sequences.values()
        for n, (name, _) in enumerate(sequence)
        for later in {later for _, later in _next(sequence, n)}
    )
    links = set()
    for (first, second), together in pairs.items():
        rare, common = sorted((counts[first], counts[second]))
        # The added thousand keeps a short history, in which every command is common, from hiding its workflows.
        expected = min(common * (_GAP + 1) / (counts.total() + 1000), 0.99)
        seen = min(together / rare, 0.999)
        # Chernoff's bound on the chance of so many.
        surprise = rare * (
            seen * math.log(seen / expected) + (1 - seen) * math.log((1 - seen) / (1 - expected))
        )
        if seen >= max(_CONFIDENCE, expected) and surprise > -math.log(_CHANCE):
            links.add((first, second))
    return links


def _recurring(
    sequences: dict[str, Sequence], least: int
) -> Iterator[tuple[tuple[str, ...], Places]]:
    """Every chain of linked steps that enough conversations hold, grown one step at a time."""
    links = _links(sequences)
    level: dict[tuple[str, ...], Places] = defaultdict(lambda: defaultdict(list))
    for session, sequence in sequences.items():
        for n, (name, _) in enumerate(sequence):
            level[name,][session].append((n,))
    for _ in range(_LONGEST):
        longer: dict[tuple[str, ...], Places] = defaultdict(lambda: defaultdict(list))
        for pattern, places in level.items():
            if len(places) < least:
                continue
            yield pattern, places
            for session, found in places.items():
                for place in {place[-1]: place for place in found}.values():
                    for n, name in _next(sequences[session], place[-1]):
                        if name not in pattern and (pattern[-1], name) in links:
                            longer[(*pattern, name)][session].append((*place, n))
        level = longer


def _overlap(one: tuple[str, ...], other: tuple[str, ...]) -> float:
    return len(set(one) & set(other)) / max(min(len(one), len(other)), 1)


def find(conversations: dict[str, list[Run]], least: int) -> list[Workflow]:
    """Best first. Of several variants of one workflow, only the one that explains the most commands is kept."""
    sequences = _sequences(conversations, least)
    patterns = dict(_recurring(sequences, least))

    def holds_together(pattern: tuple[str, ...]) -> bool:
        if all(name in _HOUSEKEEPING or name.startswith("git stash") for name in pattern):
            return False
        usage = sorted(len(patterns[name,]) for name in pattern)
        if (
            len(pattern) == 2
        ):  # a pair is often chance, unless one is hardly ever used without the other
            return len(patterns[pattern]) >= max(0.8 * usage[0], 0.25 * usage[1]) and not all(
                name.startswith("git ") for name in pattern
            )
        return len(pattern) > 2

    chosen: list[Workflow] = []
    covered: set[str] = set()
    left = sorted(filter(holds_together, patterns))
    while left:
        # Whole routines before their fragments, and then whatever adds most to those already chosen.
        best = max(
            left,
            key=lambda p: len(patterns[p]) ** 1.25 * len(p) * max(len(set(p) - covered), 1) ** 2,
        )
        found = {
            key: [sequences[key][n][1] for n in places[-1]]
            for key, places in patterns[best].items()
        }
        chosen.append(Workflow(best, found))
        covered.update(best)
        # A part that is mostly run without the rest is a routine of its own.
        alone = 4 * len(patterns[best])
        left = [
            p
            for p in left
            if (len(p) > 2 and len(patterns[p]) >= alone)
            or (_overlap(p, best) <= 0.5 and not covered.issuperset(p))
        ]
    return sorted(chosen, key=lambda workflow: -len(workflow.runs) * len(workflow.steps))


def _label(before: str, values: list[str]) -> str:
    if named := re.fullmatch(r"--([\w-]+)=?|(\w{3,})=|(\w{3,}?)s?/", before):
        return "".join(filter(None, named.groups())).lower()
    shapes = {
        "version": r"v?\d+\.\d+\S*",
        "number": r"\d+",
        "text": r"[\"'].*",
        "path": r"\S*\.\w+|\.\S*|/\S+",
    }
    fits = (
        name
        for name, shape in shapes.items()
        if all(re.fullmatch(shape, value, re.DOTALL) for value in values)
    )
    return next(fits, "name")


def _pieces(word: str) -> list[str]:
    """A word in the parts that can vary alone: `key=` and its value, or the segments of an API's path."""
    if word.count("/") > 2 and re.fullmatch(r"\w[\w/-]*/\d+(?:/[\w/-]*)?", word):
        return re.findall(r"[^/]+/?", word)
    found = re.fullmatch(r"([\w-]+=)(.+)", word, re.DOTALL)
    return list(found.groups()) if found else [word]


def _shape(words: tuple[str, ...]) -> str:
    """Runs of one shape differ only in their arguments' values. In an API's path, numbers stand in the same places."""
    shape = []
    for first, *rest in map(_pieces, words):
        label = first if first[0] == "-" or first[-1] == "=" else ""
        shape.append((label, len(rest), [piece.rstrip("/").isdecimal() for piece in rest[1:]]))
    return repr(shape)


def template(workflow: Workflow) -> tuple[list[str], dict[str, list[str]]]:
    """The commands with each varying argument as <parameter>, and the values that each parameter took."""
    parameters: dict[str, list[str]] = {}

    def fill(label: str, values: list[str]) -> str:
        if len(set(values)) == 1:
            return values[0]
        end = "/" * all(value.endswith("/") for value in values)
        values = [value.removesuffix(end) for value in values]
        # Values that went together, such as a version in a tag and in a push, are one parameter.
        name = next(
            (
                name
                for name, known in parameters.items()
                if known == values or (name == label and {*known} & {*values})
            ),
            "",
        )
        name = name or next(
            n for n in (label, *(f"{label}{i}" for i in range(2, 999))) if n not in parameters
        )
        parameters[name] = values
        return f"<{name}>{end}"

    commands = []
    for step, seen in zip(workflow.steps, zip(*workflow.runs.values(), strict=True), strict=True):
        every = [run.words for run in seen]
        usual, count = Counter(map(_shape, every)).most_common(1)[0]
        rests = [
            words[len(step.split()) :] for words in every if " ".join(words).startswith(f"{step} ")
        ]
        lists = [" ".join(rest) for rest in rests if not any(word[0] in "-|" for word in rest)]
        if (
            count < 0.6 * len(every) <= len(lists)
        ):  # lists of different lengths, such as files to add
            commands.append(
                f"{step} {fill('files' if all('.' in text or '/' in text for text in lists) else 'arguments', lists)}"
            )
            continue
        words: list[str] = []
        for column in zip(*(found for found in every if _shape(found) == usual), strict=True):
            parts = ["".join(words[-1:])]
            for values in map(list, zip(*map(_pieces, column), strict=True)):
                parts.append(fill(_label(parts[-1], values), values))
            words.append("".join(parts[1:]))
        commands.append(" ".join(words))
    return commands, parameters
