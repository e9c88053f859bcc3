"""What the agent did in a step: each simple command, edit or call of a connected tool, by name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from daybook import shell
from daybook.common.text import is_cut
from daybook.shell import output
from daybook.skills.naming import Words, name
from daybook.store.copies import EDIT, RUN, TOOL, Step

EDITING = "edit"  # the name of any edit but a document's or a manifest's, which adds its path

_STOP_AT_CONFLICTS = ("git merge", "git rebase", "git cherry-pick")  # which is their usual course
_CONTROL = re.compile(r"(?:^|[;&|\n] *)(?:for|while|until|if|case|function) ")
_LONG_TEXT = r"""(?s)"\$\(cat <<-?\s?['"]?(\w+)['"]?\n(.*?)\n\s*\1\s*\)\""""
_SILENCER = re.compile(r"\d?>(?:&\d|/dev/null)")
_DOCUMENT = re.compile(r"(?:[\w.-]+/)?[\w.-]+\.(?:md|rst|txt|toml|json|ya?ml|cfg|xml|gradle)")
# After a pipe the exit code is the filter's, so only the output shows that a command was refused.
_REFUSED = r"(?i)(?:error: )?(?:unknown|unrecognized|invalid) |fatal: |.{0,40}command not found"
_NO_ERROR = ("Exit code", "[omitted]")


class Action(NamedTuple):
    kind: str  # RUN, EDIT or TOOL
    name: str  # such as "git push"
    words: Words  # of an edit, the path
    entry: str
    failed: bool = False
    error: str = ""


def of_step(step: Step, entry: str) -> list[Action]:
    if step.kind == RUN:
        return _commands(step, entry)
    if step.kind == EDIT and not step.failed:
        is_named = _DOCUMENT.fullmatch(step.text)
        return [
            Action(EDIT, f"{EDITING} {step.text}" if is_named else EDITING, (step.text,), entry)
        ]
    tool = step.text.partition(" ")[0]
    if step.kind == TOOL and re.fullmatch(r"mcp[\w.-]+|[\w-]+__[\w-]+", tool):
        return [Action(TOOL, tool, (tool,), entry, step.failed, _error(step))]
    return []


def _error(step: Step) -> str:
    line = output.error_line(step.output) if step.failed else ""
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
    written = shell.split_words(" | ".join(pipeline))
    words = [word for word in written if not _SILENCER.fullmatch(word)]
    if words[:2] == ["git", "-C"]:
        del words[1:3]
    if "--jq" in words:
        del words[words.index("--jq") : words.index("--jq") + 2]
    return tuple(words)


def _reads_files(command: str) -> bool:
    """A look at the repository or its server can be a step. One at a file never is."""
    return not command.startswith(("git ", "gh ")) and shell.only_looks(command)


def _only_filters(command: str) -> bool:
    return shell.only_looks(command) or bool(re.match(r"python[\d.]* -[cm] |base64 ", command))
