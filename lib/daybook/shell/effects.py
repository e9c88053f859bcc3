"""Whether a command pushes, posts, deploys or deletes. In doubt it does."""

import re
from collections.abc import Iterator

from daybook import shell
from daybook.shell import nesting

HTTP_CLIENTS = ("curl", "gh api", "glab api")
CODE = r"(?ms)^ *(?:```+|~~~+)[^\n]*\n(.*?)^ *(?:```|~~~)|`([^`\n]+)`|^    +([a-z.][^\n`]+)$"
# As people say them
VERBS = {
    "pushes": "push",
    "posts": "post|reply to|send|comment on|(?:open|merge) (?:a|the) (?:pull request|pr)",
    "deploys": "deploy|publish|release|roll out|upload",
    "deletes": "delete|drop|wipe|purge",
}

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
        r"|(?i:flush(?:all|db)?)|terminate|unpublish)(?![a-z])|DELETE\b|^helm\b.* uninstall\b"
        r"|^git (?:clean|(?:branch|tag) -[dD]|reset --hard|stash clear)|^(?!git).*[ /:_]reset\b"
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
_HARMLESS = r"^(?:pytest|jest|vitest|rspec|(?:go|cargo) test)\b.*| --rm\b|(?<=^git fetch) --prune\b"
_SENDING_WORDS = (
    r"-[sSfLkv]*[FdT].*|--(?:data|form|upload-file|(?:raw-)?field|input).*"
    r"|(?i:(?:-\w*X|--\w+=)?['\"]?(?:POST|PATCH|PUT|DELETE)['\"]?)"
)
_SQL = r"(?i)\b(?:drop (?:table|database|schema)|delete from|truncate table)\b|['\"]truncate "
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'[^']*+'|<[\w-]+>"""
# In prose, these begin a command.
_PROGRAMS = frozenset(
    "git curl wget rm rmdir shred dropdb ssh scp rsync twine find redis-cli".split()
)
_SCRIPT = r"^(?:\.|bin|scripts?)/\S|\.sh$"
_WORDS_OF_A_COMMAND = 3  # there: the program and two more, and then any options
_FURTHEST_OPTION = 20  # words


def sends(client: str, arguments: tuple[str, ...]) -> bool:
    """Of a request by one of the `HTTP_CLIENTS`."""
    if "graphql" in arguments:
        is_unseen = any(re.match(r"""--input|query=['"]?[@$X]""", word) for word in arguments)
        return is_unseen or any("mutation" in word for word in arguments)
    has_body = ("--json" if client == "curl" else "-f") in arguments
    is_sending = any(re.fullmatch(_SENDING_WORDS, word) for word in arguments)
    return "GET" not in arguments and (has_body or is_sending)


def _of_words(command: str) -> set[str]:
    program = command.partition(" ")[0]
    of_client = {effect for effect, programs in _CLIENTS.items() if program in programs}
    is_request = command.startswith(HTTP_CLIENTS)
    if of_client and not is_request and _only_reads(command):
        return set()
    found = {effect for effect, pattern in _COMMANDS.items() if re.search(pattern, command)}
    return found if found or is_request else of_client


def _only_reads(command: str) -> bool:
    return bool(re.search(_READS, command)) and not re.search(_WRITES, command)


def only_fetches(command: str) -> bool:
    """Whether it is a client of another system, and is known to read."""
    if command.startswith(HTTP_CLIENTS):
        return not of_command(command)
    program = command.partition(" ")[0]
    return any(program in programs for programs in _CLIENTS.values()) and _only_reads(command)


def of_command(command: str) -> set[str]:
    """Of a simple command without its wrappers."""
    bare = re.sub(_QUOTED, "X", command)
    if shell.only_looks(bare):
        return set()
    found = _of_words(re.sub(_HARMLESS, "", bare))
    client = next((each for each in HTTP_CLIENTS if command.startswith(f"{each} ")), "")
    if client and sends(client, tuple(command.split()[1:])):
        found.add("posts")
    if re.search(_SQL, command):
        found.add("deletes")
    return found


def named_in(sentence: str) -> str:
    """The first command with an effect that a sentence names, as code or in plain words."""
    spans = (span for span in re.finditer(CODE, sentence) if not _is_a_name(span[0].strip("`")))
    scripts = ("".join(span.groups("")).replace("\\\n", " ") for span in spans)
    in_code = (" ".join(each.words) for script in scripts for each in nesting.every(script))
    found = next(filter(of_command, [*in_code, *in_prose(re.sub(CODE, " ", sentence))]), "")
    return found or "".join(re.findall(_SQL, sentence)[:1])


def _is_a_name(code: str) -> bool:
    """Such as `push.go`, `pre-push` or `POST /orders`. One word is a command only as a script."""
    return not re.search(_SCRIPT, code) and bool(re.fullmatch(r"(?:[A-Z]+ /)?\S*", code))


def in_prose(sentence: str) -> Iterator[str]:
    """What may be commands, in a text without code spans."""
    for clause in re.split(r"(?<! )[,;:.!?](?: |$)|[^\x00-\x7f]", sentence.replace("**", "")):
        words = tuple(word.strip("'\"()*_") for word in clause.split())
        for start, word in enumerate(words):
            is_client = any(word in programs for programs in _CLIENTS.values())
            if word in _PROGRAMS or word in shell.TASK_RUNNERS or is_client or not _is_a_name(word):
                own = shell.Command(" ".join(words[start : start + _FURTHEST_OPTION])).words
                options = (each for each in own[_WORDS_OF_A_COMMAND:] if re.match("-|rm$", each))
                command = " ".join([*own[:_WORDS_OF_A_COMMAND], *options])
                if not is_client or re.search(f"{_WRITES}| -", command):  # else it names the tool
                    yield command
