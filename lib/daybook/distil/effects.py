"""Whether a skill pushes, posts, deploys or deletes, so that only the user should start it.

In doubt it does: the cost of that is one command to type.
"""

import re

from daybook.capture import shell
from daybook.distil import actions, kinds

_EDGE = r"(?:^|[ /_.:-])"
_COMMANDS = {
    "pushes": rf"(?<!stash){_EDGE}push\b|^(?:gh repo sync|git send-email)",
    "posts": (
        r"^(?:gh|glab) \w+ (?:create|comment|note|edit|update|review|merge|close|ready|run)\b"
        r"|^(?:send)?mail\b|--post-(?:data|file)|\b(?:POST|PUT|PATCH)\b"
        rf"|{_EDGE}(?:post|announce|notify|send)(?:$|[ _.:-])"
    ),
    "deploys": (
        rf"{_EDGE}(?:deploy|publish|upload|ship|promote|rollout|rollback)(?![a-z])"
        r"|^(?!gh|git)\S*(?: run)?[ /]release\b|^(?:ssh|scp|rsync|ansible-playbook|vercel)\b"
        r"|^(?:kubectl|helm|terraform|tofu|pulumi|systemctl|aws|gcloud|az|fly|heroku)\b.*"
        r" (?:apply|up|upgrade|install|set|scale|patch|create|restart|reload|stop|sync|cp|update)\b"
    ),
    "deletes": (
        rf"{_EDGE}(?:rm|rmi|rmdir|delete|destroy|drop|dropdb|prune|purge|wipe|flushall)(?![a-z])"
        r"|DELETE\b|^git (?:clean|(?:branch|tag) -[dD]|reset --hard)|^(?!git).*[ /:_]reset\b"
    ),
}
_VERBS = {
    "pushes": "push",
    "posts": "post|reply to|send",
    "deploys": "deploy|publish|release|roll out",
    "deletes": "delete|drop|wipe|purge",
}
# Where a description, a step or a part of one begins. "The release notes" does nothing.
_ORDER = r"(?im)(?:^description: ['\"]?|^ *(?:\d+\.|[-*]|#+) +(?:\d+\. )?\**|\b(?:and|then) )"
_SQL = r"(?i)\b(?:drop (?:table|database|schema)|delete from|truncate table)\b"
_CODE = r"(?ms)^ *(?:```+|~~~+)[^\n]*\n(.*?)^ *(?:```|~~~)|`([^`\n]+)`|^    +([a-z.][^\n`]+)$"
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'[^']*+'|<[\w-]+>"""
_TOOL = r"\bmcp_[\w-]+|(?<=the tool `)[\w.-]+"
_BEFORE_COMMAND = r"^(?:(?:\$|do|then|sudo|env|time|npx|xargs|\w+=\S*) )+"


def _commands(text: str) -> list[str]:
    blocks = ("".join(found).replace("\\\n", " ") for found in re.findall(_CODE, text))
    parts = (part for block in blocks for part in shell.split(block, shell.EVERY_SEPARATOR))
    return [re.sub(_BEFORE_COMMAND, "", part) for part in parts if not part.startswith("#")]


def _of_command(command: str) -> set[str]:
    bare = re.sub(_QUOTED, "X", command)
    if shell.only_looks(bare) and " -delete" not in bare:
        return set()
    found = {effect for effect, pattern in _COMMANDS.items() if re.search(pattern, bare)}
    if actions.name(tuple(command.split())).endswith(actions.SENDING):
        found.add("posts")
    if re.search(_SQL, command):
        found.add("deletes")
    return found


def of(text: str) -> list[str]:
    """Such as ["pushes", "posts"], from a skill's commands, tools and steps in words."""
    found = {effect for command in _commands(text) for effect in _of_command(command)}
    if not all(map(kinds.only_looks, re.findall(_TOOL, text))):
        found.add("posts")
    prose = re.sub(_CODE, "", text)
    for effect, verbs in _VERBS.items():
        if re.search(rf"{_ORDER}(?:{verbs})(?:e?s)?\b(?! notes)", prose):
            found.add(effect)
    return [effect for effect in _COMMANDS if effect in found]


def listed(effects: list[str]) -> str:
    *first, last = effects
    return f"{', '.join(first)} and {last}" if first else last
