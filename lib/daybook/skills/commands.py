"""The commands that ran: their names, by which runs are counted, and whether one is a skill's."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice, takewhile

from daybook import shell
from daybook.common.text import is_cut
from daybook.hosts.verbs import is_recall
from daybook.shell import effects, error_lines, nesting
from daybook.skills.outline import Outline
from daybook.store.copies import RUN, Step

PARAMETER = r"<\w[\w .,:/|#-]{0,60}>"
# A shell would take a parameter's brackets for redirections, and split it at its spaces.
_MASK = str.maketrans("<> |#", "\0\1\2\3\4")
_UNMASK = {masked: plain for plain, masked in _MASK.items()}
_VARYING = f"\0[^\1]*\1|{re.escape(nesting.OUTPUT)}"
_SUBCOMMANDS = 2
_RESOURCE_WORDS = 2
_TEXTS_KEPT = 4096
_TAKE_MESSAGES = ("git", "gh", "glab")  # another program's quoted text may be code
_NO_STEP = frozenset("} case done esac export fi for set".split())
_REFUSED = r"(?i)(?:error: )?(?:unknown|unrecognized|invalid) |usage: "
_OPENING = 2  # lines


def _does_a_job(command: shell.Command) -> bool:
    """Any agent can read a file or filter an output. A look at a repository can be a step."""
    program, *words = nesting.arguments(command) or [""]
    if not program or program in _NO_STEP:
        return False
    line = " ".join([command.program, *words])
    return command.program in ("git", "gh") or not shell.Command(line).only_looks


def name_of(command: shell.Command) -> str:
    """Such as "gh pr view". Empty if it does no job, or if its program varies."""
    program, words = command.program, nesting.arguments(command)[1:]
    if not _does_a_job(command) or not re.fullmatch(r"[\w./~+-]+", program):
        return ""
    start = " ".join([program, *words[:1]])
    if client := next((each for each in (program, start) if each in effects.HTTP_CLIENTS), ""):
        return _request_name(client, words)
    if shell.is_interpreter(program):
        script = next((word for word in words if not word.startswith("-")), "")
        return f"{program} {script}" if re.fullmatch(r"[\w./-]+", script) else program
    plain = takewhile(re.compile(r"[a-z][a-z0-9:_-]*").fullmatch, words)
    return " ".join([program, *islice(plain, _SUBCOMMANDS)])


def _request_name(client: str, words: list[str]) -> str:
    """One client serves any number of jobs, so the name has the end of the address too."""
    addresses = (word.strip("\"'").partition("?")[0] for word in words)
    address = next((word for word in addresses if re.fullmatch(r"[^\s=]*/\S*|graphql", word)), "")
    resource = [part for part in address.split("/") if re.fullmatch(r"[A-Za-z_.-]+", part)]
    mark = ":post" if effects.sends(client, tuple(words)) else ""
    return f"{client} /{'/'.join(resource[-_RESOURCE_WORDS:])}{mark}"


def parsed(text: str) -> list[shell.Command]:
    return [] if is_cut(text) else list(nesting.every(nesting.without_documents(text)))


@lru_cache(_TEXTS_KEPT)
def names_in(text: str) -> tuple[str, ...]:
    """A bare interpreter is given its script, which differs each time."""
    names = dict.fromkeys(map(name_of, parsed(text)))
    return tuple(name for name in names if name and not shell.is_interpreter(name))


def has_failed(step: Step) -> bool:
    """After a pipe the exit code is the filter's, and an output that opens with an error tells."""
    if step.failed or "|" not in step.text:
        return step.failed
    opening = "\n".join(step.output.split("\n", _OPENING)[:_OPENING])
    if re.match(_REFUSED, opening):
        return True
    return bool(error_lines.in_output(opening)) and not shell.only_looks(step.text)


def has_worked(step: Step) -> bool:
    return step.kind == RUN and not has_failed(step)


class Pattern:
    """A simple command as a skill has it, with `<parameters>` for what varies."""

    def __init__(self, command: shell.Command) -> None:
        self.text = command.text.translate(_UNMASK).replace(nesting.OUTPUT, "$(…)")
        self.is_check = command.is_check
        self.name = name_of(command)
        words = nesting.arguments(command)
        if command.program in _TAKE_MESSAGES and "graphql" not in words:
            words = list(map(_without_example, words))
        self._words = list(map(_glob, words))
        self._wrappers = [_glob(word) for word in command.wrappers if word not in shell.KEYWORDS]
        fixed = re.sub(_VARYING, " ", " ".join(words))
        self._sure = [piece.encode() for piece in re.findall(r"[\w.-]+", fixed, re.ASCII)]

    def may_be_in(self, line: bytes) -> bool:
        """Of a transcript copy."""
        return all(word in line for word in self._sure)

    def is_run_by(self, text: str, *, or_begins: bool = False) -> bool:
        if not self.may_be_in(text.encode(errors="replace")):
            return False
        return any(self.matches(command, or_begins=or_begins) for command in parsed(text))

    def matches(self, command: shell.Command, *, or_begins: bool = False) -> bool:
        """A parameter that stands alone takes one word or several, and never an option."""
        words = list(map(_unquoted, nesting.arguments(command)))
        if not self._words[0].strip("*"):  # any program at all
            return False
        ends = {0}
        for glob in self._words:
            ends = {n + 1 for n in ends if n < len(words) and _fits(words[n], glob)}
            for n in range(len(words)) if glob == "*" else ():
                if n in ends and _fits(words[n], glob):
                    ends.add(n + 1)
        wrappers = [_unquoted(word) for word in command.wrappers if word not in shell.KEYWORDS]
        is_wrapped = all(any(_fits(word, glob) for word in wrappers) for glob in self._wrappers)
        return is_wrapped and (bool(ends) if or_begins else len(words) in ends)


def patterns_in(script: str) -> list[Pattern]:
    """Those that can stand in a transcript, which daybook's own commands never do."""
    masked = re.sub(PARAMETER, lambda found: found[0].translate(_MASK), script)
    own = (each for each in parsed(masked) if _does_a_job(each) and not is_recall(each.text))
    return list(map(Pattern, own))


def steps_in(body: str) -> list[Pattern]:
    """A skill's commands, without those that its pitfalls speak of."""
    outline = Outline(body)
    steps = (code for code in outline.code if code.is_shell and not outline.is_in_a_pitfall(code))
    return [pattern for code in steps for pattern in patterns_in(code.script)]


def _unquoted(word: str) -> str:
    return re.sub(r"""["'\\]""", "", word)


def _without_example(word: str) -> str:
    """A quoted message that has a parameter in it is only an example."""
    is_example = re.search(_VARYING, word) and " " in word
    return re.split("[\"']", word)[0] + nesting.OUTPUT if is_example else word


def _glob(word: str) -> str:
    return re.sub(_VARYING, "*", re.sub(r"[*?[]", r"[\g<0>]", _unquoted(word)))


def _fits(word: str, glob: str) -> bool:
    return fnmatchcase(word, glob) and not (glob == "*" and re.fullmatch(r"-\S+", word))
