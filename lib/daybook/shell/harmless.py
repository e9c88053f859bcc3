"""Whether a command is known to work only on this machine, and to destroy nothing.

The ways to push or delete cannot be listed, so what is listed is the opposite.
"""

import re
import shlex

from daybook import shell
from daybook.shell import effects, nesting

_SYNTAX = frozenset("} : break case continue done esac exit false fi for return".split())
UTILITIES = frozenset(
    """base64 chmod code comm cp export mkdir mktemp mv popd pushd read sed seq set sha256sum shasum
    tee touch unset wait yq""".split()
)
_LINTERS = frozenset(
    """actionlint benchstat biome black clang-format coverage eslint flake8 gofmt gofumpt goimports
    golangci-lint govulncheck hadolint isort markdownlint mypy pre-commit prettier pylint pyright
    rubocop ruff rustfmt shellcheck staticcheck yamllint""".split()
)
_TASK_RUNNERS = shell.TASK_RUNNERS | {"bundle", "make", "pip", "pip3", "poetry", "uv"}
# What a project calls its own tasks, and a tool's own subcommands, which no project can redefine
_TASK = (
    r"(?::[\w-]+:)?(?:bench|build|check|compile|coverage|fmt|format|lint|package|tests?|typecheck"
    r"|verify)(?:[:_-][\w:-]+)?"
)
_SUBCOMMAND = (
    r"(?:add|audit|ci|clippy|get|images|inspect|install|list|lock|logs|ls|mod|nextest|outdated|ps"
    r"|show|sync|tool (?:cover|pprof|trace)|tree|update|vet|view)(?: |$)"
)
_SHIPS = r"(?i)(?<![a-z])(?:release|publish|prod)(?![a-z])"
# Each of their words is a task.
_MANY_TASKS = ("make", "mvn", "mvnw", "gradle", "gradlew", "just", "rake", "task")
_LOCAL_GIT = (
    r"git (?:add|apply|bisect|blame|branch|checkout (?:-b|[a-z-]+$)|cherry(?:-pick)?|clone|commit"
    r"|fetch|init|merge|mv|pull|range-diff|rebase|reset|restore --staged|revert|stash"
    r"|submodule (?:update|status|foreach)|switch|tag|worktree add)(?: |$)"
)
# Options with which an otherwise harmless git command loses work
_DISCARDING = (
    r"git (?:(?:checkout|switch)\b.* (?:--|\.|-[fC]|--force|--discard-changes)(?: |$)"
    r"|(?:branch|tag)\b.* (?:-\w*[dDfM]|--delete|--force)\b|reflog (?:expire|delete)"
    r"|reset\b.* --hard|restore\b.* --worktree|remote\b.* (?:remove|rm|prune)\b)"
)
# Ways to name a program in what looks like a value
_GIT_SETTING = r"\bgit (?:-C \S+ )?-c "
_VARIABLE_WITH_WORDS = r"""\w+=['"](?!-|\$\()[^'"]* .*"""
_RUNNING_SCRIPT = r"""awk .*(?:system|\| *(?:"|getline))|sed .*(?:['";\d]e |/e['"])"""


def is_known(command: shell.Command) -> bool:
    """Of the command itself. Those within it are judged on their own."""
    words = nesting.arguments(command)
    if not _has_whole_quotes(command) or _names_a_program(command):
        return False
    if not words or words[0] in _SYNTAX or command.program in UTILITIES | _LINTERS:
        return True
    line = " ".join([command.program, *words[1:]])
    if re.match(_DISCARDING, line):
        return False
    if shell.Command(line).only_looks or re.match(_LOCAL_GIT, line) or effects.only_fetches(line):
        return True
    if words[0] in ("source", "."):
        return words[-1].endswith("/activate")
    if shell.is_interpreter(command.program) and words[1:2] == ["-m"] and words[2:]:
        return words[2] == "venv" or is_known(shell.Command(" ".join(words[2:])))
    return _does_usual_tasks(command, words[1:])


def _names_a_program(command: shell.Command) -> bool:
    if command.words and any(re.fullmatch(_VARIABLE_WITH_WORDS, word) for word in command.wrappers):
        return True
    runs = re.match(_RUNNING_SCRIPT, " ".join(command.words))
    return bool(runs or re.search(_GIT_SETTING, command.text))


def _has_whole_quotes(command: shell.Command) -> bool:
    try:
        shlex.split(nesting.without_documents(command.text), comments=True)
    except ValueError:
        return False
    return True


def _does_usual_tasks(command: shell.Command, arguments: list[str]) -> bool:
    program = command.program.rpartition("/")[2]
    tasks = [word for word in arguments if not re.match(r"-|\w+=|\d+$", word)]
    if re.search(_SHIPS, " ".join([program, *tasks[:2]])):
        return False
    if program in _MANY_TASKS:
        return all(re.fullmatch(_TASK, task) for task in tasks)
    is_in_a_container = program == "docker" and not {"run", "exec"}.isdisjoint(tasks[:2])
    if program not in _TASK_RUNNERS or is_in_a_container:
        return command.is_check
    first = next((task for task in tasks if task not in ("run", "compose")), "")
    is_own = re.match(_SUBCOMMAND, " ".join(tasks).removeprefix("compose "))
    return bool(is_own or re.fullmatch(_TASK, first)) or first in _LINTERS or shell.is_check(first)
