"""Telling the shell commands that matter from those that only look around."""

import re

_LOOKING = frozenset(
    """[ [[ ag awk basename cat cd column command cut date df diff dirname du echo env fd file find grep
    head hexdump jq less ls lsof more nl od pgrep printenv printf ps pwd readlink realpath rg sleep sort
    stat tail test tr tree true type uname uniq wc which whoami xxd yes""".split()
)
# Patterns are compiled at their first use, which most hooks never reach.
_LOOKING_VERBS = (
    r"git (?:-[Cc] \S+ |--no-pager )*(?:status|diff|log|show|blame|grep|ls-|rev-|cat-file|merge-base|reflog|shortlog"
    r"|describe|for-each-ref|check-ignore|config (?:--get|--list|-l)|(?:stash|worktree) (?:list|show)"
    r"|(?:branch|remote|tag)(?:$| -[alrv]+\b| --(?:show|list|contains|sort)| get-url))"
    r"|gh \w+ (?:view|list|diff|status|checks)|sed -n|go (?:doc|list|env|version)|xargs (?:-\S+ )*(?:grep|cat|ls|wc)"
    r"|\S+ (?:--version|--help|-h)$"
)
_TOKEN = r"""(?s)'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|\$\(|[()]|&&|\|\||[;|\n]"""
_OURS = (
    r"""daybook(?:(?:\.cmd)?['"]? +(?:--project[ =](?:"[^"]*"|'[^']*'|\S+) +)?|\S{0,80}[/\\]scripts[/\\])"""
    r"(?:search|expand|transcript|wake.up|remember|forget|notes|skills|compact)\b"
    r"|\.memsearch[/\\]|skills[/\\][^/\\\s]+[/\\]SKILL\.md|skills[/\\]memory-recall[/\\]|^memory_(?:search|get|transcript)\b"
)


def split(command: str, at: tuple[str, ...] = ("&&", "||", ";", "\n")) -> list[str]:
    """The parts of a compound command. Quotes, brackets and a here-document stay in one piece."""
    parts, start, depth = [], 0, 0
    for token in re.finditer(_TOKEN, command):
        if token[0] in ("(", "$(", ")"):
            depth = max(depth + (-1 if token[0] == ")" else 1), 0)
        elif not depth and token[0] in at:
            if token[0] == "\n" and re.search(
                r"<<-?\s?['\"]?\w+['\"]?[^\n]*$", command[start : token.start()]
            ):
                break
            parts.append(command[start : token.start()])
            start = token.end()
    return [part.strip() for part in [*parts, command[start:]] if part.strip()]


def only_looks(command: str) -> bool:
    for part in split(command, ("&&", "||", ";", "\n", "|")):
        writes = re.search(r"(?<![\d&=-])>(?!&|\s?/dev/null)", re.sub(_TOKEN, "", part))
        if not part.startswith("#") and (
            writes or not (part.split()[0] in _LOOKING or re.match(_LOOKING_VERBS, part))
        ):
            return False
    return True


def is_recall(text: str) -> bool:
    """Whether a command or tool call fetches memories or a skill's body, which must not be captured again."""
    return bool(re.search(_OURS, text))
