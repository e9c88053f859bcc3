"""The name of a command, by which its runs count as one step, such as "git push".

A command alone does not always show which words are subcommands, so the history has a say too.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, groupby, islice

from daybook import shell
from daybook.shell.effects import HTTP_CLIENTS, sends

Words = tuple[str, ...]

SENDING = ":post"  # ends the name of a request that sends, which is another step than fetching

# Words after which the next one still names the job, as in `npm run build` and `gh pr create`.
_GROUPS = frozenset(
    "run exec compose pr mr issue release mod stash worktree rollout workspace image s3 db repo"
    " workflow tool".split()
)
_MOST_SUBCOMMANDS = 3
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9:_-]*")
_PHASES = ("--continue", "--abort")  # each is another step than the command that began it
# Any other script's words are its arguments.
_TAKES_TASKS = re.compile(r"(?:.*[/ ])?(?:manage\.py|artisan|rails|rake|gradlew|mvnw)")
_NO_JOB = ("echo", "cat", "printf", "export", "set", "source", "sed")
_RESOURCE_WORDS = 2


def name(words: Words) -> str:
    """The program and its subcommands. Empty for what is no step of any routine."""
    words = shell.unwrapped(words, runners=())  # a project's runner is a part of the step
    if not words or words[0] in _NO_JOB or not re.fullmatch(r"[\w./~-]+", words[0]):
        return ""
    program, arguments = words[0], words[1:]
    start = " ".join(words[:2])
    if start in shell.RUNNERS and (inner := name(words[2:])):
        return f"{start} {inner}"
    if client := next((each for each in (program, start) if each in HTTP_CLIENTS), ""):
        return _request_name(client, arguments)
    if shell.is_interpreter(program):
        script = next((word for word in arguments if not word.startswith("-")), "")
        if not re.fullmatch(r"[\w./-]+", script):
            return ""
        return _script_name(f"{program} {script}", arguments[arguments.index(script) + 1 :])
    if "/" in program:
        return _script_name(program, arguments)
    phases = (word for word in arguments if word in _PHASES)
    return " ".join([program, *_subcommands(arguments), *phases])


def _script_name(script: str, arguments: Words) -> str:
    tasks = _subcommands(arguments) if _TAKES_TASKS.fullmatch(script) else ()
    return " ".join([script, *tasks])


def _operands(arguments: Words) -> Iterator[str]:
    """Without the options, and the word after each, which may be its value."""
    is_value = False
    for word in arguments:
        if not is_value and not word.startswith("-"):
            yield word
        is_value = word.startswith("-") and "=" not in word


def _subcommands(arguments: Words) -> Iterator[str]:
    for word in islice(_operands(arguments), _MOST_SUBCOMMANDS):
        if not _SUBCOMMAND.fullmatch(word):
            return
        yield word
        if word not in _GROUPS:
            return


def _request_name(client: str, arguments: Words) -> str:
    """One client serves any number of jobs, so the name has the end of the address too."""
    addresses = (word.strip("\"'").partition("?")[0] for word in arguments)
    address = next((word for word in addresses if re.fullmatch(r"[^\s=]*/\S*|graphql", word)), "")
    resource = [part for part in address.split("/") if re.fullmatch(r"[A-Za-z_.-]+", part)]
    found = f"{client} /{'/'.join(resource[-_RESOURCE_WORDS:])}"
    return found + SENDING if sends(client, arguments) else found


def is_same_step(one: str, other: str) -> bool:
    """A stored name can be shorter or longer than today's, since the history has grown."""
    shorter, longer = sorted((one, other), key=len)
    return one == other or (longer.startswith(f"{shorter} ") and shorter not in HTTP_CLIENTS)


def next_word(name: str, words: Words) -> str:
    """The first word beyond a command's name that could be a subcommand."""
    named = name.split()
    for word in _operands(words):
        is_new = word not in named and not shell.is_interpreter(word) and shell.unwrapped((word,))
        if is_new and _SUBCOMMAND.fullmatch(word):
            return word
    return ""


def too_long(by_conversation: list[set[str]]) -> dict[str, str]:
    """In `createdb shop` the second word is no subcommand, which shows in its never recurring.

    Returns the program for each such name.
    """
    support = Counter(name for names in by_conversation for name in names)
    programs = {name: name.split()[0] for name in support if _may_end_in_argument(name)}
    variety = Counter(programs.values())
    have_subcommands = {program for name, program in programs.items() if support[name] > 1}
    return {
        name: program
        for name, program in programs.items()
        if variety[program] > 1 and program not in have_subcommands
    }


def _may_end_in_argument(name: str) -> bool:
    program, _, word = name.partition(" ")
    return program not in ("git", "gh") and word.replace("-", "_").isidentifier()


def too_short(by_conversation: list[set[tuple[str, str]]]) -> set[tuple[str, str]]:
    """`glab ci list` and `glab ci trace` are two steps, which shows in their coming together.

    Given each name with its `next_word`, returns those pairs in which the word names a step.
    """
    support = Counter(pair for pairs in by_conversation for pair in pairs)
    recurring = {(name, word) for (name, word), times in support.items() if word and times > 1}
    together: Counter[tuple[str, str, str]] = Counter()
    for pairs in by_conversation:
        for name, group in groupby(sorted(pairs & recurring), lambda pair: pair[0]):
            words = [word for _, word in group]
            together.update((name, one, other) for one, other in combinations(words, 2))
    split = {name for (name, _, _), times in together.items() if times > 1}
    return {(name, word) for name, word in recurring if name in split}
