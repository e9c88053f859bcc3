"""The simple commands that succeeded in a turn, and what each might be called."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from daybook.capture import shell
from daybook.common.text import is_cut
from daybook.store import copies
from daybook.store.copies import Copy

SENDING = ":post"  # ends the name of a request that sends, which is another step than fetching

# Words after which the next one still names the job, as in `npm run build` and `gh pr create`.
_GROUPS = frozenset(
    "run exec compose pr issue release mod stash worktree rollout workspace image s3 db"
    " tool".split()
)
_MOST_SUBCOMMANDS = 3
_WRAPPERS = ("sudo", "time")
_NO_JOB = ("echo", "cat", "printf", "export")
_HTTP_CLIENTS = ("curl", "gh api")
_SENDING_WORDS = frozenset({"-f", "-F", "-d", "--data", "POST", "PATCH"})
_INTERPRETER = re.compile(r"(?:python[\d.]*|node|bash|sh|ruby|perl|php|deno)$")
_CONTROL = re.compile(r"(?:^|[;&|\n] *)(?:for|while|until|if|case|function) ")
_WORD = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\S)++""", re.DOTALL)
_SILENCER = re.compile(r"\d?>(?:&\d|/dev/null)")


class Run(NamedTuple):
    """One simple command that succeeded."""

    words: tuple[str, ...]
    entry: str


def succeeded(turn: Copy) -> Iterator[str]:
    """Each command line that worked. A turn that the user took back shows nothing."""
    if turn.rewound:
        return
    for step in turn.steps:
        if step.kind == copies.RUN and not step.failed:
            yield step.text.replace("\\\n", " ")


def of_turn(turn: Copy) -> Iterator[Run]:
    """Inside a loop or beside `||`, the success of the whole says nothing about a part."""
    for line in succeeded(turn):
        if _CONTROL.search(line) or is_cut(line):
            continue
        for part in shell.split(line, ("&&", ";", "\n")):
            words = _essential_words(part)
            has_fallback = len(shell.split(part, ("||",))) != 1
            if not has_fallback and names(words):
                yield Run(words, turn.id)


def _essential_words(command: str) -> tuple[str, ...]:
    """Without what only trims the output or picks the repository."""
    pipeline = shell.split(command, ("|",))
    while pipeline and shell.only_looks(pipeline[-1]):
        pipeline.pop()
    words = [word for word in _WORD.findall(" | ".join(pipeline)) if not _SILENCER.fullmatch(word)]
    if words[:2] == ["git", "-C"]:
        del words[1:3]
    return tuple(words)


def names(words: tuple[str, ...]) -> list[str]:
    """What a command might be called, from its program alone to its program and subcommands."""
    while words and (words[0] in _WRAPPERS or re.fullmatch(r"\w+=[^$]*", words[0])):
        words = words[1:]
    if not words or words[0] in _NO_JOB or not re.fullmatch(r"[\w./~-]+", words[0]):
        return []
    program, *arguments = words
    if _INTERPRETER.match(program):
        return _script_names(program, arguments)
    if "/" in program:  # a script's words are its arguments
        return [program]
    found = _subcommand_names(program, arguments)
    if found[-1] in _HTTP_CLIENTS and _SENDING_WORDS.intersection(words):
        found[-1] += SENDING
    return found


def _script_names(interpreter: str, arguments: list[str]) -> list[str]:
    script = next((word for word in arguments if not word.startswith("-")), "")
    if re.fullmatch(r"[\w./-]+", script):
        return [f"{interpreter} {script}"]
    return []


def _subcommand_names(program: str, arguments: list[str]) -> list[str]:
    found = [program]
    for word in arguments[:_MOST_SUBCOMMANDS]:
        if not re.fullmatch(r"[a-z][a-z0-9:_-]*", word):
            break
        found.append(f"{found[-1]} {word}")
        if word not in _GROUPS:
            break
    return found
