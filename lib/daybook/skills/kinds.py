"""What kind of step a name stands for: whether any agent would find it unaided."""

import re
from functools import lru_cache

from daybook import shell
from daybook.skills.actions import EDITING
from daybook.skills.naming import SENDING

_HOUSEKEEPING = (
    r"(?:mkdir|rm|cp|mv|touch|chmod|ln|kill|pkill)(?: |$)|(?:git|edit)$"
    r"|git (?:init|add|commit|push|pull|fetch|checkout|switch|restore|reset|stash|branch|mv|rm)\b"
)
_CHECK = (
    r"(?:^|[ /_.:-])(?:tests?|spec|lint|fmt|format|build|compile|vet|check|typecheck|clippy"
    r"|pytest|unittest|jest|vitest|rspec|tsc|mypy|ruff|black|eslint|prettier|gofmt|flake8"
    r"|staticcheck|rubocop|pre-commit)(?:$|[ /_.:-])"
)
_COMMON_TOOLS = (
    r"(?:git|go|cargo|pip3?|edit)\b|gh (?!api)|(?:npm|pnpm|yarn|bun|uv|poetry|bundle|mise|brew)"
    r"(?: (?:i|ci|install|add|remove|sync|update|exec|run|pip))?$"
)
_READING_TOOL = r"(?:^mcp\S*_|__)(?:get|list|search|read|find|fetch|query|resolve)(?![a-z])"
_USUAL_OPTIONS = frozenset(
    """--all --amend --assignee --base --body --body-file --cached --comments --continue --detach
    --draft --field --file --force --format --head --header --help --json --label --limit --list
    --message --method --name --name-only --no-edit --oneline --out --output --per-page --quiet
    --rebase --recursive --repo --request --rm --set --set-upstream --short --silent --staged --stat
    --state --title --verbose --version --yes""".split()
)
_NAMES_KEPT = 4096


@lru_cache(_NAMES_KEPT)
def is_housekeeping(name: str) -> bool:
    return bool(re.match(_HOUSEKEEPING, name))


@lru_cache(_NAMES_KEPT)
def verifies(name: str) -> bool:
    """It tests, lints, formats or builds. A container's image is built to be shipped."""
    return not name.startswith((EDITING, "docker")) and bool(re.search(_CHECK, name))


@lru_cache(_NAMES_KEPT)
def only_looks(name: str) -> bool:
    if re.search(_READING_TOOL, name):
        return True
    return name != "git tag" and shell.only_looks(name)


def fetches(name: str) -> bool:
    return " /" in name and not name.endswith(SENDING)


def is_edit(name: str) -> bool:
    return name.partition(" ")[0] == EDITING


@lru_cache(_NAMES_KEPT)
def is_particular(name: str) -> bool:
    """A script, a task, an endpoint or a tool that an agent has to be told of, or to look for."""
    is_plain = is_housekeeping(name) or verifies(name) or only_looks(name)
    return not is_plain and not re.match(_COMMON_TOOLS, name)


def is_unusual(word: str) -> bool:
    """A variable that is set for one command, or a long option that is not an everyday one."""
    if word.startswith("--"):
        return word[2:3].isalpha() and word.partition("=")[0] not in _USUAL_OPTIONS
    return bool(re.match(r"[A-Z][A-Z0-9_]+=", word))
