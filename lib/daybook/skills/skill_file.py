"""SKILL.md, by the Agent Skills rules.

The YAML packages are imported late, because listing candidates does without them.
"""

import re

from daybook import shell
from daybook.common import limits
from daybook.common.text import one_line, plain
from daybook.errors import UsageError
from daybook.redaction import redact
from daybook.skills import effects

USER_ONLY = "disable-model-invocation"  # the one key here that only some hosts know

_KEYS = {"name", "description", "license", "allowed-tools", "metadata", "compatibility", USER_ONLY}
_SHELL_BLOCK = r"(?ms)^ *```(?:sh|bash|shell|zsh|console)? *\n(.*?)^ *```"
_COMMAND_IN_LIST = r"(?m)^ *(?:\d+\.|[-*]) [^`\n]*`((?:\./|[a-z][\w-]* )[^`\n]+)`"
_PARAMETER = r"<\w[\w -]*>"
_VARYING = rf"""(?<=[ =])(?:"[^"]*{_PARAMETER}[^"]*"|'[^']*{_PARAMETER}[^']*')|{_PARAMETER}"""
_FRONT_MATTER = r"(?s)\A\s*---[ \t]*\n.*?\n(?=---)"
_NAME_LENGTH = 64
_DESCRIPTION_LENGTH = 1024
_MOST_LINES = 500
_ERROR_LENGTH = 120
_YAML_WIDTH = 2000  # keeps a description on one line


def check_name(name: str) -> str:
    if len(name) > _NAME_LENGTH or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        rule = f"Use up to {_NAME_LENGTH} of a-z, 0-9 and single hyphens, as in deploy-staging"
        raise UsageError(f"{name!r} is not a skill name. {rule}")
    return name


def _parse(name: str, text: str) -> tuple[dict[str, object], str]:
    import frontmatter
    import yaml

    try:
        fields, body = frontmatter.parse(text)
    except yaml.YAMLError as error:
        cause = one_line(str(error), _ERROR_LENGTH)
        raise UsageError(f"the front matter of {name} is not valid YAML: {cause}") from None
    return fields, body


def _is_description(value: object) -> bool:
    if not isinstance(value, str) or re.search("[<>]", value):
        return False
    return 0 < len(value) <= _DESCRIPTION_LENGTH


def validate(name: str, text: str) -> None:
    if len(text) > limits.SKILL or text.count("\n") > _MOST_LINES:
        size = f"{_MOST_LINES} lines or {limits.SKILL:,} characters"
        raise UsageError(f"the skill is over {size}. Keep only the steps")
    fields, body = _parse(name, text)
    if fields.get("name") != check_name(name) or fields.keys() - _KEYS:
        keys = ", ".join(sorted(_KEYS))
        raise UsageError(f"the front matter must have `name: {name}`, and no keys but {keys}")
    if not _is_description(fields.get("description")):
        rule = f"1 to {_DESCRIPTION_LENGTH:,} characters, and no angle brackets"
        raise UsageError(f"a skill's description must have {rule}")
    if not body.strip():
        raise UsageError("the skill's body is empty. Give its steps")


def description_of(name: str, text: str) -> str:
    """The description in a valid skill."""
    fields, _ = _parse(name, text)
    return str(fields["description"])


def clean_description(description: str) -> str:
    return " ".join(redact(plain(description)).split())


def body_of(text: str) -> str:
    """The steps, whether they were given alone or as a whole SKILL.md."""
    import frontmatter

    if frontmatter.checks(text) and re.match(r"---\s*\n(?:name|description):", text):
        return text.split("\n---", 1)[-1]
    return text


def commands(body: str) -> list[str]:
    """Those of its steps that do something."""
    found = []
    for text in re.findall(_SHELL_BLOCK, body) + re.findall(_COMMAND_IN_LIST, body):
        found += shell.split(text.replace("\\\n", " "))
    return [command for command in dict.fromkeys(found) if not shell.only_looks(command)]


def fixed_parts(command: str) -> list[str]:
    """What any run of a skill's command has in it. A quoted text with a parameter is an example."""
    line = " ".join(command.removeprefix("$ ").split())
    return [part.strip() for part in re.split(_VARYING, line)]


def is_user_only(text: str) -> bool:
    front = re.match(_FRONT_MATTER, text)
    return bool(front and re.search(rf"(?m)^{USER_ONLY}: *true\b", front[0]))


def guarded(text: str, always: bool = False) -> str:
    """Marked as one that only the user can start, if it pushes, posts, deploys or deletes."""
    front = re.match(_FRONT_MATTER, text)
    if not front or is_user_only(text) or not (always or effects.of(text)):
        return text
    others = re.sub(rf"(?m)^{USER_ONLY}:.*\n", "", front[0])
    return f"{others}{USER_ONLY}: true\n{text[front.end() :]}"


def compose(name: str, description: str, body: str, user_only: bool = False) -> str:
    """A valid SKILL.md, redacted and guarded."""
    import frontmatter

    description = clean_description(description)
    post = frontmatter.Post(redact(plain(body)).strip(), name=name, description=description)
    text = guarded(f"{frontmatter.dumps(post, sort_keys=False, width=_YAML_WIDTH)}\n", user_only)
    validate(name, text)
    return text
