"""SKILL.md, by the Agent Skills rules.

The YAML packages are imported late, because listing candidates does without them.
"""

import re
from typing import NamedTuple

from daybook.common import limits
from daybook.common.text import one_line, plain
from daybook.errors import UsageError
from daybook.index import chunks
from daybook.redaction import redact
from daybook.skills import effects

USER_ONLY = "disable-model-invocation"  # the one key here that only some hosts know

_ENTRY_ID = r"\b[0-9a-f]{12}\b"
_KEYS = {"name", "description", "license", "allowed-tools", "metadata", "compatibility", USER_ONLY}
_FRONT_MATTER = r"(?s)\A\s*---[ \t]*\n.*?\n(?=---)"
_NAME_LENGTH = 64
_DESCRIPTION_LENGTH = 1024
_COMPATIBILITY_LENGTH = 500
_MOST_LINES = 500
_ERROR_LENGTH = 120
_HASH_LENGTH = 6
_YAML_WIDTH = 2000  # keeps a description on one line


class Skill(NamedTuple):
    name: str = ""
    description: str = ""
    body: str = ""
    is_user_only: bool = False
    others: tuple[tuple[str, object], ...] = ()  # the rest of its front matter


def check_name(name: str) -> str:
    if len(name) > _NAME_LENGTH or not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        rule = f"Use up to {_NAME_LENGTH} of a-z, 0-9 and single hyphens, as in deploy-staging"
        raise UsageError(f"{name!r} is not a skill name. {rule}")
    return name


def slug(text: str) -> str:
    """A skill's name from any words. Those of another script still give a name of their own."""
    words = re.findall("[a-z0-9]+", text.lower().replace("'", ""))
    if not text.isascii() or not words:
        words.append(chunks.digest(text)[:_HASH_LENGTH])
    return "-".join(words)[:_NAME_LENGTH].rstrip("-")


def parse(text: str) -> Skill:
    """Of a whole SKILL.md, or of its body alone, which may begin with a rule."""
    import frontmatter
    import yaml

    front = re.match(_FRONT_MATTER, text)
    if not front or not re.search(r"(?m)^(?:name|description):", front[0]):
        return Skill(body=text)
    try:
        fields, body = frontmatter.parse(plain(text))
    except yaml.YAMLError as error:
        cause = one_line(str(error), _ERROR_LENGTH)
        raise UsageError(f"the skill's front matter is not valid YAML: {cause}") from None
    name, description = (str(fields.pop(key, None) or "") for key in ("name", "description"))
    return Skill(name, description, body, fields.pop(USER_ONLY, None) is True, (*fields.items(),))


def validate(name: str, text: str) -> None:
    _check_size(text)
    skill = parse(text)
    others = dict(skill.others)
    if skill.name != check_name(name) or others.keys() - _KEYS:
        keys = ", ".join(sorted(_KEYS))
        raise UsageError(f"the front matter must have `name: {name}`, and no keys but {keys}")
    if (
        re.search("[<>]", skill.description)
        or not 0 < len(skill.description) <= _DESCRIPTION_LENGTH
    ):
        rule = f"1 to {_DESCRIPTION_LENGTH:,} characters, and no angle brackets"
        raise UsageError(f"a skill's description must have {rule}")
    if len(str(others.get("compatibility"))) > _COMPATIBILITY_LENGTH:
        raise UsageError(f"a skill's compatibility may have {_COMPATIBILITY_LENGTH} characters")
    if not isinstance(others.get("metadata", {}), dict):
        raise UsageError("a skill's metadata must be keys with values")
    if not skill.body.strip():
        raise UsageError("the skill's body is empty. Give its steps")


def _check_size(text: str) -> None:
    if len(text) > limits.SKILL or text.count("\n") > _MOST_LINES:
        size = f"{_MOST_LINES} lines or {limits.SKILL:,} characters"
        raise UsageError(f"the skill is over {size}. Keep only the steps")


def clean_description(description: str) -> str:
    return " ".join(redact(plain(description)).split())


def cited(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(_ENTRY_ID, text)))


def is_user_only(text: str) -> bool:
    front = re.match(_FRONT_MATTER, text)
    return bool(front and re.search(rf"(?mi)^{USER_ONLY}: *(?:true|yes)\b", front[0]))


def effects_of(text: str) -> list[str]:
    skill = parse(text)
    return effects.of(skill.body, skill.description)


def guarded(text: str, always: bool = False) -> str:
    """Marked as one that only the user can start, unless all that it does is known to be safe."""
    front = re.match(_FRONT_MATTER, text)
    if not front or is_user_only(text) or not (always or effects_of(text)):
        return text
    others = re.sub(rf"(?m)^{USER_ONLY}:.*\n", "", front[0])
    return f"{others}{USER_ONLY}: true\n{text[front.end() :]}"


def runs_on_loading(text: str) -> bool:
    return bool(re.search(r"(?:^|\s)!`[^`]+`|```!", text))


def compose(skill: Skill) -> str:
    """A valid SKILL.md, redacted and guarded."""
    import frontmatter

    _check_size(skill.body)
    post = frontmatter.Post(redact(plain(skill.body)).strip())
    post.metadata = {"name": skill.name, "description": clean_description(skill.description)}
    post.metadata.update(skill.others)
    text = f"{frontmatter.dumps(post, sort_keys=False, width=_YAML_WIDTH)}\n"
    validate(skill.name, text)
    return guarded(text, skill.is_user_only)
