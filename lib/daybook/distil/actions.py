"""What the agent did in a step: each simple command, edit or call of a connected tool, by name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from daybook.capture import outcomes, shell
from daybook.common.text import is_cut
from daybook.store.copies import EDIT, RUN, TOOL, Step

Words = tuple[str, ...]

EDITING = "edit"  # the name of any edit but a document's or a manifest's, which adds its path
SENDING = ":post"  # ends the name of a request that sends, which is another step than fetching

# Words after which the next one still names the job, as in `npm run build` and `gh pr create`.
_GROUPS = frozenset(
    "run exec compose pr mr issue release mod stash worktree rollout workspace image s3 db repo"
    " workflow tool".split()
)
_MOST_SUBCOMMANDS = 3
_PHASES = ("--continue", "--abort")  # each is another step than the command that began it
_STOP_AT_CONFLICTS = ("git merge", "git rebase", "git cherry-pick")  # which is their usual course
_WRAPPER = re.compile(r"sudo|time|env|timeout|npx|\d+[smh]?|\w+=[^$]*")
_NO_JOB = ("echo", "cat", "printf", "export", "set", "source", "sed")
_HTTP_CLIENTS = ("curl", "gh api", "glab api")
_SENDING_WORDS = re.compile(r"-F|-d|--data.*|--(?:raw-)?field|--input|(?:-X)?(?:POST|PATCH|PUT)")
_RESOURCE_WORDS = 2
_INTERPRETER = re.compile(r"(?:python[\d.]*|node|bash|sh|ruby|perl|php|deno)$")
_CONTROL = re.compile(r"(?:^|[;&|\n] *)(?:for|while|until|if|case|function) ")
_WORD = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\S)++""", re.DOTALL)
_LONG_TEXT = r"""(?s)"\$\(cat <<-?\s?['"]?(\w+)['"]?\n(.*?)\n\s*\1\s*\)\""""
_SILENCER = re.compile(r"\d?>(?:&\d|/dev/null)")
_DOCUMENT = re.compile(r"(?:[\w.-]+/)?[\w.-]+\.(?:md|rst|txt|toml|json|ya?ml|cfg|xml|gradle)")
# After a pipe the exit code is the filter's, so only the output shows that a command was refused.
_REFUSED = r"(?i)(?:error: )?(?:unknown|unrecognized|invalid) |fatal: |.{0,40}command not found"
_NO_ERROR = ("Exit code", "[omitted]")


class Action(NamedTuple):
    kind: str  # RUN, EDIT or TOOL
    name: str  # such as "git push"
    words: Words
    entry: str
    failed: bool = False
    error: str = ""


def of_step(step: Step, entry: str) -> list[Action]:
    if step.kind == RUN:
        return _commands(step, entry)
    if step.kind == EDIT and not step.failed:
        is_named = _DOCUMENT.fullmatch(step.text)
        return [Action(EDIT, f"{EDITING} {step.text}" if is_named else EDITING, (), entry)]
    tool = step.text.partition(" ")[0]
    if step.kind == TOOL and re.fullmatch(r"mcp[\w.-]+|[\w-]+__[\w-]+", tool):
        return [Action(TOOL, tool, (tool,), entry, step.failed, _error(step))]
    return []


def _error(step: Step) -> str:
    line = outcomes.error_line(step.output) if step.failed else ""
    return "" if line.startswith(_NO_ERROR) else line


def _commands(step: Step, entry: str) -> list[Action]:
    found = [Action(RUN, name(words), words, entry) for words in simple_commands(step.text)]
    if len(found) == 1 and "|" in step.text and re.match(_REFUSED, step.output):
        return [found[0]._replace(failed=True, error=step.output.partition("\n")[0])]
    if not found or not step.failed:
        return found
    last = found[-1]  # it is not told which part failed, and this is the likeliest
    if last.name.startswith(_STOP_AT_CONFLICTS) and "fatal:" not in step.output:
        return found
    return [last._replace(failed=True, error=_error(step))]


