"""Whether a skill pushes, posts, deploys or deletes, so that only the user should start it.

In doubt it does: the cost of that is one command to type.
"""

import re
from collections.abc import Iterator

from daybook import shell
from daybook.shell import effects, harmless, nesting
from daybook.skills import commands
from daybook.skills.outline import Code, Outline

UNCLEAR = "has a command that daybook cannot vouch for"
# Where a sentence or a part of one begins. "The release notes" does nothing.
_ORDER = r"(?i)(?:^(?:\d+\. )?|[.,:;] |\b(?:and|then) )(?:force[- ])?"
_TOOL = r"\bmcp_[\w-]+|(?<=tool `)\w+_\w+|\b[a-z]+_\w+(?=` tool)"
_READING_TOOL = r"(?:^|^mcp\S*_|__)(?:get|list|search|read|find|fetch|query)(?![a-z])"


def of(body: str, description: str = "") -> list[str]:
    """Such as ["pushes", "posts"], from a skill's commands, tools and steps in words."""
    outline = Outline(body)
    own = (code for code in outline.code if not outline.only_refers(code))
    found = {effect for code in own for effect in _of_code(code)}
    for text in (description, *outline.prose):
        found.update(_of_prose(text))
    if not all(re.search(_READING_TOOL, tool) for tool in re.findall(_TOOL, body)):
        found.add("posts")
    named = [effect for effect in effects.VERBS if effect in found]
    return named or sorted(found)


def _of_code(code: Code) -> Iterator[str]:
    if code.is_other_program:
        yield UNCLEAR
    if not code.is_shell or code.has_prompts:
        for line in code.text.split("\n"):
            yield from effects.of_command(effects.named_in(f"`{line}`" if code.is_inline else line))
    if not code.is_shell:
        return
    script = re.sub(commands.PARAMETER, "X", code.script)
    for command in nesting.every(script):
        yield from _of_command(command)


def _of_command(command: shell.Command) -> set[str]:
    found = effects.of_command(" ".join(command.words))
    return found if found or harmless.is_known(command) else {UNCLEAR}


def _of_prose(text: str) -> Iterator[str]:
    for command in effects.in_prose(text):
        yield from effects.of_command(command)
    for effect, verbs in effects.VERBS.items():
        if re.search(rf"{_ORDER}(?:{verbs})(?:e?s)?\b(?! notes)", text):
            yield effect


def listed(effects: list[str]) -> str:
    *first, last = effects
    return f"{', '.join(first)} and {last}" if first else last
