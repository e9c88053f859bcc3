"""Telling the shell commands that matter from those that only look around.

Patterns are compiled at their first use, which most hooks never reach.
"""

import re

EVERY_SEPARATOR = ("&&", "||", ";", "\n", "|")
_LOOKING = frozenset(
    """[ [[ ag awk basename cat cd column command cut date df diff dirname du echo env fd file find
    grep head hexdump jq less ls lsof more nl od pgrep printenv printf ps pwd readlink realpath rg
    sleep sort stat tail test tr tree true type uname uniq wc which whoami xxd yes""".split()
)
_GIT_LOOKING = (
    "status|diff|log|show|blame|grep|ls-|rev-|cat-file|merge-base|reflog|shortlog|describe",
    "for-each-ref|check-ignore|config (?:--get|--list|-l)|(?:stash|worktree) (?:list|show)",
    r"(?:branch|remote|tag)(?:$| -[alrv]+\b| --(?:show|list|contains|sort)| get-url)",
)
_LOOKING_VERBS = (
    rf"git (?:-[Cc] \S+ |--no-pager )*(?:{'|'.join(_GIT_LOOKING)})",
    r"gh \w+ (?:view|list|diff|status|checks)",
    r"sed -n",
    r"go (?:doc|list|env|version)",
    r"xargs (?:-\S+ )*(?:grep|cat|ls|wc)",
    r"\S+ (?:--version|--help|-h)$",
)
_TOKEN = r"""(?s)'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|\$\(|[()]|&&|\|\||[;|\n]"""
_HERE_DOCUMENT = r"""<<-?\s?['"]?\w+['"]?[^\n]*$"""
_REDIRECTION = r"(?<![\d&=-])>(?!&|\s?/dev/null)"

_OUR_PROGRAM = r"""daybook(?:\.cmd)?['"]? +(?:--project[ =](?:"[^"]*"|'[^']*'|\S+) +)?"""
_OUR_SCRIPTS = r"daybook\S{0,80}[/\\]scripts[/\\]"
_OUR_VERBS = (
    "search|expand|transcript|resume|log|why|wake.up|remember|forget|redact|notes|skills|compact"
    "|share|elsewhere"
)
_RECALLING = (
    rf"(?:{_OUR_PROGRAM}|{_OUR_SCRIPTS})(?:{_OUR_VERBS})\b",
    r"\.memsearch[/\\]|daybook(?:[/\\]\S+)?[/\\](?:store|backups)[/\\](?!\w+\.py)|\(daybook path\b",
    r"skills[/\\][^/\\\s]+[/\\]SKILL\.md",
    r"skills[/\\]memory-recall[/\\]",
    r"^memory_(?:search|get|transcript|resume|log|why)\b",
)
_RECALLING_CUES = ("daybook", "memsearch", "skills", "memory_")


def split(command: str, at: tuple[str, ...] = ("&&", "||", ";", "\n")) -> list[str]:
    """The parts of a compound command. Quotes, brackets and a here-document stay in one piece."""
    parts = []
    start = depth = 0
    for token in re.finditer(_TOKEN, command):
        if token[0] in ("(", "$("):
            depth += 1
        elif token[0] == ")":
            depth = max(depth - 1, 0)
        elif not depth and token[0] in at:
            part = command[start : token.start()]
            if token[0] == "\n" and re.search(_HERE_DOCUMENT, part):
                break
            parts.append(part)
            start = token.end()
    parts.append(command[start:])
    return [part.strip() for part in parts if part.strip()]


def only_looks(command: str) -> bool:
    return all(map(_only_looks, split(command, EVERY_SEPARATOR)))


def _only_looks(part: str) -> bool:
    if part.startswith("#"):
        return True
    if ">" in part and re.search(_REDIRECTION, re.sub(_TOKEN, "", part)):
        return False
    return part.split()[0] in _LOOKING or bool(re.match("|".join(_LOOKING_VERBS), part))


def is_recall(text: str) -> bool:
    """Whether a call fetches memories or a skill's body, which must not be captured again."""
    if not any(cue in text for cue in _RECALLING_CUES):
        return False
    return bool(re.search("|".join(_RECALLING), text))