def simple_commands(line: str) -> Iterator[Words]:
    """Inside a loop or beside `||`, the success of the whole says nothing about a part."""
    line = line.replace("\\\n", " ")
    if "$(cat <<" in line:
        line = re.sub(_LONG_TEXT, _first_line, line)
    if _CONTROL.search(line.partition("<<")[0]) or is_cut(line):
        return
    for part in shell.split(line, ("&&", ";", "\n")):
        has_fallback = "||" in part and len(shell.split(part, ("||",))) != 1
        if not has_fallback and name(words := _essential_words(part)):
            yield words


def _first_line(text: re.Match[str]) -> str:
    """Its own quotes would end the text early, and the rest would pass for commands."""
    line = text[2].partition("\n")[0].replace('"', "'").replace("\\", "")
    return f'"{line}"'


def _essential_words(command: str) -> Words:
    """Without what only trims the output or picks the repository."""
    pipeline = shell.split(command, ("|",))
    if not pipeline or _reads_files(pipeline[0]):
        return ()
    while pipeline[1:] and _only_filters(pipeline[-1]):
        pipeline.pop()
    words = [word for word in _split(" | ".join(pipeline)) if not _SILENCER.fullmatch(word)]
    if words[:2] == ["git", "-C"]:
        del words[1:3]
    if "--jq" in words:
        del words[words.index("--jq") : words.index("--jq") + 2]
    return tuple(words)


def _split(command: str) -> list[str]:
    """A here-document is one word."""
    words: list[str] = []
    for word in _WORD.finditer(command):
        if word[0].startswith("<<"):
            return [*words, command[word.start() :]]
        words.append(word[0])
    return words


def _reads_files(command: str) -> bool:
    """A look at the repository or its server can be a step. One at a file never is."""
    return not command.startswith(("git ", "gh ")) and shell.only_looks(command)


def _only_filters(command: str) -> bool:
    return shell.only_looks(command) or bool(re.match(r"python[\d.]* -[cm] |base64 ", command))


def name(words: Words) -> str:
    """The program and its subcommands. Empty for what is no step of any routine."""
    while words and _WRAPPER.fullmatch(words[0]):
        words = words[1:]
    if not words or words[0] in _NO_JOB or not re.fullmatch(r"[\w./~-]+", words[0]):
        return ""
    program, *arguments = words
    if _INTERPRETER.match(program):
        return _script_name(program, arguments)
    if "/" in program:  # a script's words are its arguments
        return program
    found = _with_subcommands(program, arguments)
    if found in _HTTP_CLIENTS:
        return _request_name(found, arguments)
    return " ".join([found, *(word for word in arguments if word in _PHASES)])


def _script_name(interpreter: str, arguments: list[str]) -> str:
    script = next((word for word in arguments if not word.startswith("-")), "")
    return f"{interpreter} {script}" if re.fullmatch(r"[\w./-]+", script) else ""


def _with_subcommands(program: str, arguments: list[str]) -> str:
    found = [program]
    for word in arguments[:_MOST_SUBCOMMANDS]:
        if not re.fullmatch(r"[a-z][a-z0-9:_-]*", word):
            break
        found.append(word)
        if word not in _GROUPS:
            break
    return " ".join(found)


def _request_name(client: str, arguments: list[str]) -> str:
    """One client serves any number of jobs, so the name has the end of the address too."""
    addresses = (word.strip("\"'").partition("?")[0] for word in arguments)
    address = next((word for word in addresses if re.fullmatch(r"[^\s=]*/\S*|graphql", word)), "")
    resource = [part for part in address.split("/") if re.fullmatch(r"[A-Za-z_.-]+", part)]
    found = f"{client} /{'/'.join(resource[-_RESOURCE_WORDS:])}"
    return found + SENDING if _sends(client, arguments) else found


def _sends(client: str, arguments: list[str]) -> bool:
    if "graphql" in arguments:
        return any("mutation" in word for word in arguments)
    has_field = "-f" in arguments and client != "curl"
    return "GET" not in arguments and (has_field or any(map(_SENDING_WORDS.fullmatch, arguments)))
