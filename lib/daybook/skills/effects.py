"""Whether a skill pushes, posts, deploys or deletes, so that only the user should start it.

In doubt it does: the cost of that is one command to type.
"""

import re

from daybook import shell
from daybook.skills import kinds, naming

_EDGE = r"(?:^|[ /_.:-])"
_COMMANDS = {
    "pushes": rf"(?<!stash){_EDGE}push\b|^(?:gh repo sync|git send-email)",
    "posts": (
        r"^(?:send)?mail\b|--post-(?:data|file)|\b(?:POST|PUT|PATCH)\b"
        rf"|{_EDGE}(?:post|announce|notify|send)(?:$|[ _.:-])"
    ),
    "deploys": (
        rf"{_EDGE}(?:deploy|publish|upload|ship|promote|rollout|rollback)(?![a-z])"
        r"|^(?!gh|git)\S*(?: run)?(?:[ /]|(?<!-)-)release\b|^(?:ssh|scp|rsync)\b"
    ),
    "deletes": (
        rf"{_EDGE}(?:rm|rmi|rmdir|rimraf|shred|delete|destroy|drop|dropdb|prune|purge|wipe"
        r"|flush(?:all|db)?|terminate|unpublish)(?![a-z])|DELETE\b|^helm\b.* uninstall\b"
        r"|^git (?:clean|(?:branch|tag) -[dD]|reset --hard)|^(?!git).*[ /:_]reset\b"
        r"|compose\b.* down\b.* (?:-v|--volumes)\b|^pg_restore\b.* --clean\b"
    ),
}
# Each of these works on another system, in too many ways to list. So it is asked what only reads.
_CLIENTS = {
    "posts": "gh glab jira".split(),
    "deploys": """ansible ansible-playbook argocd aws az cdk doctl eas fastlane firebase flux fly
        flyctl gcloud goreleaser gsutil helm helmfile heroku kubectl netlify nomad oc pulumi railway
        rclone sam serverless skaffold sls systemctl terraform terragrunt tofu vercel
        wrangler""".split(),
}
_READS = (
    r" (?:get|list|ls|describe|show|view|status|logs|tail|trace|watch|search|download|clone"
    r"|checkout|plan|preview|diff|synth|template|lint|validate|fmt|init|output|login)(?![\w./])"
)
_WRITES = (
    r" (?:apply|up|upgrade|install|set|put|scale|patch|create|restart|reload|stop|sync|cp|update"
    r"|deploy|delete|destroy|rm|comment|edit|merge|close)(?![\w./])"
)
# These only look like it: a test's file can have any name, and the options clear nothing of worth.
_HARMLESS = r"^(?:pytest|jest|vitest|rspec)\b.*| --rm\b|(?<=^git fetch) --prune\b"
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


def _commands(text: str) -> list[str]:
    found = re.findall(_CODE, text)
    lines = [set(line.split()) for fenced, _, _ in found for line in fenced.split("\n")]

    def only_refers(span: str) -> bool:
        """A few words of a block's command lack those that show what it does."""
        return bool(span) and any(set(span.split()) < line for line in lines)

    blocks = ("".join(each).replace("\\\n", " ") for each in found if not only_refers(each[1]))
    commands = (command for block in blocks for command in shell.parse(block))
    return [" ".join(each.words) for each in commands if not each.text.startswith("#")]


def _of_words(command: str) -> set[str]:
    program = command.partition(" ")[0]
    of_client = {effect for effect, programs in _CLIENTS.items() if program in programs}
    is_request = command.startswith(naming.HTTP_CLIENTS)
    if of_client and not is_request and _only_reads(command):
        return set()
    found = {effect for effect, pattern in _COMMANDS.items() if re.search(pattern, command)}
    return found if found or is_request else of_client


def _only_reads(command: str) -> bool:
    return bool(re.search(_READS, command)) and not re.search(_WRITES, command)


def _of_command(command: str) -> set[str]:
    bare = re.sub(_QUOTED, "X", command)
    if shell.only_looks(bare):
        return set()
    found = _of_words(re.sub(_HARMLESS, "", bare))
    if naming.name(tuple(command.split())).endswith(naming.SENDING):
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
